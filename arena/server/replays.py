"""Drawing replays, in processes of their own. They are handed each game, and never open the database."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from queue import LifoQueue
from typing import Any, Self

from arena.engine.record import Exported
from arena.server.aside import Aside, answer_calls
from arena.settings.play import read_workers
from arena.site.viewer import hosted_page

_MOST_PROCESSES = 4


class Replays:
    """Unless all are started, a process starts only when those before it are busy."""

    def __enter__(self) -> Self:
        count = min(_MOST_PROCESSES, read_workers(None))
        self._threads, self._idle = ThreadPoolExecutor(count), LifoQueue[Aside]()
        self._processes = [Aside(__name__, "replays") for _ in range(count)]
        for process in self._processes:
            self._idle.put(process)
        return self

    def __exit__(self, *exception: object) -> None:
        self._threads.shutdown(cancel_futures=True)
        for process in self._processes:
            process.close()

    def start_all(self) -> None:
        for process in self._processes:
            process.start()

    async def page(self, record: Exported, **shown: Any) -> bytes:
        """The arguments are those of `hosted_page`."""
        return await asyncio.wrap_future(self._threads.submit(self._draw, record, shown))

    def _draw(self, record: Exported, shown: dict[str, Any]) -> bytes:
        process = self._idle.get()
        try:
            page: bytes = process.call(record, shown)
            return page
        finally:
            self._idle.put(process)


if __name__ == "__main__":
    answer_calls(lambda record, shown: hosted_page(record, **shown).encode())
