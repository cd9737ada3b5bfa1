"""The thread that holds every live bot to its limits, whoever's turn it is."""

import threading
import time
from math import inf
from typing import Self

from arena.sandbox.process import BotProcess

_TICK_SECONDS = 0.05


class Watchdog:
    def __init__(self) -> None:
        self.deadline = inf  # on the monotonic clock. After it, every bot is stopped with `PastDeadline`.
        self._watched: list[BotProcess] = []
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._watch_processes, name="watchdog", daemon=True)

    def watch(self, process: BotProcess) -> None:
        self._watched = [*(other for other in self._watched if other.alive), process]

    def _watch_processes(self) -> None:
        last = time.monotonic()
        while not self._stop.wait(_TICK_SECONDS):
            # A long gap means that we were suspended, which is no bot's doing.
            now = time.monotonic()
            elapsed, last = min(now - last, 4 * _TICK_SECONDS), now
            for process in self._watched:
                process.enforce_limits(elapsed, now > self.deadline)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stop.set()
        self._thread.join()
