"""Ratings and their errors from running sums: of a few bots, among thousands that have played.

The model, its prior, its solver and the sandwich estimate of its errors are those of `ratings`, which takes
its errors from whole deals instead.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from arena.scoring.bradley_terry import Graph, fit
from arena.scoring.comparisons import Floats, Ints
from arena.scoring.covariance import Covariance, grouped, sandwich
from arena.scoring.sums import PairSums

_LAST_STEP = 1e-4  # of the fit. What it leaves is far below the hundredth of an Elo point that is shown.


@dataclass(frozen=True)
class Fit:
    """Strengths, in log-odds, and their errors. Only the gaps between them mean anything."""

    bots: Sequence[int]  # the arrays are in this order
    strengths: Floats
    covariance: Covariance
    meetings: Ints  # a row for each two that have met: their indexes, and their games
    comparisons: Floats  # of each with anybody in the fit: one for each rival in each game
    dispersion: float  # the variance of results, as a fraction of that of games on unrelated deals
    fitted: Floats  # every strength by bot's number, from which to start the next fit

    def games_among(self, indexes: Ints) -> Floats:
        """The games between each two of those bots."""
        places = np.full(len(self.bots), len(indexes))  # the extra place takes all the others
        places[indexes] = np.arange(len(indexes))
        one, other, games = self.meetings.T
        matrix = np.zeros((len(indexes) + 1, len(indexes) + 1))
        matrix[places[one], places[other]] = games
        return (matrix + matrix.T)[:-1, :-1]


def fit_ratings(
    sums: PairSums,
    bots: Sequence[int],
    seats: int,
    *,
    without: Collection[int] = (),
    earlier: Fit | None = None,
    most_exact: int | None = None,
    anchor: int = 0,
) -> Fit:
    """Fit everyone who has played, but those `without`, and return what that says of `bots`.

    If more than `most_exact` have played, the errors are approximate. `anchor` is the index of the bot
    that the others are measured from, whose error matters most.
    """
    counts, scatter = sums.counts, sums.scatter
    if without:
        counted = ~np.isin(counts[:2], list(without)).any(axis=0)
        counts, scatter = counts[:, counted], scatter[counted]
    one, other, games, halves, tables = counts
    graph, games = Graph(one, other, bots), games.astype(float)
    fitted = np.zeros(graph.bots[-1] + 1)
    if earlier:
        fitted[: len(earlier.fitted)] = earlier.fitted[: len(fitted)]
    fitted[graph.bots] = strengths = fit(graph, games, halves / 2, fitted[graph.bots], _LAST_STEP)

    chance = graph.chances(strengths)
    variance = chance * (1 - chance)
    # At a larger table, a bot's results against its rivals rise and fall together.
    unrelated = variance * (seats + 1) / 3
    # A table's scatter is one deal short, being measured from its own average. Counting that deal as if its
    # games were unrelated also keeps a few deals that all tied from looking certain.
    scatter = scatter + tables * seats * unrelated

    shown, information = graph.index[list(bots)], games * variance
    groups = grouped(graph, information, strengths, shown, [shown[anchor]], most_exact or len(strengths))
    indexes = np.full(len(strengths), -1)
    indexes[shown] = np.arange(len(shown))
    met = np.flatnonzero((indexes[graph.one] >= 0) & (indexes[graph.other] >= 0))
    return Fit(
        bots=bots,
        strengths=strengths[shown],
        covariance=sandwich(graph, information, scatter, shown, groups),
        meetings=np.column_stack(
            [indexes[graph.one[met]], indexes[graph.other[met]], games[met].astype(np.int64)]
        ),
        comparisons=graph.totals(games, 1)[shown],
        dispersion=float((scatter.sum() + 1) / (games @ unrelated + 1)),
        fitted=fitted,
    )
