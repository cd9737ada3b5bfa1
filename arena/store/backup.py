"""Copying the database while it may be in use."""

import os
import sqlite3
from pathlib import Path
from typing import Any

from arena.errors import ArenaError, UsageError
from arena.store.copying import copying
from arena.store.database import as_it_is, explaining


def copy_database(path: Path, file: Path, replace: bool) -> dict[str, Any]:
    """Write the database, as it stands at one moment, to a file that appears only once it is whole."""
    with as_it_is(path) as source:
        _check_target(path, file, replace)
        file.parent.mkdir(parents=True, exist_ok=True)
        with explaining(file), copying(source, path, file) as copy:
            tournaments, games = _checked_counts(copy, path)
    return {"file": str(file), "bytes": file.stat().st_size, "tournaments": tournaments, "games": games}


def _check_target(path: Path, file: Path, replace: bool) -> None:
    side_files = [Path(f"{path.resolve()}{end}") for end in ("-wal", "-shm", "-journal")]
    if file.resolve() in side_files or (file.exists() and file.samefile(path)):
        raise UsageError(f"{file} is the database itself, or a part of it. Name another file.")
    if file.exists() and not file.is_file():
        raise UsageError(f"{file} is not a plain file. Name a file, such as backups/arena.db.")
    if os.path.lexists(file) and not replace:
        raise UsageError(f"{file} already exists. Name another file, or add --replace.")
    # SQLite would apply the old side file to the new copy.
    for side_file in (Path(f"{file}-wal"), Path(f"{file}-journal")):
        if side_file.exists():
            raise UsageError(
                f"{file} is a database in use, or was left so: {side_file} exists. Name another file."
            )


def _checked_counts(copy: sqlite3.Connection, path: Path) -> tuple[int, int]:
    with explaining(path):
        if copy.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise ArenaError(f"{path} is damaged.")
        query = "SELECT (SELECT count(*) FROM tournament), (SELECT count(*) FROM game)"
        tournaments, games = copy.execute(query).fetchone()
    return tournaments, games
