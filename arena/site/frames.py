"""A game as the frames of a replay. The rules play it here, so that the viewer need not know them."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import msgspec
from markupsafe import Markup
from msgspec.structs import replace

from arena.engine.record import Exported, seat_names
from arena.engine.view import Event, See
from arena.games.narration import narrate, story
from arena.site.drawing import Card, Notice, Position, Seat
from arena.site.formats import ordinal
from arena.site.games import PRESENTERS
from arena.text import escape_controls


@dataclass(frozen=True)
class Frame:
    link: str  # `round=2`, `move=17` or `end`. Moves count from 0, as in `arena replay`.
    position: Position
    mover: int | None
    words: Sequence[str]  # as told with all hands shown, and then as each seat saw it


def frames_of(record: Exported) -> list[Frame]:
    """One frame for each deal, one for each move, and one for the result."""
    frames = list(_frames(record))
    return [*frames, _result(record, frames[-1].position)]


def to_json(record: Exported, frames: Sequence[Frame]) -> Markup:
    """Safe inside a script element. Little changes between frames, so each part is stored once."""
    parts: dict[Hashable, int] = {}

    def index(part: Hashable) -> int:
        return parts.setdefault(part, len(parts))

    packed = [
        (
            *(frame.link, frame.mover, index(frame.position.notice), index(frame.position.centre)),
            *([*map(index, frame.position.seats)], [*map(index, frame.words)]),
        )
        for frame in frames
    ]
    text = msgspec.json.encode({"names": _names(record), "parts": list(parts), "frames": packed}).decode()
    return Markup(text.replace("<", r"\u003c"))


def _frames(record: Exported) -> Iterator[Frame]:
    names, painter = _names(record), PRESENTERS[record["game"]].painter(record)
    stories = [story(record, seat) for seat in (None, *range(len(names)))]
    faults = {fault["at"]: fault for fault in record["faults"]}
    faulted: set[int] = set()

    @cache  # most seats witness the same events
    def tell(events: tuple[Event, ...]) -> str:
        return " ".join(narrate(record["game"], event, names) for event in events if type(event) is not See)

    round = -1
    for at, tellings in enumerate(zip(*stories, strict=True), -1):  # the first comes before any move
        state = tellings[0][0]
        is_new_deal = state.round > round
        if at >= 0:
            mover, preface = record["moves"][at]["seat"], ""
            if at in faults:
                faulted.add(mover)
                preface = f"{names[mover]} faults ({faults[at]['kind']}), and the referee now moves for it. "
            news = [_in_round(events, round) for _, events in tellings]
            position = painter.draw_round_end(news[0]) if is_new_deal else painter.draw(state, news[0])
            words = [preface + (tell(events) or f"{names[mover]} makes a hidden choice.") for events in news]
            yield Frame(f"move={at}", _with_faults(position, faulted), mover, words)
        if is_new_deal:
            round = state.round
            news = [_in_round(events, round) for _, events in tellings]
            position = painter.draw(state, news[0])
            words = [tell(events) or f"Round {round + 1} is dealt." for events in news]
            yield Frame(f"round={round + 1}", _with_faults(position, faulted), None, words)


def _names(record: Exported) -> list[str]:
    return [escape_controls(name) for name in seat_names(record["seats"])]


def _in_round(events: Sequence[Event], round: int) -> tuple[Event, ...]:
    return tuple([event for event in events if event.round == round])


def _with_faults(position: Position, faulted: set[int]) -> Position:
    seats = (
        replace(seat, tags=(*seat.tags, "faulted")) if number in faulted else seat
        for number, seat in enumerate(position.seats)
    )
    return replace(position, seats=tuple(seats))


def _result(record: Exported, last: Position) -> Frame:
    label, names = PRESENTERS[record["game"]].score_label, _names(record)
    winners = [name for name, place in zip(names, record["places"], strict=True) if place == 1]
    words = f"{winners[0]} wins." if len(winners) == 1 else f"{' and '.join(winners)} share the win."
    seats = tuple(
        Seat((Card(ordinal(place), style=f"award place-{place}"),), seat.front, ((label, str(score)),))
        for seat, score, place in zip(last.seats, record["scores"], record["places"], strict=True)
    )
    position = Position(Notice("Game over", words), (), seats)
    faulted = {fault["seat"] for fault in record["faults"]}
    return Frame("end", _with_faults(position, faulted), None, [f"Game over. {words}"] * (len(names) + 1))
