"""The errors of ratings from running sums, at a cost that follows the pairs and the bots that are shown.

The exact sandwich needs a dense matrix of every version that ever played. But a version's error is its own
luck, plus the mean error of its rivals, and that mean is smooth in strength and in time. So beyond a few
hundred versions, those of like strength and age are merged into groups, and the sandwich is solved for the
groups. Versions that are bound closely to a few rivals stay groups of their own.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from arena.scoring.bradley_terry import PRIOR_PRECISION, Graph, bands_of
from arena.scoring.comparisons import Floats, Ints

_STRENGTH_BANDS = 24


@dataclass(frozen=True, eq=False)
class Covariance:
    """The matrix `diag(own) + left @ right.T`, which is never built for a large field."""

    own: Floats
    left: Floats
    right: Floats

    @cached_property
    def variances(self) -> Floats:
        variances: Floats = self.own + np.einsum("ij,ij->i", self.left, self.right)
        return variances

    def between(self, rows: Ints, columns: Ints) -> Floats:
        shared = self.left[rows] @ self.right[columns].T
        between: Floats = shared + self.own[rows, None] * (rows[:, None] == columns)
        return between

    def whole(self) -> Floats:
        return np.diag(self.own) + self.left @ self.right.T

    def gap_variances(self, rows: Ints, columns: Ints) -> Floats:
        """Of the gap between each of some bots and each of some others."""
        gaps = self.variances[rows, None] + self.variances[columns] - 2 * self.between(rows, columns)
        return np.where(rows[:, None] == columns, 0, np.maximum(gaps, 0))

    def paired_gap_variances(self, ones: Ints, others: Ints) -> Floats:
        """Of the gap between each of `ones` and the different bot at the same place in `others`."""
        shared = np.einsum("ij,ij->i", self.left[ones], self.right[others])
        gaps: Floats = np.maximum(self.variances[ones] + self.variances[others] - 2 * shared, 0)
        return gaps

    def variances_from_mean(self, among: Ints) -> Floats:
        """Of each bot's gap to the mean of some."""
        weights = np.bincount(among, minlength=len(self.own)) / len(among)
        with_mean = self.own * weights + self.left @ (weights @ self.right)
        variances: Floats = np.maximum(self.variances - 2 * with_mean + weights @ with_mean, 0)
        return variances


def sandwich(graph: Graph, information: Floats, scatter: Floats, shown: Ints, groups: Ints) -> Covariance:
    """Estimate the covariance of the `shown` from each pair's information and scatter.

    It is exact if every bot is a group of its own.
    """
    sizes = np.bincount(groups)
    bread = np.linalg.inv(graph.merged_matrix(information, groups))
    of_groups = bread @ graph.merged_matrix(scatter, groups) @ bread

    precisions = graph.totals(information, 1) + PRIOR_PRECISION
    luck = np.maximum(graph.totals(scatter, 1) + PRIOR_PRECISION, 0) / precisions**2
    beyond_group = luck * (1 - precisions / np.bincount(groups, precisions)[groups])
    places = np.full(len(groups), -1)
    places[shown] = np.arange(len(shown))
    rivals, own = np.zeros((len(shown), len(sizes))), np.zeros(len(shown))
    for bots, others in ((graph.one, graph.other), (graph.other, graph.one)):
        at = np.flatnonzero(places[bots] >= 0)
        rows, shares = places[bots[at]], information[at] / precisions[bots[at]]
        np.add.at(rivals, (rows, groups[others[at]]), shares)
        own += np.bincount(rows, shares**2 * beyond_group[others[at]], len(shown))
    alone = sizes[groups[shown]] == 1
    rivals[alone] = 0
    rivals[np.flatnonzero(alone), groups[shown[alone]]] = 1
    return Covariance(own + luck[shown] * ~alone, rivals @ of_groups, rivals)


def grouped(
    graph: Graph, information: Floats, strengths: Floats, shown: Ints, first: Sequence[int], most_alone: int
) -> Ints:
    """Give each bot a group, from 0. Up to `most_alone` have their own, starting with the `first`."""
    size = len(strengths)
    if size <= most_alone:
        return np.arange(size)
    precisions = graph.totals(information, 1) + PRIOR_PRECISION
    # How much of a bot's luck comes back to it through its rivals. Merging loses that part.
    echoes = information**2 / (precisions[graph.one] * precisions[graph.other])
    is_shown = np.zeros(size, bool)
    is_shown[shown] = True
    needs = graph.totals(echoes * (is_shown[graph.one] | is_shown[graph.other]), 1)
    needs[list(first)] = np.inf

    ages = np.where(is_shown, 0, 1 + np.log2(1 + np.arange(size)[::-1] / len(shown)))
    keys = ages.astype(np.int64) * _STRENGTH_BANDS + bands_of(strengths, _STRENGTH_BANDS)
    keys[np.argsort(-needs, kind="stable")[:most_alone]] = -1 - np.arange(most_alone)
    return np.unique(keys, return_inverse=True)[1]
