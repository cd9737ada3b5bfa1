"""What a pool and a cluster have in common: tasks go in at any time, and results come out as they finish."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

from cachetools import LRUCache

from arena.errors import ArenaError
from arena.referee.task import Task
from arena.sources.snapshot import on_disk, sizes_of
from arena.sources.source import Source
from arena.workers.runlog import RunLog

R = TypeVar("R")

MAX_ATTEMPTS = 5
TICK_SECONDS = 0.25

_CACHED_SOURCES, _CACHED_BYTES = 4096, 1 << 30


def ignore(_: object) -> None:
    pass


def describe(error: BaseException) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}{f' ({error.filename})' if error.filename else ''}"
    return str(error).rstrip(".") if isinstance(error, ArenaError) else f"{type(error).__name__}: {error}"


class GaveUp(ArenaError):
    """A task failed at every attempt. The workers can go on with the others."""

    def __init__(self, task: Task[Any], reason: str) -> None:
        super().__init__(
            f"Gave up on {task} after {MAX_ATTEMPTS} attempts: {reason}. No bot was scored for this."
        )
        self.task = task


@dataclass(frozen=True)
class Attempt:
    task: Task[Any]
    number: int = 1


class Workers(ABC):
    """Either `run` a stream of tasks, or `submit` and `poll` them one by one."""

    def __init__(self, log: RunLog) -> None:
        self.pending = 0  # tasks that were submitted, and that `poll` has not returned or given up on
        self._log = log
        self._waiting: deque[Attempt] = deque()
        self._finished: list[tuple[Task[Any], Any]] = []
        self._given_up: deque[GaveUp] = deque()

    @property
    @abstractmethod
    def slots(self) -> int:
        """How many tasks can run at once."""

    @property
    def under_way(self) -> int:
        """The games that have been played in unfinished tasks, where the workers tell."""
        return 0

    def submit(self, task: Task[Any]) -> None:
        """Start the task on a free worker, or else queue it."""
        self._waiting.append(Attempt(task))
        self.pending += 1
        self._start_waiting()

    def poll(self, timeout: float = TICK_SECONDS) -> list[tuple[Task[Any], Any]]:
        """The tasks that have finished, with their results. It waits at most `timeout` seconds for news.

        Raises GaveUp, once for each task that has failed at every attempt.
        """
        if not (self._finished or self._given_up):
            self._listen(timeout)
            self._start_waiting()
        if self._given_up and not self._finished:
            self.pending -= 1
            raise self._given_up.popleft()
        finished, self._finished = self._finished, []
        self.pending -= len(finished)
        return finished

    def run(
        self, tasks: Iterable[Task[R]], tick: Callable[[int], None] = ignore
    ) -> Iterator[tuple[Task[R], R]]:
        """Yield each task with its result, in any order. `tick` hears `under_way`."""
        fresh = iter(tasks)
        while True:
            # One task is kept ready for each slot, so that no worker waits while the next is made.
            while len(self._waiting) < max(1, self.slots) and (task := next(fresh, None)):
                self.submit(task)
            if not self.pending:
                return
            tick(self.under_way)
            yield from self.poll()

    def _failed(self, attempt: Attempt, reason: str) -> None:
        self._log.logger.warning("attempt %d at %s failed: %s", attempt.number, attempt.task, reason)
        if attempt.number == MAX_ATTEMPTS:
            self._given_up.append(GaveUp(attempt.task, reason))
        else:
            self._waiting.appendleft(Attempt(attempt.task, attempt.number + 1))

    @abstractmethod
    def _start_waiting(self) -> None:
        """Give queued attempts to the workers that have room."""

    @abstractmethod
    def _listen(self, timeout: float) -> None:
        """Wait for the workers, and note what has finished or failed."""

    @abstractmethod
    def close(self) -> None:
        """Stop, and drop whatever is unfinished."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class SourceCache:
    """The sources that were used last, on disk. One that is dropped lasts while a task holds it."""

    def __init__(self) -> None:
        least = _CACHED_BYTES // _CACHED_SOURCES
        self._sources: LRUCache[str, Source] = LRUCache(
            _CACHED_BYTES, lambda source: max(least, _size(source))
        )

    def get(self, sha256: str) -> Source | None:
        return self._sources.get(sha256)

    def add(self, sha256: str, source: Source) -> Source:
        if sha256 not in self._sources:
            self._sources[sha256] = replace(source, files=on_disk(source.files))
        return self._sources[sha256]


def _size(source: Source) -> int:
    return sum(sizes_of(source.files).values())
