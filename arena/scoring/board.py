"""A division's ratings in memory, kept up to date from running sums while its games are played."""

from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np

from arena.scoring.bradley_terry import ELO_PER_STRENGTH, MEAN_RATING, gap_variances
from arena.scoring.comparisons import Floats, Ints, shared_ranks
from arena.scoring.division import BENCHED, UNPLAYED, Row
from arena.scoring.fit import Fit, fit_ratings
from arena.scoring.ratings import quasi_variances
from arena.scoring.student import NORMAL_95
from arena.scoring.sums import Pair, PairSums, Totals


class Board:
    """Its figures are those of the last call of `rate`, and its arrays are in the order of `playing`.

    One bot, the *anchor*, has a rating of 1500 exactly. An interval is that of the gap to it.
    """

    fit: Fit

    def __init__(
        self, game: str, seats: int, pairs: PairSums | None = None, totals: Mapping[int, Totals] | None = None
    ) -> None:
        self.game, self.seats = game, seats
        self.pairs, self.totals = pairs or PairSums(), dict(totals or {})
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
            self.fit = self._earlier = fit_ratings(
                self.pairs, self.playing, self.seats, without=self._unfitted, earlier=self._earlier
            )
            self.anchor = self.playing.index(self._anchor) if self._anchor in self.playing else 0
            strengths = self.fit.strengths
            self.ratings: Floats = MEAN_RATING + ELO_PER_STRENGTH * (
                strengths - float(strengths[self.anchor])
            )
            self.margins = self.margins_given(self.fit.covariance)
        self.is_stale = False

    def margins_given(self, covariance: Floats) -> Floats:
        """Half the width of each 95% interval, in Elo."""
        margins: Floats = NORMAL_95 * ELO_PER_STRENGTH * np.sqrt(gap_variances(covariance)[self.anchor])
        return margins

    def rows(self) -> tuple[Row, ...]:
        """The standings: first the rated, then those that have yet to play, and last the benched."""
        rated, points = self._rated(), self._points()
        merits = dict.fromkeys(self.playing, UNPLAYED) | dict.fromkeys(self.benched, BENCHED)
        ranks = shared_ranks(merits | {bot: figures[0] for bot, (figures, _) in rated.items()})

        def row(bot: int) -> Row:
            totals = self.totals.get(bot, Totals())
            figures, close_to = rated.get(bot, ((), ()))
            rating, low, high, noise = figures or (None,) * 4
            counts = totals.games, totals.deals, totals.wins, totals.faults
            is_benched = merits[bot] == BENCHED
            return Row(
                bot, ranks[bot], points[bot], rating, low, high, *counts, is_benched, None, close_to, noise
            )

        return tuple(map(row, sorted(ranks, key=ranks.__getitem__)))

    def _rated(self) -> dict[int, tuple[list[float], tuple[int, ...]]]:
        """For each bot that has met another: its rating, low, high and noise, and the bots close to it."""
        if not self.playing or not len(rated := np.flatnonzero(self.fit.comparisons)):
            return {}
        rated = rated[np.argsort(-self.ratings[rated].round(2), kind="stable")]
        bots, among = np.array(self.playing)[rated], np.ix_(rated, rated)
        errors = self.fit.gap_errors[among]
        close = (np.abs(self.fit.gaps[among]) <= NORMAL_95 * errors) & ~np.eye(len(rated), dtype=bool)
        ratings, margins = self.ratings[rated], self.margins[rated]
        noises = ELO_PER_STRENGTH * np.sqrt(quasi_variances(errors**2))
        # Rounding hides the last bits, which depend on where the fit started.
        figures = np.column_stack([ratings, ratings - margins, ratings + margins, noises]).round(2).tolist()
        return {
            bot: (own, tuple(bots[near].tolist()))
            for bot, own, near in zip(bots.tolist(), figures, close, strict=True)
        }

    def _points(self) -> list[float]:
        """By bot's number, how often it finished ahead of the bots in the fit."""
        one, other, games, halves = self.pairs.rows[:, :4].astype(np.int64).T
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
