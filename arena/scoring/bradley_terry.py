"""The Bradley-Terry model: the log-odds that one bot places ahead of another is their gap in strength."""

from collections.abc import Sequence
from math import log, sqrt

import numpy as np

from arena.scoring.comparisons import Floats, Ints

MEAN_RATING = 1500.0
ELO_PER_STRENGTH = 400 / log(10)

# The Gaussian prior on each strength, as 1 / variance.
PRIOR_PRECISION = 0.2
PRIOR_ELO = ELO_PER_STRENGTH / sqrt(PRIOR_PRECISION)

_MOST_STEPS = 200
_SMALL_FIELD = 150  # up to this many bots, a dense solve is quicker than conjugate gradients


class Graph:
    """The pairs that have met, with the bots indexed from 0. Amounts are given pair by pair."""

    def __init__(self, pairs: Ints, more: Sequence[int]) -> None:
        """`more` are bots to include even if they have met nobody."""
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


def fit(graph: Graph, games: Floats, ahead: Floats, strengths: Floats) -> Floats:
    """Find the likeliest strengths by Newton's method, starting from those given.

    `ahead` is how many of each pair's `games` its first bot finished ahead in.
    """
    for _ in range(_MOST_STEPS):
        chance = graph.chances(strengths)
        slope = graph.totals(ahead - games * chance, -1) - PRIOR_PRECISION * strengths
        step = _solve(graph, games * chance * (1 - chance), slope)
        longest = np.abs(step).max(initial=0)
        strengths = strengths + step / max(1.0, longest)  # A full step can overshoot on lopsided results.
        if longest < 1e-6:  # The next would be a thousandth of this, or less.
            break
    return strengths


def _solve(graph: Graph, weights: Floats, target: Floats) -> Floats:
    """Solve for `graph.matrix(weights)` and `target`. Conjugate gradients never build that matrix."""
    if len(target) <= _SMALL_FIELD:
        return np.asarray(np.linalg.solve(graph.matrix(weights), target), float)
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


def fit_matrix(ahead: Floats) -> Floats:
    """Fit strengths with a mean of 0, where `ahead[i, j]` is how often i placed ahead of j."""
    games = np.triu(ahead + ahead.T, 1)
    met = np.nonzero(games)
    graph = Graph(np.column_stack(met), range(len(ahead)))
    strengths = fit(graph, games[met], ahead[met], np.zeros(len(ahead)))
    return strengths - float(strengths.mean())


def chances(strengths: Floats) -> Floats:
    """The chance that each places ahead of each other, along the last axis."""
    odds_against: Floats = np.exp(strengths[..., None, :] - strengths[..., :, None])
    return 1 / (1 + odds_against)


def fisher_information(ahead: Floats, strengths: Floats) -> Floats:
    """What each pair's results say about the gap between them. It is greatest when they are level."""
    chance = chances(strengths)
    return (ahead + ahead.T) * chance * chance.T


def precision(pairs: Floats) -> Floats:
    """The posterior's precision matrix (the negative Hessian of its log), from each pair's information."""
    return laplacian(pairs) + PRIOR_PRECISION * np.eye(len(pairs))


def laplacian(weights: Floats) -> Floats:
    """The covariance of amounts that pairs take from each other, given each pair's variance."""
    totals: Floats = weights.sum(axis=1)
    return np.diag(totals) - weights


def gap_variances(covariance: Floats) -> Floats:
    """The variance of the gap between each two."""
    variances = covariance.diagonal()
    return np.maximum(variances[:, None] + variances - 2 * covariance, 0)
