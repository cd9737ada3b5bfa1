"""What a user asked for, checked. The names are those of the options of `arena run`."""

import os
import re
import secrets
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from arena.engine.registry import GAMES, find_game
from arena.engine.state import Game, as_integer
from arena.engine.view import Options
from arena.errors import UsageError, suggest
from arena.sandbox.limits import Limits

Players = str | int | Iterable[int]

FORMATS = ("round-robin", "swiss")


@dataclass(frozen=True)
class Contest:
    """A card game with its options, and the player counts that it is played at."""

    game: Game
    options: Options
    players: tuple[int, ...]


@dataclass(frozen=True)
class Settings:
    """What tournaments, duels and checks have in common."""

    contests: tuple[Contest, ...]
    limits: Limits
    seed: str
    practice: bool
    workers: int
    sandbox: bool
    notes: tuple[str, ...]


def read_settings(
    *,
    game: str | Iterable[str] | None = None,
    players: Players | None = None,
    option: Mapping[str, object] | None = None,
    seed: str | int | None = None,
    move_time: float | None = None,
    time_bank: float | None = None,
    import_time: float | None = None,
    memory: int | None = None,
    workers: int | None = None,
    sandbox: bool | None = None,
) -> Settings:
    """None always means the default."""
    names = [game] if isinstance(game, str) else list(game or GAMES)
    wanted = {find_game(name).name for name in names}
    games = [known for known in GAMES.values() if known.name in wanted]
    counts = read_players("2-4" if players is None else players)
    options = _read_options(games, option or {})
    contests, notes = [], []
    for known in games:
        if fitting := tuple(count for count in counts or known.players if count in known.players):
            contests.append(Contest(known, options[known.name], fitting))
        if lacking := [str(count) for count in counts if count not in known.players]:
            notes.append(
                f"{known.title} is for 2 to {known.players[-1]} players: skipping {', '.join(lacking)}."
            )
    if not contests:
        games[0].check_players(counts[0])
    if seed is not None and not (str(seed) and str(seed).isprintable()):
        raise UsageError("The seed must be printable text, and not empty.")
    limits = Limits(
        move_time=_number("move-time", move_time, Limits.move_time, 0.001, 3600),
        time_bank=_number("time-bank", time_bank, Limits.time_bank, 0.0, 3600),
        import_time=_number("import-time", import_time, Limits.import_time, 0.1, 3600),
        memory=read_count("memory", memory, 64, 1 << 20) or Limits.memory,
    )
    return Settings(
        contests=tuple(contests),
        limits=limits,
        seed=secrets.token_hex(16) if seed is None else str(seed),
        practice=seed is not None,
        workers=read_workers(workers),
        sandbox=wants_sandbox(sandbox),
        notes=tuple(notes),
    )


def wants_sandbox(sandbox: bool | None) -> bool:
    if sandbox is None:
        return os.environ.get("ARENA_NO_SANDBOX", "").strip().lower() not in ("1", "true", "yes", "on")
    return sandbox


def read_workers(workers: int | None) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return read_count("workers", workers, 1, 1024) or cores


def read_format(text: str | None) -> str:
    plain = re.sub(r"[\s_-]+", "-", (text or FORMATS[0]).strip().lower())
    if plain not in FORMATS:
        raise UsageError(f"There is no format called {text!r}. {suggest(plain, FORMATS)}")
    return plain


def read_players(players: Players) -> tuple[int, ...]:
    """The counts in `2,4` or `2-6`, ascending. Empty for `all`."""
    text = ",".join(map(str, players)) if isinstance(players, (list, tuple, range, set)) else str(players)
    if text.strip().lower() == "all":
        return ()
    most = max(game.players[-1] for game in GAMES.values())
    counts: set[int] = set()
    for part in text.strip().rstrip(",").split(","):
        match = re.fullmatch(r"\s*(\d{1,9})\s*(?:[-\u2013]\s*(\d{1,9})\s*)?", part)
        if not match or int(match[2] or match[1]) < int(match[1]):
            raise UsageError(f"Players must look like 4, or 2,4, or 2-6, or all, not {text!r}.")
        low, high = int(match[1]), int(match[2] or match[1])
        if low < 2 or high > most:
            ranges = " and ".join(f"{game.title} 2 to {game.players[-1]}" for game in GAMES.values())
            raise UsageError(f"No game is for {low if low < 2 else high} players: the limits are {ranges}.")
        counts.update(range(low, high + 1))
    return tuple(sorted(counts))


def read_count(name: str, value: int | None, least: int, most: int) -> int | None:
    count = as_integer(value)
    if value is not None and (count is None or not least <= count <= most):
        raise UsageError(f"{name} must be a whole number from {least:,} to {most:,}, not {value!r}.")
    return count


def _number(name: str, value: float | None, default: float, least: float, most: float) -> float:
    if value is None:
        return default
    if isinstance(value, bool) or not isinstance(value, (int, float)) or not least <= value <= most:
        raise UsageError(f"{name} must be from {least:g} to {most:g} seconds, not {value!r}.")
    return float(value)


def _read_options(games: list[Game], given: Mapping[str, object]) -> dict[str, Options]:
    """Each option goes to the games that have it, and must be known to one."""
    given = {name.strip().lower(): value for name, value in given.items()}
    known = [name for game in games for name in game.options]
    for name in given:
        if name not in known:
            hint = suggest(name, known) if known else f"{games[0].title} takes none."
            raise UsageError(f"There is no game option {name!r}. {hint}")
    return {
        game.name: game.read_options({name: value for name, value in given.items() if name in game.options})
        for game in games
    }
