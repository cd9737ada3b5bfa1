"""Steal the Pile for people: its words and prompts, and the way to its drawing and figures."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from arena.engine.presenter import Feat, Figures, Narrator, Painter, Presenter, Prompt
from arena.engine.values import Event
from arena.games.steal import figures
from arena.games.steal.drawing import StealPainter
from arena.games.steal.rules import LAYOUTS, RANKS, Open, Played, StealView
from arena.text import counted

_ALSO_TYPED = {"t": 10, "ace": 1, "jack": 11, "queen": 12, "king": 13}


class StealPresenter(Presenter):
    score_unit = "card"
    style = ".seat:has(.pile, .gap) .counts { justify-content: end; }"

    def card_name(self, card: int) -> str:
        return RANKS[card - 1].replace("T", "10")

    def move_name(self, phase: str, move: int) -> str:
        return self.card_name(move)

    def narrator(self, names: Sequence[str], viewer: int | None) -> Narrator:
        return _Narrator(self, names, viewer)

    def describe_table(self, view: StealView, names: Sequence[str]) -> list[str]:
        lines = [f"Open piles: {self.card_names(view.centre) or 'none'}. Stock: {view.stock} cards."]
        for name, top, size in zip(names, view.tops, view.piles, strict=True):
            pile = "no pile" if top is None else f"{size} cards, {self.card_name(top)} on top"
            lines.append(f"{name}: {pile}")
        return lines

    def prompt(self, view: StealView, names: Sequence[str]) -> Prompt:
        prompt = super().prompt(view, names)
        others = {text: move for text, move in _ALSO_TYPED.items() if move in view.legal}
        return prompt._replace(answers={**prompt.answers, **others})

    def painter(self, record: Mapping[str, Any]) -> Painter:
        return StealPainter(record)

    def count_figures(self, history: Sequence[Event], counts: Sequence[Counter[Any]]) -> None:
        figures.count_figures(history, counts)

    def figures(self, counts: Counter[Any], played: int, games: str) -> Figures:
        return figures.piles_stolen(counts, played, games)

    def feats(self, counts: Counter[Any], played: int) -> list[Feat]:
        return figures.feats(counts, played)


class _Narrator(Narrator):
    """It follows the piles, as an event does not say where a card that took nothing went."""

    def __init__(self, presenter: Presenter, names: Sequence[str], viewer: int | None) -> None:
        super().__init__(presenter, names, viewer)
        self._tops, self._piles, self._open = [0] * len(names), [0] * len(names), 0
        self._plays_left = sum(LAYOUTS[len(names)].deal_sizes) * len(names)

    def tell(self, event: Event) -> str:
        if type(event) is Played:
            self._plays_left -= 1
            card = self.presenter.card_name(event.card)
            words = f"{self.names[event.seat]} plays {card}{self._play(event)}."
            return words if self._plays_left else f"{words} {self._leftovers()}"
        if type(event) is Open:
            self._open = len(event.cards)
            return f"The open piles are {self.presenter.card_names(event.cards)}."
        return super().tell(event)

    def _play(self, play: Played) -> str:
        if not play.took and self._tops[play.seat] != play.card:
            self._open += 1
            return " as a new open pile"
        self._tops[play.seat] = play.card
        self._piles[play.seat] += play.took + 1
        if play.stolen_from is not None:
            self._tops[play.stolen_from] = self._piles[play.stolen_from] = 0
            return f" and steals {self.names[play.stolen_from]}'s pile of {play.took}"
        self._open -= play.took
        return f" and takes {counted(play.took, 'open pile')}" if play.took else " onto their own pile"

    def _leftovers(self) -> str:
        if not self._open:
            return "No open piles are left over."
        smallest = min(self._piles)
        takers = [name for name, pile in zip(self.names, self._piles, strict=True) if pile == smallest]
        left = f"the {counted(self._open, 'leftover card')}"
        if len(takers) == 1:
            return f"{takers[0]} has the smallest pile, and gets {left}."
        each, rest = divmod(self._open, len(takers))
        tie = f"{', '.join(takers[:-1])} and {takers[-1]} tie for the smallest pile"
        if not each:
            return f"{tie} and cannot split {left}, so nobody gets any."
        return f"{tie}, and get {each} each of {left}." + (f" Nobody gets the other {rest}." if rest else "")
