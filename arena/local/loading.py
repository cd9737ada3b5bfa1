"""Loading a bot into this process, with no sandbox and no limits."""

import os
import random
import shutil
import sys
import tempfile
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from arena.engine.values import GameResult
from arena.errors import ArenaError
from arena.sandbox.hooks import after_import
from arena.sandbox.mistakes import explain
from arena.sandbox.module import import_bot
from arena.sandbox.seeding import Seeder
from arena.sources.house import house_name, trusted_choose
from arena.sources.source import MAIN, Entry


def _nothing(_: object) -> None:
    pass


class LocalBot:
    """One copy of a bot, with globals of its own. `load` runs its code."""

    choose: Callable[[Any], Any]

    def __init__(self, entry: Entry) -> None:
        self.entry = entry
        self.begin: Callable[[int], None] = _nothing  # takes the seat's seed
        self.game_over: Callable[[GameResult], None] | None = None
        self.folder = Path()

    def load(self) -> None:
        """Whatever the bot raises gets through."""
        source = self.entry.source
        if house_name(source):
            self.choose = trusted_choose(source)
        elif source.is_wasm:
            self._load_wasm()
        else:
            self._load_python()

    def _load_wasm(self) -> None:
        try:
            from arena.local.wasm_bot import WasmBot
        except ImportError:
            raise ArenaError("For a WebAssembly bot, install card-arena with the extra 'wasm'.") from None
        source = self.entry.source
        program = WasmBot(source.files[source.main_file])
        self.choose, self.begin = program.choose, program.begin

    def _load_python(self) -> None:
        room = _Room(self.entry)
        self.folder = room.file.parent
        with room.entered():
            module = import_bot(room.file, self.entry.main)
        # A lone module has no helpers or data to find later, so it is called with nothing in between.
        is_lone = len(self.entry.source.files) == 1
        self.choose = module.choose if is_lone and not room.is_copy else room.around(module.choose)
        self.game_over = module.game_over and room.around(module.game_over)


def load_entry(entry: Entry) -> LocalBot:
    """Raise ArenaError, with the bot's own exception as its cause, if it cannot be loaded."""
    bot = LocalBot(entry)
    try:
        with seeded(0):
            bot.load()
    except ArenaError:
        raise
    except (Exception, SystemExit) as error:
        problem = explain(error, bot.folder, entry.main).message
        raise ArenaError(f"{entry.name} could not be loaded: {problem}") from error
    return bot


@contextmanager
def seeded(seed: int) -> Iterator[Seeder]:
    """Seed the global generators as the referee does, and put them back afterwards."""
    before = random.getstate()
    states = {name: generator.get_state() for name, generator in _generators().items()}
    seeder = Seeder()
    try:
        seeder.seed(seed)
        yield seeder
    finally:
        random.setstate(before)
        for name in ("numpy.random", "torch"):
            after_import(name, _nothing)
        for name, generator in _generators().items():
            if name in states:
                generator.set_state(states[name])
            else:
                generator.seed()


def _generators() -> dict[str, Any]:
    """Those of the libraries that have been imported."""
    torch = getattr(sys.modules.get("torch"), "default_generator", None)
    found = {"numpy": sys.modules.get("numpy.random"), "torch": torch}
    return {name: generator for name, generator in found.items() if generator is not None}


class _Room:
    """A bot's folder, import path and modules, which are in place only while its code runs.

    So two bots may each have a `helper.py`, and neither meets one of the caller's.
    """

    def __init__(self, entry: Entry) -> None:
        # The author's own file where possible, so that an editor's breakpoints work.
        own = entry.path / MAIN if entry.path.is_dir() else entry.path
        self.is_copy = not (
            own.suffix.lower() == ".py" and own.is_file() and own.read_bytes() == entry.source.files[MAIN]
        )
        if self.is_copy:
            temp = Path(tempfile.mkdtemp(prefix="arena-"))
            weakref.finalize(self, _remove, temp, os.getpid())
            entry.source.write_to(temp / "bot")
            own = temp / "bot" / MAIN
        self.file = own.resolve()
        tops = {
            path.partition("/")[0].removesuffix(".py") for path in entry.source.files if path.endswith(".py")
        }
        self._tops = tops - sys.stdlib_module_names - {"arena"} | {"__bot__"}
        self._modules: dict[str, ModuleType] = {}
        self._path: list[str] = []
        self._others: list[str] = []  # the caller's modules of the same names
        self._modules_seen = 0

    def around(self, function: Callable[[Any], Any]) -> Callable[[Any], Any]:
        def call(argument: Any) -> Any:
            with self.entered():
                return function(argument)

        call.__name__ = function.__name__ if hasattr(function, "__name__") else "choose"
        return call

    @contextmanager
    def entered(self) -> Iterator[None]:
        if len(sys.modules) != self._modules_seen:
            self._others = self._ours_in(sys.modules)
        hidden = {name: sys.modules.pop(name) for name in self._others if name in sys.modules}
        folder, path, wrote = os.getcwd(), sys.path, sys.dont_write_bytecode  # noqa: PTH109
        sys.modules.update(self._modules)
        sys.path, sys.dont_write_bytecode, count = [*self._path, *path], True, len(sys.modules)
        os.chdir(self.file.parent)
        try:
            yield
        finally:
            os.chdir(folder)
            if len(sys.modules) != count:
                self._modules = {name: sys.modules[name] for name in self._ours_in(sys.modules)}
                self._path = [
                    place for place in sys.path if place not in path or place == str(self.file.parent)
                ]
            for name in self._modules:
                sys.modules.pop(name, None)
            sys.modules.update(hidden)
            sys.path, sys.dont_write_bytecode, self._modules_seen = path, wrote, len(sys.modules)

    def _ours_in(self, modules: dict[str, ModuleType]) -> list[str]:
        return [name for name in list(modules) if name.partition(".")[0] in self._tops]


def _remove(folder: Path, owner: int) -> None:
    if os.getpid() == owner:  # a forked worker shares it
        shutil.rmtree(folder, ignore_errors=True)
