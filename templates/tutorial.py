"""The bot that the tutorial ends with. The audit reads it, so that following the tutorial is no evidence."""

from arena import JOKER, PiliView, StealView


def choose(view: PiliView | StealView) -> int:
    """Called for every decision. Return one of `view.legal`."""
    if isinstance(view, StealView):
        return steal_the_pile(view)
    return pili_pili(view)


FEAR = 0.125  # the chance of losing a pile, for each unseen copy of its top card
GREED = 2.0  # what a captured card is worth


def steal_the_pile(view: StealView) -> int:
    seen = list(view.hand)
    for event in view.history:
        if event.kind == "open":
            seen += event.cards
        elif event.kind == "play":
            seen.append(event.card)

    def worth(rank: int) -> float:
        danger = (4 * view.decks - seen.count(rank)) * FEAR
        pile = view.piles[view.seat]
        if rank in view.tops:
            owner = view.tops.index(rank)
            taken = 0 if owner == view.seat else view.piles[owner]
        elif rank in view.centre:
            taken = view.centre.count(rank)
        else:  # No capture, so the pile keeps its top card.
            return -pile * (4 * view.decks - seen.count(view.tops[view.seat] or 0)) * FEAR - danger
        return 1 + GREED * taken - (pile + taken) * danger

    return max(view.legal, key=worth)


def pili_pili(view: PiliView) -> int:
    inverted = view.mission is not None and view.mission.effect == "inverted"

    def strength(value: int) -> int:
        return JOKER - value if inverted else value

    if view.phase == "bid":
        strong = sum(card == JOKER or strength(card) > JOKER - JOKER / view.players for card in view.hand)
        return min(view.legal, key=lambda bid: abs(bid - strong))
    if view.phase == "name":
        return view.legal[0]

    moves = sorted(view.legal, key=strength)
    wants_trick = view.won[view.seat] < (view.bids[view.seat] or 0)
    if view.phase == "pass":
        return moves[0] if wants_trick else moves[-1]
    if wants_trick:
        return moves[-1]
    to_beat = max((strength(play.value) for play in view.trick if play.value is not None), default=0)
    losers = [move for move in moves if strength(move) < to_beat]
    return losers[-1] if losers else moves[0]
