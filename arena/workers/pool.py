"""Worker processes on this machine. A worker that dies is replaced, and its task is done again."""

import gc
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any, NoReturn, Protocol, Self, TypeVar

from arena.errors import ArenaError
from arena.referee.sitting import WorkerContext
from arena.referee.task import Task
from arena.roster.source import Source
from arena.sandbox.launch import one_core, open_launcher
from arena.sandbox.watchdog import Watchdog
from arena.workers.runlog import RunLog, start_method, worker_logger

R = TypeVar("R")

MAX_ATTEMPTS = 5
TICK_SECONDS = 0.25


def ignore(_: object) -> None:
    pass


class Workers(Protocol):
    def run(
        self, tasks: Iterable[Task[R]], tick: Callable[[int], None] = ignore
    ) -> Iterator[tuple[Task[R], R]]:
        """Yield each task with its result, in any order. `tick` hears how many games are part-way to one."""


def gave_up(task: Task[Any], reason: str) -> ArenaError:
    return ArenaError(
        f"Gave up on {task} after {MAX_ATTEMPTS} attempts: {reason}. No bot was scored for this."
    )


@dataclass
class _Worker:
    process: BaseProcess
    pipe: Connection
    place: int
    task: Any = None
    attempt: int = 0
    played: int = 0


class Pool:
    def __init__(
        self, size: int, sandbox: bool, sources: Mapping[str, Source], log: RunLog | None = None
    ) -> None:
        self._size, self._sandbox, self._sources = size, sandbox, sources
        self._log = log or RunLog()
        self._workers: list[_Worker] = []

    def run(
        self, tasks: Iterable[Task[R]], tick: Callable[[int], None] = ignore
    ) -> Iterator[tuple[Task[R], R]]:
        fresh = ((task, 1) for task in tasks)
        waiting: deque[tuple[Task[R], int]] = deque()  # each with the number of its attempt
        finished: deque[tuple[Task[R], bytes]] = deque()
        while True:
            # Workers get their next tasks before any time goes on results, or on making more tasks.
            while waiting and sum(worker.task is not None for worker in self._workers) < self._size:
                self._assign(*waiting.popleft())
            while finished:
                task, result = finished.popleft()
                yield task, pickle.loads(result)
            if len(waiting) < self._size and (upcoming := next(fresh, None)):
                waiting.append(upcoming)
                continue
            busy = {worker.pipe: worker for worker in self._workers if worker.task is not None}
            if not busy:
                return
            tick(sum(worker.played for worker in busy.values()))
            ready = wait(list(busy), TICK_SECONDS)
            for worker in [worker for pipe, worker in busy.items() if pipe in ready]:
                try:
                    kind, value = worker.pipe.recv()
                except (EOFError, OSError):
                    kind, value = "failed", "its worker died"
                if kind == "played":
                    worker.played = value
                elif kind == "done":
                    finished.append((worker.task, value))
                    worker.task, worker.played = None, 0
                else:
                    self._log.logger.warning(
                        "attempt %d at %s failed: %s", worker.attempt, worker.task, value
                    )
                    self._stop([worker])
                    if worker.attempt == MAX_ATTEMPTS:
                        raise gave_up(worker.task, value)
                    waiting.appendleft((worker.task, worker.attempt + 1))

    def _assign(self, task: Task[Any], attempt: int) -> None:
        worker = next((worker for worker in self._workers if worker.task is None), None) or self._start()
        worker.task, worker.attempt = task, attempt
        with suppress(OSError):  # if it has died, the next read will tell
            worker.pipe.send(task)

    def _start(self) -> _Worker:
        context: Any = multiprocessing.get_context(start_method())
        place = min(set(range(self._size)) - {worker.place for worker in self._workers})
        ours, theirs = context.Pipe()
        arguments = (theirs, self._sandbox, self._sources, self._log.channel, self._core(place))
        process = context.Process(target=_work, args=arguments, name=f"worker-{place + 1}", daemon=True)
        process.start()
        theirs.close()
        self._workers.append(_Worker(process, ours, place))
        return self._workers[-1]

    def _core(self, place: int) -> int | None:
        """With cores to spare, the system knows best which are free."""
        cores = sorted(os.sched_getaffinity(0)) if sys.platform == "linux" else []
        return cores[place % len(cores)] if 0 < len(cores) <= self._size else None

    def _stop(self, workers: list[_Worker]) -> None:
        for worker in workers:
            self._workers.remove(worker)
            if worker.task is None:
                with suppress(OSError):
                    worker.pipe.send(None)
            else:
                worker.process.terminate()
        deadline = time.monotonic() + 0.8
        for worker in workers:
            worker.process.join(max(0, deadline - time.monotonic()))
            worker.process.kill()
            worker.process.join()
            worker.process.close()
            worker.pipe.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._stop(list(self._workers))


def _work(
    pipe: Connection, sandbox: bool, sources: Mapping[str, Source], channel: Any, core: int | None
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the coordinator's to handle
    signal.signal(signal.SIGTERM, _unwind)
    threading.Thread(target=_end_with_coordinator, daemon=True).start()
    gc.freeze()  # what was inherited is not ours to collect, least of all the database connection
    gc.set_threshold(100_000)  # a job piles up moves, and none of them is garbage
    log = worker_logger(channel)
    last_tick = time.monotonic()

    def played(games: int) -> None:
        nonlocal last_tick
        if (now := time.monotonic()) - last_tick > 2 * TICK_SECONDS:
            last_tick = now
            pipe.send(("played", games))

    with suppress(EOFError, ConnectionError), open_launcher(sandbox) as launcher:
        while (task := pipe.recv()) is not None:
            log.info("starting %s", task)
            started = last_tick = time.monotonic()
            try:
                with one_core(core), Watchdog() as watchdog:
                    result = task.run(WorkerContext(launcher, watchdog, sources), played)
            except Exception as error:
                log.exception("failed at %s", task)
                pipe.send(("failed", describe(error)))
            else:
                log.info("finished %s in %.2f s", task, time.monotonic() - started)
                pipe.send(("done", pickle.dumps(result)))  # unpacked once we have our next task


def describe(error: BaseException) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}{f' ({error.filename})' if error.filename else ''}"
    return str(error).rstrip(".") if isinstance(error, ArenaError) else f"{type(error).__name__}: {error}"


def _unwind(*_: object) -> NoReturn:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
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
