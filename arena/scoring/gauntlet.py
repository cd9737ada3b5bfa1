"""Scoring a gauntlet. An entrant's figures come from its own games alone, so no classmate can move them."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import inf

import numpy as np

from arena.engine.record import Outcome
from arena.scoring.comparisons import Comparisons, Floats, Ints, Mask, forfeits_lose, shared_ranks
from arena.scoring.division import BENCHED, UNPLAYED, DivisionScore, Row, described, plain_row
from arena.scoring.overall_table import OverallRow, OverallTable
from arena.scoring.share import Share
from arena.scoring.tally import Tally


@dataclass(frozen=True)
class Grade:
    """An entrant's share against all the references, and against each by its number."""

    share: Share
    against: Mapping[int, Share]

    @classmethod
    def mixed(cls, parts: Sequence[tuple[float, "Grade"]]) -> "Grade":
        references = sorted({bot for _, grade in parts for bot in grade.against})
        return cls(
            Share.mixed([(weight, grade.share) for weight, grade in parts]),
            {
                bot: Share.mixed([(weight, it.against[bot]) for weight, it in parts if bot in it.against])
                for bot in references
            },
        )


def unentered(tables: int, deals: int) -> Grade:
    """A share of 0, for a division that a bot does not play."""
    return Grade(Share(0.0, np.zeros(tables * deals), inf, 0), {})


def score_gauntlet(
    games: Mapping[int, Iterable[Outcome]],
    references: Sequence[int],
    deals: int,
    benched: Collection[int] = (),
) -> tuple[DivisionScore, dict[int, Grade]]:
    """Score one division from each entrant's games: `deals` deals at one table for each reference.

    An entrant has a grade and a rating only once all its games are played.
    """
    bots = sorted([*games, *references])
    grades: dict[int, Grade] = {}
    tally = Tally(_graded(games, references, deals, grades), bots)
    shares = {bot: grade.share for bot, grade in grades.items() if bot not in benched}
    merits = {bot: BENCHED if bot in benched else UNPLAYED for bot in sorted(games)}
    ranks = shared_ranks(merits | {bot: share.mean for bot, share in shares.items()})
    close = _too_close(shares, ranks)
    indexes = {bot: index for index, bot in enumerate(bots)}

    def row(bot: int) -> Row:
        rating, low, high = shares[bot].ratings if bot in shares else (None, None, None)
        return plain_row(
            tally,
            indexes[bot],
            bot=bot,
            rank=ranks[bot],
            points=grades[bot].share.mean if bot in grades else 0.0,
            rating=rating,
            low=low,
            high=high,
            deals=len(references) * deals * (bot in grades),
            benched=bot in benched,
            buchholz=None,
            close_to=close.get(bot, ()),
        )

    return described(tally, bots, tuple(map(row, sorted(ranks, key=ranks.__getitem__)))), grades


def overall_table(game: str | None, grades: Mapping[int, Grade]) -> OverallTable:
    shares = {bot: grade.share for bot, grade in grades.items()}
    ranks = shared_ranks({bot: round(share.mean, 12) for bot, share in shares.items()})
    close = _too_close(shares, ranks)
    rows = (
        OverallRow(bot, ranks[bot], shares[bot].mean, *shares[bot].interval, close[bot])
        for bot in sorted(ranks, key=ranks.__getitem__)
    )
    return OverallTable(game, tuple(rows))


def _graded(
    games: Mapping[int, Iterable[Outcome]], references: Sequence[int], deals: int, grades: dict[int, Grade]
) -> Iterator[Outcome]:
    """Pass the games on for a tally, and fill `grades` on the way."""
    for bot, outcomes in games.items():
        # Its number, as the round, keeps its deals apart from the next entrant's in the tally.
        played = [forfeits_lose(game, bot)._replace(swiss_round=bot) for game in outcomes]
        yield from played
        if played and len(played) == len(references) * deals * len(played[0].seats):
            grades[bot] = _grade(bot, played, references, deals)


def _grade(bot: int, games: Sequence[Outcome], references: Sequence[int], deals: int) -> Grade:
    """Grade an entrant on all its games, in schedule order."""
    compared = Comparisons(games)
    own = compared.bots == bot

    def by_deal(amounts: Ints | Mask) -> Floats:
        """By reference, table and deal."""
        sums = [(amounts[own] * (compared.bots == other)).sum(axis=1) for other in references]
        totals: Floats = (
            np.array(sums, float).reshape(len(references), len(references), deals, -1).sum(axis=3)
        )
        return totals

    halves, placings = by_deal(compared.halves), by_deal(compared.met)
    against = {other: Share.of(halves[at], placings[at], len(games)) for at, other in enumerate(references)}
    return Grade(Share.of(halves.sum(axis=0), placings.sum(axis=0), len(games)), against)


def _too_close(shares: Mapping[int, Share], ranks: Mapping[int, int]) -> dict[int, tuple[int, ...]]:
    """For each bot, in order of rank, those that a paired t-test over the deals cannot tell from it."""
    bots = sorted(shares, key=ranks.__getitem__)
    if not bots:
        return {}
    means, criticals, floors = np.array(
        [(shares[bot].mean, shares[bot].critical, shares[bot].least_variance) for bot in bots]
    ).T
    residuals = np.array([shares[bot].residuals for bot in bots])
    squares = (residuals**2).sum(axis=1)
    close = {}
    for index, bot in enumerate(bots):
        variances = squares + squares[index] - 2 * residuals @ residuals[index]
        errors = np.sqrt(np.maximum(variances, np.maximum(floors, floors[index])))
        near = np.abs(means - means[index]) <= np.maximum(criticals, criticals[index]) * errors
        close[bot] = tuple(bots[other] for other in np.flatnonzero(near).tolist() if other != index)
    return close
