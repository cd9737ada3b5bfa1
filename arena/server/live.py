"""The ladder's pages, cached.

A page is rendered anew once the ladder has changed. If that would keep its reader waiting, they get the last
copy, if it is under a minute old, and the page is rendered for the next reader.
"""

import asyncio
import json
import time
from collections import Counter, OrderedDict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from arena.errors import ArenaError
from arena.server.answers import PublicFile, not_found
from arena.server.log import log
from arena.server.places import Places
from arena.server.printer import FRONT, PATHS, PLACES, Edition, Printer
from arena.site.memory import site_options
from arena.store.database import Database
from arena.store.ladder import standings_revision
from arena.store.sites import read_site

_LOOK_SECONDS = 0.25  # between looks at the database
_QUICK_SECONDS = 0.1  # a page that takes no longer is waited for
_OLDEST_SECONDS = 60
_REST = 3  # times as long as it works
_MOST_PAGES = 1000


@dataclass
class _Copy:
    edition: Edition
    file: PublicFile
    seconds: float  # that it took
    current_at: float  # when it was last known to be up to date

    @cached_property
    def data(self) -> Any:
        return json.loads(self.file.content)


class LivePages:
    """For the event loop's thread, to which `database` belongs."""

    def __init__(self, places: Places, database: Database) -> None:
        self._places, self._database = places, database
        self._copies: OrderedDict[str, _Copy] = OrderedDict()
        self._printing: dict[str, asyncio.Task[_Copy | None]] = {}
        self._wanted = Counter[str]()  # how many readers have had each old copy
        self._catching_up: asyncio.Task[None] | None = None
        self._look()

    def __enter__(self) -> Self:
        self._printer, self._thread = Printer(self._places.db, self._places.ladder), ThreadPoolExecutor(1)
        return self

    def __exit__(self, *exception: object) -> None:
        self._thread.shutdown(cancel_futures=True)
        self._printer.close()

    async def file(self, path: str) -> PublicFile:
        return (await self._copy(path)).file

    async def places(self) -> dict[str, dict[str, Any]]:
        places: dict[str, dict[str, Any]] = (await self._copy(PLACES)).data
        return places

    async def paths(self) -> list[str]:
        paths: list[str] = (await self._copy(PATHS)).data
        return [FRONT, PLACES, *paths]

    async def render_ahead(self, paths: list[str]) -> None:
        """One at a time, so that a reader waits for one page at most."""
        for path in paths[:_MOST_PAGES]:
            if path not in self._copies:
                await self._printed(path)

    def _look(self) -> None:
        database = self._database
        database.session.expunge_all()
        options = replace(site_options(read_site(database, self._places.site)), hosted=True)
        self.edition = Edition(standings_revision(database, self._places.ladder), options)
        self._looked_at = time.monotonic()

    async def _copy(self, path: str) -> _Copy:
        now = time.monotonic()
        if now - self._looked_at > _LOOK_SECONDS:
            self._look()
        if copy := self._copies.get(path):
            self._copies.move_to_end(path)
            if copy.edition == self.edition:
                copy.current_at = now
                return copy
            would_wait = self._printing or self._wanted or copy.seconds > _QUICK_SECONDS
            if would_wait and now - copy.current_at < _OLDEST_SECONDS:
                self._wanted[path] += 1
                self._catching_up = self._catching_up or asyncio.create_task(self._catch_up())
                return copy
        if copy := await self._printed(path):
            return copy
        raise not_found()

    async def _catch_up(self) -> None:
        """The most wanted first. It rests between pages, which leaves the cores to those who are waiting."""
        try:
            while self._wanted:
                ((path, _),), started = self._wanted.most_common(1), time.monotonic()
                await self._printed(path)
                del self._wanted[path]
                await asyncio.sleep(_REST * (time.monotonic() - started))
        except (ArenaError, OSError) as error:
            log.error("%s", error)
            self._wanted.clear()
        finally:
            self._catching_up = None

    async def _printed(self, path: str) -> _Copy | None:
        """Those who ask for the same page share one rendering."""
        if path not in self._printing:
            self._printing[path] = asyncio.create_task(self._print(path))
        return await asyncio.shield(self._printing[path])

    async def _print(self, path: str) -> _Copy | None:
        def work() -> _Copy | None:
            started = time.monotonic()
            edition, content = self._printer.print(path, self.edition.options)
            if content is None:
                return None
            return _Copy(
                edition, PublicFile(path or "index.html", content), time.monotonic() - started, started
            )

        try:
            copy = await asyncio.wrap_future(self._thread.submit(work))
        finally:
            del self._printing[path]
        self._copies.pop(path, None)
        if copy:
            self._copies[path] = copy
            if len(self._copies) > _MOST_PAGES:
                self._copies.popitem(last=False)
        return copy
