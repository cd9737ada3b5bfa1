"""Steal the Pile on a bot's page: the piles that it stole and lost."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from arena.engine.presenter import Feat, Figure, Figures
from arena.engine.values import Event
from arena.games.steal.rules import Played

_COUNTED = ("piles stolen", "piles lost", "cards stolen", "cards lost", "open piles taken")


def count_figures(history: Sequence[Event], figures: Sequence[Counter[Any]]) -> None:
    for event in history:
        if isinstance(event, Played) and event.took:
            if event.stolen_from is None:
                figures[event.seat]["open piles taken"] += event.took
            else:
                thief, victim = figures[event.seat], figures[event.stolen_from]
                thief["piles stolen"] += 1
                thief["cards stolen"] += event.took
                victim["piles lost"] += 1
                victim["cards lost"] += event.took


def piles_stolen(counts: Counter[Any], played: int, games: str) -> Figures:
    headline = [
        Figure(key.capitalize(), f"{counts[key]:,}", f"{counts[key] / played:,.1f} a game")
        for key in _COUNTED
    ]
    return Figures("piles stolen and lost", f"Over the {games}.", headline)


def feats(counts: Counter[Any], played: int) -> list[Feat]:
    stolen, lost = counts["piles stolen"] / played, counts["piles lost"] / played
    return [
        Feat("Master thief", stolen, f"{stolen:.1f} piles stolen a game"),
        Feat("Safest hands", -lost, f"{lost:.1f} piles lost a game"),
    ]
