"""Looking after the machine and the database."""

import os
from dataclasses import asdict
from typing import Any

from arena.sources.find import user_path
from arena.store.database import DatabasePath, database_path


def examine_sandbox(*, db: DatabasePath = None) -> dict[str, Any]:
    """Try each protection of the sandbox with a harmless bot, as `arena doctor` does, in a second or two.

    Returns `ok`, which is True if untrusted bots can run safely here, and `findings`. Each finding has its
    `protection`, its `mechanism`, whether it `works` and is `required`, and a `remedy` if it does not work.
    What fails is a finding, and raises nothing.

    Args:
        db: The database whose place is checked too. It need not exist, and is not opened.

    Example:
        >>> examine_sandbox()["ok"]
        True
    """
    from arena.sandbox.doctor import examine, examine_database

    findings = examine() + examine_database(database_path(db))
    return {
        "ok": all(finding.works for finding in findings if finding.required),
        "findings": [asdict(each) | {"remedy": None if each.works else each.remedy} for each in findings],
    }


def backup_database(
    file: str | os.PathLike[str], *, replace: bool | None = False, db: DatabasePath = None
) -> dict[str, Any]:
    """Write a whole, consistent copy of the database, as `arena backup` does. A run may go on meanwhile.

    The copy is one file in the database's own format, which any command takes as `--db`. Returns its `file`,
    its `bytes`, and how many `tournaments` and `games` it holds.

    Args:
        file: Where to write the copy. Missing folders are made.
        replace: Whether to replace a file that is there. The old one stays until the new one is whole.
        db: The database to copy.

    Raises:
        ArenaError: There is no database, it is damaged, `file` exists, or the copy cannot be written.

    Example:
        >>> backup_database("backups/monday.db")["games"]
        1200
    """
    from arena.store.backup import copy_database

    return copy_database(database_path(db), user_path(file), bool(replace))
