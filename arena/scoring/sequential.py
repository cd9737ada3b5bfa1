"""The duel's stopping rule: an interval that may be looked at after every deal.

For each edge that the first bot might have, a gambler bets against it, unit by unit, at odds that are fair if
that edge is the true one. A fair game multiplies a stake by 20 with a chance of at most 5%, however long it
lasts (Ville's inequality). So an edge is ruled out for good once its gambler has done that.
"""

from math import sqrt
from typing import Literal

import numpy as np

from arena.scoring.student import NORMAL_95

_RULED_OUT = 20.0
_LARGEST_LOSS = 0.9  # The fraction of its wealth that a gambler will risk on one unit.

# From -0.5 to 0.5, finest near 0, where verdicts are decided.
_STEPS = np.arange(-1000, 1001) / 1000
_EDGES = _STEPS * np.abs(_STEPS) / 2


class SequentialTest:
    """Whether the first bot is better, the second is, or they are level to within `margin`."""

    def __init__(self, margin: float) -> None:
        if not margin > 0:
            raise ValueError(f"the margin must be above 0, not {margin}")
        self.margin = margin
        self.units = 0
        self._total = 0.0
        self._squares = 0.25  # Start as if one unit had varied as much as a share can.
        self._standing = np.arange(1, len(_EDGES) - 1)  # Indexes of the edges not yet ruled out.
        self._wealth = np.ones(len(self._standing))

    def add(self, share: float) -> None:
        """Count one independent unit, in which the first bot's mean share was `share`."""
        if not 0 <= share <= 1:
            raise ValueError(f"a share lies between 0 and 1, not {share}")
        edge = share - 0.5
        # Stakes are close to Kelly's, and must rest on earlier units only.
        guess, variance = self._total / (self.units + 1), self._squares / (self.units + 1)
        claims = _EDGES[self._standing]
        stakes = (guess - claims) / (variance + (guess - claims) ** 2)
        stakes = stakes.clip(-_LARGEST_LOSS / (0.5 - claims), _LARGEST_LOSS / (0.5 + claims))
        self._wealth *= 1 + stakes * (edge - claims)
        kept = self._wealth < _RULED_OUT
        if kept.any():  # Every edge can fall, in the 5% of duels where the true one does.
            self._standing, self._wealth = self._standing[kept], self._wealth[kept]
        self.units += 1
        self._total += edge
        self._squares += (edge - guess) ** 2

    @property
    def edge(self) -> float:
        """The first bot's mean share, less a half."""
        return self._total / max(self.units, 1)

    @property
    def interval(self) -> tuple[float, float]:
        """Bounds that hold the true edge at every look, in at least 95% of duels.

        An edge is ruled out for good, so the estimate can drift up to a bound that was set early. The bounds
        therefore reach at least as far as an ordinary 95% interval, which only makes them safer.
        """
        low, high = _EDGES[self._standing[0] - 1], _EDGES[self._standing[-1] + 1]
        reach = NORMAL_95 * sqrt(self._squares) / max(self.units, 1)
        return max(min(float(low), self.edge - reach), -0.5), min(max(float(high), self.edge + reach), 0.5)

    @property
    def verdict(self) -> Literal["first", "second", "level"] | None:
        low, high = self.interval
        if low > 0:
            return "first"
        if high < 0:
            return "second"
        if -self.margin <= low and high <= self.margin:
            return "level"
        return None
