"""Pili Pili in the replay viewer."""

from collections.abc import Sequence
from functools import cache
from typing import cast

from msgspec.structs import replace

from arena.engine.drawing import EVERYONE, Card, Notice, Position, Seat, Spot, seen_by
from arena.engine.state import State
from arena.engine.values import Event
from arena.games.pili.events import JOKER, Play, Score, Trick
from arena.games.pili.rules import PiliView

_SHADES = 4  # of the pepper on a card, from green for the low numbers to red for the high


class PiliPainter:
    """Who may see a card is read off the seats' own views."""

    def __init__(self) -> None:
        self._views: list[PiliView] = []

    def draw(self, state: State, events: Sequence[Event]) -> Position:
        views = self._views = [cast(PiliView, state.view(seat)) for seat in range(state.players)]
        public = views[0]
        seats = []
        for seat, hand in enumerate(state.hands):
            own, owner = views[seat], seen_by([seat])
            others = seen_by([view.seat for view in views if view.visible_hands[seat] is not None])
            cards = tuple([self._card(card, others | owner if card in own.hand else others) for card in hand])
            passing = tuple([Spot(self._card(card, owner)) for card in own.passing])
            seats.append(self._seat(public, seat, cards, passing))
        return Position(_notice(public), self._won_trick(events) or self._open_trick(), tuple(seats))

    def draw_round_end(self, state: State, events: Sequence[Event]) -> Position:
        before = self._views[0]
        winner = next(event.seat for event in events if isinstance(event, Trick))
        after = replace(
            before,
            won=tuple(won + (seat == winner) for seat, won in enumerate(before.won)),
            pilis=next(event.pilis for event in events if isinstance(event, Score)),
            pending_pilis=(0,) * before.players,
        )
        seats = tuple(self._seat(after, seat, (), ()) for seat in range(after.players))
        return Position(_notice(after), self._won_trick(events), seats)

    def _open_trick(self) -> tuple[Spot, ...]:
        leader = self._views[0].leader
        return tuple(
            self._spot(play, seen_by(view.seat for view in self._views if play in view.trick))
            for own in (*self._views[leader:], *self._views[:leader])
            for play in own.trick
            if play.seat == own.seat
        )

    def _won_trick(self, events: Sequence[Event]) -> tuple[Spot, ...]:
        """The rules clear a trick as it is won, but it stays on the table until the next move."""
        return tuple(
            self._spot(play, EVERYONE, "fresh" if play.seat == event.seat else "")
            for event in events
            if isinstance(event, Trick)
            for play in event.plays
        )

    def _spot(self, play: Play, seen: int, style: str = "") -> Spot:
        card = self._card(play.card, seen, style)
        if play.card == JOKER and play.value is not None:
            card = replace(card, face=f"{play.value}{card.face}")
        return Spot(card, play.seat)

    def _card(self, card: int, seen: int, style: str = "") -> Card:
        mission = self._views[0].mission
        return _card(card, seen, style, mission is not None and card in mission.numbers)

    def _seat(self, view: PiliView, seat: int, hand: tuple[Card, ...], front: tuple[Spot, ...]) -> Seat:
        bid, pending, named = view.bids[seat], view.pending_pilis[seat], view.named[seat]
        counts = (
            ("Bid", "\N{EN DASH}" if bid is None else str(bid)),
            ("Won", str(view.won[seat])),
            ("Pilis", f"{view.pilis[seat]}+{pending}" if pending else str(view.pilis[seat])),
        )
        tags = ["dealer"] * (seat == view.dealer) + ([] if named is None else [f"names seat {named}"])
        return Seat(hand, front, counts, tuple(tags))


@cache
def _card(card: int, seen: int, style: str, is_hot: bool) -> Card:
    if card == JOKER:
        return Card("★", seen, f"joker {style}".strip())
    kind = "hot" if is_hot else f"p{card * _SHADES // JOKER}"
    return Card(str(card), seen, f"{kind} {style}".strip())


def _notice(view: PiliView) -> Notice:
    if mission := view.mission:
        return Notice(f"Round {view.round + 1} · Mission {mission.number}", mission.text)
    return Notice(f"Round {view.round + 1}", "No Mission: the highest value wins a trick.")
