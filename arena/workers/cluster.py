"""The same tasks on a Dask cluster.

No disk is shared. A worker that lacks a source says so, and gets it with the task's next attempt.
"""

import atexit
import logging
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

from arena.engine.registry import GAMES
from arena.errors import ArenaError
from arena.referee.sitting import WorkerContext
from arena.referee.task import Task
from arena.sandbox.doctor import first_failure
from arena.sandbox.launch import Launcher, open_launcher
from arena.sandbox.libraries import is_installed
from arena.sandbox.turns import taking_turns
from arena.sandbox.wasm_compiling import NoWasmtime
from arena.sandbox.watchdog import Watchdog
from arena.sources.source import Source
from arena.workers.base import TICK_SECONDS, Attempt, SourceCache, Workers, describe, ignore
from arena.workers.runlog import RunLog

CONNECT_SECONDS = 10
NO_WORKER_SECONDS = 60


def require_dask() -> Any:
    try:
        import distributed
    except ImportError:
        raise ArenaError("--cluster needs Dask: install card-arena with the extra 'cluster'.") from None
    return distributed


@dataclass(frozen=True)
class Needs:
    """What a worker must have installed, besides this release."""

    rules: tuple[tuple[str, int], ...] = ()  # each game, with the version of its rules
    preload: tuple[str, ...] = ()


_NOTHING = Needs()


class Cluster(Workers):
    """Each task goes to one named worker, so that only those that have proved their sandbox get any."""

    def __init__(
        self,
        address: str,
        sandbox: bool,
        sources: Mapping[str, Source],
        log: RunLog,
        note: Callable[[str], None],
        needs: Needs = _NOTHING,
    ) -> None:
        super().__init__(log)
        self._dask = require_dask()
        self._address, self._sandbox, self._sources = address, sandbox, sources
        self._note, self._needs = note, needs
        self._proofs: dict[str, Any] = {}  # futures, by worker
        self._threads: dict[str, int] = {}  # of the workers that have passed and are still there
        self._unfit: dict[str, str] = {}
        self._running: dict[Any, tuple[Attempt, str]] = {}  # by future, each with its worker
        self._looked, self._last_staffed = 0.0, time.monotonic()
        for name in ("distributed", "distributed.client", "tornado.application"):
            logging.getLogger(name).setLevel(logging.CRITICAL)  # we report what matters, once
        warnings.filterwarnings("ignore", "Sending large graph")  # a large bot, once for each worker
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

    @property
    def slots(self) -> int:
        return sum(self._threads.values())

    def _start_waiting(self) -> None:
        while self._waiting and (worker := self._least_busy()):
            self._start(self._waiting.popleft(), worker)

    def _listen(self, timeout: float) -> None:
        self._look_at_workers()
        self._start_waiting()
        self._wait(timeout)
        for future, (attempt, worker) in list(self._running.items()):
            if not future.done() and worker in self._threads:
                continue
            del self._running[future]
            kind, value = self._outcome(future)
            if kind == "done":
                self._log.logger.info("finished %s on %s", attempt.task, worker)
                self._finished.append((attempt.task, value))
            elif kind == "lacks":
                self._start(attempt, worker, value)
            elif kind == "unfit":
                self._refuse(worker, value)
                self._waiting.appendleft(attempt)
            else:
                self._failed(attempt, value)

    def _start(self, attempt: Attempt, worker: str, hashes: Iterable[str] = ()) -> None:
        files = {sha256: dict(self._sources[sha256].files) for sha256 in hashes}
        self._running[self._send(worker, _run, _Parcel(attempt.task, self._sandbox, files))] = attempt, worker

    def _send(self, worker: str, function: Callable[..., Any], *arguments: object) -> Any:
        try:
            return self._client.submit(function, *arguments, workers=[worker], pure=False)
        except Exception as error:
            raise self._lost(error) from None

    def _wait(self, timeout: float) -> None:
        if not self._running:
            time.sleep(min(timeout, TICK_SECONDS / 5) if self._waiting else timeout)
            return
        with suppress(Exception):  # a timeout, or a failure that `_outcome` will see
            self._dask.wait(list(self._running), timeout=timeout, return_when="FIRST_COMPLETED")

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
        for _, worker in self._running.values():
            if worker in room:
                room[worker] -= 1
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
                self._proofs[worker] = self._send(worker, _prove, _Proof(self._sandbox, self._needs))
            elif self._proofs[worker].done():
                kind, problem = self._outcome(self._proofs.pop(worker))
                if kind == "done":
                    self._log.logger.info("worker %s is fit for jobs", worker)
                    self._threads[worker] = present[worker]
                else:
                    self._refuse(worker, problem)
        if self._threads or not self.pending:
            self._last_staffed = now
        elif present and present.keys() <= self._unfit.keys():
            raise ArenaError(f"No worker at {self._address} is fit to run bots.")
        elif now - self._last_staffed > NO_WORKER_SECONDS:
            raise ArenaError(f"The scheduler at {self._address} has had no worker for {NO_WORKER_SECONDS} s.")

    def _refuse(self, worker: str, problem: str) -> None:
        if worker not in self._unfit:
            self._unfit[worker] = problem
            self._threads.pop(worker, None)
            self._note(f"The worker {worker} gets no jobs: {problem}.")

    def _lost(self, error: Exception) -> ArenaError:
        return ArenaError(f"Lost the Dask scheduler at {self._address} ({type(error).__name__}).")

    def close(self) -> None:
        with suppress(Exception):
            self._client.close(timeout=1)


# What follows runs on Dask's workers.


class _Parcel:
    """A plain object, as Dask would take a dataclass or a dict apart in search of its own futures."""

    def __init__(self, task: Task[Any], sandbox: bool, files: dict[str, dict[str, bytes]]) -> None:
        self.task, self.sandbox, self.files = task, sandbox, files


class _Proof:
    def __init__(self, sandbox: bool, needs: Needs) -> None:
        self.release, self.sandbox, self.needs = version("card-arena"), sandbox, needs


_known, _known_lock = SourceCache(), threading.Lock()
_launchers: dict[tuple[int, bool], Launcher] = {}  # by thread


@atexit.register
def _close_launchers() -> None:
    while _launchers:
        _launchers.popitem()[1].close()


def _prove(proof: _Proof) -> tuple[str, str]:
    if version("card-arena") != proof.release:
        return "failed", f"it has card-arena {version('card-arena')}, not {proof.release}"
    for game, wanted in proof.needs.rules:
        if game not in GAMES:
            return "failed", f"it lacks the game {game}: install its plugin there, and start the worker again"
        if (has := GAMES[game].rules_version) != wanted:
            return "failed", f"it has version {has} of the rules of {game}, not version {wanted}"
    for library in proof.needs.preload:
        if not is_installed(library):
            return "failed", f"it lacks the library {library}"
    problem = first_failure() if proof.sandbox else None
    return ("failed", problem) if problem else ("done", "")


def _run(parcel: _Parcel) -> tuple[str, Any]:
    hashes = parcel.task.hashes
    with _known_lock:
        sources = {sha256: source for sha256 in hashes if (source := _known.get(sha256))}
        sources |= {sha256: _known.add(sha256, Source(files)) for sha256, files in parcel.files.items()}
    if lacking := [sha256 for sha256 in hashes if sha256 not in sources]:
        return "lacks", lacking

    owner = threading.get_ident(), parcel.sandbox
    if owner not in _launchers:
        _launchers[owner] = open_launcher(parcel.sandbox)
    try:
        with taking_turns(), Watchdog() as watchdog:
            return "done", parcel.task.run(WorkerContext(_launchers[owner], watchdog, sources), ignore)
    except NoWasmtime as error:
        return "unfit", str(error)
    except Exception as error:
        _launchers.pop(owner).close()  # the next task starts afresh
        return "failed", describe(error)
