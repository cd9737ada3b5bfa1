"""Starting a bot's process, locked or not, on a snapshot of its files."""

import os
import signal
import subprocess
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from types import MappingProxyType
from typing import Self

import msgspec
from cachetools import LRUCache

from arena.sandbox import wire
from arena.sandbox.failures import SandboxError, writing_temp
from arena.sandbox.helpers import Zygote, shared_helpers
from arena.sandbox.imports import may_use, own_modules
from arena.sandbox.libraries import Levels, listed, select
from arena.sandbox.limits import Limits
from arena.sandbox.paths import environment, interpreter
from arena.sources.snapshot import Snapshot, sizes_of, write_snapshot
from arena.sources.source import Source

_KEPT_ZYGOTES, _KEPT_SURVEYS, _KEPT_SURVEY_BYTES = 32, 4096, 64 << 20
_SMALL_BYTES = 2000  # of Python, which each sitting may as well compile
_OPEN_FILES = 4096
_ROOM_MB = 16  # that a process needs beyond its libraries, to start and to report a failure


@dataclass(frozen=True)
class Child:
    """A started process, and our ends of its pipes."""

    requests: int
    replies: int
    output: int
    files: Snapshot
    compiled: bytes  # its modules, if they have been compiled ahead
    kill: Callable[[], None]
    reap: Callable[[], int]  # kills it, and gives its exit code


Pipes = tuple[int, int, int]
Started = tuple[Snapshot, bytes, Callable[[], None], Callable[[], int]]


class Launcher(ABC):
    locked: bool
    preload_seconds = 0.0  # spent so far in waiting for helpers to start and to import libraries
    survey_seconds = 0.0  # the part of that which went on looking through bots' files
    refused: Mapping[Levels, str] = MappingProxyType({})  # libraries that no helper can share, and why

    @abstractmethod
    def start(self, source: Source, limits: Limits) -> Child: ...

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def open_launcher(sandbox: bool) -> Launcher:
    return LockedLauncher() if sandbox else UnlockedLauncher()


def _with_pipes(spawn: Callable[[Pipes], Started]) -> Child:
    (read, requests), (replies, write), (output, log) = os.pipe(), os.pipe(), os.pipe()
    try:
        return Child(requests, replies, output, *spawn((read, write, log)))
    except BaseException:
        _close(requests, replies, output)
        raise
    finally:
        _close(read, write, log)


def _close(*pipes: int) -> None:
    for pipe in pipes:
        os.close(pipe)


class LockedLauncher(Launcher):
    locked = True

    def __init__(self) -> None:
        self.refused: dict[Levels, str] = {}
        self._zygotes: LRUCache[Levels, Zygote] = LRUCache(
            _KEPT_ZYGOTES
        )  # a dropped one ends with its last bot
        self._surveys: LRUCache[object, tuple[Levels, bytes]] = LRUCache(_KEPT_SURVEY_BYTES, _survey_size)
        self._stack = ExitStack()
        self._helpers = self._stack.enter_context(shared_helpers())

    def zygote(self, levels: Levels = ()) -> Zygote:
        """One with those libraries, but for any that a helper cannot share. Bots import those themselves."""
        if levels not in self._zygotes:
            self._zygotes[levels] = self._new_zygote(levels)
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

    def start(self, source: Source, limits: Limits) -> Child:
        levels, compiled = self.survey(source, limits.preload)
        # If they do not fit, the bot finds that out by itself, or perhaps never imports them.
        while (zygote := self.zygote(levels)).memory_mb + _ROOM_MB > limits.memory and levels:
            levels = levels[:-1]
        return _with_pipes(partial(_fork, zygote, source, compiled, limits.memory))

    def survey(self, source: Source, preload: tuple[str, ...]) -> tuple[Levels, bytes]:
        """The libraries for its helper, and its compiled modules.

        They follow from the source and the list alone, so every worker agrees.
        """
        if source.is_wasm:
            return (("arena.sandbox.wasm_child",),), b""
        key = source.files.folder if isinstance(source.files, Snapshot) else source.sha256, preload
        if key not in self._surveys:
            zygote, started = self.zygote(), time.monotonic()
            found = _survey(zygote, source, {name for name in listed(preload) if "." not in name})
            self._surveys[key] = select(found.used, preload, own_modules(source.files.keys())), found.compiled
            taken = time.monotonic() - started
            self.preload_seconds += taken
            self.survey_seconds += taken
        return self._surveys[key]

    def close(self) -> None:
        while self._zygotes:
            self._zygotes.popitem()[1].close()
        self._stack.close()


def _fork(zygote: Zygote, source: Source, compiled: bytes, memory_mb: int, pipes: Pipes) -> Started:
    files = source.files
    # Sittings share a folder only where reading it leaves no trace.
    if not (isinstance(files, Snapshot) and (zygote.read_only or files.hides_reads)):
        with writing_temp():
            files = write_snapshot(files)
    pid = zygote.fork(files.folder, memory_mb, pipes)

    def kill() -> None:
        # The id stays ours until we ask the zygote to reap it.
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)

    return files, compiled, kill, partial(zygote.reap, pid)


def _survey_size(survey: tuple[Levels, bytes]) -> int:
    """Its bytes, but within bounds: so that any one fits in the cache, and no more than so many."""
    return min(max(len(survey[1]), _KEPT_SURVEY_BYTES // _KEPT_SURVEYS), _KEPT_SURVEY_BYTES)


def _survey(zygote: Zygote, source: Source, libraries: set[str]) -> wire.Surveyed:
    """What a process finds in the bot's files, or nothing if that is not worth a process, or fails."""
    sizes = {path: size for path, size in sizes_of(source.files).items() if path.endswith(".py")}
    if sum(sizes.values()) < _SMALL_BYTES and not any(
        may_use(source.files[path], libraries) for path in sizes
    ):
        return wire.Surveyed()
    child = _with_pipes(partial(_fork, zygote, source, b"", Limits.memory))
    try:
        with open(child.replies, "rb", closefd=False) as replies:
            os.read(child.replies, wire.MAX_REPLY_BYTES)  # its greeting
            with open(child.requests, "wb", closefd=False) as requests:
                requests.write(wire.encode(wire.Survey(list(source.files), libraries)))
            return wire.decode_survey(replies.read(wire.MAX_SURVEY_BYTES))
    except (BrokenPipeError, msgspec.DecodeError):
        return wire.Surveyed()
    finally:
        _close(child.requests, child.replies, child.output)
        child.reap()


class UnlockedLauncher(Launcher):
    locked = False

    def start(self, source: Source, limits: Limits) -> Child:
        return _with_pipes(partial(self._spawn, source))

    def _spawn(self, source: Source, pipes: Pipes) -> Started:
        with writing_temp():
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

        return files, b"", kill, reap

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


def allow_many_files() -> None:
    """Raise the limit on open files: each worker and bot takes several, and some systems allow only 256."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < _OPEN_FILES:
            with suppress(ValueError, OSError):
                resource.setrlimit(
                    resource.RLIMIT_NOFILE, (_OPEN_FILES if hard < 0 else min(_OPEN_FILES, hard), hard)
                )
