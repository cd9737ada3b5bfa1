"""Games, moves and faults. There are millions, so they go through the driver, and are read as streams."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain
from typing import Any

import msgspec

from arena.engine.record import BadRecord, Fault, Fixture, GameRecord, Outcome
from arena.store.database import Database
from arena.store.tables import GameIds, Tournament

_MOVES_PER_INSERT = 128
_IN_RANGE = "game.tournament_id = ? AND game.number >= ? AND game.number < ?"


def has_game(database: Database, tournament: Tournament, number: int) -> bool:
    query = "SELECT 1 FROM game WHERE tournament_id = ? AND number = ?"
    return database.sql.execute(query, (tournament.id, number)).fetchone() is not None


def count_games(database: Database, tournament: Tournament, ids: range = range(-(2**62), 2**62)) -> int:
    query = f"SELECT count(*) FROM game WHERE {_IN_RANGE}"
    return int(database.sql.execute(query, (tournament.id, ids.start, ids.stop)).fetchone()[0])


def add_games(database: Database, tournament: Tournament, records: Sequence[GameRecord]) -> None:
    """Within a transaction."""
    execute, tournament_id = database.sql.execute, tournament.id
    for record in records:
        at = record.fixture
        game_id = execute(
            "INSERT INTO game (tournament_id, number, swiss_round, table_number, deal, rules_version,"
            " seats, scores, places, shuffles, digest) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                *(tournament_id, at.id, at.swiss_round, at.table, at.deal, record.rules_version),
                *(_to_json(at.seats), _to_json(record.scores), _to_json(record.places)),
                *(record.shuffles, record.digest()),
            ),
        ).lastrowid
        for start in range(0, len(record.moves), _MOVES_PER_INSERT):
            moves = record.moves[start : start + _MOVES_PER_INSERT]
            execute(_insert_moves(len(moves)), (game_id, start, *chain.from_iterable(moves)))
        for fault in record.faults:
            execute(
                "INSERT INTO fault (game_id, at, seat, kind, message, traceback) VALUES (?, ?, ?, ?, ?, ?)",
                (game_id, fault.at, fault.seat, fault.kind, fault.message, fault.traceback),
            )
    tournament.games_played += len(records)


@cache
def _insert_moves(count: int) -> str:
    # Many rows to a statement is much quicker than `executemany`.
    rows = ", ".join(f"({number}, ?, ?, ?, ?)" for number in range(count))
    return (
        "INSERT INTO move (game_id, number, seat, phase, move, cpu_us)"
        f" SELECT ?, ? + column1, column2, column3, column4, column5 FROM (VALUES {rows})"
    )


def _to_json(numbers: Sequence[int | None]) -> str:
    return msgspec.json.encode(numbers).decode()


@lru_cache(maxsize=4096)
def _from_json(text: str) -> tuple[Any, ...]:
    return msgspec.json.decode(text, type=tuple[int | None, ...])


def _decode(number: int, text: str) -> tuple[Any, ...]:
    try:
        return _from_json(text)
    except (msgspec.DecodeError, TypeError):
        raise BadRecord(f"Game {number} is damaged: it holds {text!r} in place of a list.") from None


def _select(database: Database, tournament: Tournament, ids: range | GameIds, columns: str) -> Iterator[Any]:
    query = f"SELECT {columns} FROM game WHERE {_IN_RANGE} ORDER BY number"
    for part in [ids] if isinstance(ids, range) else ids.ranges():
        yield from database.sql.execute(query, (tournament.id, part.start, part.stop))


def read_outcomes(database: Database, tournament: Tournament, ids: range | GameIds) -> Iterator[Outcome]:
    """Who placed where, in schedule order."""
    columns = (
        "number, swiss_round, table_number, deal, seats, places,"
        " (SELECT json_group_array(json_array(seat, 0, kind, substr(message, 1, 16)))"
        " FROM fault WHERE game_id = game.id)"
    )
    for number, swiss_round, table, deal, seats, places, faults in _select(
        database, tournament, ids, columns
    ):
        where = swiss_round, table, deal
        yield Outcome(*where, _decode(number, seats), _decode(number, places), *_faulted_and_absent(faults))


@lru_cache(maxsize=4096)
def _faulted_and_absent(text: str) -> tuple[tuple[int, ...], tuple[int, ...]]:
    faults = [Fault(*fields) for fields in msgspec.json.decode(text)]
    return tuple(fault.seat for fault in faults), tuple(fault.seat for fault in faults if fault.is_absence)


def read_records(
    database: Database, tournament: Tournament, ids: range | GameIds, bot: int | None = None
) -> Iterator[tuple[GameRecord, bytes]]:
    """Whole games with their stored digests, in schedule order: all of them, or those that `bot` played."""
    execute = database.sql.execute
    columns = (
        "id, number, swiss_round, table_number, deal, seats, rules_version, shuffles, scores, places, digest"
    )
    rows = _select(database, tournament, ids, columns)
    for key, number, swiss_round, table, deal, seats, version, shuffles, scores, places, digest in rows:
        fixture = Fixture(number, swiss_round, table, deal, _decode(number, seats))
        if bot is not None and bot not in fixture.seats:
            continue
        moves = execute(
            "SELECT seat, phase, move, cpu_us FROM move WHERE game_id = ? ORDER BY number", (key,)
        )
        faults = execute(
            "SELECT seat, at, kind, message, traceback FROM fault WHERE game_id = ? ORDER BY at", (key,)
        )
        results = _decode(number, scores), _decode(number, places)
        yield (
            GameRecord(fixture, version, shuffles, moves.fetchall(), [Fault(*f) for f in faults], *results),
            digest,
        )


def read_faults(database: Database, tournament: Tournament) -> Iterator[tuple[int, int | None, Fault]]:
    """Each fault with its game's id and its bot, in schedule order."""
    rows = database.sql.execute(
        "SELECT number, seats, seat, at, kind, message, traceback FROM game JOIN fault ON game_id = game.id"
        " WHERE tournament_id = ? ORDER BY number, at",
        (tournament.id,),
    )
    for number, seats, *fields in rows:
        fault = Fault(*fields)
        yield number, _decode(number, seats)[fault.seat], fault
