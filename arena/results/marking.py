"""From a row of the gradebook to a grade: the scale, the late penalty, and who gets none."""

import math
from dataclasses import dataclass
from decimal import ROUND_DOWN, ROUND_HALF_UP, Decimal
from typing import Any, NamedTuple, Self

from arena.entries.courses.senders import UNCLEAR
from arena.errors import UsageError
from arena.settings.setting import abridged

_CENT = Decimal("0.01")
_MOST_MARKS = 1_000_000


class Mark(NamedTuple):
    grade: Decimal | None  # None leaves the cell as it is
    reason: str | None


@dataclass(frozen=True)
class Marking:
    low: float  # the points that earn nothing
    high: float  # and those that earn full marks
    late_penalty: float  # in percent of the grade
    carry: bool  # whether an earlier bot counts for somebody who handed nothing in

    @classmethod
    def of(cls, scale: object, late_penalty: object, carry: bool) -> Self:
        """Check what the teacher asked for. The scale is `LOW:HIGH`, or a pair."""
        ends = (0, 1) if scale is None else scale.split(":") if isinstance(scale, str) else scale
        low, high = map(_number, ends if isinstance(ends, (list, tuple)) and len(ends) == 2 else ("", ""))
        if not 0 <= low < high <= 1:
            raise UsageError(
                "scale must be LOW:HIGH, two numbers of points from 0 to 1 with the lower first, such as"
                f" 0.2:0.7, not {abridged(scale)}."
            )
        penalty = 0 if late_penalty is None else _number(str(late_penalty).strip().removesuffix("%"))
        if not 0 <= penalty <= 100:
            raise UsageError(
                f"late-penalty must be a percentage from 0 to 100, not {abridged(late_penalty)}."
            )
        return cls(low, high, penalty, carry)

    def mark(self, row: dict[str, Any], out_of: float, is_late: bool) -> Mark:
        status, reason = row["status"], row["reason"]
        if row["handed_in"] is False and not (self.carry and status != "missing"):
            could_carry = "; --carry grades their earlier bot" * (status == "ranked")
            return Mark(None, f"nothing was handed in{could_carry}")
        if UNCLEAR in (reason or "").split(": ")[:2] and not (self.carry and status == "ranked"):
            return Mark(None, reason)
        if status in ("broken", "disqualified"):
            return Mark(Decimal("0.00"), f"{status}: {reason}" if reason else status)
        if status != "ranked":
            return Mark(None, reason or status)
        points, low, high, full = (Decimal(str(it)) for it in (row["points"], self.low, self.high, out_of))
        grade = full * min(max((points - low) / (high - low), Decimal(0)), Decimal(1))
        remarks = [reason]
        if is_late:
            grade *= 1 - Decimal(str(self.late_penalty)) / 100
            remarks.insert(0, f"late, so {self.late_penalty:g}% off" if self.late_penalty else "late")
        rounded = min(grade.quantize(_CENT, ROUND_HALF_UP), full.quantize(_CENT, ROUND_DOWN))
        return Mark(rounded, "; ".join(filter(None, remarks)) or None)


def read_out_of(value: object) -> float:
    if not 0 < (number := _number(value)) <= _MOST_MARKS:
        raise UsageError(f"out-of must be a number above 0, up to {_MOST_MARKS:,}, not {abridged(value)}.")
    return number


def _number(value: object) -> float:
    """Anything that is no number is NaN, which is in no range."""
    try:
        return float(str(value).replace(",", "."))
    except ValueError:
        return math.nan
