"""A WebAssembly bot's side of the wire. One process compiles the module, and others run the result."""

import mmap
import sys
from functools import cache
from pathlib import Path

from arena.engine.registry import DEFAULT_GAMES
from arena.sandbox import wire
from arena.sandbox.module import BotModule
from arena.sandbox.wasm import WasmBot, compile_module

_PART_BYTES = wire.MAX_REPLY_BYTES - 64
_KEPT_BACK = 24 << 20  # of the address space, for this interpreter and the program's thread


@cache
def _compiled(file: Path) -> bytes:
    return compile_module(file.read_bytes())


def code_from(file: Path, start: int) -> wire.Code:
    code = _compiled(file)
    return wire.Code(len(code), code[start : start + _PART_BYTES])


def load(file: Path, memory_mb: int) -> BotModule:
    """`file` holds what `code_from` gave."""
    code = file.read_bytes()
    bot = WasmBot(code, max(0, _free_address_space(memory_mb << 20) - _KEPT_BACK - len(code)))
    return BotModule(bot.choose, None, DEFAULT_GAMES, bot.begin)


def _free_address_space(most: int) -> int:
    """Found by trying, as a locked process cannot read its own size."""
    if sys.platform != "linux":
        return most
    least = 0
    while most - least > 1 << 20:
        size = (least + most) // 2
        try:
            mmap.mmap(-1, size, mmap.MAP_PRIVATE, prot=0).close()
            least = size
        except OSError:
            most = size
    return least
