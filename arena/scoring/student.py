"""Student's t, without SciPy."""

from functools import cache
from math import atan, cos, pi, sin, sqrt
from statistics import NormalDist

NORMAL_95 = NormalDist().inv_cdf(0.975)

# From here on, the expansion is within 1e-11 of the exact value.
_MANY = 200


@cache
def t_95(freedom: int) -> float:
    """How many standard errors a two-sided 95% interval reaches, given its degrees of freedom."""
    if freedom >= _MANY:
        return _expansion(freedom)
    low, high = NORMAL_95, 13.0
    while high - low > 1e-13:
        middle = (low + high) / 2
        low, high = (middle, high) if _within(middle, freedom) < 0.95 else (low, middle)
    return high


def _within(t: float, freedom: int) -> float:
    """The probability of falling between -t and t: a finite series for whole degrees of freedom."""
    angle = atan(t / sqrt(freedom))
    odd = freedom % 2
    total, term = 0.0, cos(angle) if odd else 1.0
    for power in range(odd, freedom - 1, 2):
        total += term
        term *= cos(angle) ** 2 * (power + 1) / (power + 2)
    return (angle + sin(angle) * total) * 2 / pi if odd else sin(angle) * total


def _expansion(freedom: int) -> float:
    """Fisher's series in powers of 1 / freedom."""
    z = NORMAL_95
    return (
        z
        + (z**3 + z) / (4 * freedom)
        + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)
        + (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / (384 * freedom**3)
        + (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / (92160 * freedom**4)
    )
