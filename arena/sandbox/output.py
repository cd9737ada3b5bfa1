"""What a bot prints. It comes by pipe, never through a file that another sitting could look at."""

import os
import re
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from arena.engine.chance import seat_seed
from arena.engine.record import MAX_OUTPUT_BYTES, GameRecord
from arena.sandbox.marks import MARK, MARK_DIGITS, SEED_DIGITS
from arena.sources.source import MAIN, Source
from arena.words import MAX_WORDS_BYTES, MOVE_COST_BYTES, Words, ending, last_words, size_of

MAX_TRIAL_BYTES = MAX_OUTPUT_BYTES // 8  # so that its trial cannot use up a bot's log

_TAIL_BYTES = 8192
_MOVE_BYTES, _GAME_BYTES = 4096, 128 * 1024  # of each, the end is kept
# Both are more than an honest sitting needs. They bound the work and memory that forged marks can cause.
_MOST_MARKS, _MOST_GAMES = 400_000, 4000
_STACK_DUMP = re.compile(rb"Fatal Python error: |(?:Current t|T)hread 0x")


class Output:
    """The start of a bot's output, how much more there was, its very end, and its words at each move."""

    def __init__(self) -> None:
        self.kept = bytearray()
        self.dropped = 0
        self.tail = b""
        self.games: dict[int, dict[int, bytes]] = {}  # by the seat's seed, then by the bot's decision
        self._game: dict[int, bytes] = {}  # the latest
        self._game_size = self._earlier_size = self._marks = 0

    def add(self, data: bytes) -> None:
        room = max(0, MAX_OUTPUT_BYTES - len(self.kept))
        self.kept += data[:room]
        self.dropped += max(0, len(data) - room)
        self.tail = (self.tail + data[-_TAIL_BYTES:])[-_TAIL_BYTES:]

    def cut_from(self, start: re.Pattern[bytes]) -> bytes:
        """Remove and return the very end, from the first match of `start`."""
        match = start.search(self.tail)
        if not match:
            return b""
        self.tail, end = self.tail[: match.start()], self.tail[match.start() :]
        del self.kept[len(self.kept) + self.dropped - len(end) :]
        self.dropped = max(0, self.dropped - len(end))
        last = next(reversed(self._game), None)
        if last is not None and self._game[last].endswith(end[-_MOVE_BYTES:]):
            self._game[last] = self._game[last][: -len(end)]
        return end

    def drain(self, pipe: int) -> None:
        """Read one process's output to its end."""
        move, held = None, b""
        while data := os.read(pipe, 1 << 16):
            data, held = _whole_marks(held + data)
            text, *marked = data.split(MARK, max(0, _MOST_MARKS - self._marks))
            self._marks += len(marked)
            self._hear(move, text)
            for piece in marked:
                move = _read_mark(piece) if self._marks < _MOST_MARKS else None
                self._hear(move, piece[MARK_DIGITS:])
        self._hear(move, held)

    def _hear(self, move: tuple[int, int] | None, data: bytes) -> None:
        if not data:
            return
        self.add(data)
        if move is None:
            return
        seed, decision = move
        if seed not in self.games and len(self.games) < _MOST_GAMES:
            self._close_game()
            self.games[seed] = self._game
        game = self._game
        if self.games.get(seed) is not game:
            return
        before = game.get(decision, b"")
        game[decision] = ending(before + data, _MOVE_BYTES)
        self._game_size += len(game[decision]) - len(before) + MOVE_COST_BYTES * (not before)
        while self._game_size > _GAME_BYTES:
            self._game_size -= len(game.pop(next(iter(game)))) + MOVE_COST_BYTES

    def _close_game(self) -> None:
        """Past the allowance, a game keeps only the words that a fault would need."""
        if self._earlier_size >= MAX_WORDS_BYTES:
            self.games[next(reversed(self.games))] = last_words(self._game)
        self._earlier_size += size_of(self._game)
        self._game, self._game_size = {}, 0


def _whole_marks(data: bytes) -> tuple[bytes, bytes]:
    """Split off the end if it may be half a mark."""
    start = data.rfind(MARK[:1], max(0, len(data) - len(MARK) - MARK_DIGITS + 1))
    if start >= 0 and MARK.startswith(data[start : start + len(MARK)]):
        return data[:start], data[start:]
    return data, b""


def _read_mark(piece: bytes) -> tuple[int, int] | None:
    try:
        return int(piece[:SEED_DIGITS], 16), int(piece[SEED_DIGITS:MARK_DIGITS], 16)
    except ValueError:
        return None


def take_words(
    outputs: Mapping[int, Output], records: Sequence[GameRecord], keys: Sequence[bytes]
) -> list[Words]:
    """Remove each bot's words from its output, and place them at the moves of these games."""
    talkers = {bot: output.games for bot, output in outputs.items() if output.games}
    found = []
    for record, key in zip(records, keys, strict=False) if talkers else ():
        for seat, bot in enumerate(record.fixture.seats):
            if bot is None or not (said := talkers.get(bot, {}).pop(seat_seed(key, seat), None)):
                continue
            end = len(record.moves)
            fault = next((fault.at for fault in record.faults if fault.seat == seat), end)
            calls = [at for at, move in enumerate(record.moves) if move[0] == seat and at <= fault] + [end]
            moves = {at: said[decision] for decision, at in enumerate(calls) if decision in said}
            found.append(Words(record.fixture.id, bot, fault < end, moves))
    return found


def is_backed_up(pipe: int) -> bool:
    """Might its writer be blocked, waiting for us to read?"""
    if sys.platform == "win32":
        return False
    import fcntl
    import termios

    return int.from_bytes(fcntl.ioctl(pipe, termios.FIONREAD, bytes(4)), sys.byteorder) >= _TAIL_BYTES


def take_stack(output: Output, folder: Path, source: Source, main: str) -> str:
    """Cut out the stack that `faulthandler` printed as a process died, and return the bot's own lines."""
    dump = output.cut_from(_STACK_DUMP).decode(errors="replace")
    frame = re.escape(f'File "{folder}{os.sep}') + r'([^"]+)", line (\d{1,9}) in (\S{1,80})'
    lines = []
    for path, number, function in reversed(re.findall(frame, dump)[:10]):
        if path in source.files:
            code = b"".join(source.files[path].splitlines()[int(number) - 1 :][:1]).decode(errors="replace")
            shown = main if path == MAIN else path
            lines.append(f'  File "{shown}", line {number}, in {function}\n    {code.strip()[:120]}\n')
    return "".join(["It was stopped at (most recent call last):\n", *lines]) if lines else ""
