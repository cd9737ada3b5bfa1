"""Bets and calls with the best card, and never otherwise."""

from kuhn_poker import BET, PASS, KuhnView

GAMES = ["kuhn-poker"]


def choose(view: KuhnView) -> int:
    return BET if view.hand[0] == view.players + 1 else PASS
