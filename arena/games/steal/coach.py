"""Steal the Pile for `arena review`: its habits, and two quick ways of playing a game out."""

from collections.abc import Container, Sequence
from functools import cache
from math import comb

from arena.engine.coach import Coach, Habit
from arena.games.steal.rules import StealState, StealView, unseen_ranks

_TAKEN_LATER = 0.7  # how much to fear the cards still in the stock
_NOT_WON_BACK = 0.2  # the chance that a stolen pile stays lost, with another card of its rank in hand


def _taken(view: StealView, rank: int) -> int:
    """The cards that a move adds to the player's pile."""
    if rank in view.centre:
        return view.centre.count(rank) + 1
    if rank in view.tops:
        return 1 if rank == view.tops[view.seat] else view.piles[view.tops.index(rank)] + 1
    return 0


def _exposure(view: StealView, rank: int) -> float | None:
    """The chance of losing the pile that a move leaves."""
    top = rank if _taken(view, rank) else view.tops[view.seat]
    if top is None:
        return None
    risk = _risks(sum(view.hand_sizes) - len(view.hand), view.stock)[unseen_ranks(view).count(top)]
    return risk * _NOT_WON_BACK if view.hand.count(top) > (top == rank) else risk


@cache
def _risks(held: int, stock: int) -> tuple[float, ...]:
    """The chance of losing a pile to rivals who hold `held` cards, by the unseen copies of its top card."""
    hidden = held + stock
    return tuple(
        1 - comb(hidden - copies, held) / comb(hidden, held) * (1 - fear * copies / (copies + 1))
        for fear in [_TAKEN_LATER if stock else 0.0]
        for copies in range(min(hidden, 8) + 1)
    )


class StealCoach(Coach):
    habits = (
        Habit("open-pile", "leaves its pile open, under a rank that a rival may hold", _exposure),
        Habit("missed-capture", "passes up cards that it could take", lambda view, rank: -_taken(view, rank)),
    )
    styles = "takes the most cards that it can", "counts the cards to keep its pile safe"

    def hides_nothing(self, view: StealView) -> bool:
        return view.players == 2 and not view.stock

    def play_out(self, state: StealState, careful: Container[int], luck: int) -> int:
        unplayed = state._stock + b"".join(map(bytes, state.held))
        counts = [unplayed.count(rank) for rank in range(14)]
        for left in range(len(unplayed), 0, -1):
            if len(state.legal) == 1:
                rank = state.legal[0]
            else:
                rank = _safest(state, counts, left) if state.seat in careful else _biggest(state)
            counts[rank] -= 1
            state.advance(rank)
        return len(unplayed)


# These two read the state directly, which is several times quicker than asking it for views.


def _biggest(state: StealState) -> int:
    best, most, centre, tops = state.legal[0], 0, state._centre, state._tops
    for rank in state.legal:
        if rank in centre:
            gain = 2
        elif rank in tops:
            gain = 1 if rank == tops[state.seat] else 1 + state._piles[tops.index(rank)]
        else:
            continue
        if gain > most:
            best, most = rank, gain
    return best


def _safest(state: StealState, unplayed: Sequence[int], left: int) -> int:
    """The move after which the seat can expect the best lead. `unplayed` counts the `left` cards by rank."""
    seat, centre, tops, piles = state.seat, state._centre, state._tops, state._piles
    hand, stock, rival = state.held[seat], len(state._stock), 1 / (state.players - 1)
    risks = _risks(left - stock - len(hand), stock)
    best, most = 0, -1e9
    for rank in state.legal:
        pile, top, lead = piles[seat], tops[seat], 0.0
        if rank in centre:
            pile, top = pile + 2, rank
        elif rank == top:
            pile += 1
        elif rank in tops:
            stolen = piles[tops.index(rank)]
            pile, top, lead = pile + stolen + 1, rank, stolen * rival
        elif (own := hand.count(rank)) == 1:
            lead = -2 * rival * risks[unplayed[rank] - own]
        if top:
            own = hand.count(top)
            risk = risks[unplayed[top] - own] * (_NOT_WON_BACK if own > (top == rank) else 1)
            lead += pile * (1 - risk - risk * rival)
        if lead > most:
            best, most = rank, lead
    return best
