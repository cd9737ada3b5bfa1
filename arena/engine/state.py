"""What every game provides: a `State` to play on, and a `Game` that describes it."""

from __future__ import annotations

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from arena.engine.view import MOVE_TIME, TIME_BANK, Event, Options, View
from arena.errors import UsageError, suggest

# All the chance in one game: gives the shuffle of that number, packed as it is stored.
Deal = Callable[[int], bytes]


def as_integer(value: Any) -> int | None:
    """`value` as an int if it is a true integer, NumPy's included; otherwise None."""
    if type(value).__name__ in ("bool", "bool_"):
        return None
    try:
        return int(operator.index(value))
    except TypeError:
        return None


def as_seat(value: Any, players: int) -> int:
    seat = as_integer(value)
    if seat is None or not 0 <= seat < players:
        raise ValueError(f"there is no seat {value!r} among {players} players")
    return seat


def competition_ranks(keys: Sequence[Any]) -> tuple[int, ...]:
    """Places such as 1, 1, 3, where the lowest key is best."""
    order = sorted(keys)
    return tuple([order.index(key) + 1 for key in keys])


class Past(dict[int, tuple[Event, ...]]):
    """Each seat's history from before a state was sampled. Made on demand: most playouts never look."""

    def __init__(self, recall: Callable[[int], tuple[Event, ...]]) -> None:
        self._recall = recall

    def __missing__(self, seat: int) -> tuple[Event, ...]:
        self[seat] = self._recall(seat)
        return self[seat]


class State(ABC):
    """A whole game, hidden cards included.

    Members with an underscore serve the rest of this package, and may change.
    """

    # Each game lists its own too: `copy` goes by them.
    __slots__ = (
        "_hands",
        "_past",
        "events",
        "legal",
        "over",
        "phase",
        "players",
        "round",
        "seat",
        "shuffles",
    )

    game: ClassVar[str]
    _lowest_wins: ClassVar[bool]

    def __init__(self, players: int) -> None:
        self.players = players
        self.seat = 0
        self.round = 0
        self.phase = "play"
        self.legal: tuple[int, ...] = ()
        self.over = False
        self._hands: list[list[int]] = []
        self.events: list[list[Event]] = [[] for _ in range(players)]
        self._past: Past | None = None
        self.shuffles = b""

    @property
    def hands(self) -> tuple[tuple[int, ...], ...]:
        """Every hand, ascending, by seat."""
        return tuple(map(tuple, self._hands))

    @property
    @abstractmethod
    def scores(self) -> tuple[int, ...]:
        """The running scores, by seat."""

    @property
    def places(self) -> tuple[int, ...] | None:
        return self.places_with_faults(()) if self.over else None

    def apply(self, move: int) -> None:
        """Make a move for the seat on turn. An illegal one raises ValueError and changes nothing."""
        if type(move) is int and move in self.legal:
            self.advance(move)
        elif as_integer(move) in self.legal:
            self.advance(operator.index(move))
        elif self.over:
            raise ValueError(f"{move!r} is not a legal move: the game is over")
        else:
            raise ValueError(f"{move!r} is not a legal move in phase {self.phase!r}; legal: {self.legal}")

    def view(self, seat: int) -> View:
        """What `seat` knows now. Off turn, `legal` is empty."""
        if type(seat) is not int or not 0 <= seat < self.players:
            seat = as_seat(seat, self.players)
        history = tuple(self.events[seat])
        if self._past is not None:
            history = self._past[seat] + history
        return self.build_view(seat, history, MOVE_TIME, TIME_BANK)

    def copy(self) -> Self:
        """An independent state with the same shuffles to come."""
        twin = object.__new__(type(self))
        for name in State.__slots__ + self.__slots__:
            value = getattr(self, name)
            setattr(twin, name, value[:] if type(value) is list else value)
        twin._hands = list(map(list, self._hands))
        twin.events = list(map(list, self.events))
        return twin

    __copy__ = copy

    def __repr__(self) -> str:
        turn = "over" if self.over else f"seat {self.seat} to {self.phase}"
        return f"<{self.game} for {self.players}, round {self.round}, {turn}, scores {self.scores}>"

    @abstractmethod
    def advance(self, move: int) -> None:
        """Make a move, unchecked."""

    @abstractmethod
    def build_view(self, seat: int, history: Any, move_time: float, bank_left: float) -> View:
        """`history` is passed in, so that the referee can send a bot its new events alone."""

    def places_with_faults(self, faulted: Collection[int]) -> tuple[int, ...]:
        """Places by score, with the faulted seats level behind the rest."""
        sign = 1 if self._lowest_wins else -1
        last = float("inf")
        return competition_ranks([last if s in faulted else sign * n for s, n in enumerate(self.scores)])

    def _announce(self, event: Event) -> None:
        for events in self.events:
            events.append(event)

    def _finish(self) -> None:
        self.over, self.phase, self.legal = True, "over", ()


@dataclass(frozen=True)
class Option:
    default: int | str
    allowed: range | tuple[str, ...]

    def read(self, name: str, value: object) -> int | str:
        text = str(value).strip().lower()
        for allowed in self.allowed:
            if str(allowed) == text:
                return allowed
        if isinstance(self.allowed, range):
            wanted = f"a whole number from {self.allowed[0]} to {self.allowed[-1]}"
        else:
            wanted = "one of " + ", ".join(self.allowed)
        raise UsageError(f"The option {name} must be {wanted}, not {value!r}.")


@dataclass(frozen=True)
class Game:
    """A card game, as the rest of the program sees it."""

    name: str
    title: str
    rules_version: int
    players: range
    options: Mapping[str, Option]
    view_type: type[View]
    deal: Callable[[bytes, int, Options], Deal]
    start: Callable[[int, Options, Deal], State]
    shuffle_size: Callable[[int], int]  # bytes, for that many players
    export_shuffle: Callable[[bytes], dict[str, Any]]
    import_shuffle: Callable[[Mapping[str, Any]], bytes]

    def check_players(self, players: int) -> None:
        if as_integer(players) not in self.players:
            raise UsageError(
                f"{self.title} is for {self.players[0]} to {self.players[-1]} players, not {players!r}."
            )

    def read_options(self, given: Mapping[str, object]) -> Options:
        """The full options, from those that a user gave."""
        for name in given:
            if name not in self.options:
                hint = suggest(name, self.options) if self.options else "It takes none."
                raise UsageError(f"{self.title} has no option {name!r}. {hint}")
        return Options(
            {
                name: option.read(name, given.get(name, option.default))
                for name, option in self.options.items()
            }
        )
