"""`arena play`: a person's seat at the table."""

import sys
from collections.abc import Callable

import click

from arena.cli.terminal import say
from arena.engine.game import Game
from arena.engine.rulebook import rules_of
from arena.engine.state import State, View
from arena.errors import ArenaError
from arena.text import escape_controls

_HELP = """\
Type one of the choices in brackets, and press Enter. Or type:
  table   to see the table and your hand again
  hint    for the move that the stand-in would make
  rules   for the rules of the game
  quit    to leave"""


class Person:
    """A `Player` who is shown the view, and types the move. `hint` is a `choose` function."""

    def __init__(self, game: Game, names: list[str], hint: Callable[[View], int]) -> None:
        self._game, self._presenter, self._names, self._hint = game, game.presenter, names, hint
        self._told = 0

    def begin(self, seat: int, seed: int) -> None:
        self._seat, self._narrator = seat, self._presenter.narrator(self._names, seat)
        say(f"You are {self._names[seat]}, in seat {seat}. Type help for help.\n")

    def choose(self, state: State) -> tuple[int, int]:
        self._tell_news(state)
        view = state.view(self._seat)
        self._show(view)
        question, choices, answers = self._presenter.prompt(view, self._names)
        while (answer := _ask(f"{question} ({choices})")) not in answers:
            if answer in ("help", "h", "?"):
                say(_HELP)
            elif answer == "table":
                self._show(view)
            elif answer == "hint":
                say(f"The stand-in would choose {self._presenter.move_name(view.phase, self._hint(view))}.")
            elif answer == "rules":
                say(rules_of(self._game))
            else:
                say(f"That is not one of the choices: {choices}. For help, type help. To leave, type quit.")
        return answers[answer], 0

    def finish(self, state: State, places: tuple[int, ...], faulted: tuple[int, ...]) -> None:
        self._tell_news(state)
        say()

    def _tell_news(self, state: State) -> None:
        history = state.events[self._seat]
        for event in history[self._told :]:
            if words := self._narrator.tell(event):
                say(words)
        self._told = len(history)

    def _show(self, view: View) -> None:
        say()
        for line in self._presenter.describe_table(view, self._names):
            say(f"  {line}")
        hidden = "?" * (view.hand_sizes[view.seat] - len(view.hand))
        say(f"  Your hand: {' '.join([*map(self._presenter.card_name, view.hand), *hidden]) or 'empty'}")


def _ask(question: str) -> str:
    click.echo(f"{escape_controls(question)}: ", nl=False)
    line = sys.stdin.readline()
    if not line:
        raise ArenaError("The input ended before the game did.")
    if line.strip().lower() in ("quit", "exit"):
        raise SystemExit(0)
    return line.strip().lower()
