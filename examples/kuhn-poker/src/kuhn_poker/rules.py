"""The rules of Kuhn poker, and what a seat sees of them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar, Literal

from arena.plugin import Deal, Event, Generator, Options, See, State, View, sample_key, shuffled

PASS, BET = 0, 1  # to check or fold, and to bet or call


def deck(players: int) -> range:
    return range(1, players + 2)


class Act(Event, frozen=True):
    """`seat` passes (0) or bets (1)."""

    kind: ClassVar[Literal["act"]] = "act"
    seat: int
    phase: str
    move: int


class Win(Event, frozen=True):
    """`seat` takes the pot."""

    kind: ClassVar[Literal["win"]] = "win"
    seat: int
    pot: int


class KuhnView(View, frozen=True):
    game = "kuhn-poker"

    history: tuple[See | Act | Win, ...]
    stakes: tuple[int, ...]  # what each seat has put in this pot
    folded: tuple[int, ...]  # the seats that have folded
    chips: tuple[int, ...]  # each seat's score before this hand
    _hands: int

    @property
    def options(self) -> Options:
        return Options(hands=self._hands)

    def sample(self, rng: Generator | None = None) -> KuhnState:
        """Deal the cards that this seat has not seen at random, and play the hand so far again."""
        key = sample_key(rng)
        events = [event for event in self.history if event.round == self.round]
        known = {event.seat: event.cards[0] for event in events if event.kind == "see"}
        unseen = shuffled([card for card in deck(self.players) if card not in known.values()], key)
        cards = [known.get(seat) or unseen.pop() for seat in range(self.players)] + unseen

        def deal(number: int) -> bytes:
            return bytes(cards if number == self.round else shuffled(cards, key + bytes([number])))

        state = KuhnState(self.players, self._hands, deal, self.round, self.chips)
        for event in events:
            if event.kind == "act":
                state.advance(event.move)
        state.events[self.seat] = list(self.history)
        return state


class KuhnState(State):
    view_type = KuhnView

    def __init__(
        self, players: int, hands: int, deal: Deal, round: int = 0, chips: Sequence[int] = ()
    ) -> None:
        super().__init__(players)
        self.match_length, self.deal, self.round = hands, deal, round
        self.chips = list(chips or [0] * players)
        self._start_hand()

    @property
    def scores(self) -> tuple[int, ...]:
        return tuple(self.chips)

    def view_fields(self, seat: int) -> dict[str, Any]:
        return {
            "stakes": tuple(self.stakes),
            "folded": tuple(self.folded),
            "chips": self.chips_before,
            "_hands": self.match_length,
        }

    def advance(self, move: int) -> None:
        self.announce(Act(self.round, self.seat, self.phase, move))
        self.stakes[self.seat] += move
        if self.phase == "bet" and move == BET:
            self.phase, self.last = "call", (self.seat - 1) % self.players
        elif self.phase == "call" and move == PASS:
            self.folded.append(self.seat)
        if self.seat == self.last:
            self._end_hand()
        else:
            self.seat = (self.seat + 1) % self.players

    def _start_hand(self) -> None:
        shuffle = self.deal(self.round)
        self.shuffles += shuffle
        for seat in range(self.players):
            self.held[seat] = [shuffle[seat]]
            self.events[seat].append(See(self.round, seat, (shuffle[seat],)))
        self.stakes = [1] * self.players
        self.folded: list[int] = []
        self.chips_before = self.scores
        self.seat, self.phase, self.legal = self.round % self.players, "bet", (PASS, BET)
        self.last = (self.seat - 1) % self.players  # the seat that ends the hand, unless someone bets

    def _end_hand(self) -> None:
        left = [seat for seat in range(self.players) if seat not in self.folded]
        if len(left) > 1:
            for seat in left:
                self.announce(See(self.round, seat, tuple(self.held[seat])))
        winner, pot = max(left, key=lambda seat: self.held[seat]), sum(self.stakes)
        self.announce(Win(self.round, winner, pot))
        self.chips = [chips - stake for chips, stake in zip(self.chips, self.stakes, strict=True)]
        self.chips[winner] += pot
        if self.round + 1 == self.match_length:
            self.finish()
        else:
            self.round += 1
            self._start_hand()
