"""Looking for copies and collusion."""

from typing import Any

from arena.analysis.audit.tournament import Audit
from arena.observer import Observer
from arena.settings.play import read_workers, wants_sandbox
from arena.store.database import DatabasePath, reading
from arena.store.tournaments import find_tournament

_QUIET = Observer()


def audit_tournament(
    name: str | None = None,
    *,
    workers: int | None = None,
    sandbox: bool | None = None,
    db: DatabasePath = None,
    _observer: Observer = _QUIET,
) -> dict[str, Any]:
    """Look for copies and collusion in a tournament, and return the `findings`. They are evidence, not guilt.

    It runs the stored bots in the sandbox, to compare their choices, and changes nothing.

    Args:
        name: The tournament. By default the latest.
        workers: Worker processes. By default the usable cores.
        sandbox: False runs the bots unprotected.
        db: The database.

    Raises:
        ArenaError: If there is no such tournament, or no sandbox.
    """
    size = read_workers(workers)
    with reading(db) as database:
        return Audit(database, find_tournament(database, name), _observer).run(size, wants_sandbox(sandbox))
