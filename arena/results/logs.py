"""One bot's faults and output, as its author reads them."""

import shlex
from collections import Counter
from collections.abc import Iterator
from textwrap import indent

import msgspec

from arena.engine.record import MAX_OUTPUT_BYTES, BadRecord, Exported
from arena.engine.registry import game_title
from arena.errors import UsageError, suggest
from arena.results.exports import seat_of
from arena.store.database import Database, DatabasePath, reading
from arena.store.games import read_faults, read_records
from arena.store.tables import Entrant, Tournament
from arena.store.tournaments import find_tournament, read_output
from arena.store.words import allowance_is_spent, read_words
from arena.text import counted
from arena.words import MAX_WORDS_BYTES, last_lines

FAULTS_SHOWN = 20

_TRIAL = "its trial, before the tournament"
_SPENT = (
    f"[No output was kept from this game: a bot keeps {MAX_WORDS_BYTES >> 20} MB in a tournament."
    " `arena debug` prints it again.]"
)


def log_lines(
    database: Database, tournament: Tournament, entrant: Entrant, most_faults: int | None
) -> Iterator[str]:
    """Tell a bot's faults and output. Past `most_faults`, only a fault with a new traceback is shown."""

    def place(game: int) -> str:
        return f"game {game} ({tournament.division_of(game).title})"

    yield f"{entrant.name} in {tournament.name}"
    if entrant.excluded:
        yield f"Left out: {entrant.excluded}"
    for game_name in entrant.benched:
        yield f"Benched for {game_title(game_name)}: it timed out in all of its trial games."

    kinds, tracebacks, hidden = Counter[str](), {""}, 0
    for game, bot, fault in read_faults(database, tournament):
        if bot != entrant.number:
            continue
        kinds[fault.kind] += 1
        is_new = fault.traceback not in tracebacks
        if most_faults is not None and kinds.total() > most_faults and not (is_new and len(tracebacks) < 20):
            hidden += 1
            continue
        yield f"Fault in {place(game)}, seat {fault.seat}, move {fault.at}: {fault.kind}: {fault.message}"
        if is_new:
            tracebacks.add(fault.traceback)
            yield indent(fault.traceback.rstrip(), "    ")
        if said := last_lines(read_words(database, tournament, entrant, game), fault.at):
            yield f"    Its last output:\n{indent(said, ' ' * 8)}"
    by_kind = ", ".join(f"{count:,} {kind}" for kind, count in kinds.most_common())
    more = f" --all shows the other {hidden:,}." if hidden else ""
    yield f"{counted(kinds.total(), 'fault')}: {by_kind}.{more}" if kinds else "No faults."

    outputs = read_output(database, entrant)
    for output in outputs:
        when = f"the sitting that began with {place(output.first_game)}" if output.first_game else _TRIAL
        yield f"\nOutput in {when}:"
        yield indent(output.text.rstrip("\n"), "    ")
    if entrant.output_dropped:
        yield f"\n{entrant.output_dropped:,} more bytes were cut: a bot keeps {MAX_OUTPUT_BYTES >> 10} KB."
    if not outputs:
        yield "No output."
    elif outputs[-1].first_game:
        command = ["arena", "replay", f"{tournament.name}:{outputs[-1].first_game}", "--logs", entrant.name]
        yield f"\nTo see what it printed at each move of a game: {shlex.join(command)}"


def game_words(record: Exported, bot: str, db: DatabasePath) -> dict[int, str]:
    """What `bot` printed in a game, by index into its moves. The index after the last is its `game_over`.

    Without `db`, they come from the record itself, as `arena duel --save` writes it.
    """
    seat = seat_of(record, bot)
    if seat is None:
        names = filter(None, record["seats"])
        raise UsageError(f"No bot called {bot!r} played game {record['id']}. {suggest(bot, names)}")
    if db is None:
        try:
            said = msgspec.convert(record.get("output", []), list[_Said])
        except msgspec.ValidationError as error:
            raise BadRecord(f"The output of game {record['id']} cannot be read: {error}.") from None
        return {each.at: each.text for each in said if each.seat == seat}
    with reading(db) as database:
        tournament = find_tournament(database, record["tournament"])
        entrant = seated_entrants(database, tournament, record["id"])[seat]
        words = read_words(database, tournament, entrant, record["id"])
        if not words and allowance_is_spent(database, tournament, entrant):
            first = next((at for at, move in enumerate(record["moves"]) if move["seat"] == seat), 0)
            return {first: _SPENT}
    return words


def seated_entrants(database: Database, tournament: Tournament, game_id: int) -> dict[int, Entrant]:
    """Find a game's entrants by seat. Names would not do, as in a ladder the versions of a bot share one."""
    ((record, _),) = read_records(database, tournament, range(game_id, game_id + 1))
    return {
        seat: tournament.entrants[bot] for seat, bot in enumerate(record.fixture.seats) if bot is not None
    }


class _Said(msgspec.Struct):
    seat: int
    at: int
    text: str
