"""A recorded game in the terminal."""

from typing import Any

from arena.cli.terminal import print_table, say
from arena.engine.registry import game_title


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
