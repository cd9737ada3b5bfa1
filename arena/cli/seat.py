"""`arena play`: a person's seat at the table."""

import sys

import click

from arena.cli.terminal import say
from arena.engine.state import State
from arena.errors import ArenaError
from arena.games.narration import card_name, card_names, narrate
from arena.games.pili.view import JOKER, PiliView
from arena.games.steal import StealView
from arena.text import escape_controls

_ALSO_TYPED = {
    StealView.game: {
        "1": 1,
        "t": 10,
        "11": 11,
        "12": 12,
        "13": 13,
        "ace": 1,
        "jack": 11,
        "queen": 12,
        "king": 13,
    },
    PiliView.game: {"j": JOKER, "56": JOKER},
}


class Person:
    """A `Player` who is shown the view, and types the move."""

    def __init__(self, names: list[str]) -> None:
        self._names = names
        self._seat = self._told = 0

    def begin(self, seat: int, seed: int) -> None:
        self._seat = seat

    def choose(self, state: State) -> tuple[int, int]:
        self._tell_news(state)
        view = state.view(self._seat)
        say()
        if isinstance(view, StealView):
            self._show_steal(view)
        elif isinstance(view, PiliView):
            self._show_pili(view)
        hidden = view.hand_sizes[view.seat] - len(view.hand)
        say(f"  Your hand: {' '.join([card_names(view.game, view.hand), *'?' * hidden]).strip() or 'empty'}")

        is_card = view.phase in ("play", "pass")
        labels = {move: card_name(view.game, move) if is_card else str(move) for move in view.legal}
        answers = {label.lower(): move for move, label in labels.items()}
        if is_card:
            answers |= {text: move for text, move in _ALSO_TYPED[view.game].items() if move in labels}
        elif view.phase == "name":
            answers |= {self._names[move].lower(): move for move in view.legal}
            labels = {move: f"{move} for {self._names[move]}" for move in view.legal}
        choices = "0 to 56" if view.phase == "joker" else ", ".join(labels.values())
        question = {"joker": "Value your Joker", "name": "Name a player"}.get(view.phase, view.phase.title())
        if isinstance(view, PiliView) and view.pass_to is not None:
            question = f"Pass to {self._names[view.pass_to]}"
        while (answer := _ask(f"{question} ({choices})")) not in answers:
            say(f"That is not one of the choices: {choices}. To leave, type quit.")
        return answers[answer], 0

    def finish(self, state: State, places: tuple[int, ...], faulted: tuple[int, ...]) -> None:
        self._tell_news(state)
        say()

    def _tell_news(self, state: State) -> None:
        history = state.view(self._seat).history
        for event in history[self._told :]:
            if event.kind != "see":
                say(narrate(state.game, event, self._names))
        self._told = len(history)

    def _show_steal(self, view: StealView) -> None:
        say(f"  Open piles: {card_names(view.game, view.centre) or 'none'}. Stock: {view.stock} cards.")
        for name, top, pile in zip(self._names, view.tops, view.piles, strict=True):
            say(
                f"  {name}: "
                + ("no pile" if top is None else f"{pile} cards, {card_name(view.game, top)} on top")
            )

    def _show_pili(self, view: PiliView) -> None:
        mission = f"Mission: {view.mission.text}" if view.mission else "No Mission."
        say(f"  {mission} Tricks: {view.tricks}. The game ends at {view.limit} Pilis.")
        for seat, name in enumerate(self._names):
            bid = "no bid yet" if view.bids[seat] is None else f"bid {view.bids[seat]}, won {view.won[seat]}"
            hand = view.visible_hands[seat]
            holds = f", holds {card_names(view.game, hand)}" if hand else ""
            say(f"  {name}: {bid}, Pilis {view.pilis[seat] + view.pending_pilis[seat]}{holds}")
        if plays := [play for play in view.trick if play.value is not None]:
            shown = (
                f"{'Joker as ' * (play.card == JOKER)}{play.value} ({self._names[play.seat]})"
                for play in plays
            )
            say(f"  On the table: {', '.join(shown)}")


def _ask(question: str) -> str:
    click.echo(f"{escape_controls(question)}: ", nl=False)
    line = sys.stdin.readline()
    if not line:
        raise ArenaError("The input ended before the game did.")
    if line.strip().lower() in ("quit", "exit"):
        raise SystemExit(0)
    return line.strip().lower()
