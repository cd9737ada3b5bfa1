"""`./bots` is the field, and the database is its memory. This keeps the two in step.

Every change is made under the database's write lock, so `submit`, `import`, a ladder and a server can work
side by side.
"""

from collections.abc import Mapping
from dataclasses import replace

from arena.entries.bots_folder import (
    clear_staging,
    refuse_lost_folder,
    remove_bot,
    rename_bots,
    target_of,
    to_log,
    write_bot,
)
from arena.entries.check import Report
from arena.errors import UsageError
from arena.observer import Note
from arena.sources import inbox
from arena.sources.house import HOUSE
from arena.sources.inbox import BOTS_FOLDER
from arena.sources.intake import name_of
from arena.sources.names import appearance, name_key
from arena.sources.source import Entry
from arena.store import versions
from arena.store.database import Database
from arena.store.ties import reasons_naming, rename_authors
from arena.store.tournaments import read_source
from arena.store.versions import Author, Version
from arena.text import listed


def enter(
    database: Database,
    entry: Entry,
    report: Report,
    late: bool = False,
    note: Note = to_log,
    author_id: int | None = None,
) -> Version:
    """Make a bot that has passed its check its author's current version, in the database and in ./bots.

    Give the `author_id` if it is known, as the author may have been renamed during the check.
    """
    assert report.ok
    _make_room(database, entry)
    with database.transaction():
        author = (
            versions.author_by_id(database, author_id) if author_id else author_called(database, entry.name)
        )
        refuse_if_out(author)
        version = versions.add_version(database, author, entry, report.games, report.hears_game_over, late)
        hand_in(author, version, late, pending=True)
    write_pending(database, author.id, note)
    return version


def go_back(
    database: Database, author: Author, number: int, note: Note = to_log, late: bool = False
) -> Version:
    """Make a stored version current again. It passed its check when it was accepted."""
    _make_room(database, replace(versions.version_entry(database, author, number), name=author.name))
    with database.transaction():
        refuse_if_out(author := versions.author_by_id(database, author.id))
        version = versions.require_version(database, author, number)
        hand_in(author, version, late, pending=True)
    write_pending(database, author.id, note)
    return version


def reject(author: Author, reason: str) -> None:
    """Record that the author's latest entry was not accepted. Within a transaction."""
    author.problem, author.handed_in = reason.encode(errors="replace").decode(), True


def withdraw(database: Database, author: Author, note: Note) -> None:
    """Take an author's bot out of ./bots. Its versions stay. Within a transaction."""
    refuse_lost_folder(database)
    remove_bot(author.name, {each.sha256 for each in versions.versions_of(database, author)}, note)
    set_current(author, None)


def restore(database: Database, author: Author, number: int | None, note: Note) -> None:
    """Undo `withdraw`. Within a transaction."""
    if number:
        entry = replace(versions.version_entry(database, author, number), name=author.name)
        _make_room(database, entry)
        write_bot(author.name, entry.source, entry.main, note=note)
        author.current = number


def rename(database: Database, names: Mapping[int, str], note: Note) -> None:
    """Give authors, by id, new names in ./bots and in every tournament. Within a transaction."""
    moves = {versions.author_by_id(database, id).name: new for id, new in names.items()}
    if moves:
        refuse_lost_folder(database)
    for old, new in moves.items():
        if name_key(new) not in map(name_key, moves) and (path := inbox.entered_path(new)):
            raise UsageError(f"{old} cannot be renamed {new}, because {path} is in the way.")
    rename_authors(database, names)
    rename_bots(moves, note)
    for old, new in moves.items():
        if name_key(old) != name_key(new) and (where := reasons_naming(database, new)):
            note(f"Warning: check whom {new!r} means in the reason for disqualifying {listed(where, 10)}.")


def name_in_use(database: Database, name: str, but: Author | None = None) -> bool:
    """Whether a reader could take it for that of another author, of an entry in ./bots or of a house bot."""
    authors = [author for author in versions.all_authors(database) if author is not but]
    files = (
        name for name in map(name_of, inbox.entries_in(BOTS_FOLDER)) if not but or name_key(name) != but.key
    )
    known = (*(it.name for it in authors), *(it.removed for it in authors if it.removed), *files, *HOUSE)
    return appearance(name) in map(appearance, known)


def _make_room(database: Database, entry: Entry) -> None:
    """Before anything is recorded, so that a version is pending only if it can be written."""
    target_of(entry.name, entry.source)
    refuse_lost_folder(database)
    BOTS_FOLDER.mkdir(exist_ok=True)


def author_called(database: Database, name: str) -> Author:
    """The author of a file's name, which may be spelled in a new way."""
    author = versions.find_author(database, name) or Author(name=name, key=name_key(name))
    database.session.add(author)
    database.session.flush()
    if author.name != name:
        rename_authors(database, {author.id: name})
    return author


def refuse_if_out(author: Author) -> None:
    if author.removed:
        raise UsageError(f"{author.name} has been removed. `arena authors remove --undo` brings them back.")
    if author.team_id:
        raise UsageError(f"{author.name} is in a team now, which has one bot for all its members.")


def set_current(author: Author, version: Version | None, pending: bool = False) -> None:
    author.current, author.pending = version.number if version else None, pending
    author.problem = author.failed_edit = None


def hand_in(author: Author, version: Version, late: bool = False, pending: bool = False) -> None:
    set_current(author, version, pending)
    author.handed_in, author.late, author.late_known = True, late, False


def write_pending(database: Database, author_id: int, note: Note, after_crash: bool = False) -> None:
    with database.transaction():
        author = versions.author_by_id(database, author_id)
        if author.pending and author.current:  # or else another process has just written it
            if after_crash:
                clear_staging()
            version = versions.require_version(database, author, author.current)
            stored = {each.sha256 for each in versions.versions_of(database, author)}
            write_bot(author.name, read_source(database, version.sha256), version.main, stored, note)
            author.pending = False
