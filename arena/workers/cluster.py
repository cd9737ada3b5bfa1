"""The same tasks on a Dask cluster.

No disk is shared. A worker that lacks a source says so, and gets it with the task's next attempt.
"""

import atexit
import logging
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any, Self, TypeVar

from arena.errors import ArenaError
from arena.referee.sitting import WorkerContext
from arena.referee.task import Task
from arena.roster.source import Source
from arena.sandbox.doctor import first_failure
from arena.sandbox.launch import Launcher, one_core, open_launcher
from arena.sandbox.watchdog import Watchdog
from arena.workers.pool import MAX_ATTEMPTS, TICK_SECONDS, describe, gave_up, ignore
from arena.workers.runlog import RunLog

R = TypeVar("R")

CONNECT_SECONDS = 10
NO_WORKER_SECONDS = 60
_CACHED_BYTES = 1 << 30


def require_dask() -> Any:
    try:
        import distributed
    except ImportError:
        raise ArenaError("--cluster needs Dask: install card-arena with the extra 'cluster'.") from None
    return distributed


@dataclass(frozen=True)
class _Attempt:
    task: Task[Any]
    number: int
    worker: str


class Cluster:
    """Each task goes to one named worker, so that only those that have proved their sandbox get any."""

    def __init__(
        self,
        address: str,
        sandbox: bool,
        sources: Mapping[str, Source],
        log: RunLog,
        note: Callable[[str], None],
    ) -> None:
        self._dask = require_dask()
        self._address, self._sandbox, self._sources = address, sandbox, sources
        self._log, self._note = log.logger, note
        self._proofs: dict[str, Any] = {}  # futures, by worker
        self._threads: dict[str, int] = {}  # of the workers that have passed and are still there
        self._unfit: dict[str, str] = {}
        self._running: dict[Any, _Attempt] = {}
        self._looked = self._last_staffed = 0.0
        logging.getLogger("distributed").setLevel(logging.CRITICAL)  # we report what matters, once
        # Made in two steps, as a client that failed to connect hangs the exit unless it is closed.
        self._client = self._dask.Client.__new__(self._dask.Client)
        with ExitStack() as on_failure:
            on_failure.push(self)
            try:
                self._client.__init__(address, timeout=CONNECT_SECONDS, set_as_default=False)
            except (OSError, ValueError, TypeError, RuntimeError) as error:
                why = "Dask's configuration names no certificates" if "ssl_context" in str(error) else error
                raise ArenaError(f"Cannot reach a Dask scheduler at {address}: {why}.") from None
            on_failure.pop_all()

    def run(
        self, tasks: Iterable[Task[R]], tick: Callable[[int], None] = ignore
    ) -> Iterator[tuple[Task[R], R]]:
        fresh, again = iter(tasks), list[tuple[Task[R], int]]()
        upcoming = next(fresh, None)
        self._last_staffed = time.monotonic()
        while upcoming or again or self._running:
            self._look_at_workers()
            while (upcoming or again) and (worker := self._least_busy()):
                if again:
                    self._submit(_Attempt(*again.pop(), worker))
                elif upcoming:
                    self._submit(_Attempt(upcoming, 1, worker))
                    upcoming = next(fresh, None)
            tick(0)
            self._wait()
            for future, attempt in list(self._running.items()):
                if not future.done() and attempt.worker in self._threads:
                    continue
                del self._running[future]
                kind, value = self._outcome(future)
                if kind == "done":
                    self._log.info("finished %s on %s", attempt.task, attempt.worker)
                    yield attempt.task, value
                elif kind == "lacks":
                    self._submit(attempt, value)
                else:
                    self._log.warning("attempt %d at %s failed: %s", attempt.number, attempt.task, value)
                    if attempt.number == MAX_ATTEMPTS:
                        raise gave_up(attempt.task, value)
                    again.append((attempt.task, attempt.number + 1))

    def _submit(self, attempt: _Attempt, hashes: Iterable[str] = ()) -> None:
        parcel = _Parcel(attempt.task, self._sandbox, {sha256: self._sources[sha256] for sha256 in hashes})
        self._running[self._send(attempt.worker, _run, parcel)] = attempt

    def _send(self, worker: str, function: Callable[..., Any], *arguments: object) -> Any:
        try:
            return self._client.submit(function, *arguments, workers=[worker], pure=False)
        except Exception as error:
            raise self._lost(error) from None

    def _wait(self) -> None:
        if not self._running:
            time.sleep(TICK_SECONDS / 5)
            return
        with suppress(Exception):  # a timeout, or a failure that `_outcome` will see
            self._dask.wait(list(self._running), timeout=TICK_SECONDS, return_when="FIRST_COMPLETED")

    def _outcome(self, future: Any) -> tuple[str, Any]:
        try:
            if not future.done():
                return "failed", "its worker died"
            # A result can die with its worker, and Dask would then wait for ever to make it again.
            outcome: tuple[str, Any] = self._client.sync(self._fetch, future, callback_timeout=30)
            return outcome
        except Exception as error:
            return "failed", describe(error)
        finally:
            future.release()

    async def _fetch(self, future: Any) -> Any:
        return await self._client.gather(future, asynchronous=True)

    def _least_busy(self) -> str | None:
        # One task more than it has threads, so that it never waits for the network.
        room = {worker: threads + 1 for worker, threads in self._threads.items()}
        for attempt in self._running.values():
            if attempt.worker in room:
                room[attempt.worker] -= 1
        return max((worker for worker in room if room[worker] > 0), key=room.__getitem__, default=None)

    def _look_at_workers(self) -> None:
        """Workers come and go. A new one gets nothing to do but prove itself."""
        now = time.monotonic()
        if now - self._looked < TICK_SECONDS:
            return
        self._looked = now
        try:
            present: dict[str, int] = self._client.nthreads()
        except Exception as error:
            raise self._lost(error) from None
        self._threads = {worker: present[worker] for worker in self._threads if worker in present}
        self._proofs = {worker: proof for worker, proof in self._proofs.items() if worker in present}
        for worker in present.keys() - self._threads.keys() - self._unfit.keys():
            if worker not in self._proofs:
                self._proofs[worker] = self._send(worker, _prove, version("card-arena"), self._sandbox)
            elif self._proofs[worker].done():
                kind, problem = self._outcome(self._proofs.pop(worker))
                if kind == "done":
                    self._log.info("worker %s is fit for jobs", worker)
                    self._threads[worker] = present[worker]
                else:
                    self._unfit[worker] = problem
                    self._note(f"The worker {worker} gets no jobs: {problem}.")
        if self._threads:
            self._last_staffed = now
        elif present and present.keys() <= self._unfit.keys():
            raise ArenaError(f"No worker at {self._address} is fit to run bots.")
        elif now - self._last_staffed > NO_WORKER_SECONDS:
            raise ArenaError(f"The scheduler at {self._address} has had no worker for {NO_WORKER_SECONDS} s.")

    def _lost(self, error: Exception) -> ArenaError:
        return ArenaError(f"Lost the Dask scheduler at {self._address} ({type(error).__name__}).")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with suppress(Exception):
            self._client.close(timeout=1)


# What follows runs on Dask's workers.


class _Parcel:
    """A plain object, as Dask would take a dataclass or a dict apart in search of its own futures."""

    def __init__(self, task: Task[Any], sandbox: bool, sources: dict[str, Source]) -> None:
        self.task, self.sandbox, self.sources = task, sandbox, sources


_known: dict[str, Source] = {}
_launchers: dict[tuple[int, bool], Launcher] = {}  # by thread


def _prove(release: str, sandbox: bool) -> tuple[str, str]:
    if version("card-arena") != release:
        return "failed", f"it has card-arena {version('card-arena')}, not {release}"
    problem = first_failure() if sandbox else None
    return ("failed", problem) if problem else ("done", "")


def _run(parcel: _Parcel) -> tuple[str, Any]:
    hashes = parcel.task.hashes
    sources = {sha256: source for sha256 in hashes if (source := _known.get(sha256))} | parcel.sources
    if parcel.sources:
        if (
            sum(len(data) for source in list(_known.values()) for data in source.files.values())
            > _CACHED_BYTES
        ):
            _known.clear()
        _known.update(sources)
    if lacking := [sha256 for sha256 in hashes if sha256 not in sources]:
        return "lacks", lacking

    owner = threading.get_ident(), parcel.sandbox
    if owner not in _launchers:
        _launchers[owner] = open_launcher(parcel.sandbox)
        atexit.register(_launchers[owner].close)
    try:
        with one_core(), Watchdog() as watchdog:
            return "done", parcel.task.run(WorkerContext(_launchers[owner], watchdog, sources), ignore)
    except Exception as error:
        _launchers[owner].close()  # it starts afresh when next used
        return "failed", describe(error)
