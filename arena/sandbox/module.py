"""Importing a bot's module."""

import inspect
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, cast

from arena.engine.registry import DEFAULT_GAMES, GAMES, find_game


class NotABot(Exception):
    """The module imports, but lacks what a bot needs."""


@dataclass(frozen=True)
class BotModule:
    choose: Callable[[Any], Any]
    game_over: Callable[[Any], Any] | None
    games: tuple[str, ...]


class _OldNames:
    """Answers for the names that the main module had at home, where its pickles were made.

    It is asked last, so a module called `json.py` does not hide the real `json`. A bot that is a single file
    gets no answer: its name is only its entry's, and must not change how it plays.
    """

    def __init__(self) -> None:
        self._module = ModuleType("bot")
        self._names: set[str] = set()

    def lead_to(self, module: ModuleType, main: str) -> None:
        for name in self._names:
            if sys.modules.get(name) is self._module:
                del sys.modules[name]
        package, _, file = main.rpartition("/")
        stem = file.partition(".")[0]
        self._module = module
        self._names = {stem, package, f"{package}.{stem}", f"{module.__name__}.{stem}"}
        if self not in sys.meta_path:
            sys.meta_path.append(self)
        # `from .bot import x` in a helper must not run the file a second time.
        if module.__name__ == "bot":
            sys.modules["bot.bot"] = module
        vars(sys.modules["__main__"]).setdefault("__getattr__", self._from_script)

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        folders = getattr(self._module, "__path__", ()) if name in self._names else ()
        if any(file.name != "bot.py" for folder in folders for file in Path(folder).iterdir()):
            return ModuleSpec(name, cast(Any, self))
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        pass

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = self._module

    def _from_script(self, name: str) -> Any:
        """A script's classes are pickled as `__main__`'s. That script is now the bot, or its helper."""
        folders = tuple(getattr(self._module, "__path__", ()))
        for module in () if name.startswith("__") else (self._module, *sys.modules.values()):
            known = vars(module) if type(module) is ModuleType else {}
            if name in known and (module is self._module or str(known.get("__file__")).startswith(folders)):
                return known[name]
        raise AttributeError(f"module '__main__' has no attribute {name!r}")


_OLD_NAMES = _OldNames()


def import_bot(file: Path | str, main: str = "bot.py") -> BotModule:
    """Run a bot's code in this process. `main` is what its author calls the file.

    A `bot.py` may import the modules beside it, by absolute or relative imports.
    """
    location = str(file)
    folder, base = os.path.split(location)  # not with `pathlib`, which would add a tenth to a bot's start
    folders, inner = [folder or os.curdir] * (base == "bot.py"), os.path.join(folder, "bot")  # noqa: PTH118
    sys.path[:0] = folders
    # As under `python bot.py`, a package beside the file is what `import bot` finds.
    name = "bot"
    if folders and os.access(inner, os.F_OK):
        if Path(inner, "__init__.py").is_file():
            name = "__bot__"
        elif Path(inner).is_dir():
            folders.append(inner)
    spec = spec_from_file_location(
        name, location, loader=SourceFileLoader(name, location), submodule_search_locations=folders or None
    )
    assert spec and spec.loader
    sys.modules.pop("bot", None)
    module = sys.modules[name] = module_from_spec(spec)
    _OLD_NAMES.lead_to(module, main)
    spec.loader.exec_module(module)

    choose = getattr(module, "choose", None)
    if not callable(choose):
        raise NotABot("it has no function choose(view)")
    if not _is_plain(choose):
        _check_signature(choose)
    return BotModule(choose, getattr(module, "game_over", None), _games_entered(module))


def _is_plain(choose: object) -> bool:
    """The usual case, known without `inspect`: every page that a new process touches has to be copied."""
    if type(choose) is not FunctionType or vars(choose):
        return False
    code = choose.__code__
    return code.co_argcount == 1 and not code.co_kwonlyargcount and not code.co_flags & inspect.CO_COROUTINE


def _check_signature(choose: Callable[..., Any]) -> None:
    if inspect.iscoroutinefunction(choose):
        raise NotABot("choose must be a plain function: remove 'async'")
    try:
        inspect.signature(choose).bind(None)
    except TypeError:
        raise NotABot(f"choose{inspect.signature(choose)} must take one argument: choose(view)") from None
    except ValueError:
        pass  # a compiled function need not tell its signature


def _games_entered(module: ModuleType) -> tuple[str, ...]:
    names = getattr(module, "GAMES", DEFAULT_GAMES)
    if names is DEFAULT_GAMES:
        return DEFAULT_GAMES
    try:
        entered = {find_game(name).name for name in ([names] if isinstance(names, str) else names)}
    except (TypeError, ValueError) as error:
        raise NotABot(f"GAMES must be a list of games. {error}") from None
    if not entered:
        raise NotABot("GAMES is empty, so it enters no game")
    return tuple(name for name in GAMES if name in entered)
