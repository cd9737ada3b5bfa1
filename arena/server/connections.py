"""The web process's connections to the database. Each has a thread, so that no request holds up the loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Self, TypeVar

from arena.store.database import Database, writing

T = TypeVar("T")


class DatabaseThread:
    """Runs functions of the database one at a time, in the order of asking."""

    def __init__(self, db: Path) -> None:
        self._db = db
        self._thread = ThreadPoolExecutor(1)
        self._stack = ExitStack()

    def __enter__(self) -> Self:
        self._thread.submit(self._open).result()
        return self

    def __exit__(self, *exception: object) -> None:
        self._thread.submit(self._stack.close).result()
        self._thread.shutdown()

    def _open(self) -> None:
        self._database = self._stack.enter_context(writing(self._db))
        # What the server has acknowledged must outlive a power cut too.
        self._database.sql.execute("PRAGMA synchronous = FULL")

    async def read(self, function: Callable[[Database], T]) -> T:
        """It sees the database at one moment."""

        def run(database: Database) -> T:
            database.sql.execute("BEGIN")
            try:
                return function(database)
            finally:
                database.sql.rollback()

        return await self._run(run)

    async def write(self, function: Callable[[Database], T]) -> T:
        """In one transaction, which is on the disk when this returns."""

        def run(database: Database) -> T:
            with database.transaction():
                return function(database)

        return await self._run(run)

    async def _run(self, function: Callable[[Database], T]) -> T:
        def run() -> T:
            try:
                return function(self._database)
            finally:
                self._database.session.expunge_all()  # other processes change these rows

        return await asyncio.wrap_future(self._thread.submit(run))
