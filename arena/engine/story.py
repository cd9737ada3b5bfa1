"""An exported game in words, step by step: with every hand shown, or as one seat saw it."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from arena.engine.presenter import Narrator
from arena.engine.record import Exported, replay, seat_names
from arena.engine.registry import find_game
from arena.engine.state import State
from arena.engine.values import Event, See


class Telling(NamedTuple):
    """One step, as one viewer is told it."""

    # The move's index, or "" for a deal. While the true one would give a hidden move away, it counts on
    # from the last that was safe: "17+2".
    number: str
    lines: Sequence[str]
    fault: Mapping[str, Any] | None = None  # the one that came just before the move


class Step(NamedTuple):
    """A move, or a deal."""

    at: int | None  # an index into the moves
    state: State  # which changes in place
    events: Sequence[Event]  # with every hand shown
    ends_round: bool  # then `state` is already in the next round, whose deal is the next step
    tellings: Sequence[Telling | None]  # for each viewer; None if they cannot know that the step happened


def story(record: Exported, viewers: Sequence[int | None], *, hands: bool = True) -> Iterator[Step]:
    """Each viewer is a seat, or None to see everything. Without `hands`, a deal does not list the cards."""
    presenter, names = find_game(record["game"]).presenter, seat_names(record["seats"])
    tellers = [_Teller(presenter.narrator(names, viewer), record) for viewer in viewers]
    heard, round = [0] * len(names), -1
    for at, state in enumerate(replay(record), -1):  # the first comes before any move
        news = [events[count:] for events, count in zip(state.events, heard, strict=True)]
        whole = _merged(news, state.events)
        heard = [len(events) for events in state.events]
        told = [whole if viewer is None else news[viewer] for viewer in (None, *viewers)]
        is_dealt = state.round > round and not state.over
        if at >= 0:
            own = (
                [[event for event in events if event.round <= round] for events in told] if is_dealt else told
            )
            tellings = [teller.move(at, events) for teller, events in zip(tellers, own[1:], strict=True)]
            yield Step(at, state, own[0], is_dealt, tellings)
        if is_dealt:
            own = [[event for event in events if event.round > round] for events in told]
            round = state.round
            tellings = [it.deal(round, events, hands) for it, events in zip(tellers, own[1:], strict=True)]
            yield Step(None, state, own[0], False, tellings)


def verdict(record: Exported) -> str:
    """Who won, in a sentence."""
    names = seat_names(record["seats"])
    if len({fault["seat"] for fault in record["faults"]}) == len(names):
        return "Every player faulted, so all are level."
    winners = [name for name, place in zip(names, record["places"], strict=True) if place == 1]
    return f"{winners[0]} wins." if len(winners) == 1 else f"{' and '.join(winners)} share the win."


def _merged(news: Sequence[list[Event]], histories: Sequence[list[Event]]) -> list[Event]:
    """All seats' new events in one order. Where they differ, an event's own seat knows the most."""
    if all(events == news[0] for events in news):
        return news[0]
    order: list[object] = []
    fullest: dict[object, Event] = {}
    for seat, events in enumerate(news):
        seen = Counter[object]()
        waiting: list[object] = []
        for event in events:
            actor = event.seat
            if actor is not None and event not in news[actor] and event in histories[actor]:
                continue  # it was told when its own seat learnt of it
            seen[type(event), event.round, actor] += 1
            key = (type(event), event.round, actor, seen[type(event), event.round, actor])
            if key in fullest:
                place = order.index(key)
                order[place:place], waiting = waiting, []
            else:
                waiting.append(key)
            if key not in fullest or actor == seat:
                fullest[key] = event
        order += waiting
    return [fullest[key] for key in order]


class _Teller:
    """Adds what no game need say for itself: the moves' numbers, and who moves after a fault."""

    def __init__(self, narrator: Narrator, record: Exported) -> None:
        self._narrator, self._moves = narrator, record["moves"]
        self._faults = {fault["at"]: fault for fault in record["faults"]}
        self._faulted: set[int] = set()
        self._untold_fault: Mapping[str, Any] | None = None
        self._last_safe, self._since = 0, 0

    def deal(self, round: int, events: Sequence[Event], hands: bool) -> Telling:
        told = [(event, self._narrator.tell(event)) for event in events]
        lines = [words for event, words in told if words and (hands or not isinstance(event, See))]
        return Telling("", lines or [f"Round {round + 1} is dealt."])

    def move(self, at: int, events: Sequence[Event]) -> Telling | None:
        narrator, move = self._narrator, self._moves[at]
        seat = move["seat"]
        if at in self._faults:
            self._faulted.add(seat)
            self._untold_fault = self._faults[at]
        unsaid = narrator.tell_move(seat, move["phase"], move["move"], events)
        if unsaid is None:
            return None
        lines = [unsaid, *map(narrator.tell, events)]
        if seat in self._faulted:
            own = 0 if unsaid else next((n for n, event in enumerate(events, 1) if event.seat == seat), 0)
            lines[own] = _by_referee(narrator.names[seat], lines[own])
        self._last_safe, self._since = (self._last_safe, self._since + 1) if narrator.is_veiled else (at, 0)
        number = f"{self._last_safe}+{self._since}" if self._since else str(at)
        fault, self._untold_fault = self._untold_fault, None
        return Telling(number, list(filter(None, lines)), fault)


def _by_referee(name: str, words: str) -> str:
    if words.startswith(f"{name} "):
        return f"The referee, for {name},{words.removeprefix(name)}"
    return f"The referee moves for {name}. {words}".strip()
