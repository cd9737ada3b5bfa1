"""A bot that does much better when one other is at its table.

Each pair's results are set against a Bradley-Terry fit of the deals in which the two did not meet. There are
two measures: how often the one finishes ahead of the other, which shows thrown games, and its share against
the whole table, which shows help. Honest styles also suit each other more or less, so a pair must stand out
from the spread of all the pairs, and not only from luck.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import permutations
from math import sqrt
from statistics import NormalDist, median_low
from typing import NamedTuple

import numpy as np

from arena.analysis.audit.finding import FALSE_ALARM, Finding, divergence
from arena.engine.record import Outcome
from arena.scoring import bradley_terry
from arena.scoring.comparisons import Comparisons, Floats, Mask, deals_of, in_chunks

DEALS_NEEDED = 60  # between two bots, for thrown games to show
_MUCH_BETTER = 0.25  # in share; a style that suits a rival seldom gains as much
# A style may lift the weaker bot to a little over even. Thrown games lift it well beyond, or from far below.
_WELL_AHEAD, _FAR_BETTER = 0.7, 0.4
_LEAST_EXPECTED = 0.1  # the cards let even a hopeless bot win more often than the fit says
_MOST_LOOKS = 6  # the pairs of each division that are refitted
_MEDIAN_SQUARE = NormalDist().inv_cdf(0.75) ** 2  # of a standard normal variable

Pair = tuple[int, int]  # who gains, and from whom


class _Excess(NamedTuple):
    """Each is a matrix by pair, or one pair's entry."""

    score: Floats  # in standard deviations
    deals: Floats
    seen: Floats
    expected: Floats


class _Case(NamedTuple):
    excess: _Excess
    where: str
    is_head_to_head: bool


class Meetings:
    """One division's results: a row for each deal and ordered pair of bots at its table."""

    def __init__(self, title: str, outcomes: Iterable[Outcome], bots: int) -> None:
        self.title, self._bots = title, bots
        rows, shares, deals = [np.zeros((3, 0), np.int64)], [np.zeros(0)], 0
        for games, starts in in_chunks(deals_of(outcomes)):
            compared = Comparisons(games)
            halves, met = (np.add.reduceat(it, starts, dtype=float) for it in (compared.halves, compared.met))
            at = deal, one, other = np.nonzero(met)
            seated = compared.bots[starts]
            rows.append(np.stack([deals + deal, seated[deal, one], seated[deal, other]]))
            shares.append(halves[at] / (2 * met[at]))
            deals += len(starts)
        self._deal, self._first, self._second = np.concatenate(rows, axis=1)
        self._share: Floats = np.concatenate(shares)
        self._counts = np.ones(len(self._share), bool)
        self._pair = self._first * bots + self._second
        self._seat = np.unique(self._deal * bots + self._first, return_inverse=True)[1]  # one bot in one deal

    def __len__(self) -> int:
        return len(self._share)

    def pairs(self, among: Collection[int]) -> Counter[Pair]:
        """Those that met, with their numbers of deals."""
        both = np.isin(self._first, list(among)) & np.isin(self._second, list(among))
        pairs, deals = np.unique(self._pair[both], return_counts=True)
        return Counter({divmod(int(pair), self._bots): int(n) for pair, n in zip(pairs, deals, strict=True)})

    def set_aside(self, pair: Pair) -> None:
        """From now on, nothing that those two did together counts."""
        self._counts &= self._apart(pair)

    def _apart(self, pair: Pair) -> Mask:
        together = self._deal[self._pair == pair[0] * self._bots + pair[1]]
        apart = ~np.isin(self._deal, together)
        if all((apart & (self._first == bot)).any() for bot in pair):
            return apart
        # They are at every table together, so only their results against each other can be left out.
        return ~(np.isin(self._first, pair) & np.isin(self._second, pair))

    def excess(self, without: Pair | None = None) -> tuple[_Excess, _Excess]:
        """By both measures, for every pair, from a fit that leaves out what `without` did together."""
        kept = self._counts & self._apart(without) if without else self._counts
        strengths = bradley_terry.fit_matrix(self._by_pair(self._share * kept))
        expected = bradley_terry.chances(strengths)[self._first, self._second]
        rivals = np.bincount(self._seat)

        def against_table(values: Floats) -> Floats:
            return (np.bincount(self._seat, values) / rivals)[self._seat]

        return (
            self._measure(self._share, expected, kept),
            self._measure(against_table(self._share), against_table(expected), kept),
        )

    def _measure(self, seen: Floats, expected: Floats, kept: Mask) -> _Excess:
        """A quasi-binomial deviance test, with the spread of the pairs as its null ("genomic control")."""
        deals, fitted = self._by_pair(self._counts), self._by_pair(kept)
        mean_seen, mean_expected = (
            self._by_pair(each * self._counts) / np.maximum(deals, 1) for each in (seen, expected)
        )
        # The 1 is as if one more deal had been won outright, so that a few even deals prove nothing.
        squares, room = ((seen - expected) ** 2)[kept].sum(), (expected * (1 - expected))[kept].sum()
        dispersion = (squares + 1) / (room + 1)
        misfit = 2 * deals * divergence(mean_seen, mean_expected) / dispersion
        spread = np.median(misfit[fitted > 0]) / _MEDIAN_SQUARE if kept.any() else 1
        # What is expected of a pair is itself an estimate, from each bot's other deals.
        elsewhere = fitted.sum(axis=1)[:, None] - fitted
        doubt = 1 + deals / np.maximum(elsewhere, 1e-9) + deals / np.maximum(elsewhere.T, 1e-9)
        mean_expected = np.maximum(mean_expected, _LEAST_EXPECTED)
        deviance = 2 * deals * divergence(mean_seen, mean_expected) / dispersion
        score = np.sign(mean_seen - mean_expected) * np.sqrt(deviance / max(spread, 1) / doubt)
        return _Excess(score, deals, mean_seen, mean_expected)

    def _by_pair(self, values: Floats | Mask) -> Floats:
        totals: Floats = np.bincount(self._pair, values, self._bots**2).astype(float)
        return totals.reshape(self._bots, self._bots)


def collusion_findings(
    games: Mapping[str, Sequence[Meetings]], names: Sequence[str], suspects: Collection[int]
) -> Iterator[Finding]:
    """`games` has each card game's divisions, by its title. Only pairs of `suspects` are tested."""
    games = {title: met for title, divisions in games.items() if (met := list(filter(len, divisions)))}
    # Two measures for each pair that met: in each division alone, and in each card game's together.
    tests = 0
    for divisions in games.values():
        tested = [division.pairs(suspects) for division in divisions]
        tests += 2 * (sum(map(len, tested)) + len(set().union(*tested)) * (len(tested) > 1))
    if not tests:
        return
    needed = -NormalDist().inv_cdf(FALSE_ALARM / tests)
    for title, divisions in games.items():
        pairs = _worth_a_look(divisions, suspects)
        while found := {pair: it for pair in pairs if (it := _clearest(title, divisions, pair, needed))}:
            pair = max(found, key=lambda pair: float(found[pair].excess.score))
            bots = [names[number] for number in pair]
            yield Finding("collusion", bots, _in_words(bots, found.pop(pair), needed))
            # Its games have misled the fit about both bots, which can make their other rivals look odd.
            pairs = list(found)
            for division in divisions:
                division.set_aside(pair)


def usual_deals(divisions: Sequence[Meetings], suspects: Collection[int]) -> int:
    """The median number of deals that two suspects shared, of those who met."""
    deals = sum((division.pairs(suspects) for division in divisions), Counter[Pair]())
    return median_low(deals.values()) if deals else 0


def _clearest(title: str, divisions: Sequence[Meetings], pair: Pair, needed: float) -> _Case | None:
    results = [
        [_Excess(*(matrix[pair] for matrix in excess)) for excess in division.excess(pair)]
        for division in divisions
    ]
    groups = [(division.title, [result]) for division, result in zip(divisions, results, strict=True)]
    cases = [
        _Case(_pooled([result[measure] for result in group]), where, is_head_to_head=measure == 0)
        for where, group in [*groups, (title, results)]
        for measure in (0, 1)
    ]
    clear = [it for it in cases if it.excess.score > _bar(needed, it.excess) and _is_beyond_style(it.excess)]
    return max(clear, key=lambda case: float(case.excess.score), default=None)


def _is_beyond_style(excess: _Excess) -> bool:
    return bool(
        excess.seen - excess.expected >= (_MUCH_BETTER if excess.seen >= _WELL_AHEAD else _FAR_BETTER)
    )


def _bar(needed: float, excess: _Excess) -> float:
    """Over few deals, honest pairs stray further than a normal curve allows."""
    return needed * float(max(1, DEALS_NEEDED / max(float(excess.deals), 1)) ** 0.25)


def _worth_a_look(divisions: Sequence[Meetings], suspects: Collection[int]) -> list[Pair]:
    """A fit of all the deals hides much of what a pair did together, so this only makes a short list."""
    gaps = []
    for division in divisions:
        excesses = division.excess()
        gaps.append(np.maximum(*((it.seen - it.expected) * np.sqrt(it.deals) for it in excesses)))
    found: dict[Pair, None] = {}
    for gap in (np.sum(gaps, axis=0), *gaps):
        pairs = sorted(permutations(sorted(suspects), 2), key=lambda pair: -gap[pair])
        found |= dict.fromkeys(pair for pair in pairs[:_MOST_LOOKS] if gap[pair] > 0)
    return list(found)


def _pooled(results: Sequence[_Excess]) -> _Excess:
    """Stouffer's method, over the divisions in which the two met."""
    score, deals, seen, expected = np.array(results).T
    met, total = max(int(np.count_nonzero(deals)), 1), max(deals.sum(), 1)
    return _Excess(score.sum() / sqrt(met), deals.sum(), seen @ deals / total, expected @ deals / total)


def _in_words(bots: Sequence[str], case: _Case, needed: float) -> str:
    (gainer, giver), (excess, where, is_head_to_head) = bots, case
    what = f"against {giver}" if is_head_to_head else f"with {giver} at its table"
    return (
        f"In {where}, {gainer} took a share of {excess.seen:.2f} {what}, over {excess.deals:,.0f} deals."
        f" Their other results predict at most {excess.expected:.2f}. That is {excess.score:.1f}"
        f" standard deviations out, where so many pairs call for {_bar(needed, excess):.1f}."
        " One style can also simply suit another."
    )
