"""Moved: import `View` from `arena.engine.state`, and the rest from `arena.engine.values`."""

from arena.engine.state import View
from arena.engine.values import MOVE_TIME, TIME_BANK, Event, GameResult, Options, See, Value

__all__ = ["MOVE_TIME", "TIME_BANK", "Event", "GameResult", "Options", "See", "Value", "View"]
