"""A WebAssembly bot's side of the wire. One process compiles the module, and others run the result."""

import mmap
import os
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NoReturn

from arena.engine.registry import DEFAULT_GAMES
from arena.engine.state import View
from arena.sandbox import wire
from arena.sandbox.mistakes import explain, illegal_move
from arena.sandbox.wasm import Answer, Program, compile_module
from arena.sandbox.wasm_lines import line_of

_PART_BYTES = wire.MAX_REPLY_BYTES - 64
_KEPT_BACK = 24 << 20  # of the address space, for this interpreter and the program's thread

# Sends a reply, and gives the next view with its new events alone, and the seed if it begins a game.
Exchange = Callable[[bytes], tuple[View, int | None]]


@cache
def _compiled(file: Path) -> bytes:
    return compile_module(file.read_bytes())


def code_from(file: Path, start: int) -> wire.Code:
    code = _compiled(file)
    return wire.Code(len(code), code[start : start + _PART_BYTES])


def serve(file: Path, memory_mb: int, exchange: Exchange) -> NoReturn:
    """Answer the request to load, and all that follow. `file` holds what `code_from` gave."""
    code = file.read_bytes()
    room = max(0, _free_address_space(memory_mb << 20) - _KEPT_BACK - len(code))
    Program(code, room, _Asker(exchange, file).ask).start().join()
    os._exit(1)


class _Asker:
    """It runs on the program's thread: handing each move to another would double its cost."""

    def __init__(self, exchange: Exchange, file: Path) -> None:
        self._exchange, self._file = exchange, file
        self._legal: tuple[int, ...] = ()
        self._seed = 0

    def ask(self, answer: Answer) -> bytes:
        if answer is None:
            reply = wire.encode(wire.Loaded(DEFAULT_GAMES, has_game_over=False))
        elif not isinstance(answer, int):
            reply = wire.encode(explain(answer, self._file.parent, self._file.name))
        elif answer in self._legal:
            reply = wire.MOVE_REPLIES[answer]
        else:
            reply = wire.encode(illegal_move(answer, self._legal))
        view, seed = self._exchange(reply)
        self._legal = view.legal
        if seed is not None:
            self._seed = seed
        return line_of(view, seed is not None, self._seed)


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
