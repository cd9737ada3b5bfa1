"""`arena play`: a person's seat at the table."""

from collections.abc import Callable

from arena.engine.game import Game
from arena.engine.rulebook import rules_of
from arena.engine.state import State, View

_HELP = """\
Type one of the choices in brackets, and press Enter. Or type:
  table   to see the table and your hand again
  hint    for the move that the stand-in would make
  rules   for the rules of the game
  quit    to leave"""


class Left(Exception):
    """The person has left the table."""


class Person:
    """A `Player` who is shown the view, and types the move. `hint` is a `choose` function."""

    def __init__(
        self,
        game: Game,
        names: list[str],
        hint: Callable[[View], int],
        say: Callable[[str], None],
        ask: Callable[[str], str],
    ) -> None:
        self._game, self._presenter, self._names, self._hint = game, game.presenter, names, hint
        self._say, self._ask, self._told = say, ask, 0

    def begin(self, seat: int, seed: int) -> None:
        self._seat, self._narrator = seat, self._presenter.narrator(self._names, seat)
        self._say(f"You are {self._names[seat]}, in seat {seat}. Type help for help.\n")

    def choose(self, state: State) -> tuple[int, int]:
        self._tell_news(state)
        view = state.view(self._seat)
        self._show(view)
        question, choices, answers = self._presenter.prompt(view, self._names)
        while (answer := self._answer(f"{question} ({choices}): ")) not in answers:
            if answer in ("help", "h", "?"):
                self._say(_HELP)
            elif answer == "table":
                self._show(view)
            elif answer == "hint":
                self._say(
                    f"The stand-in would choose {self._presenter.move_name(view.phase, self._hint(view))}."
                )
            elif answer == "rules":
                self._say(rules_of(self._game))
            else:
                self._say(f"That is not one of the choices: {choices}. Or type help, or quit.")
        return answers[answer], 0

    def finish(self, state: State, places: tuple[int, ...], faulted: tuple[int, ...]) -> None:
        self._tell_news(state)
        self._say("")

    def _tell_news(self, state: State) -> None:
        history = state.events[self._seat]
        for event in history[self._told :]:
            if words := self._narrator.tell(event):
                self._say(words)
        self._told = len(history)

    def _show(self, view: View) -> None:
        self._say("")
        for line in self._presenter.describe_table(view, self._names):
            self._say(f"  {line}")
        hidden = "?" * (view.hand_sizes[view.seat] - len(view.hand))
        self._say(
            f"  Your hand: {' '.join([*map(self._presenter.card_name, view.hand), *hidden]) or 'empty'}"
        )

    def _answer(self, question: str) -> str:
        answer = self._ask(question).strip().lower()
        if answer in ("quit", "exit"):
            raise Left
        return answer
