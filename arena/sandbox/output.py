"""What a bot prints. It comes by pipe, never through a file that another sitting could look at."""

import os
import re
import sys
from pathlib import Path

from arena.engine.record import MAX_OUTPUT_BYTES
from arena.roster.source import MAIN, Source

_TAIL_BYTES = 8192
_STACK_DUMP = re.compile(rb"Fatal Python error: |(?:Current t|T)hread 0x")


class Output:
    """The start of a bot's output, how much more there was, and its very end."""

    def __init__(self) -> None:
        self.kept = bytearray()
        self.dropped = 0
        self.tail = b""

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
        return end

    def drain(self, pipe: int) -> None:
        while data := os.read(pipe, 1 << 16):
            self.add(data)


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
