"""Kuhn poker for people. All of this is optional."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from arena.plugin import Card, Event, Figure, Figures, Notice, Position, Presenter, Seat, State, seen_by

from kuhn_poker.rules import Act, KuhnState, KuhnView, Win

_MOVES = {"bet": ("check", "bet"), "call": ("fold", "call")}


class KuhnPresenter(Presenter):
    score_unit = "chip"

    def card_name(self, card: int) -> str:
        return "JQKA"[card - 1]

    def move_name(self, phase: str, move: int) -> str:
        return _MOVES[phase][move]

    def describe(self, event: Event, names: Sequence[str]) -> str:
        if isinstance(event, Act):
            return f"{names[event.seat]} {self.move_name(event.phase, event.move)}s."
        if isinstance(event, Win):
            return f"{names[event.seat]} takes the pot of {event.pot}."
        return super().describe(event, names)

    def describe_table(self, view: KuhnView, names: Sequence[str]) -> list[str]:
        chips = ", ".join(f"{name} {chips:+}" for name, chips in zip(names, view.chips, strict=True))
        return [f"Hand {view.round + 1}. The pot is {sum(view.stakes)}. Chips: {chips}."]

    def draw(self, state: State) -> Position:
        assert isinstance(state, KuhnState)
        seats = tuple(
            Seat(
                hand=(Card(self.card_name(card), seen_by([seat])),),
                front=(),
                counts=(("Chips", f"{state.chips[seat]:+}"),),
                tags=("folded",) if seat in state.folded else (f"stake {state.stakes[seat]}",),
            )
            for seat, (card,) in enumerate(state.hands)
        )
        heading = f"Hand {state.round + 1} of {state.match_length}"
        return Position(Notice(heading, f"The pot is {sum(state.stakes)}."), (), seats)

    def count_figures(self, history: Sequence[Event], counts: Sequence[Counter[Any]]) -> None:
        for event in history:
            if isinstance(event, Act):
                counts[event.seat][self.move_name(event.phase, event.move)] += 1

    def figures(self, counts: Counter[Any], played: int, games: str) -> Figures:
        headline = [
            Figure(
                f"{bold.title()}s", f"{counts[bold] / (counts[meek] + counts[bold]):.0%}", "of its chances"
            )
            for meek, bold in _MOVES.values()
            if counts[meek] + counts[bold]
        ]
        return Figures("betting", f"Over the {games}.", headline)
