"""A WebAssembly bot behind a `choose` function, in this process."""

from queue import SimpleQueue
from typing import Any

import msgspec

from arena.engine.state import View
from arena.sandbox.wasm import Answer, Program, compile_module
from arena.sandbox.wasm_host import WasmFault
from arena.sandbox.wasm_lines import line_of

_MEMORY_BYTES = 1 << 30


class WasmBot:
    """The program's thread takes turns with the caller's."""

    def __init__(self, module: bytes) -> None:
        self._lines: SimpleQueue[bytes] = SimpleQueue()
        self._answers: SimpleQueue[Answer] = SimpleQueue()
        self._seed = 0
        self._sent: tuple[Any, ...] = ()
        Program(compile_module(module), _MEMORY_BYTES, self._ask).start()
        self._wait()

    def begin(self, seed: int) -> None:
        """The next view is the first of a game."""
        self._seed, self._sent = seed, ()

    def choose(self, view: View) -> int | None:
        known = len(self._sent)
        if view.history[:known] != self._sent:
            known = 0  # another game, from a caller that does not say so
        self._sent = view.history
        news = msgspec.structs.replace(view, history=view.history[known:])
        self._lines.put(line_of(news, not known, self._seed))
        return self._wait()

    def _wait(self) -> int | None:
        answer = self._answers.get()
        if isinstance(answer, WasmFault):
            self._sent = ()  # it may start afresh
            raise answer
        return answer

    def _ask(self, answer: Answer) -> bytes:
        self._answers.put(answer)
        return self._lines.get()
