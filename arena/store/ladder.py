"""Reading a ladder for its pages. Each read goes by an index, so a million games cost no more than a few.

A ladder and a bot are given by their exact names. An unknown one has nothing.
"""

from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import islice
from typing import NamedTuple

import msgspec

from arena.engine.record import Fault
from arena.engine.registry import game_title
from arena.store.database import Database

_LADDER = "(SELECT id FROM tournament WHERE name = :ladder)"
# With CROSS JOIN, SQLite starts from the bot's few entrants.
_OF_BOT = f"entrant.tournament_id = {_LADDER} AND entrant.name = :bot"
_IN_DIVISIONS = "entrant CROSS JOIN division ON division.tournament_id = entrant.tournament_id"


class VersionRow(NamedTuple):
    entrant: int
    version: int
    current: bool
    games: int
    faults: int
    excluded: str | None  # may quote the bot's error
    ratings: dict[str, tuple[float, float, float]]  # by division's title: its last rating, low and high


class Point(NamedTuple):
    division: str
    version: int
    at: datetime
    rating: float
    low: float
    high: float


class GameLine(NamedTuple):
    id: int
    game: str
    players: int
    version: int
    seats: list[str | None]
    versions: list[int | None]
    seat: int
    places: list[int]
    scores: list[int]
    faulted: bool


def stored_standings(database: Database, ladder: str) -> str:
    query = f"SELECT text FROM ladder_standings WHERE tournament_id = {_LADDER}"
    return str(database.sql.execute(query, {"ladder": ladder}).fetchone()[0])


def standings_revision(database: Database, ladder: str) -> int:
    """It rises whenever the stored standings change, from 0 before there are any."""
    query = f"SELECT total(revision) FROM ladder_standings WHERE tournament_id = {_LADDER}"
    return int(database.sql.execute(query, {"ladder": ladder}).fetchone()[0])


def versions_of(database: Database, ladder: str, bot: str) -> list[VersionRow]:
    """Oldest first."""
    rows = database.sql.execute(
        "SELECT number, version, retired, total(own.games), total(own.faults), excluded"
        f" FROM {_IN_DIVISIONS} LEFT JOIN ladder_totals AS own"
        f" ON own.division_id = division.id AND own.entrant = number WHERE {_OF_BOT}"
        " GROUP BY number ORDER BY version",
        {"ladder": ladder, "bot": bot},
    )
    versions = {
        version: VersionRow(number, version, not retired, int(games), int(faults), excluded, {})
        for number, version, retired, games, faults, excluded in rows
    }
    for point in history_of(database, ladder, bot):
        versions[point.version].ratings[point.division] = point.rating, point.low, point.high
    return list(versions.values())


def history_of(database: Database, ladder: str, bot: str) -> list[Point]:
    """By division, and then oldest first."""
    rows = database.sql.execute(
        f"SELECT game, players, version, at, rating, low, high FROM {_IN_DIVISIONS} CROSS JOIN ladder_rating"
        f" ON division_id = division.id AND ladder_rating.entrant = number WHERE {_OF_BOT}"
        " ORDER BY division.id, at, number, point",
        {"ladder": ladder, "bot": bot},
    )
    return [
        Point(f"{game_title(game)} for {players}", version, datetime.fromtimestamp(at, UTC), *figures)
        for game, players, version, at, *figures in rows
    ]


def games_of(
    database: Database,
    ladder: str,
    bot: str,
    before: int | None = None,
    limit: int = 50,
    *,
    version: int | None = None,
    only_faults: bool = False,
) -> list[GameLine]:
    """Newest first. For the next page, give the last one's id as `before`."""
    found = islice(_appearances(database, ladder, bot, before, version, only_faults), limit)
    return [line for line, _ in found]


def faults_of(
    database: Database, ladder: str, bot: str, before: int | None = None, limit: int = 50
) -> list[tuple[int, int, Fault]]:
    """Each with its game's id and the version, newest first. Their texts are the author's alone to see."""
    found = islice(_appearances(database, ladder, bot, before, None, True), limit)
    return [(line.id, line.version, fault) for line, fault in found if fault]


def output_of(database: Database, ladder: str, bot: str) -> list[tuple[int, int, str]]:
    """Each version, sitting's first game (0 for a trial) and text, oldest first. This too is private."""
    return database.sql.execute(
        "SELECT version, first_game, text FROM entrant CROSS JOIN output"
        f" ON output.tournament_id = entrant.tournament_id AND output.entrant = number WHERE {_OF_BOT}"
        " ORDER BY version, first_game",
        {"ladder": ladder, "bot": bot},
    ).fetchall()


def _appearances(
    database: Database, ladder: str, bot: str, before: int | None, version: int | None, only_faults: bool
) -> Iterator[tuple[GameLine, Fault | None]]:
    execute, before = database.sql.execute, 2**62 if before is None else max(0, min(before, 2**62))
    tables = execute(
        "SELECT seat.tournament_id, number, version, seat.first_game, seat.games, game, players"
        " FROM entrant CROSS JOIN ladder_seat AS seat"
        " ON seat.tournament_id = entrant.tournament_id AND seat.entrant = number"
        f" JOIN division ON division.id = division_id WHERE {_OF_BOT} AND seat.first_game < :before"
        " AND version = coalesce(:version, version) AND faults >= :faults ORDER BY seat.first_game DESC",
        {"ladder": ladder, "bot": bot, "before": before, "version": version, "faults": only_faults},
    )
    entrants: dict[int | None, tuple[str | None, int | None]] = {None: (None, None)}
    for tournament, entrant, own_version, first, count, game, players in tables:
        for key, id, *columns in execute(
            "SELECT id, number, seats, places, scores FROM game"
            " WHERE tournament_id = ? AND number >= ? AND number < ? ORDER BY number DESC",
            (tournament, first, min(first + count, before)),
        ):
            seats, places, scores = map(msgspec.json.decode, columns)
            seat = seats.index(entrant)
            query = "SELECT seat, at, kind, message, traceback FROM fault WHERE game_id = ? AND seat = ?"
            fault = next((Fault(*row) for row in execute(query, (key, seat))), None)
            if only_faults and not fault:
                continue
            for number in set(seats) - entrants.keys():
                query = "SELECT name, version FROM entrant WHERE tournament_id = ? AND number = ?"
                entrants[number] = execute(query, (tournament, number)).fetchone()
            names, versions = [entrants[each][0] for each in seats], [entrants[each][1] for each in seats]
            yield (
                GameLine(id, game, players, own_version, names, versions, seat, places, scores, bool(fault)),
                fault,
            )
