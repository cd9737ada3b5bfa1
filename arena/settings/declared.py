"""Every setting of the commands that play, declared once.

A setting's flag and help, its key in a config, and its range all come from here. This module imports next to
nothing, because `arena --help` reads it.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from numbers import Integral, Real
from typing import Any, Literal

from arena.errors import UsageError

Duration = str | float | timedelta
Kind = Literal["text", "texts", "path", "bots", "count", "number", "seconds", "duration", "flag", "pairs"]

DEFAULT_SITE = "results/site"
_UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_PART = r"(\d{1,9}(?:\.\d{1,9})?)\s*(d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)\s*"


@dataclass(frozen=True)
class Setting:
    """One option. Everywhere, the value None means that it was not given."""

    name: str  # of the keyword argument
    kind: Kind
    metavar: str | None
    help: str
    default: str | None = None  # in words, for the help
    least: float = 0
    most: float = 0
    flag: str | None = None  # if it is not the name with dashes

    @property
    def key(self) -> str:
        """What it is called in a config and in messages: its flag, without the leading dashes."""
        return (self.flag or self.name).partition("/")[0].removeprefix("--").replace("_", "-")

    def count(self, value: object) -> int | None:
        """The value as a whole number. Raise UsageError if it is not one, or is out of range."""
        if value is None:
            return None
        if isinstance(value, bool) or not isinstance(value, Integral) or not self._covers(value):
            raise self._refusal(f"a whole number from {self.least:,} to {self.most:,}", value)
        return int(value)

    def number(self, value: object) -> float | None:
        """The value as a number. Raise UsageError if it is not one, or is out of range."""
        if value is None:
            return None
        if isinstance(value, bool) or not isinstance(value, Real) or not self._covers(value):
            unit = " seconds" if self.kind == "seconds" else ""
            raise self._refusal(f"from {self.least:g} to {self.most:g}{unit}", value)
        return float(value)

    def seconds(self, value: Duration | None) -> float | None:
        """A duration such as `90s`, `10m` or `1h30m`, in seconds. Raise UsageError if it is not one."""
        if value is None:
            return None
        length: Any = value.total_seconds() if isinstance(value, timedelta) else value
        if isinstance(value, str) and re.fullmatch(f"(?:{_PART}){{1,4}}", text := value.strip().lower()):
            length = sum(float(count) * _UNITS[unit[0]] for count, unit in re.findall(_PART, text))
        if isinstance(length, bool) or not isinstance(length, Real) or not self._covers(length):
            raise self._refusal("a length of time of up to a year, such as 90s, 10m or 2h", value)
        return float(length)

    def _covers(self, number: Any) -> bool:
        return bool(self.least <= number <= self.most)

    def _refusal(self, wanted: str, value: object) -> UsageError:
        return UsageError(f"{self.key} must be {wanted}, not {abridged(value)}.")


def abridged(value: object) -> str:
    """A value as a message can quote it, however long it is."""
    try:
        text = repr(value)
    except (ValueError, RecursionError):
        return "something so large"
    return text if len(text) <= 60 else f"{text[:50]}..."


def given(settings: Iterable[Setting], values: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the values that belong to these settings and were given. `values` may be `locals()`."""
    found = {setting.name: values.get(setting.name) for setting in settings}
    return {name: value for name, value in found.items() if not _is_absent(value)}


def _is_absent(value: object) -> bool:
    return value is None or (isinstance(value, (tuple, dict)) and not value)


def overlaid(under: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    """Two sets of given values as one, in which `over` wins. Game options are merged one by one."""
    both = {**under, **over}
    if OPTION.name in under and OPTION.name in over:
        both[OPTION.name] = {**under[OPTION.name], **over[OPTION.name]}
    return both


BOTS = Setting("bots", "bots", "[BOT]...", "The bots that enter.")

GAME = Setting(
    "game", "texts", "NAME", "A built-in or installed game. Repeat it for several.", "both built-in games"
)
PLAYERS = Setting("players", "texts", "COUNTS", "Such as 2,4 or 2-6 or all.", "2-4")
OPTION = Setting(
    "option", "pairs", "KEY=VALUE", "A game option, as its rules page lists them. Repeat it for several."
)
SEED = Setting("seed", "text", "TEXT", "Fix the deals, for practice.", "secret and random")

MOVE_TIME = Setting("move_time", "seconds", "SECONDS", "CPU time for each move.", "1", 0.001, 3600)
TIME_BANK = Setting("time_bank", "seconds", "SECONDS", "Extra CPU time for each game.", "2", 0, 3600)
IMPORT_TIME = Setting("import_time", "seconds", "SECONDS", "Time to import a bot.", "20", 0.1, 3600)
MEMORY = Setting("memory", "count", "MB", "Memory for each bot.", "1024", 64, 1 << 20)
PRELOAD = Setting(
    "preload", "texts", "MODULE", "Another installed library to import once for the bots that use it."
)

WORKERS = Setting("workers", "count", "N", "Worker processes.", "the usable cores", 1, 1024)
CLUSTER = Setting("cluster", "text", "ADDRESS", "Play on the Dask scheduler at this address.")
DB = Setting("db", "path", "PATH", "The database.", "$ARENA_DB, or results/arena.db")
SANDBOX = Setting(
    "sandbox",
    "flag",
    None,
    "Run bots unprotected: only for code that you trust. Also ARENA_NO_SANDBOX=1.",
    flag="--no-sandbox",
)

SITE = Setting("site", "path", "DIR", "Where to write the site.", DEFAULT_SITE)
NO_SITE = Setting("no_site", "flag", None, "Write no site.")
TITLE = Setting("title", "text", "TEXT", "The site's name.", "as last time, or Card Arena")
REPOSITORY = Setting("repository", "text", "URL", "Where entrants open pull requests.", "as last time")
REPLAYS = Setting(
    "replays", "count", "N", "Replays for each tournament.", "as last time, or the notable games", 0, 10**9
)
WITHDRAW = Setting("withdraw", "texts", "NAME", "Keep this tournament off the site from now on.")

NAME = Setting("name", "text", "TEXT", "The tournament's name.", "the date")
FORMAT = Setting("format", "text", "FORMAT", "round-robin or swiss.", "round-robin")
ROUNDS = Setting("rounds", "count", "N", "Swiss rounds.", "to suit the field", 1, 1000)
DEALS = Setting("deals", "count", "N", "Deals at each table.", "to suit the field", 1, 10**7)
PRIVATE = Setting(
    "private",
    "flag",
    None,
    "Keep it off the site, or not.",
    "public, but for a gauntlet",
    flag="--private/--public",
)
SEASON = Setting("season", "text", "NAME", "Count it towards this season.")
AGAINST = Setting(
    "against", "bots", "BOT", "Play a gauntlet against this reference bot. Repeat it for several."
)
EXTEND = Setting("extend", "text", "NAME", "Add the bots to this gauntlet, on its deals and settings.")
SETTLE = Setting("settle", "count", "N", "Then play on until the top N places are clear.", None, 1, 1000)
MARGIN = Setting(
    "margin", "number", "SHARE", "Settle for a tie between bots whose shares are this close.", "0.02", 0, 0.5
)
SETTLE_CAP = Setting(
    "settle_cap", "count", "GAMES", "The most games to spend on settling.", "to suit the field", 1, 10**9
)
DURATION = Setting(
    "duration",
    "duration",
    "DURATION",
    "Start no more batches after this long, such as 90s, 10m or 2h.",
    None,
    0.001,
    366 * 86400,
    flag="--for",
)
DRY_RUN = Setting("dry_run", "flag", None, "Show the plan and its cost, and write nothing.")

LIMITS = (MOVE_TIME, TIME_BANK, IMPORT_TIME, MEMORY)
# What decides a game's result, and so what a ladder remembers and `--extend` may not change.
PLAY = (GAME, PLAYERS, OPTION, *LIMITS, PRELOAD)
MACHINE = (WORKERS, CLUSTER, DB, SANDBOX)
SITE_CHOICES = (TITLE, REPOSITORY, REPLAYS, WITHDRAW)
PUBLISHING = (SITE, NO_SITE, *SITE_CHOICES)
# What `run`, `ladder` and `serve` all take.
SHARED = (*PLAY, *MACHINE, *PUBLISHING)
RUN = (
    *(BOTS, NAME, FORMAT, ROUNDS, DEALS, SEED, PRIVATE, SEASON, AGAINST, EXTEND),
    *(SETTLE, MARGIN, SETTLE_CAP, DURATION, DRY_RUN, *SHARED),
)
