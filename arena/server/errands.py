"""Work done in a child process, so that it can be slow, large or fatal without harm to its parent."""

import math
import multiprocessing
import signal
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, Literal, NamedTuple

from arena.server.log import log
from arena.workers.base import MAX_ATTEMPTS, describe
from arena.workers.pool import follow_parent

Tell = Callable[[Any], None]


class News(NamedTuple):
    kind: Literal["told", "done", "failed"]
    value: Any  # what it told, its result, or the reason


class Errand:
    """Runs `function(tell, *arguments)`. One that opens the database must be spawned, and not forked."""

    def __init__(
        self, method: Literal["fork", "spawn"], function: Callable[..., Any], *arguments: Any
    ) -> None:
        context: Any = multiprocessing.get_context(method)
        self.pipe, theirs = context.Pipe(duplex=False)
        self._process = context.Process(target=_run, args=(theirs, function, arguments))
        self._process.start()
        theirs.close()
        self._started = time.monotonic()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def news(self) -> Iterator[News]:
        """All that has come, without waiting. After `done` or `failed`, the process is gone."""
        while (is_dead := not self._process.is_alive()) | self.pipe.poll():
            news = News("failed", "its process died")
            if not is_dead or self.pipe.poll():
                with suppress(EOFError, OSError):
                    news = self.pipe.recv()
            if news.kind != "told":
                self.stop()
                yield news
                return
            yield news

    def stop(self) -> None:
        self._process.terminate()
        self._process.join(2)
        self._process.kill()
        self._process.join()
        self.pipe.close()


class Retries(dict[Hashable, tuple[int, float]]):
    """Work that a fault of ours has stopped: by key, how often it has failed and when it is due again."""

    def is_due(self, key: Hashable) -> bool:
        return key not in self or time.monotonic() >= self[key][1]

    def failed(self, key: Hashable, what: str, reason: str) -> bool:
        """Log a failure, and return whether it was the last attempt."""
        count = self[key][0] + 1 if key in self else 1
        pause = 2 ** (count - 1) if count < MAX_ATTEMPTS else math.inf
        self[key] = count, time.monotonic() + pause
        if pause == math.inf:
            log.error("%s is held back: %s. Mend that, and start the server again.", what, reason)
        else:
            log.error("%s must wait %d s: %s.", what, pause, reason)
        return pause == math.inf


def _run(pipe: Connection, function: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
    follow_parent()
    try:
        news = News("done", function(lambda value: pipe.send(News("told", value)), *arguments))
    except Exception as error:
        news = News("failed", describe(error))
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    with suppress(OSError):
        pipe.send(news)
