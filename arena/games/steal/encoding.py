"""A view of Steal the Pile as numbers. docs/reference.md describes each block.

Each `view` is a `StealView`. That class calls this module, so it cannot be imported here.
"""

from typing import Any

from arena.engine.encoding import Block, Layout, Mask, Observation, legal_mask

_RANKS, _SEATS = 13, 12

LAYOUT = Layout(
    Block("hand", _RANKS, 4),
    Block("centre", _RANKS, 8),
    Block("unseen", _RANKS, 8),
    Block("tops", _SEATS * _RANKS),
    Block("piles", _SEATS, 104),
    Block("hand_sizes", _SEATS, 4),
    Block("seated", _SEATS),
    Block("leader", _SEATS),
    Block("stock", 1, 104),
)
# Ranks count from 1.
_HAND, _CENTRE, _UNSEEN, _TOPS = (LAYOUT.starts[name] - 1 for name in ("hand", "centre", "unseen", "tops"))
_PILES, _SIZES, _SEATED, _LEADER, _STOCK = list(LAYOUT.starts.values())[4:]


def encode(view: Any) -> Observation:
    players, me = view.players, view.seat
    counts = bytearray(LAYOUT.size)
    unseen = [4 * view.decks] * (_RANKS + 1)
    for event in view.history:
        if event.kind == "play":
            unseen[event.card] -= 1
        elif event.kind == "open":
            for rank in event.cards:
                unseen[rank] -= 1
    for rank in view.hand:
        counts[_HAND + rank] += 1
        unseen[rank] -= 1
    counts[_UNSEEN + 1 : _TOPS + 1] = unseen[1:]
    for rank in view.centre:
        counts[_CENTRE + rank] += 1
    for seat, top in enumerate(view.tops):
        place = (seat - me) % players
        if top:
            counts[_TOPS + place * _RANKS + top] = 1
            counts[_PILES + place] = view.piles[seat]
        counts[_SIZES + place] = view.hand_sizes[seat]
        counts[_SEATED + place] = 1
    counts[_LEADER + (view.round - me) % players] = 1
    counts[_STOCK] = view.stock
    return LAYOUT.scaled(counts)


def mask(view: Any) -> Mask:
    return legal_mask(view.legal, _RANKS + 1)
