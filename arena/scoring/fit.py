"""Ratings and their errors from running sums: of a few bots, among thousands that have played.

The model, its prior, its solver and the sandwich estimate of its errors are those of `ratings`, which takes
its errors from whole deals instead.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from arena.scoring.bradley_terry import Graph, fit, gap_variances
from arena.scoring.comparisons import Floats
from arena.scoring.sums import PairSums


@dataclass(frozen=True)
class Fit:
    """Strengths, in log-odds, and their errors. Only the gaps between them mean anything."""

    bots: Sequence[int]  # the arrays are in this order
    strengths: Floats
    covariance: Floats
    games: Floats  # between each two
    comparisons: Floats  # of each with anybody in the fit: one for each rival in each game
    dispersion: float  # the variance of results, as a fraction of that of games on unrelated deals
    fitted: Mapping[int, float]  # every strength, from which to start the next fit

    @property
    def gaps(self) -> Floats:
        """Each strength less each other."""
        return self.strengths[:, None] - self.strengths

    @property
    def gap_errors(self) -> Floats:
        return np.sqrt(gap_variances(self.covariance))


def fit_ratings(
    sums: PairSums,
    bots: Sequence[int],
    seats: int,
    *,
    without: Collection[int] = (),
    earlier: Fit | None = None,
) -> Fit:
    """Fit everyone who has played, but those `without`, and return what that says of `bots`."""
    rows = sums.rows
    if without:
        rows = rows[~np.isin(rows[:, :2], list(without)).any(axis=1)]
    games, halves, tables, scatter = np.ascontiguousarray(rows[:, 2:].T)
    graph = Graph(rows[:, :2].astype(np.int64), bots)
    start = earlier.fitted if earlier else {}
    strengths = fit(graph, games, halves / 2, np.array([start.get(bot, 0.0) for bot in graph.bots]))

    chance = graph.chances(strengths)
    variance = chance * (1 - chance)
    # At a larger table, a bot's results against its rivals rise and fall together.
    unrelated = variance * (seats + 1) / 3
    # A table's scatter is one deal short, being measured from its own average. Counting that deal as if its
    # games were unrelated also keeps a few deals that all tied from looking certain.
    scatter = scatter + tables * seats * unrelated

    shown = graph.index[list(bots)]
    picked = np.zeros((len(strengths), len(bots)))
    picked[shown, np.arange(len(bots))] = 1
    response = np.linalg.solve(graph.matrix(games * variance), picked)
    covariance = response.T @ graph.matrix(scatter) @ response
    return Fit(
        bots=bots,
        strengths=strengths[shown],
        covariance=covariance,
        games=graph.among(shown, games),
        comparisons=graph.totals(games, 1)[shown],
        dispersion=float((scatter.sum() + 1) / (games @ unrelated + 1)),
        fitted=dict(zip(graph.bots, strengths.tolist(), strict=True)),
    )
