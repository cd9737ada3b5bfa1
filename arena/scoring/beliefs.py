"""Bradley-Terry ratings from running sums: of a few bots, among thousands that have played.

The model, its prior and the sandwich estimate of its errors are those of a tournament's ratings.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from arena.scoring.bradley_terry import PRIOR_PRECISION
from arena.scoring.pairs import PairTally
from arena.scoring.tally import Floats, Ints

_MOST_STEPS = 200


@dataclass(frozen=True)
class Beliefs:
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


def gap_variances(covariance: Floats) -> Floats:
    variances = covariance.diagonal()
    return np.maximum(variances[:, None] + variances - 2 * covariance, 0)


def believe(
    tally: PairTally,
    bots: Sequence[int],
    seats: int,
    *,
    without: Collection[int] = (),
    earlier: Beliefs | None = None,
) -> Beliefs:
    """Fit everyone who has played, but those `without`, and return what that says of `bots`."""
    rows = tally.rows
    if without:
        rows = rows[~np.isin(rows[:, :2], list(without)).any(axis=1)]
    games, halves, tables, scatter = np.ascontiguousarray(rows[:, 2:].T)
    graph = _Graph(rows[:, :2].astype(np.int64), bots)
    start = earlier.fitted if earlier else {}
    strengths = _fit(graph, games, halves / 2, np.array([start.get(bot, 0.0) for bot in graph.bots]))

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
    return Beliefs(
        bots=bots,
        strengths=strengths[shown],
        covariance=covariance,
        games=graph.among(shown, games),
        comparisons=graph.totals(games, 1)[shown],
        dispersion=float((scatter.sum() + 1) / (games @ unrelated + 1)),
        fitted=dict(zip(graph.bots, strengths.tolist(), strict=True)),
    )


class _Graph:
    """The pairs that have met, with the bots numbered from 0. Amounts are given pair by pair."""

    def __init__(self, pairs: Ints, more: Sequence[int]) -> None:
        present = np.bincount(np.concatenate([pairs.ravel(), np.array(more, np.int64)])) > 0
        self.bots: list[int] = np.flatnonzero(present).tolist()
        self.index = np.cumsum(present) - 1
        self._one, self._other = self.index[pairs[:, 0]], self.index[pairs[:, 1]]

    def gaps(self, values: Floats) -> Floats:
        gaps: Floats = values[self._one] - values[self._other]
        return gaps

    def chances(self, strengths: Floats) -> Floats:
        chances: Floats = 1 / (1 + np.exp(-self.gaps(strengths)))
        return chances

    def totals(self, amounts: Floats, sign: int) -> Floats:
        """By bot, where a pair's second bot gets its amount times `sign`."""
        size = len(self.bots)
        totals = np.bincount(self._one, amounts, size) + sign * np.bincount(self._other, amounts, size)
        return np.asarray(totals, float)

    def matrix(self, weights: Floats) -> Floats:
        """The Laplacian of the weights, plus the prior's precision."""
        matrix = np.diag(self.totals(weights, 1) + PRIOR_PRECISION)
        matrix[self._one, self._other] = matrix[self._other, self._one] = -weights
        return matrix

    def among(self, shown: Ints, amounts: Floats) -> Floats:
        places = np.full(len(self.bots), len(shown))  # the extra place takes all the others
        places[shown] = np.arange(len(shown))
        matrix = np.zeros((len(shown) + 1, len(shown) + 1))
        matrix[places[self._one], places[self._other]] = amounts
        return (matrix + matrix.T)[:-1, :-1]


def _fit(graph: _Graph, games: Floats, ahead: Floats, strengths: Floats) -> Floats:
    """Newton's method."""
    for _ in range(_MOST_STEPS):
        chance = graph.chances(strengths)
        slope = graph.totals(ahead - games * chance, -1) - PRIOR_PRECISION * strengths
        step = _solve(graph, games * chance * (1 - chance), slope)
        longest = np.abs(step).max(initial=0)
        strengths = strengths + step / max(1.0, longest)  # A full step can overshoot on lopsided results.
        if longest < 1e-4:  # The next would be a thousandth of this, or less.
            break
    return strengths


def _solve(graph: _Graph, weights: Floats, target: Floats) -> Floats:
    """Solve for `graph.matrix(weights)` by conjugate gradients, which never has to build that matrix."""
    diagonal = graph.totals(weights, 1) + PRIOR_PRECISION
    solution, residual = np.zeros_like(target), target
    direction = residual / diagonal
    size = first = residual @ direction
    for _ in range(_MOST_STEPS):
        if size <= 1e-8 * first + 1e-20:
            break
        image = graph.totals(weights * graph.gaps(direction), -1) + PRIOR_PRECISION * direction
        length = size / (direction @ image)
        solution, residual = solution + length * direction, residual - length * image
        size, before = residual @ (residual / diagonal), size
        direction = residual / diagonal + size / before * direction
    return solution
