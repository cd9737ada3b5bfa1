"""Bots that share one interpreter, and yet move as they would in processes of their own."""

import io
import random
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from arena.engine.record import GameRecord
from arena.engine.state import State, as_integer
from arena.engine.values import GameResult
from arena.files import resource
from arena.sandbox.failures import BotFault
from arena.sandbox.module import BotModule, import_bot

T = TypeVar("T")

DRAFT = "mybot.py"

_ALIVE_SECONDS = 0.5
_KEPT_CHARS = 2000  # of what is printed at one move


@dataclass(frozen=True)
class Clock:
    """The competition's limits, which a view reports, and the seconds after which a call is stopped."""

    move_time: float
    time_bank: float
    patience: float


class _OutOfTime(BaseException):
    """Not an `Exception`, which a bot might catch."""


class _Output(io.TextIOBase):
    """It keeps the end of what is written. There is one, as a logging handler holds on to its stream."""

    text = ""

    def write(self, text: str) -> int:
        self.text += text.encode(errors="replace").decode()
        if len(self.text) > 2 * _KEPT_CHARS:
            self.text = f"[...]{self.text[-_KEPT_CHARS:]}"
        return len(text)


_OUTPUT = _Output()


class Bot:
    """A `Player` with its own globals and its own stream of `random`. By default it is a house bot."""

    is_alive: ClassVar[Callable[[], object]] = bool  # to be called now and then, between calls to bots
    _alive_at: ClassVar[float] = 0
    _deadline: ClassVar[float | None] = None  # of the call under way
    _drawing: ClassVar["Bot | None"] = None  # whose state `random` now holds

    def __init__(self, name: str, clock: Clock, file: Path | None = None) -> None:
        self.name, self._clock, self._file = name, clock, file or resource(f"bots/{name}.py")
        self.words: dict[
            int, str
        ] = {}  # printed in this game, by its own moves from 0, and -1 for `game_over`
        self._random = random.getstate()
        self._seat = self._moves = 0
        self._module: BotModule

    def load(self, seed: int) -> BotModule:
        """Run its code. Raises BotFault."""
        self._seed(seed)
        path = sys.path[:]
        try:
            self._module = self._call(lambda file: import_bot(file, DRAFT), self._file)
        finally:
            sys.path[:] = path
        return self._module

    def begin(self, seat: int, seed: int) -> None:
        self._seat, self._moves, self.words = seat, 0, {}
        self._seed(seed)

    def choose(self, state: State) -> tuple[int, int]:
        seat, clock = state.seat, self._clock
        view = state.build_view(seat, tuple(state.events[seat]), clock.move_time, clock.time_bank)
        value = self._call(self._module.choose, view)
        move = as_integer(value)
        if move is None or move not in state.legal:
            from arena.sandbox.mistakes import illegal_move

            raise BotFault("illegal", illegal_move(value, state.legal).message)
        self._moves += 1
        return move, 0

    def finish(self, state: State, places: tuple[int, ...], faulted: tuple[int, ...]) -> None:
        if game_over := self._module.game_over:
            history = tuple(state.events[self._seat])
            result = GameResult(state.game, state.players, self._seat, state.scores, places, faulted, history)
            self._moves = -1
            try:
                self._call(game_over, result)
            except BotFault as fault:  # the game is over, so it costs nothing
                self.words[-1] = f"{self.words.get(-1, '')}game_over failed: {fault.message}"

    @classmethod
    def interrupt_if_late(cls) -> None:
        """Raise an error inside a bot whose call has lasted too long. It is for a timer's signal handler."""
        if cls._deadline is not None and time.monotonic() > cls._deadline:
            raise _OutOfTime

    def notes(self, record: GameRecord) -> dict[int, str]:
        """What it printed in that game, by index into the moves."""
        own = [at for at, move in enumerate(record.moves) if move[0] == self._seat] + [len(record.moves)]
        return {own[number]: text for number, text in self.words.items()}

    def _seed(self, seed: int) -> None:
        self._take_random()
        random.seed(seed)

    def _take_random(self) -> None:
        if Bot._drawing is not self:
            if Bot._drawing:
                Bot._drawing._random = random.getstate()
            random.setstate(self._random)
            Bot._drawing = self

    def _call(self, function: Callable[[Any], T], argument: object) -> T:
        self._take_random()
        if (now := time.monotonic()) > Bot._alive_at + _ALIVE_SECONDS:
            Bot._alive_at = now
            Bot.is_alive()
        streams = sys.stdout, sys.stderr
        sys.stdout = sys.stderr = _OUTPUT
        try:
            try:
                Bot._deadline = now + self._clock.patience
                return function(argument)
            finally:
                Bot._deadline = None
        except BaseException as error:
            raise self._fault(error) from None
        finally:
            sys.stdout, sys.stderr = streams
            if _OUTPUT.text:
                self.words[self._moves], _OUTPUT.text = _OUTPUT.text, ""

    def _fault(self, error: BaseException) -> BotFault:
        from arena.sandbox.mistakes import explain  # which is slow to import

        failed = explain(error, self._file.parent, DRAFT)
        if not isinstance(error, _OutOfTime):
            return BotFault(failed.kind, failed.message, failed.traceback)
        late = f"it was stopped after {self._clock.patience:g} s in one call"
        stack = failed.traceback.rstrip("\n").rpartition("\n")[0]
        return BotFault("timeout", failed.message.replace(_OutOfTime.__name__, late), stack)
