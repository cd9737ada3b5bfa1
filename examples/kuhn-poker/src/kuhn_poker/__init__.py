"""Kuhn poker, as a plugin for Card Arena."""

import random
from typing import ClassVar

from arena.plugin import Deal, Game, Option, Options

from kuhn_poker.presenter import KuhnPresenter
from kuhn_poker.rules import BET, PASS, KuhnState, KuhnView, deck

__all__ = ["BET", "PASS", "KuhnPoker", "KuhnState", "KuhnView"]


class KuhnPoker(Game):
    title = "Kuhn poker"
    players = range(2, 4)
    state_type = KuhnState
    options: ClassVar = {"hands": Option(24, range(1, 201))}
    rounds_stand_alone = True
    presenter = KuhnPresenter()

    def deck(self, players: int) -> range:
        return deck(players)

    def start(self, players: int, options: Options, deal: Deal) -> KuhnState:
        return KuhnState(players, options["hands"], deal)

    def stand_in(self, view: KuhnView, rng: random.Random) -> int:
        """The better its card, the more often it bets or calls."""
        return BET if rng.random() < (view.hand[0] - 1) / view.players else PASS
