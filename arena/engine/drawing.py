"""A position as the replay viewer draws it. The viewer knows these shapes, and no rules.

They reach it as JSON arrays, so templates/site/assets/replay.js follows the order of their fields.
"""

from collections.abc import Iterable

from msgspec import Struct

EVERYONE = -1


def seen_by(seats: Iterable[int]) -> int:
    """The value of `Card.seen` for a card that only these seats may see."""
    return sum([1 << seat for seat in seats])


class Card(Struct, frozen=True, array_like=True):
    face: str
    seen: int = EVERYONE  # a bit for each seat that may see its face
    style: str = ""  # CSS classes


class Spot(Struct, frozen=True, array_like=True):
    """A card that lies on the table."""

    card: Card
    played_by: int | None = None  # the seat to name under it


class Seat(Struct, frozen=True, array_like=True):
    hand: tuple[Card, ...]
    front: tuple[Spot, ...]  # what lies in front of the player
    counts: tuple[tuple[str, str], ...]  # labels and values
    tags: tuple[str, ...] = ()


class Notice(Struct, frozen=True, array_like=True):
    """What holds for the whole round."""

    heading: str
    text: str


class Position(Struct, frozen=True):
    notice: Notice
    centre: tuple[Spot, ...]
    seats: tuple[Seat, ...]
