"""Starting a bot's process, locked or not, on a snapshot of its files."""

import os
import signal
import subprocess
import sys
import time
from abc import ABC, abstractmethod
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import Self

from arena.roster.snapshot import Snapshot, write_snapshot
from arena.roster.source import Source
from arena.sandbox.failures import SandboxError
from arena.sandbox.helpers import Zygote, shared_helpers
from arena.sandbox.imports import names_used, own_modules
from arena.sandbox.libraries import Levels, listed, select
from arena.sandbox.limits import Limits
from arena.sandbox.paths import environment, interpreter

_KEPT_ZYGOTES, _KEPT_CHOICES = 32, 4096
_ROOM_MB = 16  # that a process needs beyond its libraries, to start and to report a failure


@dataclass(frozen=True)
class Child:
    """A started process, and our ends of its pipes."""

    requests: int
    replies: int
    output: int
    files: Snapshot
    kill: Callable[[], None]
    reap: Callable[[], int]  # kills it, and gives its exit code


Pipes = tuple[int, int, int]
Started = tuple[Snapshot, Callable[[], None], Callable[[], int]]


class Launcher(ABC):
    locked: bool
    preload_seconds = 0.0  # spent so far in waiting for helpers to start and to import libraries

    def start(self, source: Source, limits: Limits) -> Child:
        with ExitStack() as theirs, ExitStack() as ours:
            (read, requests), (replies, write), (output, log) = os.pipe(), os.pipe(), os.pipe()
            for pipe in (read, write, log):
                theirs.callback(os.close, pipe)
            for pipe in (requests, replies, output):
                ours.callback(os.close, pipe)
            started = self._spawn(source, limits, (read, write, log))
            ours.pop_all()
        return Child(requests, replies, output, *started)

    @abstractmethod
    def _spawn(self, source: Source, limits: Limits, pipes: Pipes) -> Started: ...

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def open_launcher(sandbox: bool) -> Launcher:
    return LockedLauncher() if sandbox else UnlockedLauncher()


def libraries_for(source: Source, preload: tuple[str, ...]) -> Levels:
    """What its helper imports. This follows from the source and the list alone, so every worker agrees."""
    if source.is_wasm:
        return (("arena.sandbox.wasm_child",),)
    libraries = {name for name in listed(preload) if "." not in name}
    return select(names_used(source.files, libraries), preload, own_modules(source.files.keys()))


class LockedLauncher(Launcher):
    locked = True

    def __init__(self) -> None:
        self.refused: dict[Levels, str] = {}  # libraries that no helper can share, and why
        self._zygotes: OrderedDict[Levels, Zygote] = OrderedDict()
        self._choices: dict[object, Levels] = {}
        self._stack = ExitStack()
        self._helpers = self._stack.enter_context(shared_helpers())

    def zygote(self, levels: Levels = ()) -> Zygote:
        """One with those libraries, but for any that a helper cannot share. Bots import those themselves."""
        if levels not in self._zygotes:
            self._zygotes[levels] = self._new_zygote(levels)
            if len(self._zygotes) > _KEPT_ZYGOTES:
                self._zygotes.popitem(last=False)  # it ends with its last bot
        self._zygotes.move_to_end(levels)
        return self._zygotes[levels]

    def _new_zygote(self, levels: Levels) -> Zygote:
        for count in range(1, len(levels) + 1):
            if levels[:count] in self.refused:
                return self.zygote(levels[: count - 1] + levels[count:])
        started = time.monotonic()
        try:
            return self._helpers.zygote(levels)
        except SandboxError as error:
            if error.cause != "library":
                raise
            reason = str(error)
        finally:
            self.preload_seconds += time.monotonic() - started
        self.zygote(levels[:-1])
        if not any(levels[:count] in self.refused for count in range(len(levels))):
            self.refused[levels] = reason
        return self._new_zygote(levels)

    def _libraries(self, source: Source, preload: tuple[str, ...]) -> Levels:
        key = source.files.folder if isinstance(source.files, Snapshot) else source.sha256, preload
        if key not in self._choices:
            if len(self._choices) == _KEPT_CHOICES:
                self._choices.clear()
            started = time.monotonic()
            self._choices[key] = libraries_for(source, preload)
            self.preload_seconds += time.monotonic() - started
        return self._choices[key]

    def _spawn(self, source: Source, limits: Limits, pipes: Pipes) -> Started:
        levels = self._libraries(source, limits.preload)
        # If they do not fit, the bot finds that out by itself, or perhaps never imports them.
        while (zygote := self.zygote(levels)).memory_mb + _ROOM_MB > limits.memory and levels:
            levels = levels[:-1]
        files = source.files
        # Sittings share a folder only where reading it leaves no trace.
        if not (isinstance(files, Snapshot) and (zygote.read_only or files.hides_reads)):
            files = write_snapshot(files)
        cores = sorted(os.sched_getaffinity(0))
        pid = zygote.call({"folder": str(files.folder), "memory": limits.memory, "cores": cores}, pipes)

        def kill() -> None:
            # The id stays ours until we ask the zygote to reap it.
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)

        return files, kill, lambda: zygote.call({"reap": pid})

    def close(self) -> None:
        while self._zygotes:
            self._zygotes.popitem()[1].close()
        self._stack.close()


class UnlockedLauncher(Launcher):
    locked = False

    def _spawn(self, source: Source, limits: Limits, pipes: Pipes) -> Started:
        files = write_snapshot(source.files)  # a copy of its own, as it can write to it
        process = subprocess.Popen(
            interpreter("arena.sandbox.unlocked", str(os.getpid())),
            stdin=pipes[0],
            stdout=pipes[1],
            stderr=pipes[2],
            cwd=files.folder,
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

        return files, kill, reap

    def close(self) -> None:
        """It keeps nothing between bots."""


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
