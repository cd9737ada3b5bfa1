"""A bot's mistakes, in words for its author."""

import errno
import re
import reprlib
import traceback
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

from arena.sandbox.module import NotABot
from arena.sandbox.preloading import NO_FOLDER
from arena.sandbox.wasm_host import WasmFault
from arena.sandbox.wire import MAX_MESSAGE_CHARS, Failed

_MAX_TRACEBACK_BYTES = 2500
_CAUSE_CHARS = 100  # before a remedy, which must not be cut
_PACKAGE = str(Path(__file__).parents[1])

_STDLIB = f"{Path(traceback.__file__).parent}/"
_DENIALS = (errno.EPERM, errno.EACCES, errno.EROFS, errno.ENOSYS)
_SQLITE_DENIALS = ("SQLITE_PERM", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READONLY")
# By the part of the standard library that was refused.
_REMEDIES = {
    "asyncio": "asyncio has no sockets: call plain functions, or use threads",
    "multiprocessing": "a bot has one process: use a loop or threads, and num_workers=0",
}
# How libraries report that the address space is used up.
_NO_MEMORY = re.compile(
    r"^can't start new thread|can(?:'t|not) allocate memory|failed to map segment|std::bad_alloc",
    re.IGNORECASE,
)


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
    if isinstance(error, WasmFault):
        return Failed(
            error.kind, _tidy(str(error)), error.trace.encode()[:_MAX_TRACEBACK_BYTES].decode(errors="ignore")
        )

    def own_names(text: str) -> str:
        text = text.replace(str(folder / "bot.py"), main).replace("(bot.py, line", f"({main}, line")
        text = re.sub(rf"{NO_FOLDER}/[^'\s]+", f"{NO_FOLDER}/...", text)  # a temporary name is random
        return re.sub(re.escape(str(folder)) + r"[/\\]?", "", text)

    summary = traceback.TracebackException.from_exception(error, limit=-30)
    frames = [frame for frame in summary.stack if not frame.filename.startswith((_PACKAGE, "<frozen"))]
    summary.stack = traceback.StackSummary.from_list(frames)
    text = str(summary)
    if isinstance(error, SystemExit):
        text = f"called sys.exit({text}) instead of returning"
    if remedy := _remedy(error, text, frames):
        text = f"{own_names(text)[:_CAUSE_CHARS]}; in the sandbox {remedy}"
    message = f"{type(error).__name__}: {text}" if text else type(error).__name__
    own = [frame for frame in frames if frame.filename.startswith(str(folder))]
    where = f" ({own[-1].filename}, line {own[-1].lineno})" if own else ""
    message = own_names(message)[: MAX_MESSAGE_CHARS - 80] + own_names(where)

    lines = "".join(part[:600] for part in summary.format())
    tail = own_names(lines).encode(errors="replace")[-_MAX_TRACEBACK_BYTES:].decode(errors="ignore")
    is_memory = isinstance(error, MemoryError) or bool(_NO_MEMORY.search(text))
    return Failed("memory" if is_memory else "error", _tidy(message), tail)


def _remedy(error: BaseException, text: str, frames: Sequence[traceback.FrameSummary]) -> str | None:
    """What to do instead, if the sandbox is the cause."""
    if text.startswith("cannot cache function"):
        return "Numba cannot save its code: remove cache=True"
    if getattr(error, "sqlite_errorname", "").startswith(_SQLITE_DENIALS):
        return "open a database with sqlite3.connect('file:NAME?immutable=1', uri=True)"
    if not isinstance(error, OSError):
        return None
    if NO_FOLDER in text:
        return "no file can be written: use io.BytesIO or io.StringIO, not tempfile"
    # The innermost frames tell who was refused: an error in a bot's own coroutine is not asyncio's.
    for frame in takewhile(lambda frame: frame.filename.startswith(_STDLIB), reversed(frames)):
        library = Path(frame.filename.removeprefix(_STDLIB)).parts[0].removesuffix(".py")
        if library in _REMEDIES and error.errno in _DENIALS:
            return _REMEDIES[library]
    return "a bot may only compute, and read its own files" if error.errno in _DENIALS else None


def _tidy(message: str) -> str:
    # Addresses differ from run to run, and an export must not.
    message = re.sub(r" at 0x[0-9a-fA-F.]+", "", message)
    return message.encode(errors="replace").decode()[:MAX_MESSAGE_CHARS]
