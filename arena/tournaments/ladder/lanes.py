"""Sharing the workers, so that slow work never stands in the way of quick work."""

import time
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from arena.referee.task import Task
from arena.workers.base import Workers

# A pool needs this many workers for each that the user asked for. The others start only for slow work.
SPARE = 4
OVERDUE_SECONDS = 5.0


class Priority(IntEnum):
    PLACING = 0
    TRIAL = 1
    CHECK = 2
    REFINING = 3


class Work:
    """Tasks that belong together. `done` hears each result."""

    def __init__(
        self, tasks: Iterable[Task[Any]], done: Callable[[Any], None], priority: Priority, slow: bool = False
    ) -> None:
        self.waiting, self.done, self.priority, self.slow = deque(tasks), done, priority, slow
        self.overdue = False  # it was taken for quick, and is not


@dataclass(frozen=True)
class _Running:
    work: Work
    since: float


class Lanes:
    """Quick work may always use `size` workers. Slow work gets those that it leaves, and at least one more.

    Quick work that turns out to be slow moves over, and frees its place.
    """

    def __init__(self, workers: Workers, size: int | None) -> None:
        """With no `size`, it is however many tasks the workers can run at the time."""
        self._workers, self._size = workers, size
        self._queue: list[Work] = []
        self._running: dict[int, _Running] = {}  # by the task's identity

    def add(self, work: Work) -> None:
        self._queue.append(work)
        self._queue.sort(key=lambda each: each.priority)

    @property
    def load(self) -> object:
        """Something that changes whenever there may be room for more work."""
        return len(self._queue), [(task, each.work.slow, each.since) for task, each in self._running.items()]

    def is_waiting(self, slow: bool, least: Priority = Priority.REFINING) -> bool:
        """Whether work of that priority, or a higher, has yet to start."""
        return any(work.slow == slow and work.priority <= least for work in self._queue)

    def is_idle(self, slow: bool) -> bool:
        return not self._count(slow) and not self.is_waiting(slow)

    def wants_work(self, slow: bool) -> bool:
        return self._has_room(slow) and not self.is_waiting(slow)

    def start(self) -> None:
        for work in list(self._queue):
            while work.waiting and self._has_room(work.slow, self._is_urgent(work)):
                task = work.waiting.popleft()
                self._workers.submit(task)
                self._running[id(task)] = _Running(work, time.monotonic())
            if not work.waiting:
                self._queue.remove(work)

    def poll(self, timeout: float) -> None:
        for task, result in self._workers.poll(timeout):
            self._running.pop(id(task)).work.done(result)
        for running in self._running.values():
            if not running.work.slow and time.monotonic() - running.since > OVERDUE_SECONDS:
                running.work.slow = running.work.overdue = True

    def _count(self, slow: bool) -> int:
        return sum(running.work.slow == slow for running in self._running.values())

    def _is_urgent(self, work: Work) -> bool:
        """So as not to queue behind a slower bot, a slow newcomer may have one task on a spare worker."""
        return work.priority == Priority.PLACING and all(
            each.work is not work for each in self._running.values()
        )

    def _has_room(self, slow: bool, urgent: bool = False) -> bool:
        capacity = max(1, self._workers.slots)
        size = self._size or capacity
        if len(self._running) >= capacity:
            return False
        if not slow:
            return self._count(False) < size
        most = 2 * size if urgent else size - self._count(False)
        return self._count(True) < max(1, min(most, capacity - 1))
