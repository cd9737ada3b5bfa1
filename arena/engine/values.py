"""The read-only values that bots are given: options, events and results."""

from typing import Any, ClassVar, Literal, NoReturn

from msgspec import Struct


class Options(dict[str, Any]):
    """A game's options: a dict that cannot be changed."""

    def _refuse(self, *args: object, **kwargs: object) -> NoReturn:
        raise TypeError("a game's options are read-only")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return Options, (dict(self),)


class Value(Struct, frozen=True, array_like=True, gc=False):
    """A read-only value that is cheap to send to a bot."""

    @classmethod
    def _names(cls) -> tuple[str, ...]:
        return cls.__struct_fields__

    def to_dict(self) -> dict[str, Any]:
        """The public fields as plain data, ready for `json.dumps`."""
        return {
            name: value if type(value := getattr(self, name)) in _ATOMS else _plain(value)
            for name in self._names()
        }


# Tested first, as most fields are one of these.
_ATOMS = frozenset({int, float, bool, str, type(None)})


def _plain(value: object) -> object:
    if isinstance(value, tuple):
        return value if _ATOMS.issuperset(map(type, value)) else tuple(map(_plain, value))
    if isinstance(value, Value):
        return value.to_dict()
    return dict(value) if isinstance(value, dict) else value


class Event(Value, frozen=True, tag=True):
    """Something that a seat witnessed. Each `kind` is a literal, so that testing it narrows the type."""

    kind: ClassVar[str]
    round: int
    seat: int | None

    @classmethod
    def _names(cls) -> tuple[str, ...]:
        return ("kind", *cls.__struct_fields__)


class See(Event, frozen=True):
    """Cards of `seat`'s hand come into sight."""

    kind: ClassVar[Literal["see"]] = "see"
    seat: int
    cards: tuple[int, ...]


class GameResult(Value, frozen=True):
    """What a bot's `game_over` is told."""

    game: str
    players: int
    seat: int
    scores: tuple[int, ...]
    places: tuple[int, ...]
    faulted: tuple[int, ...]
    history: tuple[Event, ...]
