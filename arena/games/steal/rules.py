"""Steal the Pile, for 2 to 12 players. Only ranks matter; suits live in the stored shuffle."""

from __future__ import annotations

from bisect import insort
from collections.abc import Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, Self

from arena.engine.state import Generator, Hands, Past, State, View, deal_unseen, sample_key
from arena.engine.values import Event, See

if TYPE_CHECKING:
    from arena.engine.encoding import Mask, Observation

RANKS = "A23456789TJQK"
CARDS = tuple(rank + suit for suit in "SHDC" for rank in RANKS)
_RANK_OF = bytes(card % 13 + 1 for card in range(256))

Phase = Literal["play", "over"]


class Layout(NamedTuple):
    decks: int
    open_piles: int
    deal_sizes: tuple[int, ...]


LAYOUTS = {
    2: Layout(1, 4, (4, 4, 4, 4, 4, 4)),
    3: Layout(1, 4, (4, 4, 4, 4)),
    4: Layout(1, 4, (4, 4, 4)),
    5: Layout(1, 2, (3, 3, 3, 1)),
    6: Layout(1, 4, (3, 3, 2)),
    7: Layout(2, 6, (4, 4, 4, 2)),
    8: Layout(2, 8, (4, 4, 4)),
    9: Layout(2, 5, (4, 4, 3)),
    10: Layout(2, 4, (4, 4, 2)),
    11: Layout(2, 5, (4, 4, 1)),
    12: Layout(2, 8, (4, 4)),
}


class Open(Event, frozen=True):
    """The first open piles are laid out."""

    kind: ClassVar[Literal["open"]] = "open"
    cards: tuple[int, ...]


class Played(Event, frozen=True):
    """`seat` played `card` and took `took` cards with it, from the centre or from `stolen_from`."""

    kind: ClassVar[Literal["play"]] = "play"
    seat: int
    card: int
    took: int
    stolen_from: int | None


class StealView(View, frozen=True):
    """One seat's view of Steal the Pile. Cards are ranks, 1 (ace) to 13 (king)."""

    game = "steal-the-pile"

    phase: Phase
    history: tuple[See | Open | Played, ...]
    centre: tuple[int, ...]
    tops: tuple[int | None, ...]
    piles: tuple[int, ...]
    stock: int

    @property
    def decks(self) -> int:
        return LAYOUTS[self.players].decks

    @property
    def deal_sizes(self) -> tuple[int, ...]:
        return LAYOUTS[self.players].deal_sizes

    def encode(self) -> Observation:
        from arena.games.steal import encoding  # which needs NumPy

        return encoding.encode(self)

    def mask(self) -> Mask:
        from arena.games.steal import encoding

        return encoding.mask(self)

    def sample(self, rng: Generator | None = None, hands: Hands | None = None) -> StealState:
        return StealState._sampled(self, sample_key(rng), hands)

    @classmethod
    def _names(cls) -> tuple[str, ...]:
        return (*super()._names(), "decks", "deal_sizes")


class StealState(State):
    """A whole game of Steal the Pile. `centre`, `tops` and `piles` are as in a view."""

    __slots__ = ("_centre", "_piles", "_stock", "_tops")

    view_type = StealView
    phase: Phase

    def __init__(self, players: int, stock: Sequence[int], centre: Sequence[int]) -> None:
        """A table with no hands dealt yet."""
        super().__init__(players)
        self._stock = bytes(stock)
        self._centre = sorted(centre)
        self._tops: list[int | None] = [None] * players
        self._piles = [0] * players

    @property
    def centre(self) -> tuple[int, ...]:
        return tuple(self._centre)

    @property
    def tops(self) -> tuple[int | None, ...]:
        return tuple(self._tops)

    @property
    def piles(self) -> tuple[int, ...]:
        return tuple(self._piles)

    @property
    def scores(self) -> tuple[int, ...]:
        if not self.over:
            return tuple(self._piles)
        smallest = min(self._piles)
        share = len(self._centre) // self._piles.count(smallest)
        return tuple([pile + share if pile == smallest else pile for pile in self._piles])

    if TYPE_CHECKING:

        def view(self, seat: int) -> StealView: ...

    def copy(self) -> Self:
        return self._shallow_copy()

    @classmethod
    def _dealt(cls, players: int, shuffle: bytes) -> StealState:
        if len(shuffle) != 52 * LAYOUTS[players].decks:
            raise ValueError(f"the shuffle is not the deck for {players} players")
        ranks, open_piles = shuffle.translate(_RANK_OF), LAYOUTS[players].open_piles
        state = cls(players, ranks[open_piles:], ranks[:open_piles])
        state.shuffles = shuffle
        state.announce(Open(0, None, tuple(state._centre)))
        state._deal_hands()
        return state

    def _deal_hands(self) -> None:
        size, stock = LAYOUTS[self.players].deal_sizes[self.round], self._stock
        self.held = []
        for seat, events in enumerate(self.events):
            hand, stock = sorted(stock[:size]), stock[size:]
            self.held.append(hand)
            events.append(See(self.round, seat, tuple(hand)))
        self._stock = stock
        self._turn_to(self.round % self.players)

    def _turn_to(self, seat: int) -> None:
        self.seat = seat
        self.legal = _distinct(*self.held[seat])

    def advance(self, move: int) -> None:
        seat, centre, tops, piles = self.seat, self._centre, self._tops, self._piles
        self.held[seat].remove(move)
        took, victim = 0, None
        if move in centre:
            while move in centre:
                centre.remove(move)
                took += 1
        elif move not in tops:
            insort(centre, move)
        elif tops[seat] != move:
            victim = tops.index(move)
            took, piles[victim], tops[victim] = piles[victim], 0, None
        if took or tops[seat] == move:
            piles[seat] += took + 1
            tops[seat] = move
        self.announce(Played(self.round, seat, move, took, victim))

        left = (seat + 1) % self.players
        if self.held[left]:
            self._turn_to(left)
        elif self._stock:
            self.round += 1
            self._deal_hands()
        else:
            self.finish()

    def build_view(self, seat: int, history: Any, move_time: float, bank_left: float) -> StealView:
        return StealView(
            self.players,
            seat,
            self.round,
            self.phase,
            self.legal if seat == self.seat else (),
            tuple(self.held[seat]),
            tuple(map(len, self.held)),
            history,
            move_time,
            bank_left,
            tuple(self._centre),
            tuple(self._tops),
            tuple(self._piles),
            len(self._stock),
        )

    @classmethod
    def _sampled(cls, view: StealView, key: bytes, hands: Hands | None) -> StealState:
        dealt, stock = deal_unseen(view, unseen_ranks(view), key, hands)
        state = cls(view.players, stock, view.centre)
        state.round, state._tops, state._piles = view.round, list(view.tops), list(view.piles)
        state.held = dealt
        state._past = Past(partial(_recall, view, state.hands))
        if held := sum(view.hand_sizes):
            # Each turn moves one seat left and plays one card, and a round is a whole number of laps.
            state._turn_to((view.round - held) % view.players)
        else:
            state.finish()
        return state


def unseen_ranks(view: StealView) -> bytearray:
    """The cards that are in other hands or the stock."""
    unseen = bytearray(range(1, 14)) * (4 * view.decks)
    for card in view.hand:
        unseen.remove(card)
    for event in view.history:
        if type(event) is Played:
            unseen.remove(event.card)
        elif type(event) is Open:
            for card in event.cards:
                unseen.remove(card)
    return unseen


@cache
def _distinct(*ranks: int) -> tuple[int, ...]:
    """Cached, as there are only 2,379 different hands."""
    return tuple(dict.fromkeys(ranks))


def _recall(view: StealView, hands: Sequence[tuple[int, ...]], seat: int) -> tuple[Event, ...]:
    """The history that `seat` would have had, given the hands of a sample."""
    dealt: list[list[int]] = [[] for _ in range(view.round)] + [list(hands[seat])]
    for event in view.history:
        if isinstance(event, Played) and event.seat == seat:
            dealt[event.round].append(event.card)
    return tuple(
        See(event.round, seat, tuple(sorted(dealt[event.round]))) if isinstance(event, See) else event
        for event in view.history
    )
