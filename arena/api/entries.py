"""Checking bots, entering them, and reading their versions."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace as replaced
from datetime import UTC
from typing import Any

from arena.entries.check import (
    Report,
    Step,
    check_entries,
    check_entry,
    check_settings,
    save_failures,
)
from arena.entries.courses.importing import import_course
from arena.entries.submit import read_submission, submit
from arena.errors import UsageError
from arena.files import user_path
from arena.observer import QUIET, Observer
from arena.settings.competition import read_competition
from arena.settings.groups import Importing, Machine, Players, Rules
from arena.sources.find import BotName, find_bots
from arena.store import versions
from arena.store.database import DatabasePath, database_path, reading
from arena.workers.confinement import require_sandbox

FilePath = str | os.PathLike[str]


def check_bots(
    bots: BotName | Iterable[BotName],
    *,
    game: str | Iterable[str] | None = None,
    players: Players | None = None,
    option: Mapping[str, object] | None = None,
    save: FilePath | None = None,
    move_time: float | None = None,
    time_bank: float | None = None,
    import_time: float | None = None,
    memory: int | None = None,
    db: DatabasePath = None,
    sandbox: bool | None = None,
    _observer: Observer = QUIET,
) -> list[dict[str, Any]]:
    """Try bots in the real sandbox, and return a `{"bot", "ok", "steps"}` for each.

    A bot that fails raises nothing: its `ok` is false, and its last step says why. Weak play is no failure.

    >>> check_bots("ada.py")[0]["ok"]
    True

    Args:
        bots: Paths, folders of entries, names in ./bots, versions such as `ada@2`, or house bots.
        game: Check only these card games. By default, all that a bot enters.
        players: The tables to check, such as `4` or `"2-6"`. By default, 2 to 4 and each game's largest.
        option: The game options to check with, by name.
        save: A file to export the failed games to, for `arena debug --from`.
        move_time: CPU seconds for each move.
        time_bank: Extra CPU seconds for each game.
        import_time: Seconds to import a bot.
        memory: Megabytes for each bot.
        db: The database that holds the versions. It is opened only for a version.
        sandbox: False runs the bots unprotected.

    Raises:
        UsageError: A bot that is named outright cannot be found or read, or a value is out of range.
        ArenaError: This machine cannot sandbox bots.
    """
    rules = Rules(game, players, option, move_time, time_bank, import_time, memory)
    settings, games = check_settings(
        read_competition().rules(rules, _observer.note), Machine(sandbox=sandbox)
    )
    found = find_bots([bots] if isinstance(bots, (str, os.PathLike)) else bots, versions.version_lookup(db))
    for note in (*settings.notes, *found.notes):
        _observer.note(note)
    settings = replaced(settings, sandbox=require_sandbox(settings.sandbox, found.entries, _observer.note))
    reports = []

    def tell(report: Report) -> None:
        _observer.checking(report.bot)
        for step in report.steps:
            _observer.stepped(step.to_dict())
        _observer.checked(report.to_dict())
        reports.append(report)

    if len(found.entries) == 1:
        (entry,) = found.entries
        _observer.checking(entry.name)
        reports.append(check_entry(entry, settings, _observer, games))
        _observer.checked(reports[0].to_dict())
    else:
        for report in check_entries(found.entries, settings, games):
            tell(report)
    for name, reason in found.refused.items():
        tell(Report(name, [Step("loads", "fail", reason)]))
    if save:
        save_failures(reports, user_path(save))
    return [report.to_dict() for report in reports]


def submit_bot(
    path: FilePath,
    *,
    name: str | None = None,
    replace: bool | None = False,
    to: str | None = None,
    game: str | Iterable[str] | None = None,
    players: Players | None = None,
    option: Mapping[str, object] | None = None,
    move_time: float | None = None,
    time_bank: float | None = None,
    import_time: float | None = None,
    memory: int | None = None,
    db: DatabasePath = None,
    sandbox: bool | None = None,
    _observer: Observer = QUIET,
) -> dict[str, Any]:
    """Check a bot, record it as a version, and enter it in ./bots.

    Return `{"author", "status", "version", "path", "report"}`. The status is `new`, `updated`, `unchanged`
    or `failed`. A bot that fails its check raises nothing, and changes nothing.

    >>> submit_bot("entry.zip", name="ada")["version"]
    1

    Args:
        path: A bot's file, folder or archive. A version such as `ada@2` goes back to it, with no new check.
        name: Enter it under this name. By default, the file's or folder's.
        replace: Replace the bot of that name. The one replaced stays in the database as a version.
        to: A personal link to a server, by default `$ARENA_LINK`. With one, the bot is uploaded instead,
            and the result is that of `upload_bot`.
        game: Check only these card games. By default, all that the bot enters.
        players: The tables to check, such as `4` or `"2-6"`. By default, 2 to 4 and each game's largest.
        option: The game options to check with, by name.
        move_time: CPU seconds for each move.
        time_bank: Extra CPU seconds for each game.
        import_time: Seconds to import the bot.
        memory: Megabytes for the bot.
        db: The database that keeps the versions, which is made if need be.
        sandbox: False runs the bot unprotected.

    Raises:
        UsageError: The path is no bot, or the name cannot be used or is taken.
        ArenaError: This machine cannot sandbox bots, or the database or server cannot be used.
    """
    rules = Rules(game, players, option, move_time, time_bank, import_time, memory)
    if to := to or os.environ.get("ARENA_LINK"):
        from arena.api.hosting import upload_bot

        if name is not None:
            raise UsageError("On a server, your link decides your bot's name: leave out --name.")
        return upload_bot(path, to=to, _observer=_observer)

    settings, games = check_settings(
        read_competition().rules(rules, _observer.note), Machine(sandbox=sandbox)
    )
    entry, number = read_submission(user_path(path), name, bool(replace), database_path(db), _observer.note)
    if number is None:
        _observer.checking(entry.name)
    result = submit(entry, number, bool(replace), database_path(db), settings, games, _observer)
    if result["report"]:
        _observer.checked(result["report"])
    return result


def import_bots(
    path: FilePath,
    *,
    roster: FilePath | None = None,
    teams: str | None = None,
    dry_run: bool | None = False,
    game: str | Iterable[str] | None = None,
    players: Players | None = None,
    option: Mapping[str, object] | None = None,
    move_time: float | None = None,
    time_bank: float | None = None,
    import_time: float | None = None,
    memory: int | None = None,
    workers: int | None = None,
    db: DatabasePath = None,
    sandbox: bool | None = None,
    _observer: Observer = QUIET,
) -> list[dict[str, Any]]:
    """Check every bot of a course download or a folder, and enter those that pass in ./bots.

    Return `{"author", "status", "version", "late", "reason"}` for each student on the roster, and then for
    each other entry. The status is `new`, `updated`, `unchanged`, `failed` or `missing`, and the version is
    the one that plays now. A bot that fails raises nothing, and its author's last good version stays.

    >>> import_bots("submissions.zip", roster="roster.csv")[0]["status"]
    'new'

    Args:
        path: A download from Canvas, Moodle, Blackboard, Brightspace, Gradescope, Classroom 50 or GitHub
            Classroom, or a folder of entries. It may be zipped.
        roster: A CSV with a name column, and perhaps an id and an alias, which is then the public name.
        teams: The roster's column that names each person's team. It is remembered. A download of groups
            needs one, and an empty text says that it is not of groups.
        dry_run: Check and report, but write nothing.
        game: Check only these card games. By default, all that a bot enters.
        players: The tables to check, such as `4` or `"2-6"`. By default, 2 to 4 and each game's largest.
        option: The game options to check with, by name.
        move_time: CPU seconds for each move.
        time_bank: Extra CPU seconds for each game.
        import_time: Seconds to import a bot.
        memory: Megabytes for each bot.
        workers: How many bots to check at once. By default, one for each usable core.
        db: The database that keeps the authors and versions, which is made if need be.
        sandbox: False runs the bots unprotected.

    Raises:
        UsageError: The download or the roster cannot be read, it needs `teams`, or an alias is taken.
            Nothing is entered then.
        ArenaError: This machine cannot sandbox bots, or the database cannot be used.
    """
    rules = Rules(game, players, option, move_time, time_bank, import_time, memory)
    competition = read_competition()
    machine = competition.under("import", Machine(workers, sandbox=sandbox))
    settings, games = check_settings(competition.rules(rules, _observer.note), machine)
    asked = competition.under("import", Importing(roster, teams))
    lines, has_renamed = import_course(
        user_path(path), asked, database_path(db), settings, games, bool(dry_run), _observer
    )
    if has_renamed:
        from arena.site.publishing import refresh_sites

        refresh_sites(database_path(db), _observer.note)
    for line in lines:
        if line.student and line.student.real_name not in ("", line.author):
            _observer.introduced(line.author, line.student.real_name)
        elif line.student and not line.student.real_name and line.student.ids.keys() - {"file", "github"}:
            _observer.introduced(line.author, line.student.first_id or "")  # under anonymous marking
    return [line.to_dict() for line in lines]


def read_versions(bot: str | None = None, *, db: DatabasePath = None) -> list[dict[str, Any]]:
    """Return every accepted version, by author and then oldest first.

    Each is `{"author", "version", "current", "created_at", "late", "sha256", "size", "games"}`.

    Args:
        bot: Only this author's.
        db: The database.

    Raises:
        UsageError: There is no such author.
        ArenaError: There is no database.
    """
    with reading(db) as database:
        if bot is None:
            authors = versions.all_authors(database)
        else:
            authors = [versions.author_of(database, bot) or versions.require_author(database, bot)]
        return [
            {
                "author": author.name,
                "version": version.number,
                "current": version.number == author.current,
                "created_at": version.created_at.replace(tzinfo=UTC).isoformat(timespec="seconds"),
                "late": version.late,
                "sha256": version.sha256,
                "size": version.size,
                "games": version.games,
            }
            for author in authors
            for version in versions.versions_of(database, author)
        ]
