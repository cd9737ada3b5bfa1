"""What the views and histories of all games have in common."""

from __future__ import annotations

import random
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NoReturn

from msgspec import Struct

if TYPE_CHECKING:
    from arena.engine.state import State

MOVE_TIME = 1.0
TIME_BANK = 2.0


class Options(dict[str, Any]):
    """A game's options: a dict that cannot be changed."""

    def _refuse(self, *args: object, **kwargs: object) -> NoReturn:
        raise TypeError("a game's options are read-only")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return Options, (dict(self),)


class Value(Struct, frozen=True, array_like=True, gc=False):
    """A read-only value that is cheap to send to a bot."""

    def _names(self) -> tuple[str, ...]:
        return self.__struct_fields__

    def to_dict(self) -> dict[str, Any]:
        """The public fields as plain data, ready for `json.dumps`."""
        return {name: _plain(getattr(self, name)) for name in self._names()}


def _plain(value: object) -> object:
    if isinstance(value, Value):
        return value.to_dict()
    if isinstance(value, tuple):
        return tuple(map(_plain, value))
    return dict(value) if isinstance(value, dict) else value


class Event(Value, frozen=True, tag=True):
    """Something that a seat witnessed. Each `kind` is a literal, so that testing it narrows the type."""

    kind: ClassVar[str]
    round: int
    seat: int | None

    def _names(self) -> tuple[str, ...]:
        return ("kind", *self.__struct_fields__)


class See(Event, frozen=True):
    """Cards of `seat`'s hand come into sight."""

    kind: ClassVar[Literal["see"]] = "see"
    seat: int
    cards: tuple[int, ...]


class View(Value, frozen=True, eq=False, tag=True):
    """All that one seat may know at one moment."""

    game: ClassVar[str]

    players: int
    seat: int
    round: int
    phase: str
    legal: tuple[int, ...]
    hand: tuple[int, ...]
    hand_sizes: tuple[int, ...]
    history: tuple[Event, ...]
    move_time: float
    bank_left: float

    @property
    def options(self) -> Options:
        return Options()

    @property
    def time_left(self) -> float:
        """The most CPU seconds that this move may take."""
        return self.move_time + self.bank_left

    def sample(self, rng: random.Random | None = None) -> State:
        """A random state that agrees with this view. Without `rng`, it draws on the `random` module."""
        raise NotImplementedError

    def _names(self) -> tuple[str, ...]:
        # A field stored as `_name` is read through the property `name`.
        names = ("game", "options", *(name.lstrip("_") for name in self.__struct_fields__), "time_left")
        return tuple(name for name in names if hasattr(self, name))

    def _knowledge(self) -> tuple[object, ...]:
        clocks = ("move_time", "bank_left")
        return tuple(getattr(self, name) for name in self.__struct_fields__ if name not in clocks)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self._knowledge() == other._knowledge()

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self._knowledge())

    def __repr__(self) -> str:
        shown = {name: repr(getattr(self, name)) for name in self._names()}
        shown["history"] = f"<{len(self.history)} events>"
        fields = "".join(f"    {name}={text},\n" for name, text in shown.items())
        return f"{type(self).__name__}(\n{fields})"


class GameResult(Value, frozen=True):
    """What a bot's `game_over` is told."""

    game: str
    players: int
    seat: int
    scores: tuple[int, ...]
    places: tuple[int, ...]
    faulted: tuple[int, ...]
    history: tuple[Event, ...]


def sample_key(rng: random.Random | None) -> bytes:
    # The global generator is the default because the referee seeds it for every game.
    return (rng or random).randbytes(32)
