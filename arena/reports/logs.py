"""One bot's faults and output, as its author reads them."""

from collections import Counter
from collections.abc import Iterator
from textwrap import indent

from arena.engine.record import MAX_OUTPUT_BYTES
from arena.engine.registry import GAMES
from arena.store.database import Database
from arena.store.games import read_faults
from arena.store.tables import Entrant, Tournament
from arena.store.tournaments import read_output
from arena.text import counted

_TRIAL = "its trial, before the tournament"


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
