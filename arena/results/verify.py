"""Checking a stored tournament against the rules, its seed and its digests."""

from collections.abc import Iterator

from arena.engine.game import Game
from arena.engine.record import BadRecord, GameRecord, follow
from arena.engine.registry import GAMES
from arena.engine.values import Options
from arena.errors import ArenaError
from arena.formats.registry import format_of
from arena.schedule.fixtures import Fixtures
from arena.store.database import Database
from arena.store.games import count_games, read_records
from arena.store.tables import Tournament
from arena.store.tournaments import read_source


def verify(database: Database, tournament: Tournament) -> Iterator[str]:
    """Yield a sentence for each mismatch."""
    format = format_of(database, tournament)
    for entrant in tournament.entrants:
        if entrant.sha256:
            try:
                read_source(database, entrant.sha256)
            except ArenaError:
                name = entrant.label if format.never_ends else entrant.name
                yield f"The source of {name} is missing or altered."

    sound = True
    for problem in _check_games(database, tournament):
        sound = False
        yield problem
    if sound:
        yield from format.check()


def _check_games(database: Database, tournament: Tournament) -> Iterator[str]:
    for division in tournament.divisions:
        game, options = GAMES[division.game], Options(division.options)
        if (
            tournament.finished_at
            and sum(it.first_game in division.scheduled_ids for it in division.batches) < division.rounds
        ):
            yield f"The tables of a round of {division.title} are missing."
        for batch in division.batches:
            fixtures = division.fixtures(tournament.seed, batch)
            for number in fixtures.ids:
                try:
                    stored = list(read_records(database, tournament, range(number, number + 1)))
                    if stored:
                        _check(game, options, fixtures, *stored[0])
                    elif tournament.finished_at or batch.finished:
                        yield f"Game {number} is missing."
                except BadRecord as error:
                    yield str(error)

    stored_games = count_games(database, tournament)
    if stored_games != tournament.games_played:
        yield f"{tournament.games_played:,} games were played, but {stored_games:,} are stored."


def _check(game: Game, options: Options, fixtures: Fixtures, record: GameRecord, digest: bytes) -> None:
    if problem := _mismatch(game, options, fixtures, record):
        raise BadRecord(f"Game {record.fixture.id}: {problem}.")
    if record.digest() != digest:
        raise BadRecord(f"Game {record.fixture.id}: it has changed since it was stored (its digest differs).")


def _mismatch(game: Game, options: Options, fixtures: Fixtures, record: GameRecord) -> str | None:
    at = record.fixture
    if at != fixtures.with_id(at.id):
        return "its table, deal or seating is not the one in the schedule"
    if record.rules_version != game.rules_version:
        return f"it was played under version {record.rules_version} of the rules, which this program lacks"
    players = len(at.seats)
    state = game.start(players, options, game.deal(fixtures.deal_key(at.table, at.deal), players, options))
    try:
        *_, state = follow(state, record.moves)
    except BadRecord as error:
        return str(error)
    if state.shuffles != record.shuffles:
        return "its shuffles are not those that the seed gives"
    if state.scores != record.scores:
        return f"its scores are {list(record.scores)}, but its moves give {list(state.scores)}"
    if state.places_with_faults([fault.seat for fault in record.faults]) != record.places:
        return "its places do not follow from its scores and faults"
    return None
