"""A mean share over some deals, and its 95% interval."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, log, sqrt

import numpy as np

from arena.scoring.bradley_terry import ELO_PER_STRENGTH, MEAN_RATING
from arena.scoring.comparisons import Floats
from arena.scoring.plain import critical_value, share_interval, variance_floor


@dataclass(frozen=True, eq=False)
class Share:
    """How often a bot finished ahead of its rivals, and how sure that is."""

    mean: float
    residuals: Floats  # By deal. Their squares add up to the variance of the mean.
    deals: float  # The number of equally weighted deals that would be as good.
    games: int

    @classmethod
    def of(cls, halves: Floats, placings: Floats, games: int) -> "Share":
        """Estimate it from sums by table and deal. It is a ratio estimator, with each table as a stratum."""
        total = placings.sum()
        if not total:
            return cls(0.0, np.zeros(placings.size), inf, 0)
        taken, deals = halves / 2, int(np.count_nonzero(placings))
        if placings.shape[1] == 1:  # One deal shows no spread within a table.
            taken, placings = taken.T, placings.T
        expected = taken.sum(axis=1, keepdims=True) / np.maximum(placings.sum(axis=1, keepdims=True), 1)
        size = placings.shape[1]
        residuals = (taken - expected * placings) / total * sqrt(size / max(size - 1, 1))
        return cls(float(taken.sum() / total), residuals.ravel(), deals, games)

    @classmethod
    def of_deals(cls, shares: Sequence[float], seats: int) -> "Share":
        """Estimate it from a bot's share of each deal, played in every seat of one table."""
        return cls.of(2 * np.array([shares]), np.ones((1, len(shares))), len(shares) * seats)

    @classmethod
    def mixed(cls, parts: Sequence[tuple[float, "Share"]]) -> "Share":
        """The weighted mean of shares from different deals."""
        total = sum(weight for weight, _ in parts)
        spread = sum((weight / total) ** 2 / share.deals for weight, share in parts)
        return cls(
            sum(weight * share.mean for weight, share in parts) / total,
            np.concatenate([weight / total * share.residuals for weight, share in parts]),
            1 / spread if spread else inf,
            sum(share.games for _, share in parts),
        )

    @property
    def critical(self) -> float:
        return critical_value(self.deals)

    @property
    def least_variance(self) -> float:
        return variance_floor(self.deals)

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval, for the number of coin tosses that would have this share's variance."""
        if not self.games:
            return 0.0, 0.0
        return share_interval(self.mean, float(self.residuals @ self.residuals), self.deals)

    @property
    def ratings(self) -> tuple[float, ...]:
        """The performance rating against references that count as 1500, and its interval.

        One more game, a tie, keeps the rating of an unbeaten bot finite.
        """
        shrunk = [(share * self.games + 0.5) / (self.games + 1) for share in (self.mean, *self.interval)]
        return tuple(round(MEAN_RATING + ELO_PER_STRENGTH * log(share / (1 - share)), 3) for share in shrunk)
