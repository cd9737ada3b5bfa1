"""Having a WebAssembly bot compiled, once for each launcher and in a process like any bot's."""

import re
from contextlib import closing
from weakref import WeakKeyDictionary

from arena.sandbox.failures import SandboxError, writing_temp
from arena.sandbox.launch import Launcher
from arena.sandbox.libraries import is_installed
from arena.sandbox.limits import Limits
from arena.sandbox.output import Output
from arena.sandbox.process import BotFault, BotProcess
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
        output = Output()
        with closing(BotProcess(launcher, source, limits, output)) as process:
            watchdog.watch(process)
            try:
                code = process.compile()
            except BotFault as fault:
                raise _naming_the_limit(fault, output, limits) from None
        if len(kept) == _MOST_KEPT:
            del kept[next(iter(kept))]
        with writing_temp():
            kept[sha256] = Source(write_snapshot({WASM_MAIN: code}))
    return kept[sha256]


def _naming_the_limit(fault: BotFault, output: Output, limits: Limits) -> BotFault:
    """The fault in words that say which limit compiling passed, if it passed one."""
    if fault.kind == "timeout":
        limit = f"the {limits.import_time:g} s of CPU time for its import (--import-time)"
        return BotFault("timeout", f"compiling the module takes more than {limit}")
    # The compiler aborts when it is refused memory, and only its last words tell why.
    if fault.kind == "memory" or re.search(rb"memory allocation of|[Oo]ut ?[Oo]f ?[Mm]emory", output.tail):
        return BotFault(
            "memory", f"compiling the module needs more than its {limits.memory} MB of memory (--memory)"
        )
    return fault
