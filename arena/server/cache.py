"""The one cache of pages. A copy is good for as long as the revision that it was made from."""

import asyncio
import json
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from typing import Any

from cachetools import LRUCache
from starlette.requests import Request
from starlette.responses import Response

from arena.errors import ArenaError
from arena.server.answers import Refusal
from arena.server.log import log

# Gives a page's content, with the revision that it really shows: that may lag behind the one asked for.
Render = Callable[[], Awaitable[tuple[Hashable, bytes]]]

_MOST_BYTES = 256 << 20
_QUICK_SECONDS = 0.1  # a page that takes no longer is waited for
_OLDEST_SECONDS = 60
_REST = 3  # times as long as it works
_TYPES = {"json": "application/json", "csv": "text/csv"}


@dataclass
class Page:
    revision: Hashable
    content: bytes
    seconds: float  # that it took
    current_at: float  # when it was last known to be up to date

    @cached_property
    def data(self) -> Any:
        return json.loads(self.content)

    @cached_property
    def _tag(self) -> str:
        return f'"{blake2b(self.content, digest_size=12).hexdigest()}"'

    def answer(self, request: Request, name: str = "") -> Response:
        """Send it as a public file of that name. A browser that has it already is only told so."""
        headers = {"ETag": self._tag, "Cache-Control": "no-cache"}
        if self._tag in request.headers.get("if-none-match", ""):
            return Response(status_code=304, headers=headers)
        return Response(
            self.content, headers=headers, media_type=_TYPES.get(name.rpartition(".")[2], "text/html")
        )


class PageCache:
    """For the event loop's thread. Those who ask for the same page share one rendering."""

    def __init__(self) -> None:
        self._pages: LRUCache[Hashable, Page] = LRUCache(_MOST_BYTES, lambda page: len(page.content) + 1000)
        self._rendering: dict[Hashable, asyncio.Task[Page]] = {}
        self._wanted = Counter[Hashable]()  # how many readers have had each old copy
        self._renders: dict[Hashable, Render] = {}  # of the wanted
        self._catching_up: asyncio.Task[None] | None = None

    def __contains__(self, key: Hashable) -> bool:
        """Any thread may ask."""
        return key in self._pages

    async def get(self, key: Hashable, revision: Hashable, render: Render) -> Page:
        """Return the page as of that revision."""
        page = self._pages.get(key)
        return (
            page if page and page.revision == revision else await self._render((key, revision), key, render)
        )

    async def latest(self, key: Hashable, revision: Hashable, render: Render, is_busy: bool) -> Page:
        """Return the page, or else a copy under a minute old if rendering it would keep its reader waiting.

        It is then rendered for the next reader.
        """
        now = time.monotonic()
        if page := self._pages.get(key):
            if page.revision == revision:
                page.current_at = now
                return page
            would_wait = is_busy or self._wanted or page.seconds > _QUICK_SECONDS
            if would_wait and now - page.current_at < _OLDEST_SECONDS:
                self._wanted[key] += 1
                self._renders[key] = render
                self._catching_up = self._catching_up or asyncio.create_task(self._catch_up())
                return page
        return await self._render(key, key, render)

    async def _catch_up(self) -> None:
        """Render the most wanted first, and rest between pages to leave the cores to those who wait."""
        while self._wanted:
            ((key, _),), started = self._wanted.most_common(1), time.monotonic()
            try:
                await self._render(key, key, self._renders[key])
            except (ArenaError, OSError) as error:
                log.error("%s", error)
            except Refusal:
                pass  # the page is no more
            finally:
                del self._wanted[key], self._renders[key]
            await asyncio.sleep(min(_REST * (time.monotonic() - started), _REST))
        self._catching_up = None

    async def _render(self, shared_by: Hashable, key: Hashable, render: Render) -> Page:
        async def work() -> Page:
            started = time.monotonic()
            try:
                revision, content = await render()
            except Refusal:
                self._pages.pop(key, None)
                raise
            finally:
                del self._rendering[shared_by]
            page = Page(revision, content, time.monotonic() - started, started)
            if len(content) < _MOST_BYTES // 4:
                self._pages[key] = page
            return page

        if shared_by not in self._rendering:
            self._rendering[shared_by] = asyncio.create_task(work())
        return await asyncio.shield(self._rendering[shared_by])
