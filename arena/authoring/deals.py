"""Moved to `Game.tour`."""

from arena.games.pili import _mission_tour as mission_tour

__all__ = ["mission_tour"]
