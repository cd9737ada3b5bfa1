"""Bets whenever it can, but calls only if its card usually wins in samples of the hidden ones."""

from kuhn_poker import BET, PASS, KuhnView

GAMES = ["kuhn-poker"]


def choose(view: KuhnView) -> int:
    if view.phase == "bet":
        return BET
    wins = sum(max(view.sample().hands) == view.hand for _ in range(10))
    return BET if wins > 8 else PASS
