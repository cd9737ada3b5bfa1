"""Moved to each game's `presenter`."""

from arena.engine.registry import DEFAULT_GAMES, GAMES

PRESENTERS = {name: GAMES[name].presenter for name in DEFAULT_GAMES}
