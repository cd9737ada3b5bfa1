"""The settings that commands share or read from a config, with their defaults. Flags come from here."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from arena import limits
from arena.settings.setting import Group, Setting

Players = str | int | Iterable[int]
Bots = Sequence[str | os.PathLike[str]]

DEFAULT_SITE = "results/site"

_DURATIONS = 0.001, 366 * 86400
_TO_SUIT = "to suit the field"


def _seed() -> Setting[str | int | None]:
    return Setting("text", None, "TEXT", "Fix the deals, for practice.", shown="secret and random")


def _private(shown: str) -> Setting[bool | None]:
    return Setting(
        "flag", None, None, "Keep it off the site, or not.", shown=shown, flag="--private/--public"
    )


def _duration() -> Setting[float | None]:
    help = "Start no more batches after this long, such as 90s, 10m or 2h."
    return Setting("duration", None, "DURATION", help, _DURATIONS, flag="--for")


@dataclass
class Rules(Group):
    """What decides a game's result, and so what a ladder remembers and `--extend` may not change."""

    heading = "Rules of play"

    game: Setting[Sequence[str]] = Setting(
        "texts", (), "NAME", "A built-in or installed game. Repeatable.", shown="both built-in games"
    )
    players: Setting[Players] = Setting("sizes", "2-4", "COUNTS", "Such as 2,4 or 2-6 or all.")
    option: Setting[Mapping[str, object]] = Setting(
        "pairs", {}, "KEY=VALUE", "A game option, as its rules page lists them. Repeatable."
    )
    move_time: Setting[float] = Setting(
        "seconds", limits.MOVE_TIME, "SECONDS", "CPU time for each move.", (0.001, 3600)
    )
    time_bank: Setting[float] = Setting(
        "seconds", limits.TIME_BANK, "SECONDS", "Extra CPU time for each game.", (0, 3600)
    )
    import_time: Setting[float] = Setting(
        "seconds", limits.IMPORT_TIME, "SECONDS", "Time to import a bot.", (0.1, 3600)
    )
    memory: Setting[int] = Setting("count", limits.MEMORY, "MB", "Memory for each bot.", (64, 1 << 20))
    preload: Setting[Sequence[str]] = Setting(
        "texts", (), "MODULE", "Another installed library to import once for the bots that use it."
    )


LIMITS = ("move_time", "time_bank", "import_time", "memory")


@dataclass
class Machine(Group):
    heading = "This machine"

    workers: Setting[int | None] = Setting(
        "count", None, "N", "Worker processes.", (1, 1024), shown="the usable cores"
    )
    cluster: Setting[str | None] = Setting(
        "text", None, "ADDRESS", "Play on the Dask scheduler at this address."
    )
    db: Setting[Path | None] = Setting(
        "path", None, "PATH", "The database.", shown="$ARENA_DB, or results/arena.db"
    )
    sandbox: Setting[bool | None] = Setting(
        "flag",
        None,
        None,
        "Run bots unprotected: only for code that you trust. Also ARENA_NO_SANDBOX=1.",
        flag="--no-sandbox",
    )


@dataclass
class Publishing(Group):
    """The site remembers all but its folder. Only the command line writes a site unasked."""

    heading = "The site"

    site: Setting[Path | None] = Setting("path", None, "DIR", "Where to write the site.", shown=DEFAULT_SITE)
    title: Setting[str | None] = Setting(
        "text", None, "TEXT", "The site's name.", shown="as last time, or Card Arena"
    )
    repository: Setting[str | None] = Setting(
        "text", None, "URL", "Where entrants open pull requests.", shown="as last time"
    )
    replays: Setting[int | None] = Setting(
        "count",
        None,
        "N",
        "Replays for each tournament.",
        (0, 10**9),
        shown="as last time, or the notable games",
    )
    withdraw: Setting[Sequence[str]] = Setting(
        "texts", (), "NAME", "Keep this tournament off the site from now on."
    )
    runtime: Setting[str | None] = Setting(
        "text",
        None,
        "URL|DIR|none",
        "Where the playground gets Pyodide. A folder is copied into the site.",
        shown="as last time, or its makers' CDN",
    )
    no_site: Setting[bool] = Setting("flag", False, None, "Write no site.")


@dataclass
class Schedule(Group):
    heading = "The tournament"

    bots: Setting[Bots] = Setting("bots", (), "[BOT]...", "The bots that enter.")
    name: Setting[str | None] = Setting("text", None, "TEXT", "The tournament's name.", shown="the date")
    format: Setting[str] = Setting("text", "round-robin", "FORMAT", "round-robin or swiss.")
    rounds: Setting[int | None] = Setting("count", None, "N", "Swiss rounds.", (1, 1000), shown=_TO_SUIT)
    deals: Setting[int | None] = Setting(
        "count", None, "N", "Deals at each table.", (1, 10**7), shown=_TO_SUIT
    )
    seed: Setting[str | int | None] = _seed()
    private: Setting[bool | None] = _private("public, but for a gauntlet")
    season: Setting[str | None] = Setting("text", None, "NAME", "Count it towards this season.")
    dry_run: Setting[bool] = Setting("flag", False, None, "Show the plan and its cost, and write nothing.")


@dataclass
class Grading(Group):
    heading = "Gauntlets, for grades"

    against: Setting[Bots] = Setting(
        "bots", (), "BOT", "Play a gauntlet against this reference bot. Repeatable."
    )
    extend: Setting[str | None] = Setting(
        "text", None, "NAME", "Add the bots to this gauntlet, on its deals and settings."
    )


@dataclass
class Settle(Group):
    heading = "Settling"

    settle: Setting[int | None] = Setting(
        "count", None, "N", "Then play on until the top N places are clear.", (1, 1000)
    )
    margin: Setting[float] = Setting(
        "number", 0.02, "SHARE", "Settle for a tie between bots whose shares are this close.", (0, 0.5)
    )
    settle_cap: Setting[int | None] = Setting(
        "count", None, "GAMES", "The most games to spend on settling.", (1, 10**9), shown=_TO_SUIT
    )
    duration: Setting[float | None] = _duration()


SHARED = Rules, Machine, Publishing  # what `run`, `ladder` and `serve` all take
RUN = Schedule, Grading, Settle, *SHARED


@dataclass
class Duelling(Group):
    heading = "The duel"

    seed: Setting[str | int | None] = _seed()
    margin: Setting[float] = Setting("number", 0.02, "EDGE", "An edge too small to matter.", (0, 0.5))
    max_deals: Setting[int] = Setting("count", 5000, "N", "The cap, in each division.", (1, 10**7))
    save: Setting[Path | None] = Setting(
        "path", None, "FILE", "Export the games, for `review`, `replay` and `debug --from`."
    )


@dataclass
class Tuning(Group):
    heading = "The search"

    param: Setting[Sequence[str]] = Setting(
        "texts", (), "NAME=LOW:HIGH", "A constant to vary. Two integers make a range of integers. Repeatable."
    )
    against: Setting[Bots] = Setting(
        "bots", (), "BOT", "A rival for the candidates. Repeatable.", shown="the bot as it is"
    )
    duration: Setting[float] = Setting(
        "duration",
        300.0,
        "DURATION",
        "The time to take, duel included.",
        _DURATIONS,
        shown="5m",
        flag="--for",
    )
    out: Setting[Path | None] = Setting(
        "path", None, "FILE", "Where to write the tuned bot.", shown="NAME-tuned.py"
    )


@dataclass
class Climbing(Group):
    """A ladder remembers its precision, budget and privacy. `serve` takes only the first three of these."""

    heading = "The ladder"

    name: Setting[str] = Setting("text", "ladder", "TEXT", "The ladder's name.")
    precision: Setting[float] = Setting(
        "number",
        30.0,
        "ELO",
        "Rest once every rating is known to within this, either way. It is remembered.",
        (1, 1000),
    )
    budget: Setting[float] = Setting(
        "duration",
        300.0,
        "DURATION",
        "Seek no more games for a version that has used this long. It is remembered.",
        _DURATIONS,
        shown="5m",
    )
    duration: Setting[float | None] = _duration()
    seed: Setting[str | int | None] = _seed()
    private: Setting[bool | None] = _private("as last time, or public")


@dataclass
class Final(Group):
    heading = "The final"

    name: Setting[str] = Setting("text", "final", "TEXT", "The tournament's name.")
    ladder: Setting[str | None] = Setting("text", None, "NAME", "The ladder to follow.", shown="the only one")
    top: Setting[int | None] = Setting(
        "count", None, "N", "Only the ladder's best N authors.", (2, 10**6), shown="every author"
    )
    settle: Setting[int] = Setting("count", 3, "N", "Play on until the top N places are clear.", (1, 1000))
    public: Setting[bool] = Setting("flag", False, None, "Put it on the site at once.")


@dataclass
class Importing(Group):
    heading = "The class"

    roster: Setting[Path | None] = Setting(
        "path", None, "FILE.csv", "The students: a name, and perhaps an id and an alias."
    )
    teams: Setting[str | None] = Setting(
        "text", None, "COLUMN", "The roster's column that names each person's team.", shown="as last time"
    )


@dataclass
class Feedback(Group):
    heading = "Feedback"

    replays: Setting[int] = Setting("count", 20, "N", "The most replays in a zip.", (0, 10**9))
    review: Setting[int] = Setting(
        "count", 10, "N", "Games of each card game to review for a bot; 0 for none.", (0, 10**6)
    )


@dataclass
class Hosting(Group):
    heading = "The server"

    host: Setting[str] = Setting("text", "127.0.0.1", "ADDRESS", "Where to listen.")
    port: Setting[int] = Setting("count", 8000, "N", "The port, or 0 for any that is free.", (0, 65535))
    url: Setting[str | None] = Setting(
        "text", None, "BASE", "The address that people use, if it is a proxy's.", shown="where it listens"
    )
    join_code: Setting[str | None] = Setting(
        "text", None, "CODE", "Let anybody who knows this code join. Also ARENA_JOIN_CODE."
    )
    uploads_per_day: Setting[int] = Setting("count", 50, "N", "For each author.", (1, 100_000))
    deadline: Setting[str | datetime | None] = Setting(
        "text", None, "TIME", "Of uploads, such as '2027-05-01 18:00 Europe/Rome'.", shown="none"
    )
    storage: Setting[int] = Setting("count", 200, "MB", "For all of one author's versions.", (1, 1 << 20))
    wheel: Setting[Path | None] = Setting(
        "path", None, "FILE.whl", "A wheel of Card Arena to offer to authors."
    )
    matches_per_day: Setting[int] = Setting(
        "count", 100, "N", "Unrated matches for each author, or 0 for none.", (0, 100_000)
    )
    house_rivals_only: Setting[bool] = Setting("flag", False, "", "Let no match meet another author's bot.")
