"""What a bot prints. It comes by pipe, never through a file that another sitting could look at."""

import os
import re
from pathlib import Path

from arena.roster.source import MAIN, Source
from arena.sandbox.limits import MAX_OUTPUT_BYTES

_TAIL_BYTES = 8192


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

    def drain(self, pipe: int) -> None:
        try:
            while data := os.read(pipe, 1 << 16):
                self.add(data)
        finally:
            os.close(pipe)


def last_stack(output: Output, folder: Path, source: Source, main: str) -> str:
    """The bot's own lines in the stack that `faulthandler` printed as its process died."""
    frame = re.escape(f'File "{folder}{os.sep}') + r'([^"]+)", line (\d{1,9}) in (\S{1,80})'
    lines = []
    for path, number, function in reversed(re.findall(frame, output.tail.decode(errors="replace"))[:10]):
        if path in source.files:
            code = b"".join(source.files[path].splitlines()[int(number) - 1 :][:1]).decode(errors="replace")
            shown = main if path == MAIN else path
            lines.append(f'  File "{shown}", line {number}, in {function}\n    {code.strip()[:120]}\n')
    return "".join(["It was stopped at (most recent call last):\n", *lines]) if lines else ""
