"""Locks beside a database, by which processes know of each other."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from arena.errors import ArenaError


def lock_of(db: Path, holder: object) -> Path:
    return Path(f"{db.resolve()}-{holder}.lock")


@contextmanager
def hold(path: Path, refusal: str) -> Iterator[None]:
    """Lock an empty side file, or raise ArenaError with `refusal` at once if it is locked already.

    The lock is SQLite's own. It works on every system, no forked worker inherits it, and it ends with its
    process however that ends.
    """
    with closing(sqlite3.connect(path, isolation_level=None, timeout=0)) as lock:
        try:
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            raise ArenaError(refusal) from None
        yield


def is_held(path: Path) -> bool:
    """Whether some process holds that lock now."""
    try:
        with hold(path, ""):
            return False
    except ArenaError:
        return True
