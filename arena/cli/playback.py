"""A recorded game in the terminal."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from arena.cli.terminal import print_table, say
from arena.engine.record import Exported, seat_names
from arena.engine.registry import find_game
from arena.engine.story import story
from arena.errors import UsageError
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


def print_replay(record: Exported, seat: int | None, notes: Mapping[int, str] | None = None) -> None:
    """`notes` are a bot's own words, by move."""
    game, names = find_game(record["game"]), seat_names(record["seats"])
    seen_by = "" if seat is None else f", as {names[seat]} saw it"
    say(f"{record['tournament']}:{record['id']}, {game.title} for {len(names)}{seen_by}")
    say("Seats: " + ", ".join(f"{number} {name}" for number, name in enumerate(names)) + "\n")
    for step in story(record, [seat]):
        (telling,) = step.tellings
        if telling is None:
            continue
        if step.at is None and step.state.round:
            say()
        elif step.at is not None and seat in (None, record["moves"][step.at]["seat"]):
            _print_note(notes, step.at)
        if fault := telling.fault:
            # Another bot's message may quote its cards.
            why = f": {fault['message']}" if seat in (None, fault["seat"]) else ""
            say(f"   !  {names[fault['seat']]} faults ({fault['kind']}{why}). The referee now moves for it.")
        for number, line in enumerate("\n".join(telling.lines).split("\n")):
            say(f"{'' if number else telling.number:>4}  {line}")
    _print_note(notes, len(record["moves"]))
    say()
    print_result(names, record["scores"], record["places"])


def _print_note(notes: Mapping[int, str] | None, at: int) -> None:
    for line in (notes or {}).get(at, "").splitlines():
        say(f"    | {line}")


def print_result(names: list[str], scores: list[int], places: list[int]) -> None:
    rows = sorted(zip(places, range(len(names)), names, scores, strict=False))
    print_table((">Place", ">Seat", "Player", ">Score"), [tuple(map(str, row)) for row in rows])
