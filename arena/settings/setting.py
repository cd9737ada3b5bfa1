"""What a setting is. This module imports next to nothing, because `arena --help` reads it."""

import os
import re
from collections.abc import Iterator, Mapping
from datetime import timedelta
from numbers import Integral, Real
from typing import Any, ClassVar, Generic, Literal, Self, TypeVar

from arena.errors import UsageError
from arena.files import user_path

Duration = str | float | timedelta
Kind = Literal[
    "text", "texts", "sizes", "path", "bots", "count", "number", "seconds", "duration", "flag", "pairs"
]
T = TypeVar("T")

_UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_PART = r"(\d{1,9}(?:\.\d{1,9})?)\s*(d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)\s*"


class Setting(Generic[T]):
    """One option: its flag, help, config key, range and default.

    As a field of a `Group` it checks the value that it is given. Given None, it reads as its default.
    """

    name: str  # of the keyword argument

    def __init__(
        self,
        kind: Kind,
        default: T,
        metavar: str | None,
        help: str,
        within: tuple[float, float] = (0, 0),
        *,
        shown: str | None = None,
        flag: str | None = None,
    ) -> None:
        """`shown` is the default in words, where its value would not tell. `flag` is for an unusual one."""
        self.kind, self.default, self.metavar, self.within, self.flag = kind, default, metavar, within, flag
        value = f"{default:g}" if isinstance(default, float) else str(default or "")
        self.help = f"{help}  [default: {shown or value}]" if shown or (value and kind != "flag") else help

    def __set_name__(self, group: type, name: str) -> None:
        self.name = name

    def __get__(self, group: object, owner: type | None = None) -> T:
        # Asked of the class, it gives the dataclass its default argument: None.
        return None if group is None else vars(group).get(self.name, self.default)  # type: ignore[return-value]

    def __set__(self, group: object, value: object) -> None:
        if not is_absent(value):
            vars(group)[self.name] = self._checked(value)

    @property
    def key(self) -> str:
        """What it is called in a config and in messages: its flag, without the leading dashes."""
        return (self.flag or self.name).partition("/")[0].removeprefix("--").replace("_", "-")

    def _checked(self, value: Any) -> object:
        least, most = self.within
        match self.kind:
            case "count":
                return read_count(self.key, value, int(least), int(most))
            case "number" | "seconds":
                wanted = f"from {least:g} to {most:g}{' seconds' * (self.kind == 'seconds')}"
                return float(_within(self.key, value, Real, self.within, wanted, value))
            case "duration":
                wanted = "a length of time of up to a year, such as 90s, 10m or 2h"
                return float(_within(self.key, _seconds(value), Real, self.within, wanted, value))
            case "texts" | "bots":
                return (value,) if isinstance(value, (str, os.PathLike)) else tuple(value)
            case "path":
                return user_path(value)
        return value


class Group:
    """A dataclass of `Setting`s that belong together. It knows which of them were given."""

    heading: ClassVar[str]  # in a command's help

    @classmethod
    def settings(cls, *names: str) -> list[Setting[Any]]:
        """Those with these names, or else all of them."""
        own = {name: each for name, each in vars(cls).items() if isinstance(each, Setting)}
        return [own[name] for name in names or own]

    @property
    def given(self) -> dict[str, Any]:
        return dict(vars(self))

    def given_keys(self) -> Iterator[str]:
        return (setting.key for setting in self.settings() if setting.name in vars(self))

    def over(self, stored: Mapping[str, Any]) -> Self:
        """The same group, with `stored` values in place of the defaults."""
        return type(self)(**overlaid(stored, self.given))


def is_absent(value: object) -> bool:
    return value is None or (isinstance(value, (tuple, list, dict)) and not value)


def overlaid(under: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    """Merge two sets of given values, of which `over` wins. Game options are merged one by one."""
    both = {**under, **over}
    if "option" in under and "option" in over:
        both["option"] = {**under["option"], **over["option"]}
    return both


def read_count(name: str, value: object, least: int, most: int) -> int | None:
    """Return a whole number, or None for None. Raise UsageError if it is not one, or is out of range."""
    wanted = f"a whole number from {least:,} to {most:,}"
    return None if value is None else int(_within(name, value, Integral, (least, most), wanted, value))


def abridged(value: object) -> str:
    """Quote a value for a message, however long it is."""
    try:
        text = repr(value)
    except (ValueError, RecursionError):
        return "something so large"
    return text if len(text) <= 60 else f"{text[:50]}..."


def _within(name: str, number: Any, kind: Any, span: tuple[float, float], wanted: str, given: object) -> Any:
    if isinstance(number, bool) or not isinstance(number, kind) or not span[0] <= number <= span[1]:
        raise UsageError(f"{name} must be {wanted}, not {abridged(given)}.")
    return number


def _seconds(value: object) -> object:
    """Turn `90s`, `1h30m` or a timedelta into seconds, and leave anything else as it is."""
    if isinstance(value, str) and re.fullmatch(f"(?:{_PART}){{1,4}}", text := value.strip().lower()):
        return sum(float(count) * _UNITS[unit[0]] for count, unit in re.findall(_PART, text))
    return value.total_seconds() if isinstance(value, timedelta) else value
