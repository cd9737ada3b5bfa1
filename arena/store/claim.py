"""One process at a time may run a tournament."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from weakref import WeakKeyDictionary

from arena.store.database import Database
from arena.store.locks import hold, lock_of
from arena.store.tables import Tournament

_claimed = WeakKeyDictionary[Database, set[int]]()  # tournaments' ids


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
