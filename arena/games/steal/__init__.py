"""Steal the Pile, for 2 to 12 players."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from arena.engine.chance import shuffled
from arena.engine.game import Game
from arena.engine.state import Deal
from arena.engine.values import Options
from arena.games.steal.rules import CARDS, LAYOUTS, Open, Played, StealState, StealView

if TYPE_CHECKING:
    from arena.engine.coach import Coach
    from arena.engine.presenter import Presenter

# Pickles made by version 1.0 look for the events, the view and the state here.
__all__ = ["Open", "Played", "StealState", "StealThePile", "StealView"]


class StealThePile(Game):
    title = "Steal the Pile"
    players = range(2, 13)
    state_type = StealState
    built_in = True

    @cached_property
    def presenter(self) -> Presenter:
        from arena.games.steal.presenter import StealPresenter

        return StealPresenter()

    @cached_property
    def coach(self) -> Coach:
        from arena.games.steal.coach import StealCoach

        return StealCoach()

    def deck(self, players: int) -> bytes:
        return bytes(range(52)) * LAYOUTS[players].decks

    def start(self, players: int, options: Options, deal: Deal) -> StealState:
        return StealState._dealt(players, deal(0))

    def deal(self, key: bytes, players: int, options: Options) -> Deal:
        return (bytes(shuffled(self.deck(players), key)),).__getitem__

    def export_shuffle(self, shuffle: bytes) -> dict[str, Any]:
        return {"cards": [CARDS[card] for card in shuffle]}

    def import_shuffle(self, shuffle: Mapping[str, Any]) -> bytes:
        cards = shuffle["cards"]
        if sorted(cards) != sorted(CARDS * (len(cards) // 52)):
            raise ValueError("the shuffle is not a full deck")
        return bytes(map(CARDS.index, cards))
