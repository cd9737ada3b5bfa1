"""What the site knows of each card game. Each also has a template in templates/site/figures."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from arena.games.record import Exported
from arena.games.view import Event
from arena.site.drawing import Painter
from arena.site.games import pili, steal


@dataclass(frozen=True)
class Presenter:
    painter: Callable[[Exported], Painter]
    count_figures: Callable[[Sequence[Event], Sequence[Counter[Any]]], None]  # adds a game's, by seat
    score_name: str
    lowest_wins: bool


PRESENTERS: Mapping[str, Presenter] = {
    "steal-the-pile": Presenter(steal.Painter, steal.count_figures, "Cards", lowest_wins=False),
    "pili-pili": Presenter(pili.Painter, pili.count_figures, "Pilis", lowest_wins=True),
}
