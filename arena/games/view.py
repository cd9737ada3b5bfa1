"""The names that the values of any game have if they were pickled by version 1.0."""

from arena.engine.values import GameResult, Options, See

__all__ = ["GameResult", "Options", "See"]
