"""Importing a bot's module."""

import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from arena.engine.registry import GAMES, find_game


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
