"""Steal the Pile in the replay viewer."""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from itertools import islice
from typing import Any

from arena.engine.cards import colour_of, face_of
from arena.engine.drawing import EVERYONE, Card, Notice, Position, Seat, Spot, seen_by
from arena.engine.state import State
from arena.engine.values import Event
from arena.games.steal.rules import CARDS, LAYOUTS, RANKS, Played, StealView
from arena.text import counted

_NO_PILE = Spot(Card("", style="gap"))


class StealPainter:
    """The rules know only ranks, so this follows the suited cards of the shuffle around the table."""

    def __init__(self, record: Mapping[str, Any]) -> None:
        self._players = len(record["seats"])
        self._layout = LAYOUTS[self._players]
        self._stock = iter(record["shuffles"][0]["cards"])
        self._centre: list[str] = list(islice(self._stock, self._layout.open_piles))
        self._hands: list[list[str]] = []
        self._tops = [""] * self._players
        self._round = -1
        self._undealt = 0

    def draw(self, state: State, events: Sequence[Event]) -> Position:
        view = _public(state)
        self._follow(view, events)
        if view.round > self._round:
            self._round, self._undealt, size = view.round, view.stock, view.hand_sizes[0]
            self._hands = [list(islice(self._stock, size)) for _ in range(self._players)]
        return self._position(view, events)

    def draw_round_end(self, state: State, events: Sequence[Event]) -> Position:
        view = _public(state)
        self._follow(view, events)
        return self._position(view, events)

    def _follow(self, view: StealView, events: Sequence[Event]) -> None:
        for event in events:
            if isinstance(event, Played):
                hand = self._hands[event.seat]
                card = next(card for card in hand if _rank(card) == event.card)  # the earliest dealt
                hand.remove(card)
                if view.tops[event.seat] == event.card:
                    self._tops[event.seat] = card
                self._centre = [card for card in (*self._centre, card) if _rank(card) in view.centre]

    def _position(self, view: StealView, events: Sequence[Event]) -> Position:
        play = next((event for event in events if isinstance(event, Played)), None)
        fresh, robbed = (play.card, play.stolen_from) if play else (None, None)
        seats = [
            Seat(
                hand=_held(tuple(hand), seat),
                front=(_face_up(self._tops[seat], "pile", fresh) if pile else _NO_PILE,),
                counts=(("Pile", str(pile)),),
                tags=("robbed",) * (seat == robbed),
            )
            for seat, (hand, pile) in enumerate(zip(self._hands, view.piles, strict=True))
        ]
        heading = f"Round {self._round + 1} of {len(self._layout.deal_sizes)}"
        text = f"{counted(len(self._centre), 'open pile')}, {counted(self._undealt, 'card')} in the stock."
        if view.phase == "over" and self._centre:
            text = "The smallest pile now takes the open piles. Players who tie for smallest split them."
        centre = tuple([_face_up(card, "", fresh) for card in sorted(self._centre, key=_rank)])
        return Position(Notice(heading, text), centre, tuple(seats))


def _public(state: State) -> StealView:
    view = state.build_view(0, (), 0, 0)
    assert isinstance(view, StealView)
    return view


@cache
def _rank(card: str) -> int:
    return RANKS.index(card[0]) + 1


@lru_cache(64)  # only one hand changes with a move
def _held(hand: tuple[str, ...], seat: int) -> tuple[Card, ...]:
    return tuple([_card(card, seen_by([seat])) for card in sorted(hand, key=_rank)])


@cache
def _face_up(card: str, style: str, fresh: int | None) -> Spot:
    """A rank shows in one place at most, so it marks where the card just played went."""
    return Spot(_card(card, EVERYONE, style, "fresh" if _rank(card) == fresh else ""))


@cache
def _card(card: str, seen: int, *styles: str) -> Card:
    number = CARDS.index(card)
    return Card(face_of(number), seen, " ".join(filter(None, [colour_of(number), *styles])))
