"""Every game that can be played: the built-in ones, and those of installed plugins."""

import re
import secrets
import sys
from collections.abc import Iterator, Mapping
from contextlib import redirect_stdout
from importlib import import_module
from operator import attrgetter

import msgspec

from arena.engine import plugins
from arena.engine.chance import root_key
from arena.engine.game import Game, GameError
from arena.engine.state import State
from arena.errors import UsageError, suggest

_BUILT_IN: Mapping[str, str] = import_module("arena.games").BUILT_IN  # the games stand on the engine

# What is meant where no game is named. Installing a plugin never changes it.
DEFAULT_GAMES = tuple(_BUILT_IN)


class MissingGame(UsageError, KeyError):
    """A game whose package is not installed, or does not load."""

    __str__ = UsageError.__str__  # as KeyError would put it in quotes


class _Games(Mapping[str, Game]):
    """Each game is imported on first use. A broken plugin is left out, and says why when asked for."""

    def __init__(self) -> None:
        self._loaded: dict[str, Game] = {}
        self._broken: dict[str, str] = {}

    def __getitem__(self, name: str) -> Game:
        if name not in self._loaded:
            self._loaded[name] = _load(_BUILT_IN[name]) if name in _BUILT_IN else self._plugin(name)
        return self._loaded[name]

    def __iter__(self) -> Iterator[str]:
        yield from _BUILT_IN
        yield from (name for name in plugins.installed() if name not in _BUILT_IN and name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def _plugin(self, name: str) -> Game:
        plugin = plugins.installed().get(name)
        if plugin is None:
            raise MissingGame(f"The game {name!r} is not installed. Install the package that provides it.")
        if name not in self._broken:
            try:
                with (
                    plugins.importable(plugin),
                    redirect_stdout(sys.stderr),
                ):  # which may be JSON, or the wire
                    return self._checked(name, _load(plugin.target))
            except (Exception, SystemExit) as error:
                self._broken[name] = f"{type(error).__name__}: {error}"
        raise MissingGame(f"The game {name!r} does not load from {plugin.target}. {self._broken[name]}")

    def _checked(self, name: str, game: Game) -> Game:
        if game.name != name or not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name):
            raise GameError(
                f"its entry point and its view's `game` ({game.name!r}) must be the same name,"
                " of lower-case letters, digits and hyphens"
            )
        if not (game.title and isinstance(game.players, range) and game.players and game.players[0] >= 2):
            raise GameError("it needs a `title`, and `players` must be a range that starts at 2 or more")
        msgspec.msgpack.Decoder(game.view_type)  # which raises if the wire cannot carry a field's type
        for other in (*map(self.__getitem__, _BUILT_IN), *self._loaded.values()):
            if other.view_type.__name__ == game.view_type.__name__:  # the wire tells views apart by it
                raise GameError(f"{other.title} already has a view called {game.view_type.__name__}")
        return game


def _load(target: str) -> Game:
    module, _, name = target.partition(":")
    found = attrgetter(name)(import_module(module))
    if not (isinstance(found, type) and issubclass(found, Game)):
        raise GameError(f"{name} is not a subclass of arena.plugin.Game")
    game: Game = found()
    return game


GAMES: Mapping[str, Game] = _Games()


def find_game(name: str) -> Game:
    """The game of that name, however it is spaced or capitalised."""
    plain = str(name)
    if plain not in _BUILT_IN:  # or every start of a bot that names its games would compile this pattern
        plain = re.sub(r"[\s_-]+", "-", plain.strip().lower())
    if plain not in _BUILT_IN and plain not in plugins.installed():
        raise UsageError(f"There is no game called {name!r}. {suggest(plain, GAMES)}")
    return GAMES[plain]


def game_title(name: str) -> str:
    """The title of a stored game, or its name if its package has gone."""
    return GAMES[name].title if name in GAMES else name


def has_rules(name: str, version: int) -> bool:
    """Whether games that were stored under that version of the rules can be played again here."""
    return name in GAMES and GAMES[name].rules_version == version


def require_rules(name: str, version: int) -> Game:
    """The game of that name. Raises UsageError unless it is installed, with that version of the rules."""
    game = GAMES[name]
    if game.rules_version != version:
        raise UsageError(
            f"This needs version {version} of the rules of {game.title}, but version {game.rules_version} is"
            " installed."
        )
    return game


def new_game(
    game: str, players: int, seed: int | str | None = None, options: Mapping[str, object] | None = None
) -> State:
    """Start a game, and return its state before the first move.

    Args:
        game: The name of a built-in game, or of an installed plugin's.
        players: The number of seats.
        seed: The same seed gives the same deal. Without one, the deal is random.
        options: The game's options by name. Those left out have their defaults.

    Raises:
        ArenaError: There is no such game, or it has no such number of players or option.
    """
    rules = find_game(game)
    rules.check_players(players)
    players = int(players)  # a NumPy integer would spread into every view
    chosen = rules.read_options(options or {})
    key = secrets.token_bytes(32) if seed is None else root_key(str(seed))
    return rules.start(players, chosen, rules.deal(key, players, chosen))
