"""The card games: pure rules and views, with no I/O and no clock."""

import re
import secrets
from collections.abc import Mapping

from arena.engine.chance import root_key
from arena.engine.state import Game, State
from arena.errors import UsageError, suggest
from arena.games import pili, steal

GAMES: Mapping[str, Game] = {game.name: game for game in (steal.GAME, pili.GAME)}


def find_game(name: str) -> Game:
    """The game of that name, however it is spaced or capitalised."""
    plain = re.sub(r"[\s_-]+", "-", str(name).strip().lower())
    if plain not in GAMES:
        raise UsageError(f"There is no game called {name!r}. {suggest(plain, GAMES)}")
    return GAMES[plain]


def new_game(
    game: str, players: int, seed: int | str | None = None, options: Mapping[str, object] | None = None
) -> State:
    """Start a game. The same `seed` gives the same deal; without one the deal is random."""
    rules = find_game(game)
    rules.check_players(players)
    players = int(players)  # a NumPy integer would spread into every view
    chosen = rules.read_options(options or {})
    key = secrets.token_bytes(32) if seed is None else root_key(str(seed))
    return rules.start(players, chosen, rules.deal(key, players, chosen))
