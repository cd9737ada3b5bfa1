"""What the site knows of each card game. Each also has a template in templates/site/figures."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from arena.engine.record import Exported
from arena.engine.view import Event
from arena.site.drawing import Painter
from arena.site.games import pili, steal


@dataclass(frozen=True)
class Presenter:
    painter: Callable[[Exported], Painter]
    count_figures: Callable[[Sequence[Event], Sequence[Counter[Any]]], None]  # adds a game's, by seat
    score_unit: str
    lowest_wins: bool

    @property
    def score_label(self) -> str:
        return f"{self.score_unit.capitalize()}s"


PRESENTERS: Mapping[str, Presenter] = {
    "steal-the-pile": Presenter(steal.Painter, steal.count_figures, "card", lowest_wins=False),
    "pili-pili": Presenter(lambda record: pili.Painter(), pili.count_figures, "Pili", lowest_wins=True),
}
