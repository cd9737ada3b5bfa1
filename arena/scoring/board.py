"""A division's ratings in memory, kept up to date from running sums while its games are played."""

from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np

from arena.scoring.bradley_terry import ELO_PER_STRENGTH, MEAN_RATING
from arena.scoring.comparisons import Floats, Ints, shared_ranks
from arena.scoring.division import BENCHED, UNPLAYED, DivisionScore, Row
from arena.scoring.estimate import ENDLESS, Estimate
from arena.scoring.fit import Fit, fit_ratings
from arena.scoring.student import NORMAL_95
from arena.scoring.sums import Pair, PairSums, Totals

MOST_EXACT = 300  # versions on a ladder, beyond which its errors are approximate


class Board:
    """Its figures are those of the last call of `rate`, and its arrays are in the order of `playing`.

    On a ladder one bot, the *anchor*, has a rating of 1500 exactly, and an interval is that of the gap to it.
    Otherwise the ratings average 1500, as in any tournament. An interval reaches `reach` standard errors.
    """

    fit: Fit

    def __init__(
        self,
        game: str,
        seats: int,
        pairs: PairSums | None = None,
        totals: Mapping[int, Totals] | None = None,
        *,
        reach: float = NORMAL_95,
        is_ladder: bool = True,
    ) -> None:
        self.game, self.seats, self._reach, self._is_ladder = game, seats, reach, is_ladder
        self.pairs, self.totals = PairSums() if pairs is None else pairs, dict(totals or {})
        self.playing: list[int] = []
        self.benched: list[int] = []
        self._failing = {bot for bot, totals in self.totals.items() if totals.is_benched}
        self._earlier: Fit | None = None
        self.set_field([])

    def set_field(
        self,
        bots: Sequence[int],
        benched: Collection[int] = (),
        disqualified: Collection[int] = (),
        anchor: int | None = None,
    ) -> None:
        """Say which bots are ranked, and which of them their trial benched. By default the first anchors.

        Any other bot's games still count towards its rivals' ratings, unless it is `disqualified`.
        """
        self._bots, self._benched, self._disqualified, self._anchor = bots, benched, disqualified, anchor
        self.is_stale = True

    def add(self, pairs: Iterable[Pair], totals: Mapping[int, Totals] | None = None) -> None:
        """Count more games, as `sum_up` gives them."""
        self.pairs.add(pairs)
        for bot, more in (totals or {}).items():
            self.totals[bot] = self.totals.get(bot, Totals()) + more
            (self._failing.add if self.totals[bot].is_benched else self._failing.discard)(bot)
        self.is_stale = True

    def rate(self) -> None:
        """Bench the bots that nearly always fault, and fit the others. With none left there is no `fit`."""
        benched = {*self._benched, *self._failing}
        self.playing = [bot for bot in self._bots if bot not in benched]
        self.benched = [bot for bot in self._bots if bot in benched]
        self._unfitted = sorted({*benched, *self._disqualified})
        if self.playing:
            self.anchor = self.playing.index(self._anchor) if self._anchor in self.playing else 0
            self.fit = self._earlier = fit_ratings(
                self.pairs,
                self.playing,
                self.seats,
                without=self._unfitted,
                earlier=self._earlier,
                most_exact=MOST_EXACT if self._is_ladder else None,
                anchor=self.anchor,
            )
            base = np.array([self.anchor]) if self._is_ladder else np.arange(len(self.playing))
            strengths, variances = self.fit.strengths, self.fit.covariance.variances_from_mean(base)
            if len(base) == 1:
                variances[base] = 0
            self.ratings: Floats = MEAN_RATING + ELO_PER_STRENGTH * (strengths - strengths[base].mean())
            self.margins: Floats = self._reach * ELO_PER_STRENGTH * np.sqrt(variances)
        self.is_stale = False

    def estimate(self) -> Estimate | None:
        """The ratings of the bots that have met another, or of one that has played and has no rival left."""
        if not self.playing:
            return None
        is_alone = len(self.playing) == 1 and self.totals.get(self.playing[0], Totals()).games > 0
        if not len(rated := np.flatnonzero((self.fit.comparisons > 0) | is_alone)):
            return None
        covariance, scale = self.fit.covariance, (ELO_PER_STRENGTH * self._reach / NORMAL_95) ** 2
        most_games = max(self.totals.get(bot, Totals()).games for bot in self._bots)
        return Estimate(
            bots=[self.playing[index] for index in rated.tolist()],
            ratings=self.ratings[rated].round(2),  # The last bits depend on where the fit started.
            variances=(self.margins[rated].round(2) / NORMAL_95) ** 2,
            freedom=np.full(len(rated), float(ENDLESS)),
            gap_variances=lambda rows, columns: scale * covariance.gap_variances(rated[rows], rated[columns]),
            comparisons=max(most_games * (self.seats - 1), float(self.fit.comparisons.max())),
        )

    def score(self) -> DivisionScore:
        """The standings: first the rated, then those that have yet to play, and last the benched."""
        estimate, points = self.estimate(), self._points()
        rated = estimate.rated() if estimate else {}
        merits = dict.fromkeys(self.playing, UNPLAYED) | dict.fromkeys(self.benched, BENCHED)
        ranks = shared_ranks(merits | {bot: each.rating for bot, each in rated.items()})

        def row(bot: int) -> Row:
            totals = self.totals.get(bot, Totals())
            rating, low, high, close_to = rated.get(bot, (None, None, None, ()))
            counts = totals.games, totals.deals, totals.wins, totals.faults
            is_benched = merits[bot] == BENCHED
            return Row(bot, ranks[bot], points[bot], rating, low, high, *counts, is_benched, None, close_to)

        return DivisionScore(tuple(map(row, sorted(ranks, key=ranks.__getitem__))), {}, {}, (), {}, estimate)

    def _points(self) -> list[float]:
        """By bot's number, how often it finished ahead of the bots in the fit."""
        one, other, games, halves = self.pairs.counts[:4].astype(np.int64)
        size = max(other.max(initial=0), *self._bots, 0) + 1
        counts = np.ones(size, bool)
        counts[[bot for bot in self._unfitted if bot < size]] = False

        def by_bot(first: Ints, second: Ints) -> Ints:
            return np.bincount(one, first * counts[other], size) + np.bincount(
                other, second * counts[one], size
            )

        points: list[float] = (
            by_bot(halves, 2 * games - halves) / np.maximum(2 * by_bot(games, games), 1)
        ).tolist()
        return points
