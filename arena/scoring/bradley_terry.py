"""The Bradley-Terry model: the log-odds that one bot places ahead of another is their gap in strength."""

from collections.abc import Callable, Sequence
from math import log, sqrt

import numpy as np
from numpy.typing import NDArray

from arena.scoring.comparisons import Floats, Ints

MEAN_RATING = 1500.0
ELO_PER_STRENGTH = 400 / log(10)

# The Gaussian prior on each strength, as 1 / variance.
PRIOR_PRECISION = 0.2
PRIOR_ELO = ELO_PER_STRENGTH / sqrt(PRIOR_PRECISION)

_MOST_STEPS = 200
_SMALL_FIELD = 150  # up to this many bots, a dense solve is quicker than conjugate gradients
_LONG_HISTORY = 2000  # bots, from which it pays to solve for groups of them first
_AGES, _BANDS = 48, 6  # of those groups


class Graph:
    """The pairs that have met, with the bots indexed from 0. Amounts are given pair by pair."""

    def __init__(self, one: NDArray[np.integer], other: NDArray[np.integer], more: Sequence[int]) -> None:
        """`more` are bots to include even if they have met nobody."""
        present = np.zeros(max(one.max(initial=0), other.max(initial=0), *more) + 1, bool)
        present[one] = present[other] = present[list(more)] = True
        self.bots: list[int] = np.flatnonzero(present).tolist()
        self.index = np.cumsum(present) - 1
        self.one, self.other = self.index[one], self.index[other]

    def gaps(self, values: Floats) -> Floats:
        gaps: Floats = values[self.one] - values[self.other]
        return gaps

    def chances(self, strengths: Floats) -> Floats:
        chances: Floats = 1 / (1 + np.exp(-self.gaps(strengths)))
        return chances

    def totals(self, amounts: Floats, sign: int) -> Floats:
        """By bot, where a pair's second bot gets its amount times `sign`."""
        size = len(self.bots)
        totals = np.bincount(self.one, amounts, size) + sign * np.bincount(self.other, amounts, size)
        return np.asarray(totals, float)

    def matrix(self, weights: Floats) -> Floats:
        """The Laplacian of the weights, plus the prior's precision."""
        matrix = np.diag(self.totals(weights, 1) + PRIOR_PRECISION)
        matrix[self.one, self.other] = matrix[self.other, self.one] = -weights
        return matrix

    def merged_matrix(self, weights: Floats, groups: Ints) -> Floats:
        """The same as `matrix`, for groups of bots that move as one. `groups` gives each bot's, from 0."""
        sizes = np.bincount(groups)
        cells = (groups * len(sizes))[self.one] + groups[self.other]
        pairs = np.bincount(cells, weights, len(sizes) ** 2).reshape(len(sizes), -1)
        pairs = pairs + pairs.T
        matrix: Floats = np.diag(pairs.sum(axis=1) + PRIOR_PRECISION * sizes) - pairs
        return matrix


def bands_of(strengths: Floats, count: int) -> Ints:
    """Sort bots into bands of equal width. Bands of equal numbers would mix the outlying with the crowd."""
    bands: Ints = ((strengths - strengths.min()) / (np.ptp(strengths) + 1e-9) * count).astype(np.int64)
    return bands


def fit(graph: Graph, games: Floats, ahead: Floats, strengths: Floats, last_step: float = 1e-6) -> Floats:
    """Find the likeliest strengths by Newton's method, starting from those given.

    `ahead` is how many of each pair's `games` its first bot finished ahead in.
    """
    for _ in range(_MOST_STEPS):
        chance = graph.chances(strengths)
        slope = graph.totals(ahead - games * chance, -1) - PRIOR_PRECISION * strengths
        step = _solve(graph, games * chance * (1 - chance), slope, strengths, last_step / 1000)
        longest = np.abs(step).max(initial=0)
        strengths = strengths + step / max(1.0, longest)  # A full step can overshoot on lopsided results.
        if longest < last_step:  # The next would be a thousandth of this, or less.
            break
    return strengths


def _solve(graph: Graph, weights: Floats, target: Floats, strengths: Floats, tolerance: float) -> Floats:
    """Solve for `graph.matrix(weights)` and `target`. Conjugate gradients never build that matrix."""
    if len(target) <= _SMALL_FIELD:
        return np.asarray(np.linalg.solve(graph.matrix(weights), target), float)
    solve_roughly = _preconditioner(graph, weights, strengths)
    solution, residual = np.zeros_like(target), target
    direction = guess = solve_roughly(residual)
    size = first = residual @ direction
    for _ in range(_MOST_STEPS):
        if size <= 1e-8 * first + 1e-20 or np.abs(guess).max() < tolerance:
            break
        image = graph.totals(weights * graph.gaps(direction), -1) + PRIOR_PRECISION * direction
        length = size / (direction @ image)
        solution, residual = solution + length * direction, residual - length * image
        guess = solve_roughly(residual)
        size, before = residual @ guess, size
        direction = guess + size / before * direction
    return solution


def _preconditioner(graph: Graph, weights: Floats, strengths: Floats) -> Callable[[Floats], Floats]:
    """Make a rough solver, which moves each bot as if the others stood still.

    On an old ladder, bots have met only those of like age and strength, so news would spread slowly from bot
    to bot. There it also moves whole groups of them.
    """
    diagonal, size = graph.totals(weights, 1) + PRIOR_PRECISION, len(strengths)
    if size < _LONG_HISTORY:
        return lambda residual: residual / diagonal
    keys = np.arange(size) * _AGES // size * _BANDS + bands_of(strengths, _BANDS)
    groups = np.unique(keys, return_inverse=True)[1]
    inverse = np.linalg.inv(graph.merged_matrix(weights, groups))
    return lambda residual: residual / diagonal + (inverse @ np.bincount(groups, residual))[groups]


def fit_matrix(ahead: Floats) -> Floats:
    """Fit strengths with a mean of 0, where `ahead[i, j]` is how often i placed ahead of j."""
    games = np.triu(ahead + ahead.T, 1)
    met = np.nonzero(games)
    graph = Graph(met[0], met[1], range(len(ahead)))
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
