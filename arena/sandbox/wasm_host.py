"""The system that a WebAssembly bot sees: WASI preview 1 with three streams, clocks and seeded randomness.

We answer the calls ourselves. Wasmtime's own WASI starts an async runtime, which the seccomp filter would
abort, and its random numbers cannot be seeded.
"""

import codecs
import random
import struct
import sys
import time
from collections.abc import Callable
from typing import Literal

_OK, _BAD_DESCRIPTOR, BAD_ADDRESS, _INVALID, _NOT_SEEKABLE, _NOT_CAPABLE = 0, 8, 21, 28, 70, 76
_STDIN, _STDOUT, _STDERR = 0, 1, 2
_CHARACTER_DEVICE, _MAY_READ, _MAY_WRITE = 2, 1 << 1, 1 << 6
_MOST_VECTORS, _MOST_BYTES = 1024, 1 << 20  # in one call
_VECTOR, _SIZE = struct.Struct("<II"), struct.Struct("<I")
_CLOCKS = (time.time_ns, time.monotonic_ns, time.process_time_ns, time.process_time_ns)

_ANSWERED = """args_get args_sizes_get clock_res_get clock_time_get environ_get environ_sizes_get fd_close
    fd_fdstat_get fd_fdstat_set_flags fd_filestat_get fd_prestat_get fd_read fd_seek fd_write poll_oneoff
    proc_exit random_get sched_yield"""
_REFUSED = """fd_advise fd_allocate fd_datasync fd_fdstat_set_rights fd_filestat_set_size
    fd_filestat_set_times fd_pread fd_prestat_dir_name fd_pwrite fd_readdir fd_renumber fd_sync fd_tell
    path_create_directory path_filestat_get path_filestat_set_times path_link path_open path_readlink
    path_remove_directory path_rename path_symlink path_unlink_file proc_raise sock_accept sock_recv
    sock_send sock_shutdown"""
MODULE = "wasi_snapshot_preview1"
CALLS = frozenset(f"{_ANSWERED} {_REFUSED}".split())


class WasmFault(Exception):
    """What the program did wrong. `trace` names its own calls."""

    def __init__(
        self, kind: Literal["error", "illegal", "memory", "crash"], message: str, trace: str = ""
    ) -> None:
        super().__init__(message)
        self.kind, self.trace = kind, trace


class Exit(Exception):
    """The program called `exit`."""


class Host:
    """Each method is the WASI call of that name: it takes addresses in `memory()`, and returns an errno.

    An address outside the memory raises `struct.error`, for which the errno is `BAD_ADDRESS`.
    """

    def __init__(
        self,
        memory: Callable[[], memoryview],
        next_line: Callable[[], bytes],
        answer: Callable[[bytes], None],
    ) -> None:
        self.last_log = b""
        self._memory, self._next_line, self._answer = memory, next_line, answer
        self._unread = b""
        self._decode = codecs.getincrementaldecoder("utf-8")("backslashreplace").decode

    def function(self, name: str) -> Callable[..., int | None]:
        """The function for one of `CALLS`."""
        return getattr(self, name) if name in _ANSWERED.split() else lambda *_: _NOT_CAPABLE

    def fd_read(self, stream: int, vectors: int, count: int, result: int) -> int:
        if stream != _STDIN:
            return _BAD_DESCRIPTOR
        memory, done = self._memory(), 0
        for buffer in _buffers(memory, vectors, count):
            if buffer and not (done or self._unread):
                self._unread = self._next_line()
            part = self._unread[: len(buffer)]
            size = len(part)
            buffer[:size], self._unread = part, self._unread[size:]
            done += size
        _SIZE.pack_into(memory, result, done)
        return _OK

    def fd_write(self, stream: int, vectors: int, count: int, result: int) -> int:
        if stream not in (_STDOUT, _STDERR):
            return _BAD_DESCRIPTOR
        memory, data = self._memory(), b""
        for buffer in _buffers(memory, vectors, count):
            data += buffer[: _MOST_BYTES - len(data)]
        if stream == _STDOUT:
            self._answer(data)
        else:
            sys.stderr.write(self._decode(data))
            self.last_log = (self.last_log + data[-500:])[-500:]
        _SIZE.pack_into(memory, result, len(data))
        return _OK

    def fd_fdstat_get(self, stream: int, result: int) -> int:
        if stream > _STDERR:
            return _BAD_DESCRIPTOR
        # As terminals, so that C's library flushes at each newline.
        rights = _MAY_READ if stream == _STDIN else _MAY_WRITE
        struct.pack_into("<BxH4xQQ", self._memory(), result, _CHARACTER_DEVICE, 0, rights, 0)
        return _OK

    def fd_filestat_get(self, stream: int, result: int) -> int:
        if stream > _STDERR:
            return _BAD_DESCRIPTOR
        struct.pack_into("<16xB47x", self._memory(), result, _CHARACTER_DEVICE)
        return _OK

    def fd_close(self, stream: int, *_: int) -> int:
        return _BAD_DESCRIPTOR if stream > _STDERR else _OK

    fd_fdstat_set_flags = fd_close

    def fd_seek(self, stream: int, *_: int) -> int:
        return _BAD_DESCRIPTOR if stream > _STDERR else _NOT_SEEKABLE

    def fd_prestat_get(self, *_: int) -> int:
        return _BAD_DESCRIPTOR  # no folder is open to it

    def args_sizes_get(self, count: int, size: int) -> int:
        struct.pack_into("<I", self._memory(), count, 1)
        struct.pack_into("<I", self._memory(), size, 4)
        return _OK

    def args_get(self, pointers: int, text: int) -> int:
        struct.pack_into("<I", self._memory(), pointers, text)
        struct.pack_into("4s", self._memory(), text, b"bot")
        return _OK

    def environ_sizes_get(self, count: int, size: int) -> int:
        for address in (count, size):
            struct.pack_into("<I", self._memory(), address, 0)
        return _OK

    def sched_yield(self, *_: int) -> int:
        return _OK

    environ_get = sched_yield

    def clock_res_get(self, clock: int, result: int) -> int:
        struct.pack_into("<Q", self._memory(), result, 1000)
        return _OK

    def clock_time_get(self, clock: int, precision: int, result: int) -> int:
        if clock >= len(_CLOCKS):
            return _INVALID
        struct.pack_into("<Q", self._memory(), result, _CLOCKS[clock]())
        return _OK

    def random_get(self, start: int, size: int) -> int:
        """From the generator that is seeded for every game, as a Python bot's is."""
        buffer = _slice(self._memory(), start, size)
        for at in range(0, size, _MOST_BYTES):
            buffer[at : at + _MOST_BYTES] = random.randbytes(min(_MOST_BYTES, size - at))
        return _OK

    def poll_oneoff(self, subscriptions: int, events: int, count: int, result: int) -> int:
        """The streams are always ready, so this only ever waits for the nearest timer."""
        if not 0 < count <= _MOST_VECTORS:
            return _INVALID
        memory, waits = self._memory(), []
        listed = struct.iter_unpack("<QB7xI4xQ8xH6x", _slice(memory, subscriptions, 48 * count))
        for label, kind, clock, nanoseconds, is_absolute in listed:
            if kind == 0 and clock >= len(_CLOCKS):
                return _INVALID
            wait = 0 if kind else nanoseconds - (_CLOCKS[clock]() if is_absolute else 0)
            waits.append((max(0, wait), label, kind))
        wait, label, kind = min(waits)
        time.sleep(min(wait / 1e9, 1e6))
        struct.pack_into("<QHB21x", memory, events, label, _OK, kind)
        struct.pack_into("<I", memory, result, 1)
        return _OK

    def proc_exit(self, status: int) -> None:
        raise Exit(status)


def _slice(memory: memoryview, start: int, size: int) -> memoryview:
    if start + size > len(memory):
        raise struct.error("outside the program's memory")
    return memory[start : start + size]


def _buffers(memory: memoryview, vectors: int, count: int) -> list[memoryview]:
    if count == 1:  # as at most moves
        start, size = _VECTOR.unpack_from(memory, vectors)
        return [_slice(memory, start, size)]
    listed = _VECTOR.iter_unpack(_slice(memory, vectors, 8 * min(count, _MOST_VECTORS)))
    return [_slice(memory, start, size) for start, size in listed]
