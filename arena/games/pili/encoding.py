"""A view of Pili Pili as numbers. docs/reference.md describes each block.

Each `view` is a `PiliView`. That class calls this module, so it cannot be imported here.
"""

from functools import cache
from typing import Any

from arena.engine.encoding import Block, Layout, Mask, Observation, legal_mask
from arena.games.pili.missions import Mission

_CARDS, _SEATS, _MOST_TRICKS, _MOST_TO_GO = 56, 8, 7, 8

# Spelt out, so that no change to the Missions can move an index.
PHASES = ("bid", "pass", "name", "play", "joker")
EFFECTS = (
    "pass-left", "pass-right", "hand-left", "hand-right", "no-zero", "no-one", "forehead", "extra-card",
    "open-hands", "simultaneous", "shed", "blind-bid", "inverted", "glance", "blind-play", "first-last",
    "no-repeat", "high-low", "hot-cards", "swap", "tether",
)  # fmt: skip

LAYOUT = Layout(
    Block("hand", _CARDS),
    Block("unseen", _CARDS),
    Block("played", _CARDS),
    Block("trick", _CARDS),
    Block("passing", _CARDS),
    Block("hot", _CARDS),
    Block("known", (_SEATS - 1) * _CARDS),
    Block("seated", _SEATS),
    Block("dealer", _SEATS),
    Block("leader", _SEATS),
    Block("has_bid", _SEATS),
    Block("bids", _SEATS, _MOST_TRICKS),
    Block("won", _SEATS, _MOST_TRICKS),
    Block("hand_sizes", _SEATS, _MOST_TRICKS),
    Block("pilis", _SEATS, 64),
    Block("to_go", _SEATS, _MOST_TO_GO),
    Block("pending_pilis", _SEATS, _MOST_TRICKS),
    Block("has_played", _SEATS),
    Block("values", _SEATS, _CARDS),
    Block("pass_to", _SEATS),
    Block("named", _SEATS * _SEATS),
    Block("seat", _SEATS),
    Block("phase", len(PHASES)),
    Block("effect", len(EFFECTS)),
    Block("count", 1, 2),
    Block("tricks", 1, _MOST_TRICKS),
    Block("limit", 1, 64),
)
_STARTS = list(LAYOUT.starts.values())
# Cards count from 1.
_HAND, _UNSEEN, _PLAYED, _TRICK, _PASSING, _HOT, _KNOWN = (start - 1 for start in _STARTS[:7])
_SEATED, _DEALER, _LEADER, _HAS_BID, _BIDS, _WON, _SIZES, _PILIS, _TO_GO, _PENDING = _STARTS[7:17]
_HAS_PLAYED, _VALUES, _PASS_TO, _NAMED, _SEAT, _PHASE, _EFFECT, _COUNT, _TRICKS, _LIMIT = _STARTS[17:]


def encode(view: Any) -> Observation:
    players, me, limit = view.players, view.seat, view.limit
    counts = bytearray(_unchanging(players, view.mission, view.phase))
    counts[_TRICKS], counts[_LIMIT] = view.tricks, limit
    counts[_DEALER + (view.dealer - me) % players] = 1
    counts[_LEADER + (view.leader - me) % players] = 1
    if view.pass_to is not None:
        counts[_PASS_TO + (view.pass_to - me) % players] = 1
    elif view.phase == "name":  # the one move that is an absolute seat
        counts[_SEAT + me] = 1

    for seat, bid in enumerate(view.bids):
        place, pilis = (seat - me) % players, view.pilis[seat]
        if bid is not None:
            counts[_HAS_BID + place], counts[_BIDS + place] = 1, bid
            counts[_WON + place] = view.won[seat]
            counts[_PENDING + place] = view.pending_pilis[seat]
            if (named := view.named[seat]) is not None:
                counts[_NAMED + place * _SEATS + (named - me) % players] = 1
        counts[_SIZES + place] = view.hand_sizes[seat]
        counts[_PILIS + place] = pilis
        if pilis < limit:
            counts[_TO_GO + place] = limit - pilis if limit - pilis < _MOST_TO_GO else _MOST_TO_GO

    for card in view.hand:
        counts[_HAND + card], counts[_UNSEEN + card] = 1, 0
    for card in view.passing:
        counts[_PASSING + card], counts[_UNSEEN + card] = 1, 0
    for play in view.trick:
        counts[_TRICK + play.card], counts[_UNSEEN + play.card] = 1, 0
        if play.value is not None:
            place = (play.seat - me) % players
            counts[_HAS_PLAYED + place], counts[_VALUES + place] = 1, play.value
    _count_cards(view, counts)
    return LAYOUT.scaled(counts)


def _count_cards(view: Any, counts: bytearray) -> None:
    """Go back through the round, so that the latest sight of each card is the one that counts."""
    for event in reversed(view.history):
        if event.kind == "trick":
            for play in event.plays:
                counts[_PLAYED + play.card], counts[_UNSEEN + play.card] = 1, 0
        elif event.kind == "see" or event.kind == "pass":
            holder = event.seat if event.kind == "see" else event.to
            if rival := (holder - view.seat) % view.players:
                for card in event.cards or ():
                    if counts[_UNSEEN + card]:
                        counts[_KNOWN + (rival - 1) * _CARDS + card], counts[_UNSEEN + card] = 1, 0
        elif event.kind == "round":
            return


@cache
def _unchanging(players: int, mission: Mission | None, phase: str) -> bytes:
    counts = bytearray(LAYOUT.size)
    counts[_UNSEEN + 1 : _PLAYED + 1] = [1] * _CARDS
    counts[_SEATED : _SEATED + players] = [1] * players
    if phase in PHASES:
        counts[_PHASE + PHASES.index(phase)] = 1
    if mission:
        counts[_EFFECT + EFFECTS.index(mission.effect)] = 1
        counts[_COUNT] = mission.count
        for card in mission.numbers:
            counts[_HOT + card] = 1
    return bytes(counts)


def mask(view: Any) -> Mask:
    return legal_mask(view.legal, _CARDS + 1)
