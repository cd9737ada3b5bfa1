"""The hidden part of `PiliView.sample`: a round that the seat could have witnessed.

The round's history is followed with *slots*, positions in the shuffle, in place of cards. A slot gets
its card when the seat sees it, and the slots still blank at the end get the unseen cards at random.
That keeps a known card in its place however it was passed on.
"""

from collections.abc import Mapping, Sequence

from arena.engine.chance import shuffled
from arena.engine.state import Deal, View
from arena.engine.values import Event, See
from arena.errors import UsageError
from arena.games.pili.deal import CARDS
from arena.games.pili.events import JOKER, Bid, Joker, Name, Pass, Played
from arena.games.pili.missions import Mission

# A known card may have gone on in unseen swaps, so a hand that one guess refuses may fit another. The
# unlikeliest that can fit does so in about one guess of 600.
_GUESSES_AT_SWAPS = 10_000


class _Contradiction(Exception):
    """A guess at an unseen swap disagrees with what was seen later."""


class _Elsewhere(UsageError):
    """A card that a seat is to hold has another place in this guess."""


def guess_round(
    view: View,
    mission: Mission,
    tricks: int,
    passing: Sequence[int],
    events: Sequence[Event],
    key: bytes,
    fixed: Mapping[int, Sequence[int]],
) -> tuple[bytes, list[list[int]]]:
    """A packed shuffle, and each seat's moves so far, where `~slot` means the card in that slot.

    Each seat of `fixed` holds those cards. Raises UsageError if it cannot.
    """
    if fixed:
        _check_fixed(view, passing, events, fixed)
    attempt = refusals = 0
    while True:
        try:
            guess = _Guess(view, mission, tricks, passing, events, b"%b/%d" % (key, attempt), fixed)
            return bytes([mission.number]) + guess.cards, guess.moves
        except _Contradiction:
            pass
        except _Elsewhere as error:
            refusals += 1
            is_sure = mission.effect != "swap" or not any(type(e) is Pass and not e.cards for e in events)
            if is_sure or refusals == _GUESSES_AT_SWAPS:
                raise UsageError(str(error)) from None
        attempt += 1


def _check_fixed(
    view: View, passing: Sequence[int], events: Sequence[Event], fixed: Mapping[int, Sequence[int]]
) -> None:
    """Refuse the cards that no guess could place."""
    why_not = {event.card: "it has been played" for event in events if type(event) is Played}
    why_not |= dict.fromkeys(view.hand, "you hold it") | dict.fromkeys(passing, "you are passing it")
    for seat, cards in fixed.items():
        for card in cards:
            if reason := why_not.get(card) if 1 <= card <= JOKER else "there is no such card":
                raise UsageError(f"Seat {seat} cannot hold {card}: {reason}.")
            why_not[card] = f"it is already given to seat {seat}"


def with_shuffle(deal: Deal, fixed_round: int, shuffle: bytes, round: int) -> bytes:
    return shuffle if round == fixed_round else deal(round)


def recall(viewer: int, earlier: tuple[Event, ...], seat: int) -> tuple[Event, ...]:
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
    def __init__(
        self,
        view: View,
        mission: Mission,
        tricks: int,
        passing: Sequence[int],
        events: Sequence[Event],
        key: bytes,
        fixed: Mapping[int, Sequence[int]],
    ) -> None:
        self.mission = mission
        self.cards = bytearray(len(CARDS))
        self.moves: list[list[int]] = [[] for _ in range(view.players)]
        self._view, self._key = view, key
        size = self.mission.cards
        self._hands = [list(range(seat * size, (seat + 1) * size)) for seat in range(view.players)]
        if self.mission.effect == "extra-card" and view.phase != "bid":
            for seat, hand in enumerate(self._hands):
                hand.append(view.players * size + seat)

        self._follow(events)
        self._kept = {self._fix(seat, card) for seat, cards in fixed.items() for card in cards}
        if self.mission.effect == "blind-play":
            self._order_own_hand()
        # The order of the cards that this round never deals does not matter.
        used = self.cards[: view.players * tricks]
        unseen = shuffled(CARDS.translate(None, self.cards), key, last=used.count(0))
        self.cards = bytearray([card or unseen.pop() for card in used] + unseen)
        self._add_moves_under_way(passing)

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

    def _fix(self, seat: int, card: int) -> int:
        """Put a card in a seat's hand, and return its slot. That is a random one, as the order may matter."""
        wanted = card if card in self.cards else 0
        for slot in shuffled(self._hands[seat], b"%b/fix/%d" % (self._key, card)):
            if self.cards[slot] == wanted:
                self.cards[slot] = card
                return slot
        reason = (
            "you know that it is elsewhere" if wanted else "the cards that you know it holds leave no room"
        )
        raise _Elsewhere(f"Seat {seat} cannot hold {card}: {reason}.")

    def _any(self, seat: int, number: int | None = None) -> list[int]:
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

    def _add_moves_under_way(self, passing: Sequence[int]) -> None:
        """Cards that have left a hand, but are in no event yet: a pass, or a hidden trick."""
        view = self._view
        for seat, size in enumerate(view.hand_sizes):
            if seat == view.seat:
                self.moves[seat] += passing
            elif gone := len(self._hands[seat]) - size:
                for slot in [each for each in self._any(seat) if each not in self._kept][:gone]:
                    self.moves[seat].append(~slot)
                    if self.cards[slot] == JOKER and view.phase != "pass":
                        self.moves[seat].append(shuffled(range(JOKER + 1), self._key + b"/joker")[0])
