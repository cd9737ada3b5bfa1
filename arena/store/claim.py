"""One process at a time may run a tournament."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from weakref import WeakKeyDictionary

from arena.errors import ArenaError
from arena.store.database import Database
from arena.store.tables import Tournament

_claimed = WeakKeyDictionary[Database, set[int]]()  # tournaments' ids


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


@contextmanager
def claim(database: Database, tournament: Tournament) -> Iterator[None]:
    """Hold the tournament, or refuse at once. A connection that holds it already may claim it again."""
    number, held = tournament.id, _claimed.setdefault(database, set())
    if number in held:
        yield
        return
    path = lock_of(database.path, number)
    with hold(path, f"Another process is running the tournament {tournament.name!r}."):
        held.add(number)
        try:
            yield
        finally:
            held.remove(number)
    # While there are games to play the file must stay, or two processes could each lock their own.
    unfinished = "SELECT 1 FROM tournament WHERE id = ? AND finished_at IS NULL"
    if not database.sql.execute(unfinished, (number,)).fetchone():
        with suppress(OSError):
            path.unlink()
