"""Games in their exported form, from the database or from a file."""

import io
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec

from arena.engine.record import BadRecord, GameRecord, export, replay
from arena.engine.registry import GAMES
from arena.errors import UsageError
from arena.files import encoding_of
from arena.formats.registry import kind_of
from arena.schedule.fixtures import deal_key, division_key
from arena.sources.names import name_key
from arena.store.database import Database
from arena.store.games import has_game, read_records
from arena.store.tables import Division, Tournament
from arena.store.tournaments import find_entrant

_MAX_LINE_CHARS = 20_000_000


def export_record(record: GameRecord, tournament: Tournament, division: Division) -> dict[str, Any]:
    at = record.fixture
    key = deal_key(division_key(tournament.seed, division.game, division.players), at.deal_id)
    try:
        seated = {bot: tournament.entrant(bot) for bot in at.seats if bot is not None}
        names = {bot: entrant.name for bot, entrant in seated.items()}
        exported = export(record, key, tournament.name, GAMES[division.game], division.options, names)  # type: ignore[arg-type]
        if kind_of(tournament).never_ends:
            exported["versions"] = [None if bot is None else seated[bot].version for bot in at.seats]
        return exported
    except (IndexError, TypeError):
        raise BadRecord(f"Game {record.fixture.id} is damaged. `arena verify` says more.") from None


def export_game(database: Database, tournament: Tournament, id: int) -> dict[str, Any]:
    """One game. Raises UsageError if it is not played yet, or there is no such game."""
    (game,) = export_games(database, tournament, id)
    return game


def export_games(
    database: Database, tournament: Tournament, id: int | None = None, bot: str | None = None
) -> Iterator[dict[str, Any]]:
    """In schedule order: every stored game, or the one with that id, or those of one bot."""
    number = None if bot is None else find_entrant(tournament, bot).number
    if id is not None and not (0 < id <= tournament.games and has_game(database, tournament, id)):
        held = (
            "is not played yet" if 0 < id <= tournament.games else f"is not among its 1 to {tournament.games}"
        )
        raise UsageError(f"Game {id} of {tournament.name!r} {held}.")
    if id is None:
        _ = tournament.entrants  # load them once, and not for every seat
    for division in tournament.divisions if id is None else [tournament.division_of(id)]:
        ids = division.game_ids if id is None else range(id, id + 1)
        for record, _ in read_records(database, tournament, ids, number):
            yield export_record(record, tournament, division)


def games_in_file(path: Path, name: str | None) -> Iterator[dict[str, Any]]:
    """An export's games, or those of one tournament: JSON Lines, or one game or a list as spread-out JSON."""
    for record in _records_in(path):
        if not isinstance(record, dict) or "moves" not in record:
            raise UsageError(f"{path} is not an export: it holds something other than games.")
        if name is None or name_key(name) == name_key(str(record.get("tournament"))):
            yield record


def seat_of(record: Mapping[str, Any], bot: str) -> int | None:
    """Where the bot of that name sat in an exported game. In a ladder's, `ada@2` names one version."""
    seats, versions = record.get("seats"), record.get("versions")
    for seat, name in enumerate(seats if isinstance(seats, list) else ()):
        version = versions[seat] if isinstance(versions, list) and seat < len(versions) else None
        if isinstance(name, str) and name_key(bot) in (name_key(name), name_key(f"{name}@{version}")):
            return seat
    return None


def check_game(record: dict[str, Any], path: Path) -> dict[str, Any]:
    """Return a game from that file if it can be replayed, or else raise BadRecord."""
    try:
        _check_shape(record)
        for _ in replay(record):
            pass
    except (BadRecord, msgspec.ValidationError) as error:
        raise BadRecord(f"Game {record.get('id')} in {path} cannot be replayed: {error}.") from None
    return record


def find_in_file(path: Path, name: str | None, id: int) -> dict[str, Any]:
    for record in games_in_file(path, name):
        if record.get("id") == id:
            return check_game(record, path)
    raise UsageError(f"{path} holds no game {id}{f' of {name!r}' if name else ''}.")


class _FaultShape(msgspec.Struct):
    seat: int
    at: int
    kind: str
    message: str


class _Shape(msgspec.Struct):
    """What a replay shows beyond the moves, which the rules check."""

    tournament: str
    id: int
    seats: list[str | None]
    options: dict[str, Any]
    moves: list[Any]
    faults: list[_FaultShape]
    scores: list[int]
    places: list[int]
    seeds: list[int] = []
    swiss_round: int = 1
    table: int = 1
    deal: int = 1


def _check_shape(record: dict[str, Any]) -> None:
    try:
        json.dumps(record, ensure_ascii=False).encode()
    except (UnicodeEncodeError, RecursionError):
        raise BadRecord("it holds broken text") from None
    game = msgspec.convert(record, _Shape)
    seats = range(len(game.seats))
    if {len(game.scores), len(game.places), len(game.seeds or seats)} != {len(seats)}:
        raise BadRecord("it needs one score, place and seed for each seat")
    if not all(0 <= seed < 2**63 for seed in game.seeds):
        raise BadRecord("a seed is out of range")
    if not all(place - 1 in seats for place in game.places):
        raise BadRecord("a place is out of range")
    if not all(fault.seat in seats and 0 <= fault.at < len(game.moves) for fault in game.faults):
        raise BadRecord("a fault names a seat or a move that the game does not have")


def _records_in(path: Path) -> Iterator[Any]:
    with path.open("rb") as raw:
        file = io.TextIOWrapper(raw, encoding_of(raw.peek()[:3]), errors="replace")
        for number, line in enumerate(iter(lambda: file.readline(_MAX_LINE_CHARS), ""), 1):
            if not line.strip():
                continue
            try:
                value = json.loads(line + file.read(_MAX_LINE_CHARS) if len(line.strip()) == 1 else line)
            except (ValueError, RecursionError) as error:
                raise UsageError(f"{path} is not an export: line {number} is not JSON ({error}).") from None
            yield from value if isinstance(value, list) else [value]
