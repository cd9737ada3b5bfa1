"""Python functions that a module can call quickly.

`wasmtime.Func` takes some 50 µs to convert the arguments of a call, which was half the cost of a move. So
this file alone goes beneath the package's public names, to the C API that they wrap.
"""

import ctypes
from collections.abc import Callable
from typing import Any

import wasmtime
from wasmtime import _ffi

ffi: Any = _ffi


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
        arguments, has_result = range(len(signature.params)), bool(signature.results)

        def call(environment: object, caller: object, slots: Any, count: int) -> int:
            try:
                result = function(*[slots[at].i32 & 0xFFFFFFFF for at in arguments])
            except Exception as error:
                self.error = error
                return ctypes.addressof(wasmtime.Trap("stopped")._consume().contents)
            if has_result:
                slots[0].i32 = result or 0
            return 0

        callback, made = ffi.wasmtime_func_unchecked_callback_t(call), ffi.wasmtime_func_t()
        self._callbacks.append(callback)
        no_finalizer = ctypes.CFUNCTYPE(None, ctypes.c_void_p)()
        ffi.wasmtime_func_new_unchecked(
            self._store._context(), signature.ptr(), callback, None, no_finalizer, ctypes.byref(made)
        )
        return wasmtime.Func._from_raw(made)
