"""Worker processes on this machine. A worker that dies is replaced, and its task is done again."""

import gc
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any, NoReturn

from arena.referee.sitting import WorkerContext
from arena.sandbox.helpers import shared_helpers
from arena.sandbox.launch import allow_many_files, open_launcher
from arena.sandbox.turns import taking_turns
from arena.sandbox.watchdog import Watchdog
from arena.sources.source import Source
from arena.workers.base import TICK_SECONDS, Attempt, SourceCache, describe, ignore
from arena.workers.base import Workers as Workers
from arena.workers.runlog import Channel, RunLog, close_channel, start_method, worker_logger

# Windows can wait for some 60 pipes at once. More are looked at in turns.
_MOST_AWAITED = 60 if sys.platform == "win32" else 1 << 16
_TURN_SECONDS = 0.005


@dataclass
class _Worker:
    process: BaseProcess
    pipe: Connection
    channel: Channel
    place: int
    attempt: Attempt | None = None
    sources: Mapping[str, Source] = field(default_factory=dict)  # held, so that their folders stay
    core: int | None = None
    played: int = 0


class Pool(Workers):
    """Up to `size` workers, started as they are needed.

    `sources` may grow while it is open. It is asked for a hash when a task starts, and only in this process.
    `hear` gets what tasks pass to their context's `tell`.
    """

    def __init__(
        self,
        size: int,
        sandbox: bool,
        sources: Mapping[str, Source],
        log: RunLog | None = None,
        hear: Callable[[Any], None] = ignore,
    ) -> None:
        super().__init__(log or RunLog())
        self._size, self._sandbox, self._sources, self._hear = size, sandbox, sources, hear
        self._cache = SourceCache()
        self._workers: list[_Worker] = []
        self._stack = ExitStack()
        self._helpers = self._stack.enter_context(shared_helpers())

    @property
    def slots(self) -> int:
        return self._size

    @property
    def under_way(self) -> int:
        return sum(worker.played for worker in self._workers)

    def _start_waiting(self) -> None:
        while self._waiting and sum(bool(worker.attempt) for worker in self._workers) < self._size:
            self._assign(self._waiting.popleft())

    def _listen(self, timeout: float) -> None:
        busy = {worker.pipe: worker for worker in self._workers if worker.attempt}
        results = []
        for pipe in _readable(list(busy), timeout):
            worker = busy[pipe]
            attempt = worker.attempt
            assert attempt
            try:
                kind, value = pipe.recv()
            except (EOFError, OSError):
                kind, value = "failed", "its worker died"
            if kind == "played":
                worker.played = value
            elif kind == "told":
                self._hear(value)
            elif kind == "logged":
                self._log.logger.handle(value)
            elif kind == "done":
                results.append((attempt.task, value))
                worker.attempt, worker.sources, worker.played = None, {}, 0
            else:
                worker.attempt = None  # so that it is asked to end, and can tidy up
                self._stop([worker])
                self._failed(attempt, value)
        self._start_waiting()  # before any time goes on the results
        self._finished += [(task, pickle.loads(result)) for task, result in results]

    def _assign(self, attempt: Attempt) -> None:
        sources = {
            sha256: self._cache.get(sha256) or self._cache.add(sha256, self._sources[sha256])
            for sha256 in attempt.task.hashes
        }
        worker = next((worker for worker in self._workers if not worker.attempt), None) or self._start()
        worker.core = self._core_for(worker)
        worker.attempt, worker.sources = attempt, sources
        with suppress(OSError):  # if it has died, the next read will tell
            worker.pipe.send((attempt.task, sources, worker.core))

    def _start(self) -> _Worker:
        context: Any = multiprocessing.get_context(start_method())
        place = min(set(range(self._size)) - {worker.place for worker in self._workers})
        if self._sandbox:
            self._helpers.start()
        allow_many_files()
        ours, theirs = context.Pipe()
        channel = self._log.open_channel()
        arguments = (theirs, self._sandbox, channel)
        process = context.Process(target=_work, args=arguments, name=f"worker-{place + 1}", daemon=True)
        process.start()
        theirs.close()
        self._workers.append(_Worker(process, ours, channel, place))
        return self._workers[-1]

    def _core_for(self, worker: _Worker) -> int | None:
        """The least busy, and its last one if that is as good. With cores to spare, the system knows best."""
        cores = sorted(os.sched_getaffinity(0)) if sys.platform == "linux" else []
        if not 0 < len(cores) <= self._size:
            return None
        load = Counter(other.core for other in self._workers if other.attempt)
        return min(cores, key=lambda core: (load[core], core != worker.core))

    def _stop(self, workers: list[_Worker]) -> None:
        for worker in workers:
            self._workers.remove(worker)
            if worker.attempt:
                worker.process.terminate()
            else:
                with suppress(OSError):
                    worker.pipe.send(None)
        deadline = time.monotonic() + 0.8
        for worker in workers:
            worker.process.join(max(0, deadline - time.monotonic()))
            worker.process.kill()
            worker.process.join()
            worker.process.close()
            worker.pipe.close()
            close_channel(worker.channel)

    def close(self) -> None:
        self._stop(list(self._workers))
        self._stack.close()
        self._cache = SourceCache()


def _readable(pipes: list[Connection], timeout: float) -> list[Connection]:
    """Those that have something to read, as soon as one has."""
    if not pipes:
        time.sleep(timeout)
        return []
    groups = [pipes[at : at + _MOST_AWAITED] for at in range(0, len(pipes), _MOST_AWAITED)]
    deadline = time.monotonic() + timeout
    while True:
        each = timeout if len(groups) == 1 else min(timeout, _TURN_SECONDS)
        ready = {pipe for group in groups for pipe in wait(group, each)}
        if ready or time.monotonic() >= deadline:
            return [pipe for pipe in pipes if pipe in ready]


def follow_parent() -> None:
    """Begin a forked or spawned process: it leaves Ctrl-C to its parent, and unwinds when that ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, _unwind)
    threading.Thread(target=_end_with_coordinator, daemon=True).start()
    gc.freeze()  # what was inherited is not ours to collect, least of all the database connection


def _work(pipe: Connection, sandbox: bool, channel: Channel) -> None:
    follow_parent()
    gc.set_threshold(100_000)  # a job piles up moves, and none of them is garbage
    log = worker_logger(channel, lambda record: pipe.send(("logged", record)))
    last_tick = time.monotonic()

    def played(games: int) -> None:
        nonlocal last_tick
        if (now := time.monotonic()) - last_tick > 2 * TICK_SECONDS:
            last_tick = now
            pipe.send(("played", games))

    def tell(news: object) -> None:
        pipe.send(("told", news))

    with suppress(EOFError, ConnectionError), open_launcher(sandbox) as launcher:
        while order := pipe.recv():
            task, sources, core = order
            refusals = len(launcher.refused)
            log.info("starting %s", task)
            started = last_tick = time.monotonic()
            try:
                with taking_turns(core), Watchdog() as watchdog:
                    result = task.run(WorkerContext(launcher, watchdog, sources, tell), played)
            except Exception as error:
                log.exception("failed at %s", task)
                pipe.send(("failed", describe(error)))
            else:
                for levels, why in list(launcher.refused.items())[refusals:]:
                    log.warning("each sitting imports %s by itself, as %s", ", ".join(levels[-1]), why)
                log.info("finished %s in %.2f s", task, time.monotonic() - started)
                pipe.send(("done", pickle.dumps(result)))  # unpacked once we have our next task


def _unwind(*_: object) -> NoReturn:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    sys.unraisablehook = ignore  # inside a finalizer, the exit would be printed as a traceback
    raise SystemExit(1)


def _end_with_coordinator() -> None:
    coordinator = multiprocessing.parent_process()
    assert coordinator
    # Its sentinel would stay open in workers forked after us, so the parent's id is watched too.
    while coordinator.is_alive() and (sys.platform == "win32" or os.getppid() == coordinator.pid):
        coordinator.join(0.2)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(1)
    os._exit(1)
