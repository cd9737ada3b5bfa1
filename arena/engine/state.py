"""A game in progress: the whole `State`, and one seat's `View` of it. Each can make the other."""

from __future__ import annotations

import operator
import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from copy import deepcopy
from functools import cache
from types import MemberDescriptorType
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, Self

from arena.engine.chance import shuffled
from arena.engine.values import Event, Options, Value
from arena.errors import ArenaError, UsageError
from arena.limits import MOVE_TIME, TIME_BANK

if TYPE_CHECKING:
    from arena.engine.encoding import Mask, Observation

# All the chance in one game: gives the shuffle of that number, packed as it is stored.
Deal = Callable[[int], bytes]

_RENAMED = {"_hands": "held", "_events": "events", "_shuffles": "shuffles"}  # in states pickled by 1.0


class _NumPyGenerator(Protocol):
    def bytes(self, length: int, /) -> bytes: ...


Generator = random.Random | _NumPyGenerator
Hands = Mapping[int, Iterable[int]]  # cards that some seats are to hold in a sample


class WrongType(UsageError, TypeError, AttributeError):
    """An argument of the wrong type. It is also each error that Python itself would raise for one."""


class _NoSamples(ArenaError, NotImplementedError):
    pass


def as_integer(value: Any) -> int | None:
    """`value` as an int if it is a true integer, NumPy's included; otherwise None."""
    if type(value) is int:
        return value
    if type(value).__name__ in ("bool", "bool_"):
        return None
    try:
        return int(operator.index(value))
    except TypeError:
        return None


def as_seat(value: Any, players: int) -> int:
    seat = as_integer(value)
    if seat is None or not 0 <= seat < players:
        raise UsageError(f"there is no seat {value!r} among {players} players")
    return seat


def competition_ranks(keys: Sequence[Any]) -> tuple[int, ...]:
    """Places such as 1, 1, 3, where the lowest key is best."""
    order = sorted(keys)
    return tuple([order.index(key) + 1 for key in keys])


def sample_key(rng: Generator | None) -> bytes:
    """All the chance of one sample."""
    # The global generator is the default because the referee seeds it for every game.
    source: Any = rng or random
    draw = getattr(source, "randbytes", None) or getattr(source, "bytes", None)
    if not callable(draw):
        raise WrongType(f"rng must be a random.Random or a NumPy generator, not {rng!r}.")
    key: bytes = draw(32)
    return key


def read_hands(view: View, hands: Hands | None) -> dict[int, list[int]]:
    """Check the `hands` of a sample, and return the cards among them that the view does not show as held."""
    if hands is None:
        return {}
    if not isinstance(hands, Mapping):
        raise WrongType(
            f"hands must be a dict of seats and their cards, such as {{1: [5, 9]}}, not {hands!r}."
        )
    fixed = {}
    for key, given in hands.items():
        seat = as_seat(key, view.players)
        numbers = list(map(as_integer, given)) if isinstance(given, Iterable) else [None]
        cards = [card for card in numbers if card is not None]
        if len(cards) < len(numbers):
            raise WrongType(f"The cards for seat {seat} must be a list of integers, not {given!r}.")
        if len(cards) > (size := view.hand_sizes[seat]):
            raise UsageError(f"Seat {seat} cannot hold {cards}: its hand size is {size}.")
        if seat == view.seat:
            for card in view.hand:
                if card in cards:
                    cards.remove(card)
            if len(view.hand) + len(cards) > size:
                raise UsageError(f"Seat {seat} cannot hold {cards}: it is your own, and holds {view.hand}.")
        fixed[seat] = cards
    return fixed


def deal_unseen(
    view: View, unseen: Iterable[int], key: bytes, hands: Hands | None = None
) -> tuple[list[list[int]], list[int]]:
    """Deal the `unseen` cards at random for a sample. Return every hand, by seat, and the cards left over.

    The viewer keeps its hand, and each seat gets what `hands` gives it. Raises ArenaError if it cannot.
    """
    free, fixed = list(unseen), read_hands(view, hands)
    held = [fixed.get(seat, []) for seat in range(view.players)]
    for seat, cards in fixed.items():
        for card in cards:
            if card not in free:
                raise UsageError(f"Seat {seat} cannot hold {cards}: there is no unseen {card} left for it.")
            free.remove(card)
    held[view.seat] += view.hand
    order = shuffled(free, key)
    dealt = spare = len(order) - sum(view.hand_sizes) + sum(map(len, held))
    for hand, size in zip(held, view.hand_sizes, strict=True):
        start, dealt = dealt, dealt + size - len(hand)
        hand += order[start:dealt]
        hand.sort()
    return held, order[:spare]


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

    def encode(self) -> Observation:
        """The view as a NumPy array of floats from 0 to 1, for a network. Its size is fixed for the game."""
        raise UsageError(f"The game {self.game} has no encoding: its view does not define encode().")

    def mask(self) -> Mask:
        """A NumPy array of booleans that is true at each legal move. Its size is fixed for the game."""
        raise UsageError(f"The game {self.game} has no encoding: its view does not define mask().")

    def sample(self, rng: Generator | None = None, hands: Hands | None = None) -> State:
        """A random state that agrees with this view, in which each seat of `hands` holds those cards.

        `rng` is a `random.Random` or a NumPy generator, and by default the `random` module. Raises
        ArenaError if it is anything else, if a seat cannot hold its cards, or if the game's package does
        not provide samples.
        """
        raise _NoSamples(f"The game {self.game} does not provide view.sample().")

    @classmethod
    def _names(cls) -> tuple[str, ...]:
        return _public_names(cls)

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


@cache
def _public_names(view_type: type[View]) -> tuple[str, ...]:
    # A field stored as `_name` is read through the property `name`.
    names = ("game", "options", *(name.lstrip("_") for name in view_type.__struct_fields__), "time_left")
    return tuple(name for name in names if hasattr(view_type, name))


class Past(dict[int, tuple[Event, ...]]):
    """Each seat's history from before a state was sampled. Made on demand: most playouts never look."""

    def __init__(self, recall: Callable[[int], tuple[Event, ...]]) -> None:
        self._recall = recall

    def __missing__(self, seat: int) -> tuple[Event, ...]:
        self[seat] = self._recall(seat)
        return self[seat]


class State(ABC):
    """A whole game, hidden cards included.

    Bots use `apply`, `view` and `copy`. The referee uses `advance`, `build_view`, `events`, `shuffles` and
    `places_with_faults`. A game's rules implement `advance` and `scores`, and keep `seat`, `round`, `phase`,
    `legal` and `held` up to date.
    """

    __slots__ = ("_past", "events", "held", "legal", "over", "phase", "players", "round", "seat", "shuffles")

    view_type: ClassVar[type[View]]
    lowest_wins: ClassVar[bool] = False
    game: ClassVar[str]
    _slots: ClassVar[tuple[str, ...]]

    def __init_subclass__(cls) -> None:
        if hasattr(cls, "view_type"):
            cls.game = cls.view_type.game
        members = (item for base in cls.__mro__ for item in vars(base).items())
        cls._slots = tuple(name for name, member in members if isinstance(member, MemberDescriptorType))

    def __init__(self, players: int) -> None:
        self.players = players
        self.seat = 0
        self.round = 0
        self.phase = "play"
        self.legal: tuple[int, ...] = ()
        self.over = False
        self.held: list[list[int]] = [[] for _ in range(players)]
        self.events: list[list[Event]] = [[] for _ in range(players)]
        self._past: Past | None = None
        self.shuffles = b""

    @property
    def hands(self) -> tuple[tuple[int, ...], ...]:
        """Every hand, ascending, by seat."""
        return tuple([tuple(sorted(hand)) for hand in self.held])

    @property
    @abstractmethod
    def scores(self) -> tuple[int, ...]:
        """The running scores, by seat."""

    @property
    def places(self) -> tuple[int, ...] | None:
        return self.places_with_faults(()) if self.over else None

    def apply(self, move: int) -> None:
        """Make a move for the seat on turn.

        An illegal one changes nothing, and raises an ArenaError that is also a ValueError.
        """
        if type(move) is int and move in self.legal:
            self.advance(move)
        elif as_integer(move) in self.legal:
            self.advance(operator.index(move))
        elif self.over:
            raise UsageError(f"{move!r} is not a legal move: the game is over")
        else:
            raise UsageError(f"{move!r} is not a legal move in phase {self.phase!r}; legal: {self.legal}")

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
        twin.events, twin._past = list(map(list, self.events)), self._past
        memo: dict[int, Any] = {id(self): twin, id(self.events): twin.events, id(self._past): self._past}
        for name in (*self._slots, *getattr(self, "__dict__", ())):
            if hasattr(self, name):
                setattr(twin, name, deepcopy(getattr(self, name), memo))
        return twin

    def _shallow_copy(self) -> Self:
        """A quicker `copy`, for a state whose own attributes are all slots: constants, or lists of them."""
        twin = object.__new__(type(self))
        for name in self._slots:
            value = getattr(self, name)
            setattr(twin, name, value[:] if type(value) is list else value)
        twin.held = list(map(list, self.held))
        twin.events = list(map(list, self.events))
        return twin

    def __copy__(self) -> Self:
        return self.copy()

    def __setstate__(self, pickled: Any) -> None:
        for attributes in pickled if isinstance(pickled, tuple) else [pickled]:
            renamed = {} if hasattr(self, "__dict__") else _RENAMED
            for name, value in (attributes or {}).items():
                setattr(self, renamed.get(name, name), value)

    def __repr__(self) -> str:
        turn = "over" if self.over else f"seat {self.seat} to {self.phase}"
        return f"<{self.game} for {self.players}, round {self.round}, {turn}, scores {self.scores}>"

    @abstractmethod
    def advance(self, move: int) -> None:
        """Make a move, unchecked."""

    def build_view(self, seat: int, history: Any, move_time: float, bank_left: float) -> View:
        """`history` is passed in, so that the referee can send a bot its new events alone."""
        fields = {
            "players": self.players,
            "seat": seat,
            "round": self.round,
            "phase": self.phase,
            "legal": tuple(self.legal) if seat == self.seat else (),
            "hand": tuple(sorted(self.held[seat])),
            "hand_sizes": tuple(map(len, self.held)),
            "history": history,
            "move_time": move_time,
            "bank_left": bank_left,
        }
        return self.view_type(**fields | self.view_fields(seat))

    def view_fields(self, seat: int) -> dict[str, Any]:
        """The fields that this game's view adds, as `seat` sees them. They may also replace common ones."""
        return {}

    def places_with_faults(self, faulted: Collection[int]) -> tuple[int, ...]:
        """Places by score, with the faulted seats level behind the rest."""
        sign = 1 if self.lowest_wins else -1
        last = float("inf")
        return competition_ranks([last if s in faulted else sign * n for s, n in enumerate(self.scores)])

    def announce(self, event: Event) -> None:
        """Add an event to every seat's history. For one seat's alone, append it to `events[seat]`."""
        for events in self.events:
            events.append(event)

    def finish(self) -> None:
        """End the game."""
        self.over, self.phase, self.legal = True, "over", ()
