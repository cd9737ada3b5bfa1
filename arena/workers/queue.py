"""Work waiting for the workers: in order of priority, or in lanes that keep slow work out of the way."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NoReturn

from arena.referee.task import Task
from arena.workers.base import GaveUp, Workers

# With lanes, a pool needs this many workers for each that the user asked for. The others are for slow work.
SPARE = 4
OVERDUE_SECONDS = 5.0


class Priority(IntEnum):
    PLACING = 0
    TRIAL = 1
    CHECK = 2
    GAMES = 3


def _raise(error: GaveUp) -> NoReturn:
    raise error


class Work:
    """Tasks that belong together, each made only when it is next.

    `done` hears each result. `failed` hears of the first task that fails at every attempt, after which the
    others are not started.
    """

    def __init__(
        self,
        tasks: Iterable[Task[Any]],
        done: Callable[[Any], None],
        priority: Priority = Priority.GAMES,
        slow: bool = False,
        failed: Callable[[GaveUp], None] = _raise,
    ) -> None:
        self.done, self.priority, self.slow, self.failed = done, priority, slow, failed
        self.overdue = False  # it was taken for quick, and is not
        self.has_failed = False
        self._tasks = iter(tasks)
        self.next = next(self._tasks, None)

    def take(self) -> Task[Any]:
        task, self.next = self.next, next(self._tasks, None)
        assert task
        return task


@dataclass(frozen=True)
class _Running:
    work: Work
    since: float


class WorkQueue:
    """Keeps one task ready for each worker, so that none waits while results are stored."""

    def __init__(self, workers: Workers) -> None:
        self.workers = workers
        self._waiting: list[Work] = []
        self._running: dict[int, _Running] = {}  # by the task's identity

    @property
    def is_empty(self) -> bool:
        return not (self._waiting or self._running)

    @property
    def has_quick_work(self) -> bool:
        return not all(work.slow for work in (*self._waiting, *(it.work for it in self._running.values())))

    def add(self, work: Work) -> None:
        self._waiting.append(work)
        self._waiting.sort(key=lambda each: each.priority)
        self.start()

    def start(self) -> None:
        """Hand out the tasks that there is room for."""
        for work in list(self._waiting):
            while work.next and not work.has_failed and self._has_room_for(work):
                task = work.take()
                self.workers.submit(task)
                self._running[id(task)] = _Running(work, time.monotonic())
            if work.has_failed or not work.next:
                self._waiting.remove(work)

    def poll(self, timeout: float) -> None:
        """Pass on the results that come within `timeout` seconds."""
        try:
            finished = self.workers.poll(timeout)
        except GaveUp as error:
            work = self._running.pop(id(error.task)).work
            if not work.has_failed:
                work.has_failed = True
                work.failed(error)
            return
        for task, result in finished:
            self._running.pop(id(task)).work.done(result)

    def _has_room_for(self, work: Work) -> bool:
        return len(self._running) < 2 * max(1, self.workers.slots)


class Lanes(WorkQueue):
    """Quick work may always use `size` workers. Slow work gets those that it leaves, and at least one more.

    Quick work that turns out to be slow moves over, and frees its place.
    """

    def __init__(self, workers: Workers, size: int | None) -> None:
        """With no `size`, it is however many tasks the workers can run at the time."""
        super().__init__(workers)
        self._size = size

    @property
    def load(self) -> object:
        """Something that changes whenever there may be room for more work."""
        return len(self._waiting), [(task, it.work.slow, it.since) for task, it in self._running.items()]

    def is_waiting(self, slow: bool, least: Priority = Priority.GAMES) -> bool:
        """Whether work of that priority, or a higher, has yet to start."""
        return any(work.slow == slow and work.priority <= least for work in self._waiting)

    def wants_work(self, slow: bool) -> bool:
        return self._has_room(slow) and not self.is_waiting(slow)

    def poll(self, timeout: float) -> None:
        super().poll(timeout)
        for running in self._running.values():
            if not running.work.slow and time.monotonic() - running.since > OVERDUE_SECONDS:
                running.work.slow = running.work.overdue = True

    def _count(self, slow: bool) -> int:
        return sum(running.work.slow == slow for running in self._running.values())

    def _has_room_for(self, work: Work) -> bool:
        # So as not to queue behind a slower bot, a slow newcomer may have one task on a spare worker.
        is_running = any(each.work is work for each in self._running.values())
        return self._has_room(work.slow, urgent=work.priority == Priority.PLACING and not is_running)

    def _has_room(self, slow: bool, urgent: bool = False) -> bool:
        capacity = max(1, self.workers.slots)
        size = self._size or capacity
        if len(self._running) >= capacity:
            return False
        if not slow:
            return self._count(False) < size
        most = 2 * size if urgent else size - self._count(False)
        return self._count(True) < max(1, min(most, capacity - 1))
