"""The constants to vary, each with its range."""

import re
from collections.abc import Iterable
from math import floor, isfinite, log10
from typing import NamedTuple

from arena.errors import UsageError
from arena.observer import Note
from arena.settings.setting import abridged
from arena.sources.constants import Constant, Number, find_constant
from arena.sources.source import Entry

_STEPS = 1000  # the fewest in a range that is not of integers


class Param(NamedTuple):
    name: str
    constant: Constant
    low: Number
    high: Number

    @property
    def is_whole(self) -> bool:
        return isinstance(self.low, int) and isinstance(self.high, int)

    def rounded(self, value: float) -> Number:
        """A value that is short enough to write in a source. What is written is what is played."""
        if self.is_whole:
            return round(value)
        digits = -floor(log10((self.high - self.low) / _STEPS))
        return float(min(max(round(value, digits), self.low), self.high)) + 0.0  # so never -0.0


def read_params(entry: Entry, texts: Iterable[str], note: Note) -> list[Param]:
    """Read each `NAME=LOW:HIGH`. Raises UsageError for a wrong one, or if there is none."""
    params: dict[Constant, Param] = {}
    for text in texts:
        name, low, high = _read(text)
        param = Param(name, find_constant(entry, name), low, high)
        if params.setdefault(param.constant, param) is not param:
            raise UsageError(f"{name} is given two ranges. Give it one.")
    if not params:
        raise UsageError("Name a constant to vary, as in --param RISK=0.0:1.0.")
    for param in params.values():
        if param.is_whole and isinstance(param.constant.value, float):
            note(
                f"{param.name} is {param.constant.value}, but only integers will be tried. For the values"
                f" between them too, write {param.name}={param.low}.0:{param.high}.0."
            )
    return list(params.values())


def _read(text: str) -> tuple[str, Number, Number]:
    match = re.fullmatch(r"\s*([\w.]+)\s*=([^:]+):([^:]+)", text) if isinstance(text, str) else None
    low, high = (_number(match[2]), _number(match[3])) if match else (None, None)
    if not match or low is None or high is None:
        raise UsageError(f"param must look like RISK=0.0:1.0 or DEPTH=1:4, not {abridged(text)}.")
    if low >= high:
        raise UsageError(f"The range of {match[1]} must go from low to high, not from {low} to {high}.")
    return match[1], low, high


def _number(text: str) -> Number | None:
    for kind in (int, float):
        try:
            number: Number = kind(text)
        except ValueError:
            continue
        return number if abs(number) < 1e15 and isfinite(number) else None
    return None
