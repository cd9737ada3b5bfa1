"""Choosing the tables whose games will say most about the gaps that matter.

This is a greedy A-optimal design. Each table is the one that most lowers a weighted sum of the variances of
gaps between strengths, for the time that it takes. Bots are indexes into the arrays given.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def doubt(gaps: Floats, errors: Floats) -> Floats:
    """For each pair, from 1 if their order is a toss-up down to 0 if it is sure."""
    return np.exp(-((gaps / np.maximum(errors, 1e-9)) ** 2) / 2) * (1 - np.eye(*gaps.shape))


class Matchmaker:
    """`covariance` is what the strengths' errors will be, once the tables booked so far are played."""

    def __init__(self, strengths: Floats, covariance: Floats, seats: int, dispersion: float) -> None:
        self.covariance = covariance
        self._seats = seats
        chances = 1 / (1 + np.exp(strengths - strengths[:, None]))
        # What one game says of the gap between two of its bots: most when they are level.
        self._information = chances * chances.T * 3 / (seats + 1) / dispersion
        np.fill_diagonal(self._information, 0)

    def choose(
        self,
        wanted: Floats,
        games: int,
        costs: Floats,
        *,
        lead: int | None = None,
        appeal: Floats | None = None,
    ) -> list[int]:
        """The best table at which to play that many games. It is short only if too few bots may play.

        `wanted` weighs each pair's gap. `costs` is each bot's time for a game, or infinity if it may not
        play. The table includes `lead`, if one is given. `appeal` scales each pair's worth as opponents.
        """
        weights = wanted + wanted.T
        pull = self.covariance @ (np.diag(weights.sum(axis=1)) - weights) @ self.covariance
        information = games * self._information
        gains = information * _of_gaps(pull) / (1 + information * _of_gaps(self.covariance))
        if appeal is not None:
            gains = gains * appeal
        free = np.isfinite(costs)
        if lead is None:
            worth = np.where(np.outer(free, free), gains / np.add.outer(costs, costs), -1)
            lead = int(worth.max(axis=1).argmax())
        table = [lead]
        free[lead] = False
        while len(table) < self._seats and free.any():
            gain = gains[np.ix_(table, table)].sum() / 2 + gains[table].sum(axis=0)
            table.append(int(np.where(free, gain / (costs[table].sum() + costs), -1).argmax()))
            free[table[-1]] = False
        return table

    def book(self, table: Sequence[int], games: int) -> None:
        """Allow for games that are yet to be played."""
        seated = np.ix_(table, table)
        information = games * self._information[seated]
        added = np.diag(information.sum(axis=1)) - information
        rows = self.covariance[list(table)]
        shrink = np.linalg.solve(np.eye(len(table)) + added @ self.covariance[seated], added)
        self.covariance = self.covariance - rows.T @ shrink @ rows


def _of_gaps(matrix: Floats) -> Floats:
    """The quadratic form of each pair's gap."""
    diagonal = matrix.diagonal()
    return np.maximum(diagonal[:, None] + diagonal - 2 * matrix, 0)
