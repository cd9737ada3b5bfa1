"""A recorded game in the terminal."""

from pathlib import Path
from typing import Any

from arena.cli.terminal import print_table, say
from arena.engine.registry import game_title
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


def print_replay(told: dict[str, Any]) -> None:
    """Print what `replay_game` returns."""
    names = told["names"]
    seen_by = "" if told["seat"] is None else f", as {names[told['seat']]} saw it"
    say(f"{told['tournament']}:{told['id']}, {game_title(told['game'])} for {len(names)}{seen_by}")
    say("Seats: " + ", ".join(f"{number} {name}" for number, name in enumerate(names)))
    for step in told["steps"]:
        if not step["move"]:
            say()
        _print_output(step["output"])
        if fault := step["fault"]:
            why = f"{fault['kind']}: {fault['message']}" if fault["message"] else fault["kind"]
            say(f"   !  {names[fault['seat']]} faults ({why}). The referee now moves for it.")
        for number, line in enumerate(step["lines"]):
            say(f"{'' if number else step['move']:>4}  {line}")
    _print_output(told["last_output"])
    say()
    print_result(names, told["scores"], told["places"])


def _print_output(text: str) -> None:
    for line in text.splitlines():
        say(f"    | {line}")


def print_result(names: list[str], scores: list[int], places: list[int]) -> None:
    rows = sorted(zip(places, range(len(names)), names, scores, strict=False))
    print_table((">Place", ">Seat", "Player", ">Score"), [tuple(map(str, row)) for row in rows])
