"""Looking after the machine, the database and stored tournaments."""

import os
from dataclasses import asdict
from typing import Any

from arena.errors import UsageError
from arena.files import user_path
from arena.observer import QUIET, Observer
from arena.sources.names import name_key
from arena.store import tournaments as stored
from arena.store.database import DatabasePath, database_path, exists, reading, writing
from arena.store.sites import RetiredName
from arena.store.tables import Tournament


def list_tournaments(*, db: DatabasePath = None) -> list[dict[str, Any]]:
    """Return each tournament's name, kind and progress, oldest first, as `arena list --json` does.

    Args:
        db: The database. By default, `$ARENA_DB` or `results/arena.db`, which need not exist.

    Raises:
        ArenaError: The database that was named is missing, or cannot be read.
    """
    if not (db or exists(database_path())):
        return []
    with reading(db) as database:
        return [_described(tournament) for tournament in stored.all_tournaments(database)]


def delete_tournament(name: str, *, dry_run: bool | None = False, db: DatabasePath = None) -> dict[str, Any]:
    """Remove a tournament and its games for good, and return its row of `list_tournaments`.

    Authors' versions stay. The site keeps its pages until it is next published.

    Args:
        name: The tournament.
        dry_run: Only return what would be removed.
        db: The database. By default, `$ARENA_DB` or `results/arena.db`.

    Raises:
        ArenaError: There is no such database or tournament, or another process is playing it.
    """
    if not isinstance(name, str):
        raise UsageError(f"Name the tournament to delete, not {name!r}.")
    with (reading if dry_run else writing)(db) as database:
        tournament = stored.find_tournament(database, name)
        described = _described(tournament)
        if not dry_run:
            with database.transaction():
                database.session.merge(RetiredName(name=name_key(tournament.name)))
            stored.delete_tournament(database, tournament)
    return described


def disqualify(
    bot: str,
    name: str | None = None,
    *,
    season: str | None = None,
    reason: str | None = None,
    undo: bool | None = False,
    db: DatabasePath = None,
) -> dict[str, Any]:
    """Take a bot out of the standings, which are then fitted without it. Nothing is deleted.

    Returns `bot`, `disqualified`, `reason`, and the `tournaments` that it applies to. The site says so once
    it is next published.

    Args:
        bot: The bot's name. In a ladder this takes out every version, and those to come.
        name: The tournament. By default, the latest.
        season: Every tournament of this season so far, in place of one.
        reason: Why, for the site to show.
        undo: Put the bot back.
        db: The database. By default, `$ARENA_DB` or `results/arena.db`.

    Raises:
        ArenaError: There is no such tournament, season or bot; the bot is a gauntlet's reference; or it is
            not disqualified, and `undo` was asked for.
    """
    from arena.results.disqualifying import set_disqualified

    if season is not None and name is not None:
        raise UsageError("Name a tournament or a --season, and not both.")
    if undo and reason is not None:
        raise UsageError("--undo takes no --reason.")
    with writing(db) as database, database.transaction():
        return set_disqualified(database, bot, name, season, None if undo else reason or "")


def audit_tournament(
    name: str | None = None,
    *,
    workers: int | None = None,
    sandbox: bool | None = None,
    db: DatabasePath = None,
    _observer: Observer = QUIET,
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
    from arena.analysis.audit.tournament import Audit
    from arena.settings.play import read_workers, wants_sandbox

    size = read_workers(workers)
    with reading(db) as database:
        return Audit(database, stored.find_tournament(database, name), _observer).run(
            size, wants_sandbox(sandbox)
        )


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


def _described(tournament: Tournament) -> dict[str, Any]:
    return {
        "tournament": tournament.name,
        "started": tournament.created_at.isoformat(timespec="seconds"),
        "format": tournament.format,
        "status": tournament.status,
        "bots": len({entrant.name for entrant in tournament.entrants if not entrant.excluded}),
        "games": tournament.games,
        "games_played": tournament.games_played,
        "season": tournament.season,
        "practice": tournament.practice,
        "private": tournament.private,
        "sandbox": tournament.sandbox,
    }
