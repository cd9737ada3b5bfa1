"""Python functions that a module can call quickly, and its memory as they see it.

`wasmtime.Func` takes some 50 µs to convert the arguments of a call, which was half the cost of a move. So
this file alone goes beneath the package's public names, to the C API that they wrap.
"""

import ctypes
import struct
from collections.abc import Callable
from functools import partial
from typing import Any

import wasmtime
from wasmtime import _ffi

from arena.sandbox.wasm_host import BAD_ADDRESS, WasmFault

ffi: Any = _ffi

# A call's arguments lie in slots, each with its low 32 bits first. The result goes into the first.
_WORDS_A_SLOT = ctypes.sizeof(ffi.wasmtime_val_raw_t) // 4
_Callback = ctypes.CFUNCTYPE(
    ctypes.c_size_t, ctypes.c_size_t, ctypes.c_size_t, ctypes.POINTER(ctypes.c_uint32), ctypes.c_size_t
)
# With bare addresses, which ctypes passes without checking their types.
_memory_size = ctypes.PYFUNCTYPE(ctypes.c_size_t, ctypes.c_size_t, ctypes.c_size_t)(
    ("wasmtime_memory_data_size", ffi.dll)
)


def is_plain(signature: object) -> bool:
    """Does it take integers, and return at most an errno? Only then are its raw slots safe to use."""
    return (
        isinstance(signature, wasmtime.FuncType)
        and {str(kind) for kind in signature.params} <= {"i32", "i64"}
        and [str(kind) for kind in signature.results] in ([], ["i32"])
    )


class Calls:
    """The functions of one store, which must not outlive this. An exception traps, and is kept in `error`."""

    def __init__(self, store: wasmtime.Store) -> None:
        self.error: Exception | None = None
        self._store = store
        self._callbacks: list[object] = []

    def make(self, signature: Any, function: Callable[..., int | None]) -> wasmtime.Func:
        """`function` gets the low 32 bits of each argument, unsigned."""
        assert is_plain(signature)
        arguments = slice(0, _WORDS_A_SLOT * len(signature.params), _WORDS_A_SLOT)
        has_result = bool(signature.results)

        def call(environment: int, caller: int, words: Any, count: int) -> int:
            try:
                result = function(*words[arguments])
            except struct.error:
                result = BAD_ADDRESS
            except Exception as error:
                self.error = error
                return ctypes.addressof(wasmtime.Trap("stopped")._consume().contents)
            if has_result:
                words[0] = result or 0
            return 0

        callback = ctypes.cast(_Callback(call), ffi.wasmtime_func_unchecked_callback_t)
        made = ffi.wasmtime_func_t()
        self._callbacks.append(callback)
        no_finalizer = ctypes.CFUNCTYPE(None, ctypes.c_void_p)()
        ffi.wasmtime_func_new_unchecked(
            self._store._context(), signature.ptr(), callback, None, no_finalizer, ctypes.byref(made)
        )
        return wasmtime.Func._from_raw(made)


class Memory:
    """A module's memory, once it has been attached."""

    def __init__(self, store: wasmtime.Store) -> None:
        self.size: Callable[[], int] = lambda: 0
        self._store = store
        self._memory: Any = None
        self._bytes = memoryview(b"")

    def attach(self, memory: Any) -> None:
        self._memory = memory
        store = ctypes.addressof(self._store._context().contents)
        self.size = partial(_memory_size, store, ctypes.addressof(memory._memory))

    def now(self) -> memoryview:
        if self._memory is None:
            raise WasmFault("crash", "it called WASI from a start section, before its main")
        if self.size() != len(self._bytes):  # it moves only when it grows
            self._bytes = memoryview(self._memory.get_buffer_ptr(self._store)).cast("B")
        return self._bytes
