"""The formats, by the names that are stored and the flags that choose them."""

import re

from arena.errors import UsageError, suggest
from arena.formats.base import Format
from arena.formats.gauntlet import Gauntlet
from arena.formats.ladder import Ladder
from arena.formats.planning import Request
from arena.formats.round_robin import RoundRobin
from arena.formats.settling import Settling
from arena.formats.swiss import Swiss
from arena.store.database import Database
from arena.store.tables import Tournament
from arena.store.tournaments import all_tournaments

_SCHEDULES: tuple[type[Format], ...] = (RoundRobin, Swiss)  # those that `--format` names
_FORMATS = {format.name: format for format in _SCHEDULES} | {Gauntlet.name: Gauntlet, Ladder.name: Ladder}


def kind_of(tournament: Tournament) -> type[Format]:
    return _FORMATS[tournament.format]


def ladders_of(database: Database) -> list[Tournament]:
    """Oldest first."""
    return [each for each in all_tournaments(database) if kind_of(each).never_ends]


def format_of(database: Database, tournament: Tournament) -> Format:
    format = kind_of(tournament)(database, tournament)
    return Settling(format) if tournament.settling and isinstance(format, RoundRobin) else format


def choose_format(request: Request) -> type[Format]:
    """Find the format that `arena run` is asked for. Raise UsageError for flags that belong to another."""
    schedule, settling = request.schedule, list(request.settle.given_keys())
    name = re.sub(r"[\s_-]+", "-", str(schedule.format).strip().lower())
    if request.grading.given:
        alien = {"format", "rounds"} - ({"format"} if name == Gauntlet.name else set())
        for key in (*(key for key in schedule.given_keys() if key in alien), *settling):
            raise UsageError(f"A gauntlet takes no --{key}: every entrant plays the same games.")
        return Gauntlet
    if name == Gauntlet.name:
        raise UsageError("A gauntlet needs reference bots: name each with --against.")
    if settling and request.settle.settle is None:
        raise UsageError(f"--{settling[0]} is for settling: add --settle N.")
    if name not in (known := [format.name for format in _SCHEDULES]):
        raise UsageError(f"There is no format called {schedule.format!r}. {suggest(name, known)}")
    if schedule.rounds and name != Swiss.name:
        raise UsageError("Only Swiss has rounds: add --format swiss, or set --deals instead.")
    return _FORMATS[name]
