"""A bot's module: importing it, seeding it, and putting its mistakes into words."""

import errno
import inspect
import random
import re
import reprlib
import sys
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from arena.games import GAMES, find_game
from arena.sandbox.wire import MAX_MESSAGE_CHARS, Failed

_MAX_TRACEBACK_BYTES = 2500
_PACKAGE = str(Path(__file__).parents[1])


class NotABot(Exception):
    """The module imports, but lacks what a bot needs."""


@dataclass(frozen=True)
class BotModule:
    choose: Callable[[Any], Any]
    game_over: Callable[[Any], Any] | None
    games: tuple[str, ...]


def import_bot(file: Path) -> BotModule:
    """Run a bot's code in this process. A `bot.py` may import the modules beside it."""
    if file.name == "bot.py":
        sys.path.insert(0, str(file.parent))
    spec = spec_from_file_location("bot", file, loader=SourceFileLoader("bot", str(file)))
    assert spec and spec.loader
    module = sys.modules["bot"] = module_from_spec(spec)
    spec.loader.exec_module(module)

    choose = getattr(module, "choose", None)
    if not callable(choose):
        raise NotABot("it has no function choose(view)")
    if inspect.iscoroutinefunction(choose):
        raise NotABot("choose must be a plain function: remove 'async'")
    try:
        inspect.signature(choose).bind(None)
    except TypeError:
        raise NotABot(f"choose{inspect.signature(choose)} must take one argument: choose(view)") from None
    except ValueError:
        pass  # a compiled function need not tell its signature
    return BotModule(choose, getattr(module, "game_over", None), _games_entered(module))


def _games_entered(module: ModuleType) -> tuple[str, ...]:
    names = getattr(module, "GAMES", list(GAMES))
    try:
        entered = {find_game(name).name for name in ([names] if isinstance(names, str) else names)}
    except (TypeError, ValueError) as error:
        raise NotABot(f"GAMES must be a list of games. {error}") from None
    if not entered:
        raise NotABot("GAMES is empty, so it enters no game")
    return tuple(name for name in GAMES if name in entered)


class Seeder:
    """Seeds `random`, and NumPy's global generator whenever the bot gets round to importing it."""

    def __init__(self) -> None:
        self._seed = 0
        sys.meta_path.insert(0, self)

    def seed(self, seed: int) -> None:
        self._seed = seed
        random.seed(seed)
        if numpy_random := sys.modules.get("numpy.random"):
            numpy_random.seed(seed % 2**32)

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == "numpy.random" else None
        if spec and spec.loader:
            run = spec.loader.exec_module

            def run_and_seed(module: ModuleType) -> None:
                run(module)
                module.seed(self._seed % 2**32)

            spec.loader.exec_module = run_and_seed  # type: ignore[method-assign]
        return spec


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
