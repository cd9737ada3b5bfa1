"""`Game`: a card game, as the rest of the program sees it."""

from __future__ import annotations

import random
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from arena.engine.chance import shuffled
from arena.engine.state import Deal, State, View, WrongType, as_integer
from arena.engine.values import Options
from arena.errors import ArenaError, UsageError, suggest

if TYPE_CHECKING:
    from arena.engine.coach import Coach
    from arena.engine.presenter import Presenter

MOVES = range(256)  # a move crosses the wire as one byte


class GameError(ArenaError):
    """A mistake in a game's own code. It is never scored against a bot."""


@dataclass(frozen=True)
class Option:
    """A setting of a game: a whole number from a range, or one of some lower-case words."""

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


class Tour(NamedTuple):
    """Deals chosen to show a bot everything that a game can ask of it, for `arena check`."""

    name: str
    done: str  # what a bot that gets through has met
    deals: Sequence[tuple[int, int, bytes]]  # each a number of players, the bot's seat and a key
    options: Mapping[str, object]
    rounds: int | None = None  # if only the first so many of each game matter


class Game(ABC):
    """Subclass it, set `title`, `players` and `state_type`, and write `deck` and `start`."""

    title: ClassVar[str]
    players: ClassVar[range]
    state_type: ClassVar[type[State]]
    rules_version: ClassVar[int] = 1  # to be raised whenever the same deal and moves would go differently
    options: ClassVar[Mapping[str, Option]] = {}
    # Whether only the score passes from one round to the next, so that a playout may stop at a round's end.
    rounds_stand_alone: ClassVar[bool] = False
    # Whether it ships with the arena. The house bots play only those games, and `greedy` is their stand-in.
    built_in: ClassVar[bool] = False

    @property
    def name(self) -> str:
        return self.state_type.game

    @property
    def view_type(self) -> type[View]:
        return self.state_type.view_type

    @property
    def lowest_wins(self) -> bool:
        return self.state_type.lowest_wins

    @cached_property
    def presenter(self) -> Presenter:
        """The game's words, drawing and figures. They load on first use, as no bot needs them."""
        from arena.engine.presenter import Presenter

        return Presenter()

    @cached_property
    def coach(self) -> Coach:
        """What the game can tell a review. It too loads on first use."""
        from arena.engine.coach import Coach

        return Coach()

    # Rules

    @abstractmethod
    def deck(self, players: int) -> Sequence[int]:
        """The cards that are shuffled, as numbers from 0 to 255. They may repeat."""

    @abstractmethod
    def start(self, players: int, options: Options, deal: Deal) -> State:
        """A state that waits for its first move.

        `deal(0)`, `deal(1)` and so on are the shuffled decks, and must be its only source of chance. It adds
        each one that it uses, in order, to its `shuffles`.
        """

    def stand_in(self, view: Any, rng: random.Random) -> int:
        """The move of a player that fills an empty seat: by default, any legal one."""
        move: int = view.legal[int(rng.random() * len(view.legal))]  # Python keeps the stream of `random()`
        return move

    def topic(self, view: Any) -> str | None:
        """The variation of the rules that holds in this view's round, in a game that has variations."""
        return None

    def tour(self, key: bytes) -> Tour | None:
        """For a game with cases that a few random deals would miss."""
        return None

    def tour_for(self, key: bytes, players: Sequence[int], options: Options) -> Tour | None:
        """The tour for those numbers of players and those options.

        By default it is the deals of `tour` that fit, whose options give way to any that a user has changed.
        """
        tour = self.tour(key)
        if not tour or not (deals := [deal for deal in tour.deals if deal[0] in players]):
            return None
        chosen = {**tour.options, **self.changed_options(options)}
        if len(deals) < len(tour.deals) or chosen != tour.options:
            tour = tour._replace(done=f"{len(deals)} of its {len(tour.deals)} deals, no fault")
        return tour._replace(deals=deals, options=chosen)

    # Chance, and how it is stored

    def deal(self, key: bytes, players: int, options: Options) -> Deal:
        return _Shuffles(bytes(self.deck(players)), key)

    def shuffle_size(self, players: int) -> int:
        """In bytes."""
        return len(self.deck(players))

    def split_shuffles(self, shuffles: bytes, players: int) -> list[bytes]:
        size = self.shuffle_size(players)
        return [shuffles[start : start + size] for start in range(0, len(shuffles), size)]

    def export_shuffle(self, shuffle: bytes) -> dict[str, Any]:
        return {"cards": list(shuffle)}

    def import_shuffle(self, shuffle: Mapping[str, Any]) -> bytes:
        """Raises ValueError unless `export_shuffle` could have made it."""
        if all(sorted(shuffle["cards"]) != sorted(self.deck(players)) for players in self.players):
            raise ValueError("a shuffle is not a full deck")
        return bytes(shuffle["cards"])

    # What a user asks for

    @property
    def table_sizes(self) -> str:
        """Such as "2 to 8", or "4"."""
        return " to ".join(map(str, sorted({self.players[0], self.players[-1]})))

    def check_players(self, players: int) -> None:
        if as_integer(players) not in self.players:
            raise UsageError(f"{self.title} is for {self.table_sizes} players, not {players!r}.")

    def read_options(self, given: Mapping[str, object]) -> Options:
        """The full options, from those that a user gave."""
        if not (isinstance(given, Mapping) and all(isinstance(name, str) for name in given)):
            raise WrongType(f"The options must be a dict of names and values, not {given!r}.")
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

    def changed_options(self, options: Options) -> dict[str, object]:
        """Those that differ from their defaults."""
        defaults = self.read_options({})
        return {name: value for name, value in options.items() if value != defaults[name]}


@dataclass(frozen=True)
class _Shuffles:
    deck: bytes
    key: bytes

    def __call__(self, number: int) -> bytes:
        return bytes(shuffled(self.deck, b"%b/%d" % (self.key, number)))

    def __deepcopy__(self, memo: object) -> _Shuffles:
        return self
