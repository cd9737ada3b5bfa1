"""Pili Pili for `arena review`: its habits, and two quick ways of playing a round out."""

from bisect import bisect_left
from collections.abc import Callable, Container, Hashable, Sequence

from arena.engine.coach import Coach, Habit
from arena.games.pili.events import JOKER
from arena.games.pili.rules import PiliState, PiliView

_Measure = Callable[[PiliView, int], float | None]

_OPEN_AFTER_BIDS = ("forehead", "open-hands", "hand-left", "hand-right")  # at a table of two


def _need(view: PiliView) -> int:
    return (view.bids[view.seat] or 0) - view.won[view.seat]


def _strength(view: PiliView, value: int) -> int:
    return JOKER - value if view.mission and view.mission.effect == "inverted" else value


def _reach(view: PiliView, move: int) -> int | None:
    """How hard a card or a Joker's value tries for the trick: 0 if it is sure to lose."""
    if view.phase != "joker" and (view.phase != "play" or move == JOKER):
        return None
    values = [_strength(view, play.value) for play in view.trick if play.value is not None]
    if values and _strength(view, move) <= max(values):
        return 0
    return JOKER if len(values) == view.players - 1 else _strength(view, move)


def _reaching(sign: int, *, needs_tricks: bool) -> _Measure:
    def measure(view: PiliView, move: int) -> float | None:
        reach = _reach(view, move)
        return None if reach is None or (_need(view) > 0) != needs_tricks else sign * reach

    return measure


def _hoarding(view: PiliView, card: int) -> float | None:
    is_ducking = view.phase == "play" and _need(view) <= 0 and _reach(view, card) == 0
    return -_strength(view, card) if is_ducking else None


def _mispassing(view: PiliView, card: int) -> float | None:
    if view.phase != "pass" or card == JOKER:
        return None
    return _strength(view, card) * (1 if _need(view) > 0 else -1)


class PiliCoach(Coach):
    habits = (
        Habit("high-bids", "bids too high", lambda view, bid: bid if view.phase == "bid" else None, 0.1),
        Habit("low-bids", "bids too low", lambda view, bid: -bid if view.phase == "bid" else None, 0.1),
        Habit("extra-tricks", "wins tricks after its bid is met", _reaching(1, needs_tricks=False), 0.025),
        Habit("kept-winners", "keeps strong cards after its bid is met, when it could shed them", _hoarding),
        Habit(
            "lost-tricks", "lets tricks go while it still needs them", _reaching(-1, needs_tricks=True), 0.06
        ),
        Habit("early-tricks", "plays its strong cards too soon", _reaching(1, needs_tricks=True)),
        Habit("wrong-passes", "passes on the cards that suit its bid", _mispassing, 0.15),
    )
    styles = "grabs tricks until it has its bid", "saves its strong cards for the tricks that it needs"

    def hides_nothing(self, view: PiliView) -> bool:
        is_open = view.mission is not None and view.mission.effect in _OPEN_AFTER_BIDS
        return is_open and view.players == 2 and view.phase != "bid"

    def alternatives(self, view: PiliView) -> Sequence[int]:
        return (0, JOKER) if view.phase == "joker" else view.legal  # one is sure to win, and one to lose

    def distinct_moves(self, state: PiliState) -> Sequence[int]:
        """Two cards come to the same if no rival's card lies between them."""
        others = [card for seat, hand in enumerate(state.held) if seat != state.seat for card in hand]
        others = sorted(others + [play.value for play in state.trick if play.value is not None])
        if state.phase == "joker":
            return [0, *(value + 1 for value in others if value < JOKER)]
        # A card beats a Joker of its own value, hence the half.
        gaps = {-1 if card == JOKER else bisect_left(others, card + 0.5): card for card in state.legal}
        return list(gaps.values())

    def position(self, state: PiliState) -> Hashable:
        """Between tricks, only the order of the cards matters, and which is the Joker."""
        if state.trick:
            return None
        cards = sorted([(card, seat) for seat, hand in enumerate(state.held) for card in hand])
        return state.seat, state.won, cards[-1][0] == JOKER, *[seat for _, seat in cards]

    def play_out(self, state: PiliState, careful: Container[int], luck: int) -> int:
        # So that the game ends with the round, which saves dealing another.
        state._limit, moves = 0, 0
        while legal := state.legal:
            phase = state.phase
            if len(legal) == 1:
                state.advance(legal[0])
            elif phase == "bid":
                state.advance(_bid(state))
            elif phase == "name" or (phase == "pass" and state.seat not in careful):
                # By chance, or advice could count on being handed a certain card.
                luck, pick = divmod(luck, len(legal))
                state.advance(legal[pick])
            else:
                state.advance(_aim_for_bid(state, state.seat in careful))
            moves += 1
        return moves


# These two read the state directly, which is several times quicker than asking it for views.


def _bid(state: PiliState) -> int:
    """Bid the number of cards that would beat one random card from each rival."""
    effect, rivals = state._effect, state.players - 1
    hand = () if effect in ("hand-left", "hand-right") else state._seen_while_bidding(state.seat)
    tricks = (state._tricks - len(hand)) / state.players
    for card in hand:
        tricks += ((JOKER - card or JOKER if effect == "inverted" else card) / JOKER) ** rivals
    return min(state.legal, key=lambda bid: abs(bid - tricks))


def _aim_for_bid(state: PiliState, carefully: bool) -> int:
    """Win tricks until the bid is met. Done carefully, it saves the strongest cards for that."""
    legal, phase, seat, trick = state.legal, state.phase, state.seat, state.trick
    cards = legal[:-1] if legal[-1] == JOKER and phase != "joker" else legal
    is_inverted = state._effect == "inverted"
    if is_inverted:
        cards = cards[::-1]  # so that the weakest is first
    need = (state._bids[seat] or 0) - state._won[seat]
    if phase == "pass":
        return cards[0] if need > 0 else cards[-1]
    if phase == "joker" or (need > 0 and not carefully):
        return cards[-1] if need > 0 else cards[0]

    spare = max(0, len(cards) - need)  # the cards that are meant to lose
    if not trick or state._effect == "simultaneous":
        return cards[spare - 1] if need > 0 and spare else cards[0]
    values = [play.value or 0 for play in trick]
    losers = (
        len(cards) - bisect_left(cards[::-1], min(values)) if is_inverted else bisect_left(cards, max(values))
    )
    if need > 0:
        return cards[max(losers, spare)] if losers < len(cards) else cards[max(0, spare - 1)]
    if losers:
        return cards[losers - 1]
    return cards[-1] if len(trick) == state.players - 1 else cards[0]
