"""A recorded game in the terminal."""

from pathlib import Path
from typing import Any

from arena.cli.terminal import print_table, say
from arena.engine.record import Exported, seat_names
from arena.engine.registry import find_game
from arena.errors import UsageError
from arena.games.narration import narrate, story
from arena.reports.exports import find_in_file


def load_game(
    game_id: tuple[str | None, int], file: str | None, db: str | None, seat: int | None
) -> dict[str, Any]:
    from arena.api.results import read_games

    name, number = game_id
    (record,) = [find_in_file(Path(file), name, number)] if file else read_games(name, id=number, db=db)
    if seat is not None and not 0 <= seat < len(record["seats"]):
        raise UsageError(f"Game {number} has seats 0 to {len(record['seats']) - 1}, and no seat {seat}.")
    return record


def print_replay(record: Exported, seat: int | None) -> None:
    game, names = find_game(record["game"]), seat_names(record["seats"])
    faults = {fault["at"]: fault for fault in record["faults"]}
    seen_by = "" if seat is None else f", as {names[seat]} saw it"
    say(f"{record['tournament']}:{record['id']}, {game.title} for {len(names)}{seen_by}")
    say("Seats: " + ", ".join(f"{number} {name}" for number, name in enumerate(names)) + "\n")
    for made, (state, events) in enumerate(story(record, seat)):
        label = str(made - 1) if made else ""
        for event in events:
            if event.kind == "round" and made:
                say()
            say(f"{label:>4}  {narrate(game.name, event, names)}")
            label = ""
        if fault := faults.get(made):
            # Another bot's message may quote its cards.
            why = f": {fault['message']}" if seat in (None, state.seat) else ""
            say(f"   !  {names[state.seat]} faults ({fault['kind']}{why}). The referee now moves for it.")
    say()
    print_result(names, record["scores"], record["places"])


def print_result(names: list[str], scores: list[int], places: list[int]) -> None:
    rows = sorted(zip(places, range(len(names)), names, scores, strict=False))
    print_table((">Place", ">Seat", "Player", ">Score"), [tuple(map(str, row)) for row in rows])
