"""Marks in a bot's output, which say what move it belongs to.

The bot's own process writes them, and only when the bot prints, so a quiet bot pays for none. A bot can
forge them, which muddles nothing but its own log.
"""

import io
import os
import sys
from typing import Any

# No UTF-8 text holds these bytes. In hex there follow the seat's seed, which names the game within a
# sitting, and the number of decisions that the bot has made in it.
MARK = b"\xffarena\xfe"
SEED_DIGITS, MARK_DIGITS = 12, 18
_NO_MOVE = MARK + b"-" * MARK_DIGITS


class Marker:
    """Takes over `sys.stdout` and `sys.stderr`. What bypasses them is logged, but at no move."""

    def __init__(self) -> None:
        self._seed: int | None = None
        self._decision = 0
        self._is_marked = False
        sys.stdout, sys.stderr = (
            io.TextIOWrapper(_MarkedPipe(fd, self), "utf-8", "backslashreplace", write_through=True)
            for fd in (1, 2)
        )

    def new_game(self, seed: int) -> None:
        self._seed, self._decision = seed, -1

    def next_move(self) -> None:
        """Call before each `choose`, and before `game_over`."""
        self._decision += 1
        if self._is_marked:
            self._is_marked = False
            _write_mark(_NO_MOVE)

    def before_write(self) -> None:
        if not self._is_marked and self._seed is not None:
            self._is_marked = True
            _write_mark(b"%b%012x%06x" % (MARK, self._seed, self._decision))


def _write_mark(mark: bytes) -> None:
    try:
        os.write(2, mark)
    except OSError:
        return  # the bot has closed it, which is no fault


class _MarkedPipe(io.FileIO):
    def __init__(self, fd: int, marker: Marker) -> None:
        super().__init__(fd, "wb", closefd=False)
        self._marker = marker

    def write(self, data: Any) -> int:
        self._marker.before_write()
        return super().write(data)
