"""The rules of play as the referee needs them: games and options looked up, and every default filled in."""

import os
import re
import secrets
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from arena.engine.game import Game
from arena.engine.registry import DEFAULT_GAMES, GAMES, find_game
from arena.engine.values import Options
from arena.errors import UsageError, suggest
from arena.sandbox.libraries import read_preload
from arena.sandbox.limits import Limits
from arena.settings.groups import Machine, Players, Rules
from arena.store.tables import Tournament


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

    def stored(self) -> dict[str, Any]:
        """What decides results, as JSON values that `Rules` takes back."""
        return {
            "game": [contest.game.name for contest in self.contests],
            "players": sorted({count for contest in self.contests for count in contest.players}),
            "option": {name: value for contest in self.contests for name, value in contest.options.items()},
        } | {name: value for name, value in asdict(self.limits).items() if value != ()}


def settings_of(rules: Rules, machine: Machine, seed: str | int | None = None) -> Settings:
    """Look up the games, their options and the machine's defaults. Raise UsageError for a wrong value."""
    names = rules.game or DEFAULT_GAMES
    wanted = {find_game(name).name for name in names}
    games = [known for known in GAMES.values() if known.name in wanted]
    counts = read_players(rules.players)
    options = _read_options(games, rules.option)
    contests, notes = [], []
    for known in games:
        fitting = tuple(count for count in counts or known.players if count in known.players)
        is_asked = "players" in rules.given
        if fitting or not is_asked:
            contests.append(Contest(known, options[known.name], fitting or (known.players[0],)))
        if is_asked and (lacking := [str(count) for count in counts if count not in known.players]):
            notes.append(f"{known.title} is for {known.table_sizes} players: skipping {', '.join(lacking)}.")
    if not contests:
        games[0].check_players(counts[0])
    if seed is not None and not (str(seed) and str(seed).isprintable()):
        raise UsageError("The seed must be printable text, and not empty.")
    return Settings(
        contests=tuple(contests),
        limits=Limits(
            rules.move_time, rules.time_bank, rules.import_time, rules.memory, read_preload(rules.preload)
        ),
        seed=secrets.token_hex(16) if seed is None else str(seed),
        practice=seed is not None,
        workers=read_workers(machine.workers),
        sandbox=wants_sandbox(machine.sandbox),
        notes=tuple(notes),
    )


def stored_rules(tournament: Tournament) -> dict[str, Any]:
    """The rules that it is played by, as `Settings.stored` gives them."""
    divisions = tournament.divisions
    return {
        "game": list(dict.fromkeys(division.game for division in divisions)),
        "players": sorted({division.players for division in divisions}),
        "option": {key: value for division in divisions for key, value in division.options.items()},
    } | {name: value for name, value in tournament.limits.items() if value or name != "preload"}


def wants_sandbox(sandbox: bool | None) -> bool:
    if sandbox is None:
        return os.environ.get("ARENA_NO_SANDBOX", "").strip().lower() not in ("1", "true", "yes", "on")
    return sandbox


def read_workers(workers: int | None) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return Machine(workers).workers or cores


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
            ranges = " and ".join(
                f"{game.title} {game.players[0]} to {game.players[-1]}" for game in GAMES.values()
            )
            raise UsageError(f"No game is for {low if low < 2 else high} players: the limits are {ranges}.")
        counts.update(range(low, high + 1))
    return tuple(sorted(counts))


def _read_options(games: list[Game], values: Mapping[str, object]) -> dict[str, Options]:
    """Each option goes to the games that have it, and must be known to one."""
    values = {name.strip().lower(): value for name, value in values.items()}
    known = [name for game in games for name in game.options]
    for name in values:
        if name not in known:
            hint = suggest(name, known) if known else f"{games[0].title} takes none."
            raise UsageError(f"There is no game option {name!r}. {hint}")
    return {
        game.name: game.read_options({name: value for name, value in values.items() if name in game.options})
        for game in games
    }
