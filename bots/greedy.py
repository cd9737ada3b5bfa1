"""greedy: does what looks best right now, and remembers nothing.

In Steal the Pile it makes the biggest capture. In Pili Pili it bids one trick for each strong card,
then tries to win tricks until it has its bid, and to lose them after that.

It also plays the stand-ins that fill empty seats.
"""

from arena import JOKER, PiliView, StealView


def choose(view: PiliView | StealView) -> int:
    if isinstance(view, StealView):
        return max(view.legal, key=lambda rank: capture(view, rank))
    if view.phase == "bid":
        return bid(view)
    if view.phase == "name":
        return view.legal[0]
    return play(view)


def capture(view: StealView, rank: int) -> int:
    """How many cards playing `rank` adds to our pile."""
    if rank in view.centre:
        return view.centre.count(rank) + 1
    if rank == view.tops[view.seat]:
        return 1
    if rank in view.tops:
        return view.piles[view.tops.index(rank)] + 1
    return 0


def strength(view: PiliView, value: int) -> int:
    """A value on a scale where more is better, whichever way the Mission ranks the cards."""
    return JOKER - value if view.mission and view.mission.effect == "inverted" else value


def bid(view: PiliView) -> int:
    # With n players, about one card in n wins a trick.
    threshold = JOKER * (1 - 1 / view.players)
    strong = sum(card == JOKER or strength(view, card) > threshold for card in view.hand)
    expected = strong + (view.tricks - len(view.hand)) / view.players
    return min(view.legal, key=lambda tricks: abs(tricks - expected))


def play(view: PiliView) -> int:
    """Choose a card to play or pass, or the Joker's value."""
    wants_trick = view.won[view.seat] < (view.bids[view.seat] or 0)
    weakest_first = sorted(view.legal, key=lambda value: strength(view, value))
    if view.phase == "pass":
        return weakest_first[0] if wants_trick else weakest_first[-1]
    if view.phase == "play" and JOKER in view.legal and len(view.legal) > 1:
        weakest_first.remove(JOKER)  # it can win or lose any trick, so keep it for the last
    if wants_trick:
        return weakest_first[-1]
    best = max((strength(view, play.value) for play in view.trick if play.value is not None), default=0)
    losers = [value for value in weakest_first if strength(view, value) < best]
    return losers[-1] if losers else weakest_first[0]
