"""Figures as the pages show them."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count
from math import ceil, floor
from typing import Self

MISSING = "\N{EN DASH}"

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")

# Edges are small in these games, so the colours change fastest near an even share.
_HEAT_STEPS = (0.02, 0.07, 0.15, 0.3)


def number(value: float | None, decimals: int = 0) -> str:
    return MISSING if value is None else f"{value:,.{decimals}f}"


def percent(share: float | None, decimals: int = 0) -> str:
    return MISSING if share is None else f"{share:.{decimals}%}"


def ordinal(place: int) -> str:
    suffix = "th" if place % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(place % 10, "th")
    return f"{place}{suffix}"


def cpu(microseconds: float | None) -> str:
    if microseconds is None:
        return MISSING
    if microseconds < 999.5:
        return f"{microseconds:.0f} µs"
    return f"{microseconds / 1e3:.3g} ms" if microseconds < 999_500 else f"{microseconds / 1e6:.2f} s"


def day(time: datetime) -> str:
    """In UTC and in English, so that a page is the same wherever it is written."""
    time = time.astimezone(UTC)
    return f"{time.day} {_MONTHS[time.month - 1]} {time.year}"


def heat(share: float) -> str:
    """The class that colours a share: h0 for the worst, h4 for even, h8 for the best."""
    steps = bisect_right(_HEAT_STEPS, round(abs(share - 0.5), 9))
    return f"h{len(_HEAT_STEPS) + (steps if share > 0.5 else -steps)}"


@dataclass(frozen=True)
class Axis:
    """The scale on which intervals are drawn."""

    low: float
    high: float
    parts: int

    @classmethod
    def around(cls, values: Iterable[float | None]) -> Self:
        """At most four parts, with round ends, that hold all the values."""
        known = [value for value in values if value is not None] or [0]
        steps = (digit * 10**power for power in count() for digit in (10, 20, 25, 50))
        step = next(step for step in steps if ceil(max(known) / step) - floor(min(known) / step) <= 4)
        first = floor(min(known) / step)
        parts = max(ceil(max(known) / step) - first, 1)
        return cls(first * step, (first + parts) * step, parts)

    @property
    def ticks(self) -> list[float]:
        return [self.low + (self.high - self.low) * part / self.parts for part in range(self.parts + 1)]

    def at(self, value: float) -> str:
        return f"{(value - self.low) / (self.high - self.low):.1%}"
