"""A bot's mistakes, in words for its author."""

import errno
import re
import reprlib
import traceback
from collections.abc import Sequence
from pathlib import Path

from arena.sandbox.module import NotABot
from arena.sandbox.wire import MAX_MESSAGE_CHARS, Failed

_MAX_TRACEBACK_BYTES = 2500
_PACKAGE = str(Path(__file__).parents[1])


def illegal_move(value: object, legal: Sequence[int]) -> Failed:
    brief = reprlib.Repr()
    brief.maxother = 1 << 20  # cutting an address in two would hide it from `_tidy`
    try:
        shown = _tidy(brief.repr(value))
    except Exception:  # an integer of thousands of digits, for one
        shown = "something unprintable"
    if type(value) is not int:
        shown += f" ({type(value).__name__})"
    moves = f"{legal[0]} to {legal[-1]}" if len(legal) > 20 else ", ".join(map(str, legal))
    return Failed("illegal", _tidy(f"returned {shown[:100]}, but the legal moves were the integers {moves}"))


def explain(error: BaseException, folder: Path, main: str) -> Failed:
    """An exception as its author would want it: their own file names and lines, and none of ours."""
    if isinstance(error, NotABot):
        return Failed("error", _tidy(str(error)))

    def own_names(text: str) -> str:
        text = text.replace(str(folder / "bot.py"), main).replace("(bot.py, line", f"({main}, line")
        return re.sub(re.escape(str(folder)) + r"[/\\]?", "", text)

    summary = traceback.TracebackException.from_exception(error, limit=-30)
    frames = [frame for frame in summary.stack if not frame.filename.startswith((_PACKAGE, "<frozen"))]
    summary.stack = traceback.StackSummary.from_list(frames)
    text = str(summary)
    if isinstance(error, SystemExit):
        text = f"called sys.exit({text}) instead of returning"
    if isinstance(error, OSError) and error.errno in (errno.EPERM, errno.EACCES, errno.EROFS):
        text = f"{text[:130]}; in the sandbox a bot may only compute, and read its own files"
    message = f"{type(error).__name__}: {text}" if text else type(error).__name__
    own = [frame for frame in frames if frame.filename.startswith(str(folder))]
    where = f" ({own[-1].filename}, line {own[-1].lineno})" if own else ""
    message = own_names(message)[: MAX_MESSAGE_CHARS - 80] + own_names(where)

    lines = "".join(part[:600] for part in summary.format())
    tail = own_names(lines).encode(errors="replace")[-_MAX_TRACEBACK_BYTES:].decode(errors="ignore")
    is_memory = isinstance(error, MemoryError) or text == "can't start new thread"
    return Failed("memory" if is_memory else "error", _tidy(message), tail)


def _tidy(message: str) -> str:
    # Addresses differ from run to run, and an export must not.
    message = re.sub(r" at 0x[0-9a-fA-F.]+", "", message)
    return message.encode(errors="replace").decode()[:MAX_MESSAGE_CHARS]
