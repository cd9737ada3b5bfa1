"""Moved to arena.games.pili.figures."""

from arena.games.pili.figures import bid_accuracy

__all__ = ["bid_accuracy"]
