"""Starting a bot's process, locked or not, on a private snapshot of its files."""

import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from arena.errors import ArenaError
from arena.roster.source import Source
from arena.sandbox.paths import environment, interpreter, refuse_readable


class SandboxError(ArenaError):
    """A failure of our own in running a bot. It is never scored against the bot."""


@dataclass(frozen=True)
class Child:
    """A started process, and our ends of its pipes."""

    requests: int
    replies: int
    output: int
    folder: Path
    kill: Callable[[], None]
    reap: Callable[[], int]  # kills it, and gives its exit code


Pipes = tuple[int, int, int]
Handles = tuple[Callable[[], None], Callable[[], int]]


class Launcher(ABC):
    locked: bool

    def start(self, source: Source, memory_mb: int) -> Child:
        folder = self._home(source) / secrets.token_hex(16)
        source.write_to(folder)
        with ExitStack() as theirs, ExitStack() as ours:
            (read, requests), (replies, write), (output, log) = os.pipe(), os.pipe(), os.pipe()
            for pipe in (read, write, log):
                theirs.callback(os.close, pipe)
            for pipe in (requests, replies, output):
                ours.callback(os.close, pipe)
            kill, reap = self._spawn(source, folder, memory_mb, (read, write, log))
            ours.pop_all()
        return Child(requests, replies, output, folder, kill, reap)

    @abstractmethod
    def _home(self, source: Source) -> Path:
        """The folder that snapshots go in."""

    @abstractmethod
    def _spawn(self, source: Source, folder: Path, memory_mb: int, pipes: Pipes) -> Handles: ...

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def open_launcher(sandbox: bool) -> Launcher:
    return LockedLauncher() if sandbox else UnlockedLauncher()


class Zygote:
    """Our end of a running `arena.sandbox.zygote`."""

    def __init__(self, *preload: str) -> None:
        if sys.platform != "linux" or not hasattr(os, "fork"):
            raise SandboxError("the sandbox needs Linux, with fork")
        temp = Path(tempfile.gettempdir()).resolve()
        refuse_readable([temp])
        self._socket, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        with theirs:
            # In a session of its own, so that it outlives a signal to our group and can clean up.
            self._process = subprocess.Popen(
                interpreter("arena.sandbox.zygote", str(temp), *preload),
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                cwd="/",
                env=environment(),
                start_new_session=True,
            )
        greeting = json.loads(self._socket.recv(8192) or "{}")
        if "home" not in greeting:
            self._socket.close()
            last_words = self._process.communicate()[1].decode(errors="replace").strip().rpartition("\n")[2]
            raise SandboxError(greeting.get("problem") or f"the sandbox's helper did not start: {last_words}")
        self.home = Path(greeting["home"])
        self.read_only: bool = greeting["read_only"]

    def call(self, request: dict[str, object], pipes: tuple[int, ...] = ()) -> int:
        try:
            socket.send_fds(self._socket, [json.dumps(request).encode()], pipes)
            return int(self._socket.recv(64))
        except (OSError, ValueError):
            raise SandboxError("the sandbox's helper process died") from None

    def close(self) -> None:
        self._socket.close()
        self._process.communicate()
        shutil.rmtree(self.home, ignore_errors=True)  # in case it was killed


class LockedLauncher(Launcher):
    locked = True

    def __init__(self) -> None:
        self._zygotes: dict[bool, Zygote] = {}

    def zygote(self, with_numpy: bool = False) -> Zygote:
        # Importing NumPy takes as long as thousands of moves, so bots that want it share one import.
        if with_numpy not in self._zygotes:
            self._zygotes[with_numpy] = Zygote("numpy.random") if with_numpy else Zygote()
        return self._zygotes[with_numpy]

    def _home(self, source: Source) -> Path:
        return self.zygote(source.imports_numpy).home

    def _spawn(self, source: Source, folder: Path, memory_mb: int, pipes: Pipes) -> Handles:
        zygote = self.zygote(source.imports_numpy)
        cores = list(os.sched_getaffinity(0))
        pid = zygote.call({"folder": str(folder), "memory": memory_mb, "cores": cores}, pipes)

        def kill() -> None:
            # The id stays ours until we ask the zygote to reap it.
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)

        return kill, lambda: zygote.call({"reap": pid})

    def close(self) -> None:
        while self._zygotes:
            self._zygotes.popitem()[1].close()


class UnlockedLauncher(Launcher):
    locked = False

    def __init__(self) -> None:
        self._folder: Path | None = None

    def _home(self, source: Source) -> Path:
        self._folder = self._folder or Path(tempfile.mkdtemp(prefix="arena-")).resolve()
        return self._folder

    def _spawn(self, source: Source, folder: Path, memory_mb: int, pipes: Pipes) -> Handles:
        process = subprocess.Popen(
            interpreter("arena.sandbox.unlocked", str(os.getpid())),
            stdin=pipes[0],
            stdout=pipes[1],
            stderr=pipes[2],
            cwd=folder,
            env=environment(),
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )

        def kill() -> None:
            with suppress(OSError):
                _kill_family(process.pid)

        def reap() -> int:
            kill()
            return process.wait()

        return kill, reap

    def close(self) -> None:
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)
            self._folder = None


def _kill_family(pid: int) -> None:
    if sys.platform == "win32":
        import psutil

        with suppress(psutil.Error):
            for process in [*psutil.Process(pid).children(recursive=True), psutil.Process(pid)]:
                process.kill()
    else:
        os.killpg(pid, signal.SIGKILL)


@contextmanager
def one_core(core: int | None = None) -> Iterator[None]:
    """Keep this thread, and the bots that it starts, on one core: by default, the one that it is on.

    They take turns, and waking a process on another core makes a move several times dearer.
    """
    if sys.platform != "linux":
        yield
        return
    import ctypes

    before = os.sched_getaffinity(0)
    with suppress(OSError):
        os.sched_setaffinity(0, {ctypes.CDLL(None).sched_getcpu() if core is None else core})
    try:
        yield
    finally:
        with suppress(OSError):
            os.sched_setaffinity(0, before)
