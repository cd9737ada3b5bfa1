"""A game as the frames of a replay. The rules play it here, so that the viewer need not know them."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from msgspec.structs import replace

from arena.engine.drawing import EVERYONE, Card, Notice, Position, Seat, Spot
from arena.engine.record import Exported, seat_names
from arena.engine.registry import find_game
from arena.engine.story import Telling, story, verdict
from arena.site.formats import ordinal
from arena.text import escape_controls

_BACK = Card("", 0)


@dataclass(frozen=True)
class Frame:
    """`links` and `words` are by viewer. A viewer who cannot know of the frame has None for words."""

    links: Sequence[str]  # `round=2`, `move=17` or `end`. Moves count from 0, as in `arena replay`.
    position: Position
    mover: int | None
    words: Sequence[str | None]
    at: int | None = None  # an index into the moves


def frames_of(record: Exported, only_seat: int | None = None, before: int | None = None) -> list[Frame]:
    """One frame for each deal, one for each move, and one for the result.

    The viewers are one who sees all hands, and then each seat. With `only_seat` there is that one alone,
    and the frames hold nothing that it did not see. With `before`, they stop short of that move.
    """
    viewers = [None, *range(len(record["seats"]))] if only_seat is None else [only_seat]
    frames = list(takewhile(lambda frame: before is None or frame.at != before, _frames(record, viewers)))
    if before is None:
        frames.append(_result(record, frames[-1].position, len(viewers)))
    if only_seat is None:
        return frames
    return [
        Frame(frame.links, _as_seen(frame.position, only_seat), frame.mover, frame.words, frame.at)
        for frame in frames
        if frame.words[0] is not None
    ]


def pack(
    record: Exported, frames: Sequence[Frame], only_seat: int | None, notes: Mapping[int, str]
) -> dict[str, Any]:
    """The frames as replay.js reads them. Little changes between frames, so each part is stored once.

    `notes` are a bot's own words, by move.
    """
    parts: dict[Hashable, int] = {}

    def index(part: Hashable) -> int:
        return parts.setdefault(part, len(parts))

    packed, said = [], {}
    for number, frame in enumerate(frames):
        links, position = frame.links[0] if len(set(frame.links)) == 1 else frame.links, frame.position
        middle = index(position.notice), index(position.centre)
        packed.append(
            (links, frame.mover, *middle, [*map(index, position.seats)], [*map(index, frame.words)])
        )
        at = len(record["moves"]) if links == "end" else frame.at
        is_private = only_seat is not None and frame.mover not in (None, only_seat)
        if at is not None and notes.get(at) and not is_private:
            said[number] = escape_controls(notes[at]).rstrip("\n")
    names = [escape_controls(name) for name in seat_names(record["seats"])]
    return {"names": names, "onlySeat": only_seat, "notes": said, "parts": list(parts), "frames": packed}


def _frames(record: Exported, viewers: Sequence[int | None]) -> Iterator[Frame]:
    presenter, names = find_game(record["game"]).presenter, seat_names(record["seats"])
    painter, dealt = presenter.painter(record), (0,) * len(names)
    faulted: set[int] = set()
    for at, state, events, ends_round, tellings in story(record, viewers, hands=False):
        position = painter.draw_round_end(state, events) if ends_round else painter.draw(state, events)
        if ends_round or state.over:
            gains = [now - then for now, then in zip(state.scores, dealt, strict=True)]
            position = _with_gains(position, presenter.score_label, gains)
        if at is None:
            mover, links, dealt = None, [f"round={state.round + 1}"] * len(viewers), state.scores
        else:
            mover = record["moves"][at]["seat"]
            links = [f"move={telling.number if telling else at}" for telling in tellings]
            faulted |= {fault["seat"] for fault in record["faults"] if fault["at"] == at}
        words = [_words(telling, names) if telling else None for telling in tellings]
        yield Frame(links, _with_faults(position, faulted), mover, words, at)


def _words(telling: Telling, names: Sequence[str]) -> str:
    words = " ".join(telling.lines)
    if fault := telling.fault:
        words = f"{names[fault['seat']]} faults ({fault['kind']}), and the referee now moves for it. {words}"
    return escape_controls(words)


def _with_gains(position: Position, score_label: str, gains: Sequence[int]) -> Position:
    """Where a seat's last count is its score, add what the round did to it, as a count with no label."""
    seats = (
        replace(seat, counts=(*seat.counts, ("", f"{gain:+}")))
        if seat.counts and seat.counts[-1][0] == score_label
        else seat
        for seat, gain in zip(position.seats, gains, strict=True)
    )
    return replace(position, seats=tuple(seats))


def _with_faults(position: Position, faulted: set[int]) -> Position:
    if not faulted:
        return position
    seats = (
        replace(seat, tags=(*seat.tags, "faulted")) if number in faulted else seat
        for number, seat in enumerate(position.seats)
    )
    return replace(position, seats=tuple(seats))


def _result(record: Exported, last: Position, viewers: int) -> Frame:
    label, words = find_game(record["game"]).presenter.score_label, escape_controls(verdict(record))
    seats = tuple(
        Seat((Card(ordinal(place), style=f"award place-{place}"),), seat.front, ((label, str(score)),))
        for seat, score, place in zip(last.seats, record["scores"], record["places"], strict=True)
    )
    position = Position(Notice("Game over", words), (), seats)
    faulted = {fault["seat"] for fault in record["faults"]}
    return Frame(["end"] * viewers, _with_faults(position, faulted), None, [f"Game over. {words}"] * viewers)


def _as_seen(position: Position, viewer: int) -> Position:
    def shown(card: Card) -> Card:
        return replace(card, seen=EVERYONE) if card.seen >> viewer & 1 else _BACK

    def spots(spots: Sequence[Spot]) -> tuple[Spot, ...]:
        return tuple(replace(spot, card=shown(spot.card)) for spot in spots)

    # Hidden cards go last, as their places in a sorted hand would hint at their values.
    seats = (
        replace(
            seat,
            hand=tuple(sorted(map(shown, seat.hand), key=lambda card: card is _BACK)),
            front=spots(seat.front),
        )
        for seat in position.seats
    )
    return Position(position.notice, spots(position.centre), tuple(seats))
