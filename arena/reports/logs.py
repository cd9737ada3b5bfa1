"""One bot's faults and output, as its author reads them."""

import shlex
from collections import Counter
from collections.abc import Iterator
from textwrap import indent

import msgspec

from arena.engine.record import MAX_OUTPUT_BYTES, BadRecord, Exported
from arena.engine.registry import GAMES
from arena.errors import UsageError, suggest
from arena.roster.find import name_key
from arena.store.database import Database, DatabasePath, reading
from arena.store.games import read_faults, read_records
from arena.store.tables import Entrant, Tournament
from arena.store.tournaments import find_tournament, read_output
from arena.store.words import allowance_is_spent, read_words
from arena.text import counted
from arena.words import MAX_WORDS_BYTES, last_lines

_TRIAL = "its trial, before the tournament"
_SPENT = (
    f"[No output was kept from this game: a bot keeps {MAX_WORDS_BYTES >> 20} MB in a tournament."
    " `arena debug` prints it again.]"
)


def log_lines(
    database: Database, tournament: Tournament, entrant: Entrant, most_faults: int | None
) -> Iterator[str]:
    """Past `most_faults`, only a fault with a new traceback is shown."""

    def place(game: int) -> str:
        return f"game {game} ({next(d.title for d in tournament.divisions if game in d.game_ids)})"

    yield f"{entrant.name} in {tournament.name}"
    if entrant.excluded:
        yield f"Left out: {entrant.excluded}"
    for game_name in entrant.benched:
        yield f"Benched for {GAMES[game_name].title}: it timed out in both trial games."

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
    names = [name for name in record["seats"] if name]
    seats = [seat for seat, name in enumerate(record["seats"]) if name and name_key(name) == name_key(bot)]
    if not seats:
        raise UsageError(f"No bot called {bot!r} played game {record['id']}. {suggest(bot, names)}")
    if db is None:
        try:
            said = msgspec.convert(record.get("output", []), list[_Said])
        except msgspec.ValidationError as error:
            raise BadRecord(f"The output of game {record['id']} cannot be read: {error}.") from None
        return {each.at: each.text for each in said if each.seat == seats[0]}
    with reading(db) as database:
        tournament = find_tournament(database, record["tournament"])
        # By its number, as in a ladder the versions of a bot share a name.
        ((stored, _),) = read_records(database, tournament, range(record["id"], record["id"] + 1))
        entrant = tournament.entrants[stored.fixture.seats[seats[0]] or 0]
        words = read_words(database, tournament, entrant, record["id"])
        if not words and allowance_is_spent(database, tournament, entrant):
            first = next((at for at, move in enumerate(record["moves"]) if move["seat"] == seats[0]), 0)
            return {first: _SPENT}
    return words


class _Said(msgspec.Struct):
    seat: int
    at: int
    text: str
