"""Pili Pili in the replay viewer."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import cast

from msgspec.structs import replace

from arena.engine.drawing import EVERYONE, Card, Notice, Position, Seat, Spot, seen_by
from arena.engine.state import State
from arena.engine.values import Event
from arena.games.pili.events import JOKER, Play, Score, Trick
from arena.games.pili.missions import Mission
from arena.games.pili.rules import PiliView

_SHADES = 4  # of the pepper on a card, from green for the low numbers to red for the high
_KEPT = 256

Numbers = tuple[int, ...]


class PiliPainter:
    """Who may see a card is read off the seats' own views."""

    def __init__(self) -> None:
        self._views: list[PiliView] = []
        self._hot: Numbers = ()

    def draw(self, state: State, events: Sequence[Event]) -> Position:
        views = [state.build_view(seat, (), 0, 0) for seat in range(state.players)]
        self._views = cast(list[PiliView], views)
        public = self._views[0]
        self._hot = public.mission.numbers if public.mission else ()
        others = [0] * state.players
        for view in self._views:
            if any(view.visible_hands):
                for seat, hand in enumerate(view.visible_hands):
                    others[seat] |= (hand is not None) << view.seat
        seats = [
            _seat(public, seat, *_holding(hand, own.hand, own.passing, seat, others[seat], self._hot))
            for seat, (hand, own) in enumerate(zip(state.hands, self._views, strict=True))
        ]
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
        seats = tuple(_seat(after, seat, (), ()) for seat in range(after.players))
        return Position(_notice(after), self._won_trick(events), seats)

    def _open_trick(self) -> tuple[Spot, ...]:
        views, leader = self._views, self._views[0].leader
        plays = [
            play for own in views[leader:] + views[:leader] for play in own.trick if play.seat == own.seat
        ]
        if all(view.trick == views[0].trick for view in views):
            everyone = (1 << len(views)) - 1
            return tuple([_spot(play, everyone, "", self._hot) for play in plays])
        seen = (seen_by([view.seat for view in views if play in view.trick]) for play in plays)
        return tuple([_spot(play, by, "", self._hot) for play, by in zip(plays, seen, strict=True)])

    def _won_trick(self, events: Sequence[Event]) -> tuple[Spot, ...]:
        """The rules clear a trick as it is won, but it stays on the table until the next move."""
        for event in events:
            if isinstance(event, Trick):
                return tuple(
                    _spot(play, EVERYONE, "fresh" * (play.seat == event.seat), self._hot)
                    for play in event.plays
                )
        return ()


# Little changes from one move to the next, so the parts of a position are kept for a while.


def _seat(view: PiliView, seat: int, hand: tuple[Card, ...], front: tuple[Spot, ...]) -> Seat:
    counts = _counts(view.bids[seat], view.won[seat], view.pilis[seat], view.pending_pilis[seat])
    return Seat(hand, front, counts, _tags(seat == view.dealer, view.named[seat]))


@lru_cache(_KEPT)
def _counts(bid: int | None, won: int, pilis: int, pending: int) -> tuple[tuple[str, str], ...]:
    return (
        ("Bid", "\N{EN DASH}" if bid is None else str(bid)),
        ("Won", str(won)),
        ("Pilis", f"{pilis}+{pending}" if pending else str(pilis)),
    )


@cache
def _tags(deals: bool, named: int | None) -> tuple[str, ...]:
    return ("dealer",) * deals + (() if named is None else (f"names seat {named}",))


@lru_cache(_KEPT)
def _holding(
    hand: Numbers, known: Numbers, passing: Numbers, seat: int, others: int, hot: Numbers
) -> tuple[tuple[Card, ...], tuple[Spot, ...]]:
    """A seat's hand, and the cards that it has set aside. `known` are those that it sees itself."""
    owner = seen_by([seat])
    return (
        tuple([_card(card, others | owner if card in known else others, "", card in hot) for card in hand]),
        tuple([Spot(_card(card, owner, "", card in hot)) for card in passing]),
    )


@lru_cache(_KEPT)
def _spot(play: Play, seen: int, style: str, hot: Numbers) -> Spot:
    card = _card(play.card, seen, style, play.card in hot)
    if play.card == JOKER and play.value is not None:
        card = replace(card, face=f"{play.value}{card.face}")
    return Spot(card, play.seat)


@cache
def _card(card: int, seen: int, style: str, is_hot: bool) -> Card:
    if card == JOKER:
        return Card("★", seen, f"joker {style}".strip())
    kind = "hot" if is_hot else f"p{card * _SHADES // JOKER}"
    return Card(str(card), seen, f"{kind} {style}".strip())


def _notice(view: PiliView) -> Notice:
    return _round_notice(view.round + 1, view.mission)


@lru_cache(_KEPT)
def _round_notice(round: int, mission: Mission | None) -> Notice:
    if mission:
        return Notice(f"Round {round} · Mission {mission.number}", mission.text)
    return Notice(f"Round {round}", "No Mission: the highest value wins a trick.")
