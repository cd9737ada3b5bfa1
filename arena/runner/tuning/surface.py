"""What all candidates together say about any values: a Gaussian process over their shares.

One candidate's share is mostly luck, but near values play alike, so its neighbours' games count for it too.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np

from arena.runner.tuning.candidates import Candidates, Values
from arena.scoring.comparisons import Floats

# The fit takes the likeliest of these: how far a likeness reaches, as a part of each range, and how much
# of a candidate's strength is its own, as when one exact value is all that works.
_REACHES, _OWN = (0.15, 0.3, 0.6, 1.2), (0.002, 0.05, 0.9)
_TRIES = 2000


class Surface:
    def __init__(self, candidates: Candidates) -> None:
        params, played = candidates.params, candidates.played
        self._params = params
        self._low = np.array([param.low for param in params], float)
        self._width = np.array([param.high for param in params], float) - self._low
        self._points = self._scaled([each.values for each in played])
        means, deals = np.array([(each.share(), len(each.shares)) for each in played]).T
        luck = (0.25 + sum(np.var(each.shares) * len(each.shares) for each in played)) / deals.sum() / deals
        self._mean = float(means.mean())
        spread = max(float(means.var() - luck.mean()), float(luck.min()))

        def fit(reach: float, own: float) -> tuple[float, float, Floats, Floats]:
            prior = spread * ((1 - own) * self._likeness(self._points, reach) + own * np.eye(len(played)))
            weights = np.linalg.solve(prior + np.diag(luck), means - self._mean)
            surprise = weights @ (means - self._mean) + np.linalg.slogdet(prior + np.diag(luck))[1]
            return float(surprise), reach, weights, self._mean + prior @ weights

        fits = (fit(*each) for each in product(_REACHES, _OWN))
        _, self._reach, self._weights, fitted = min(fits, key=lambda each: each[0])
        expected = dict(zip(played, fitted, strict=True))  # each one's share, luck aside
        self.ranked = sorted(candidates.choices, key=lambda each: -expected[each])

    def peak(self, rng: np.random.Generator) -> Values:
        """The values of which to expect most. They are sought around the best that have played."""
        best = self._scaled([self.ranked[0].values])
        for step in (0.15, 0.05, 0.015):
            near = np.vstack([best, (best + rng.normal(0, step, (_TRIES, len(self._params)))).clip(0, 1)])
            best = near[[np.argmax(self._likeness(near, self._reach) @ self._weights)]]
        values = self._low + best[0] * self._width
        return tuple(param.rounded(float(value)) for param, value in zip(self._params, values, strict=True))

    def _scaled(self, values: Sequence[Values]) -> Floats:
        points: Floats = (np.array(values, float) - self._low) / self._width
        return points

    def _likeness(self, points: Floats, reach: float) -> Floats:
        """Matérn's kernel of order 3/2, between those points and the ones that have played."""
        gaps = np.sqrt(3 * ((points[:, None] - self._points[None]) ** 2).sum(axis=2)) / reach
        likeness: Floats = (1 + gaps) * np.exp(-gaps)
        return likeness
