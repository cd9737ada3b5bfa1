"""Pili Pili for people: its prompts, and the way to its words, drawing and figures."""

from collections import Counter
from collections.abc import Mapping, Sequence
from importlib.resources import files
from typing import Any

from arena.engine.presenter import Feat, Figures, Narrator, Painter, Presenter, Prompt
from arena.engine.values import Event
from arena.games.pili import figures
from arena.games.pili.drawing import PiliPainter
from arena.games.pili.events import JOKER
from arena.games.pili.rules import PiliView
from arena.games.pili.words import PiliNarrator


class PiliPresenter(Presenter):
    score_unit = "Pili"
    style = files(__package__).joinpath("cards.css").read_text(encoding="utf-8")

    def card_name(self, card: int) -> str:
        return "Joker" if card == JOKER else str(card)

    def move_name(self, phase: str, move: int) -> str:
        return self.card_name(move) if phase in ("play", "pass") else str(move)

    def narrator(self, names: Sequence[str], viewer: int | None) -> Narrator:
        return PiliNarrator(self, names, viewer)

    def describe_table(self, view: PiliView, names: Sequence[str]) -> list[str]:
        mission = f"Mission: {view.mission.text}" if view.mission else "No Mission."
        lines = [f"{mission} Tricks: {view.tricks}. The game ends at {view.limit} Pilis."]
        for seat, (name, hand) in enumerate(zip(names, view.visible_hands, strict=True)):
            bid = "no bid yet" if view.bids[seat] is None else f"bid {view.bids[seat]}, won {view.won[seat]}"
            holds = f", holds {self.card_names(hand)}" if hand else ""
            lines.append(f"{name}: {bid}, Pilis {view.pilis[seat] + view.pending_pilis[seat]}{holds}")
        if plays := [play for play in view.trick if play.value is not None]:
            shown = (f"{'Joker as ' * (p.card == JOKER)}{p.value} ({names[p.seat]})" for p in plays)
            lines.append(f"On the table: {', '.join(shown)}")
        return lines

    def prompt(self, view: PiliView, names: Sequence[str]) -> Prompt:
        question, choices, answers = super().prompt(view, names)
        if view.phase == "joker":
            return Prompt("Value your Joker", f"0 to {JOKER}", answers)
        if view.phase == "name":
            choices = ", ".join(f"{seat} for {names[seat]}" for seat in view.legal)
            return Prompt("Name a player", choices, {**{names[s].lower(): s for s in view.legal}, **answers})
        if view.pass_to is not None:
            question = f"Pass to {names[view.pass_to]}"
        return Prompt(question, choices, {**answers, "j": JOKER} if JOKER in view.legal else answers)

    def painter(self, record: Mapping[str, Any]) -> Painter:
        return PiliPainter()

    def count_figures(self, history: Sequence[Event], counts: Sequence[Counter[Any]]) -> None:
        figures.count_figures(history, counts)

    def figures(self, counts: Counter[Any], played: int, games: str) -> Figures:
        return figures.bid_accuracy(counts, games)

    def feats(self, counts: Counter[Any], played: int) -> list[Feat]:
        return figures.feats(counts)
