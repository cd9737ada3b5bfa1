"""Entering one bot in ./bots."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

from arena.entries.authors import find_person
from arena.entries.bots_folder import refuse_lost_folder, target_of
from arena.entries.check import Report, check_entry
from arena.entries.field import enter, go_back, refuse_if_out
from arena.entries.people import Person, as_public
from arena.entries.watch import update_field
from arena.errors import UsageError
from arena.observer import Note, Observer
from arena.settings.play import Settings
from arena.sources.house import HOUSE
from arena.sources.inbox import BOTS_FOLDER, entered_path, entries_in
from arena.sources.intake import name_of, read_bot
from arena.sources.names import appearance, file_safe_name, name_key, split_version
from arena.sources.source import Entry
from arena.store import versions
from arena.store.database import Database, exists, reading, writing
from arena.workers.confinement import require_sandbox


def read_submission(
    path: Path, name: str | None, may_replace: bool, db: Path, note: Note
) -> tuple[Entry, int | None]:
    """Refuse what can be refused without running it. The number is that of a version to go back to."""
    number = None
    if not path.exists() and len(path.parts) == 1 and (stored := split_version(path.name)):
        if really_called := entered_path(path.name):
            entry = read_bot(really_called, name)
        else:
            entry = versions.version_lookup(db)(*stored)
            author = entry.name.rpartition("@")[0]
            number = stored[1] if name is None or name_key(name) == name_key(author) else None
            entry = replace(entry, name=author if name is None else name)
    else:
        entry = read_bot(path, name)
    if exists(db):
        with reading(db) as database:  # which also finds a file that is not ours
            refuse_lost_folder(database)
            entry = _under_public_name(database, entry, note)
    entry = replace(entry, name=_usable_name(entry.name))
    _check_free(entry.name, may_replace)
    target_of(entry.name, entry.source)
    return entry, number


def submit(
    entry: Entry,
    number: int | None,
    may_replace: bool,
    db: Path,
    settings: Settings,
    games: Collection[str] | None,
    observer: Observer,
) -> dict[str, Any]:
    """Check a bot and enter it, or go back to its version `number`. A failed check writes nothing."""
    report: Report | None = None
    note = observer.note
    result = {"author": entry.name, "status": "failed", "version": None, "path": None, "report": None}
    if number is None:
        settings = replace(settings, sandbox=require_sandbox(settings.sandbox, [entry], note, db))
        report = check_entry(entry, settings, observer, games)
        if not report.ok:
            return result | {"report": report.to_dict()}
    _check_free(entry.name, may_replace)
    with writing(db, create=True) as database:
        old = entered_path(entry.name)
        if old and old.resolve() != entry.path.resolve():  # an edit by hand is kept before it is replaced
            update_field(database, settings, note, games, only=[entry.name])
        author = versions.find_author(database, entry.name)
        before = author.current if author and old else None
        if report:
            version = enter(database, entry, report, note=note)
        else:
            assert author and number
            version = go_back(database, author, number, note)
    return result | {
        "status": "unchanged" if version.number == before else "updated" if old else "new",
        "version": version.number,
        "path": str(entered_path(entry.name)),
        "report": report and report.to_dict(),
    }


def _under_public_name(database: Database, entry: Entry, note: Note) -> Entry:
    """A real name, an id or a member's name leads to the author, or a second one would make it public."""
    if not (person := find_person(database, entry.name)):
        return entry
    refuse_if_out(owner := versions.owner_of(database, person))
    if owner.key == name_key(entry.name):
        return entry
    note(f"Taking {entry.name} to be {owner.name}.")
    return as_public(entry, owner.name, Person(person.real_name or "", person.ids))


def _usable_name(name: str) -> str:
    is_entered = entered_path(name) is not None
    try:
        name = name.strip() if is_entered else file_safe_name(name)
    except UsageError as error:
        raise UsageError(f"{error} Give another with --name.") from None
    if appearance(name) in HOUSE:
        raise UsageError(f"The name {name!r} belongs to a house bot. Give another with --name.")
    for other in () if is_entered else map(name_of, entries_in(BOTS_FOLDER)):
        if appearance(other) == appearance(name) and name_key(other) != name_key(name):
            raise UsageError(f"The name {name!a} looks like {other!a}. Give another with --name.")
    return name


def _check_free(name: str, may_replace: bool) -> None:
    if not may_replace and (path := entered_path(name)):
        raise UsageError(f"{path} is already entered. Add --replace, or give another name with --name.")
