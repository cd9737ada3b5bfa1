"""A WebAssembly bot: compiling its module, and running it."""

import re
import threading
from collections.abc import Callable
from typing import Any, NoReturn

import wasmtime

from arena.sandbox.wasm_calls import Calls, Memory, is_plain
from arena.sandbox.wasm_host import CALLS, MODULE, Exit, Host, WasmFault

_MOST_ANSWER_BYTES = 4096
_STACK_BYTES = 1 << 20  # for the module's calls; its thread has room beyond that for ours
_MOST_ADDRESSABLE = 1 << 32
_MOVE = re.compile(rb"[ \t]*(-?\d{1,9})[ \t\r]*\n")
_NO_MEMORY = re.compile("out of memory|Cannot allocate memory")
_USUAL_MOVES = {b"%d\n" % move: move for move in range(256)}

Answer = int | WasmFault | None


def _engine(growth_bytes: int = 0) -> wasmtime.Engine:
    config = wasmtime.Config()
    # Bounds are checked in the code, as the usual 4 GB of guard pages would break the memory limit.
    config.memory_reservation = config.memory_guard_size = 0
    config.memory_reservation_for_growth = growth_bytes
    # A failed check is a signal. With a branch for each, compiling takes longer.
    config.signals_based_traps = True
    config.max_wasm_stack = _STACK_BYTES
    # Its data become one image. As code that writes them, Go's take four times the memory to compile.
    config.memory_init_cow = True
    config.parallel_compilation = False  # which would start threads
    # The same seed must give the same moves on any machine.
    config.cranelift_nan_canonicalization = config.wasm_relaxed_simd_deterministic = True
    config.wasm_memory64 = config.wasm_multi_memory = False
    return wasmtime.Engine(config)


def compile_module(data: bytes) -> bytes:
    """Machine code for `Program`. Raise WasmFault if `data` is not a WASI preview 1 command."""
    if not data.startswith(b"\0asm"):
        raise WasmFault("error", "it is not a WebAssembly module: upload the compiled .wasm file")
    if data[6:8] == b"\1\0":
        raise WasmFault("error", "it is a component, not a module: build it for WASI preview 1 (wasip1)")
    try:
        module = wasmtime.Module(_engine(), data)
    except wasmtime.WasmtimeError as error:
        if _NO_MEMORY.search(str(error)):
            raise MemoryError from None
        raise WasmFault("error", f"it is not a valid WebAssembly module: {_last_line(error)}") from None
    for wanted in module.imports:
        if not (wanted.module == MODULE and wanted.name in CALLS and is_plain(wanted.type)):
            raise WasmFault("error", f"it imports {wanted.module}.{wanted.name}, which WASI preview 1 lacks")
    exports = {export.name: type(export.type) for export in module.exports}
    for name, kind in (("_start", wasmtime.FuncType), ("memory", wasmtime.MemoryType)):
        if exports.get(name) is not kind:
            raise WasmFault("error", f"it exports no {name}: build it as a WASI command, with a main")
    return _first_memory_bytes(module).to_bytes(8) + module.serialize()


def _first_memory_bytes(module: Any) -> int:
    return int(next(each.type.limits.min for each in module.exports if each.name == "memory")) << 16


class Program:
    """A running module. It has its own loop, so it calls `ask` whenever it wants the next line.

    `ask` is told the answer to its last line: a move or a fault, or at first None if it has started well.
    `code` must come from `compile_module`: it is machine code, and nothing checks it.
    """

    def __init__(self, code: bytes, memory_bytes: int, ask: Callable[[Answer], bytes]) -> None:
        self._memory_bytes, self._ask = min(memory_bytes, _MOST_ADDRESSABLE), ask
        # All that it may grow by is reserved at once, as moving its memory would need the room twice.
        self._engine = _engine(max(0, self._memory_bytes - int.from_bytes(code[:8])))
        self._module = wasmtime.Module.deserialize(self._engine, code[8:])
        self._written = b""
        self._has_read = False
        self._waiting = b""  # the line that it has been started again for

    def start(self) -> threading.Thread:
        """Run it for good, on a thread with enough stack."""
        thread = threading.Thread(target=self._keep_running, name="wasm", daemon=True)
        before = threading.stack_size(4 * _STACK_BYTES)
        try:
            thread.start()
        finally:
            threading.stack_size(before)
        return thread

    def _keep_running(self) -> NoReturn:
        while True:
            self._written, self._has_read = b"", False
            fault = self._run()
            if self._has_read and (move := _MOVE.fullmatch(self._written)):
                self._ask(int(move[1]))  # which stands, so the next decision gets the fault
            self._waiting = self._ask(fault)

    def _next_line(self) -> bytes:
        written, self._written = self._written, b""
        if self._has_read:
            if written in _USUAL_MOVES:
                return self._ask(_USUAL_MOVES[written])
            move = _MOVE.fullmatch(written)
            return self._ask(int(move[1]) if move else WasmFault("illegal", _why_no_move(written)))
        if written:
            raise WasmFault("illegal", f"wrote {_quoted(written)} before it was asked; log to standard error")
        self._has_read = True
        return self._waiting or self._ask(None)

    def _answer(self, data: bytes) -> None:
        self._written += data[: _MOST_ANSWER_BYTES + 1]
        if len(self._written) > _MOST_ANSWER_BYTES:
            raise WasmFault("illegal", "flooded standard output, which is for moves; log to standard error")

    def _run(self) -> WasmFault:
        """From its start to its end."""
        store = wasmtime.Store(self._engine)
        store.set_limits(memory_size=self._memory_bytes)
        memory, calls = Memory(store), Calls(store)
        host = Host(memory.now, self._next_line, self._answer)
        try:
            imports = [calls.make(each.type, host.function(str(each.name))) for each in self._module.imports]
            exports: Any = wasmtime.Instance(store, self._module, imports).exports(store)
            memory.attach(exports["memory"])
            exports["_start"](store)
            raise Exit(0)
        except Exception as error:
            fault = self._fault(calls.error or error, memory.size(), host.last_log)
        store.close()  # so that the next start has the address space
        return fault

    def _fault(self, error: Exception, used: int, last_log: bytes) -> WasmFault:
        if isinstance(error, WasmFault):
            return WasmFault(error.kind, str(error))
        if isinstance(error, Exit):
            message, trace = f"its program exited with status {error}; it must read until its input ends", ""
        elif isinstance(error, wasmtime.Trap):
            names = [frame.func_name or f"function {frame.func_index}" for frame in error.frames[:10]]
            message = _last_line(error) + (f" (in {names[0][:80]})" if names else "")
            trace = "".join(
                ["It trapped in (most recent call last):\n", *(f"  {n[:150]}\n" for n in names[::-1])]
            )
        else:
            message, trace = _last_line(error), ""
        # A refused `memory.grow` tells only the program, so judge by how it died. A doubling fails at a half.
        is_full = used > self._memory_bytes // 2 or b"memory allocation of" in last_log
        if is_full or isinstance(error, MemoryError) or "exceeds memory limits" in message:
            return WasmFault("memory", message, trace)
        return WasmFault("crash", message, trace)


def _why_no_move(written: bytes) -> str:
    if not written:
        return "read on without answering; write the move and a newline, and flush"
    if not written.endswith(b"\n"):
        return f"wrote {_quoted(written)} with no newline, and read on"
    return f"wrote {_quoted(written)}, but an answer is one line with one integer; log to standard error"


def _quoted(written: bytes) -> str:
    return repr(written[:60].decode(errors="replace"))


def _last_line(error: Exception) -> str:
    return re.sub(r"^\d+: ", "", str(error).strip().rpartition("\n")[2].strip())[:200]
