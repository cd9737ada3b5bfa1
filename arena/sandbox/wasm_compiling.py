"""Having a WebAssembly bot compiled, once for each launcher and in a process like any bot's."""

from contextlib import closing
from weakref import WeakKeyDictionary

from arena.sandbox.failures import SandboxError
from arena.sandbox.launch import Launcher
from arena.sandbox.libraries import is_installed
from arena.sandbox.limits import Limits
from arena.sandbox.output import Output
from arena.sandbox.process import BotProcess
from arena.sandbox.watchdog import Watchdog
from arena.sources.snapshot import write_snapshot
from arena.sources.source import WASM_MAIN, Source

_MOST_KEPT = 256
_compiled: WeakKeyDictionary[Launcher, dict[str, Source]] = WeakKeyDictionary()


class NoWasmtime(SandboxError):
    """This machine cannot run WebAssembly bots."""


def compiled(sha256: str, source: Source, launcher: Launcher, watchdog: Watchdog, limits: Limits) -> Source:
    """What a sitting runs in place of `source`. Raise BotFault if it cannot be compiled within the limits."""
    kept = _compiled.setdefault(launcher, {})
    if sha256 not in kept:
        if not is_installed("wasmtime"):
            raise NoWasmtime("the machine that runs a WebAssembly bot needs card-arena with the extra 'wasm'")
        with closing(BotProcess(launcher, source, limits, Output())) as process:
            watchdog.watch(process)
            code = process.compile()
        if len(kept) == _MOST_KEPT:
            del kept[next(iter(kept))]
        kept[sha256] = Source(write_snapshot({WASM_MAIN: code}))
    return kept[sha256]
