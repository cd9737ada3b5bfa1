"""A starter bot. It already plays both games, and every idea in it can be bettered.

Try `arena check` on this file, then `arena duel` against greedy. To see what a view holds, print it.
"""

import random

from arena import JOKER, PiliView, StealView

# To enter one game only: GAMES = ["pili-pili"]


def choose(view: PiliView | StealView) -> int:
    """Called for every decision. Return one of `view.legal`."""
    if isinstance(view, StealView):
        return steal_the_pile(view)
    return pili_pili(view)


def steal_the_pile(view: StealView) -> int:
    """A move is the rank to play, from 1 (ace) to 13 (king)."""
    for seat, top in enumerate(view.tops):
        if seat != view.seat and top is not None and top in view.legal:
            return top  # Idea: `view.piles` shows which pile is the best one to steal.
    matches = [rank for rank in view.legal if rank in view.centre]
    return random.choice(matches or view.legal)  # Idea: `view.history` shows which ranks are safe on top.


def pili_pili(view: PiliView) -> int:
    """What a move means depends on the phase. The aim is to win exactly as many tricks as you bid."""
    if view.phase == "bid":
        # With n players, about one card in n wins. Idea: `view.mission` may make low cards win instead.
        strong = sum(card > JOKER - JOKER / view.players for card in view.hand)
        return min(view.legal, key=lambda bid: abs(bid - strong))

    wants_trick = view.won[view.seat] < (view.bids[view.seat] or 0)
    if view.phase == "joker":  # its value, from 0 to 56
        return JOKER if wants_trick else 0
    if view.phase == "play":  # Idea: `view.trick` holds the cards to beat.
        return max(view.legal) if wants_trick else min(view.legal)
    return random.choice(view.legal)  # "pass" asks for a card, and "name" for a seat
