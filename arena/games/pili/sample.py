"""`PiliView.sample`: invent a round that this seat could have witnessed, and play it again.

The round's history is followed with *slots*, positions in the shuffle, in place of cards. A slot gets
its card when the seat sees it, and the slots still blank at the end get the unseen cards at random.
That keeps a known card in its place however it was passed on.
"""

from collections.abc import Sequence
from functools import partial
from itertools import count

from arena.engine.chance import shuffled
from arena.engine.state import Deal, Past
from arena.engine.view import Event, See
from arena.games.pili.deal import CARDS, PiliDeal
from arena.games.pili.missions import NO_MISSION
from arena.games.pili.rules import PiliState
from arena.games.pili.view import JOKER, Bid, Joker, Name, Pass, PiliView, Played, Round, Score


class _Contradiction(Exception):
    """A guess at an unseen swap disagrees with what was seen later."""


def sample(view: PiliView, key: bytes) -> PiliState:
    rounds = [(at, event) for at, event in enumerate(view.history) if type(event) is Round]
    earlier, events = view.history[: rounds[-1][0]], view.history[rounds[-1][0] :]
    for attempt in count():
        try:
            guess = _Guess(view, events, b"%b/%d" % (key, attempt))
            break
        except _Contradiction:
            continue

    drawn = [(event.mission or NO_MISSION).number for _, event in rounds]
    shuffle = bytes([guess.mission.number]) + guess.cards
    deal = partial(_with_shuffle, PiliDeal(key, view._missions, drawn), view.round, shuffle)
    pilis = earlier[-1].pilis if earlier and isinstance(earlier[-1], Score) else ()
    state = PiliState(view.players, view.options, deal, view.round, pilis)
    state._past = Past(partial(_recall, view.seat, earlier))
    while moves := guess.moves[state.seat]:
        move = moves.pop(0)
        state.advance(shuffle[1 + ~move] if move < 0 else move)
    return state


def _with_shuffle(deal: Deal, fixed_round: int, shuffle: bytes, round: int) -> bytes:
    return shuffle if round == fixed_round else deal(round)


def _recall(viewer: int, earlier: tuple[Event, ...], seat: int) -> tuple[Event, ...]:
    """The earlier rounds: whole for the viewer, and only what was public for the others."""
    if seat == viewer:
        return earlier
    return tuple(
        [
            Pass(event.round, event.seat, event.to, None) if type(event) is Pass else event
            for event in earlier
            if type(event) is not See
        ]
    )


class _Guess:
    """One round's shuffle (`cards`) and each seat's `moves`, where `~slot` means the card in that slot."""

    def __init__(self, view: PiliView, events: Sequence[Event], key: bytes) -> None:
        self.mission = view.mission or NO_MISSION
        self.cards = bytearray(len(CARDS))
        self.moves: list[list[int]] = [[] for _ in range(view.players)]
        self._view, self._key = view, key
        size = self.mission.cards
        self._hands = [list(range(seat * size, (seat + 1) * size)) for seat in range(view.players)]
        if self.mission.effect == "extra-card" and view.phase != "bid":
            for seat, hand in enumerate(self._hands):
                hand.append(view.players * size + seat)

        self._follow(events)
        if self.mission.effect == "blind-play":
            self._order_own_hand()
        # The order of the cards that this round never deals does not matter.
        used = self.cards[: view.players * view.tricks]
        unseen = shuffled(CARDS.translate(None, self.cards), key, last=used.count(0))
        self.cards = bytearray([card or unseen.pop() for card in used] + unseen)
        self._add_moves_under_way()

    def _follow(self, events: Sequence[Event]) -> None:
        arriving: list[tuple[int, list[int]]] = []
        for event in events:
            if type(event) is Played:
                self._hands[event.seat].remove(self._find(event.seat, event.card))
                self.moves[event.seat].append(event.card)
            elif type(event) is Bid or type(event) is Joker:
                self.moves[event.seat].append(event.value)
            elif type(event) is Name:
                self.moves[event.seat].append(event.to)
            elif type(event) is See:
                for card in event.cards:
                    self._find(event.seat, card)
            elif type(event) is Pass:
                arriving.append((event.to, self._give(event)))
                # Nobody can pass on a card that they are about to receive.
                if len(arriving) == (2 if self.mission.effect == "swap" else self._view.players):
                    for seat, slots in arriving:
                        self._hands[seat] += slots
                    arriving.clear()

    def _find(self, seat: int, card: int) -> int:
        """The slot of `seat`'s hand that holds `card`: the first blank one, if the card is new."""
        cards = self.cards
        wanted = card if card in cards else 0
        for slot in self._hands[seat]:
            if cards[slot] == wanted:
                cards[slot] = card
                return slot
        raise _Contradiction

    def _any(self, seat: int, number: int) -> list[int]:
        return shuffled(self._hands[seat], b"%b/%d/%d" % (self._key, seat, len(self.moves[seat])))[:number]

    def _give(self, event: Pass) -> list[int]:
        whole = self.mission.effect in ("hand-left", "hand-right")
        if event.cards is not None:
            slots = [self._find(event.seat, card) for card in event.cards]
        else:
            slots = self._any(event.seat, self.mission.cards if whole else self.mission.count or 1)
        for slot in slots:
            self._hands[event.seat].remove(slot)
            if not whole:
                self.moves[event.seat].append(~slot)
        return slots

    def _order_own_hand(self) -> None:
        """Under `blind-play` the order dealt is the order played, and the rest of it is unknown."""
        view, size = self._view, self.mission.cards
        played = [
            event.card
            for event in view.history
            if type(event) is Played and (event.round, event.seat) == (view.round, view.seat)
        ]
        known = played + list(view.legal if view.phase == "play" else ())
        rest = shuffled([card for card in view.hand if card not in known], self._key + b"/own")
        self.cards[view.seat * size : (view.seat + 1) * size] = known + rest

    def _add_moves_under_way(self) -> None:
        """Cards that have left a hand, but are in no event yet: a pass, or a hidden trick."""
        view = self._view
        for seat, size in enumerate(view.hand_sizes):
            if seat == view.seat:
                self.moves[seat] += view.passing
            elif gone := len(self._hands[seat]) - size:
                for slot in self._any(seat, gone):
                    self.moves[seat].append(~slot)
                    if self.cards[slot] == JOKER and view.phase != "pass":
                        self.moves[seat].append(shuffled(range(JOKER + 1), self._key + b"/joker")[0])
