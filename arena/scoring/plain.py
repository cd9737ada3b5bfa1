"""A share and its interval in plain Python. The playground runs this in a browser, which has no NumPy."""

from collections.abc import Sequence
from math import sqrt
from typing import Any

from arena.scoring.student import t_95


def halves(place: Any, rival: Any) -> Any:
    """The halves that a place takes from a rival's. Both may be arrays."""
    return 1 * (place < rival) + (place <= rival)


def shares(seats: Sequence[int | None], places: Sequence[float]) -> dict[int, float]:
    """The fraction of the other entrants that each bot placed ahead of in one game, a tie counting half."""
    placed = {bot: place for bot, place in zip(seats, places, strict=True) if bot is not None}
    if len(placed) == 1:
        return dict.fromkeys(placed, 0.5)
    return {
        bot: sum(halves(place, rival) for other, rival in placed.items() if other != bot)
        / (2 * len(placed) - 2)
        for bot, place in placed.items()
    }


def critical_value(deals: float) -> float:
    """How many standard errors a 95% interval reaches, after so many deals."""
    return t_95(max(round(min(deals, 1e9)) - 1, 1))


def variance_floor(deals: float) -> float:
    """The least variance: (0.5 / deals) squared. Few deals, or only ties, must not look certain."""
    return (0.5 / deals) ** 2


def share_interval(mean: float, variance: float, deals: float) -> tuple[float, float]:
    """Wilson's 95% interval, for the number of coin tosses whose mean would have that variance."""
    toss = mean * (1 - mean)
    tosses = max(deals, toss / max(variance, variance_floor(deals))) if deals > 1 else 1
    pull = critical_value(deals) ** 2 / tosses
    centre, reach = mean + pull / 2, sqrt(pull * toss + pull**2 / 4)
    return max(0.0, (centre - reach) / (1 + pull)), min(1.0, (centre + reach) / (1 + pull))
