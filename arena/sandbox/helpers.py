"""Our end of the helpers that `arena.sandbox.zygote` runs."""

import json
import marshal
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from arena.errors import ArenaError
from arena.sandbox.failures import SandboxError, writing_temp
from arena.sandbox.libraries import Levels
from arena.sandbox.paths import environment, interpreter, refuse_readable

_CLOSING_SECONDS = 0.5


class Zygote:
    """A helper that forks bots for one launcher. They all end when this is closed or dropped."""

    def __init__(self, line: socket.socket, read_only: bool, memory_mb: float) -> None:
        self.read_only = read_only  # whether its bots see read-only mounts
        self.memory_mb = memory_mb  # the address space that they start with
        self._line = line
        self.close = weakref.finalize(self, _hang_up, line, os.getpid())

    def fork(self, folder: Path, memory_mb: int, pipes: Sequence[int]) -> int:
        """Start a locked process on this thread's cores, and return its id."""
        return self._call((str(folder), memory_mb, os.sched_getaffinity(0)), pipes)

    def reap(self, pid: int) -> int:
        """Kill it, and return its exit code."""
        return self._call(pid)

    def _call(self, request: Any, pipes: Sequence[int] = ()) -> int:
        try:
            socket.send_fds(self._line, [marshal.dumps(request)], pipes)
            return int(self._line.recv(64))
        except (OSError, ValueError):
            raise SandboxError("the sandbox's helper process died") from None


def _hang_up(line: socket.socket, owner: int) -> None:
    if os.getpid() == owner:
        with suppress(OSError):
            line.shutdown(socket.SHUT_RDWR)  # closing would not do: our forks hold it too
    line.close()


class _Root:
    """The first helper. Any thread or fork of this process may ask it for a zygote."""

    def __init__(self) -> None:
        if sys.platform != "linux" or not hasattr(os, "fork"):
            raise SandboxError("the sandbox needs Linux, with fork", "system")
        temp = Path(tempfile.gettempdir()).resolve()
        refuse_readable([temp])
        self._owner = os.getpid()
        with writing_temp():
            self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        self._line, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        with theirs:
            # In a session of its own, so that Ctrl-C does not reach the bots.
            self._process = subprocess.Popen(
                interpreter("arena.sandbox.zygote", str(temp)),
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=self._errors,
                cwd="/",
                env=environment(),
                start_new_session=True,
            )

    @property
    def is_alive(self) -> bool:
        try:
            self._line.recv(1, socket.MSG_DONTWAIT)  # it never writes, so this returns only at its end
        except OSError as error:
            return isinstance(error, BlockingIOError)
        return False

    def ask(self, levels: Levels) -> Zygote | None:
        """None if a helper on the way has ended."""
        ours, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        greeting = {}
        try:
            with suppress(ConnectionError):
                with theirs:
                    socket.send_fds(self._line, [json.dumps(levels).encode()], [theirs.fileno()])
                greeting = json.loads(ours.recv(8192) or "{}")
        finally:
            if "read_only" not in greeting:
                ours.close()
        if "problem" in greeting:
            raise SandboxError(greeting["problem"], greeting["cause"])
        return Zygote(ours, **greeting) if greeting else None

    def last_words(self) -> str:
        return (
            os.pread(self._errors.fileno(), 1 << 16, 0).decode(errors="replace").strip().rpartition("\n")[2]
        )

    def close(self) -> None:
        _hang_up(self._line, self._owner)
        self._errors.close()
        if os.getpid() == self._owner:
            # It waits for all that it has forked, unless one is still importing.
            stop = threading.Timer(_CLOSING_SECONDS, self._kill)
            stop.start()
            self._process.wait()
            stop.cancel()
            stop.join()

    def _kill(self) -> None:
        with suppress(OSError):
            os.killpg(self._process.pid, signal.SIGKILL)


class Helpers:
    """The helpers of this process and its forks. They start on demand, and end with their last user."""

    def __init__(self) -> None:
        self._root: _Root | None = None
        self._users = 0
        self._lock = threading.RLock()

    def start(self) -> _Root:
        """Start the first helper, without waiting for it. Workers that are forked after this share it."""
        with self._lock:
            if self._root and not self._root.is_alive:
                self._stop()
            self._root = self._root or _Root()
            return self._root

    def zygote(self, levels: Levels = ()) -> Zygote:
        """One that has imported these libraries. If it cannot, SandboxError has the cause `library`."""
        for _ in range(2):  # an idle helper may end just as it is asked
            root = self.start()
            if zygote := root.ask(levels):
                return zygote
        if levels and root.is_alive:
            raise SandboxError("the helper died while importing it", "library")
        raise SandboxError(f"the sandbox's helper did not start: {root.last_words()}", "python")

    def add_user(self, change: int) -> None:
        with self._lock:
            self._users += change
            if not self._users:
                self._stop()

    def _stop(self) -> None:
        root, self._root = self._root, None
        if root:
            root.close()


_HELPERS = Helpers()


@contextmanager
def shared_helpers() -> Iterator[Helpers]:
    """Keep the helpers, so that all the launchers and pools within import each library once between them."""
    _HELPERS.add_user(1)
    try:
        yield _HELPERS
    finally:
        _HELPERS.add_user(-1)


@contextmanager
def started_early() -> Iterator[None]:
    """Like `shared_helpers`, but the first helper gets ready meanwhile, as a command does its own imports."""
    with shared_helpers() as helpers:
        with suppress(ArenaError, OSError):  # the first use will meet it again
            helpers.start()
        yield
