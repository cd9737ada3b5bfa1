"""Setting a competition up, seeing to its authors, and giving its prizes."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from arena.entries import authors, field
from arena.errors import UsageError
from arena.files import resource, user_path
from arena.observer import QUIET, Observer
from arena.results.writing import write_whole
from arena.settings.competition import FILE
from arena.settings.deadline import deadline_text, in_words, read_deadline
from arena.site.ceremony import ceremony_page
from arena.site.folder import check_private
from arena.site.notice import ABOUT
from arena.site.publishing import refresh_sites
from arena.sources.inbox import BOTS_FOLDER
from arena.store.database import Database, DatabasePath, database_path, reading, writing
from arena.store.remembered import recall
from arena.store.ties import doubtful_entrants
from arena.store.tournaments import find_tournament
from arena.store.versions import owner_of


def init_competition(folder: str | os.PathLike[str] | None = None) -> list[Path]:
    """Write a commented `competition.toml`, `about.md` and `bots/`, and return those that were not there yet.

    Args:
        folder: Where, by default in the current folder. It is made if need be.

    Raises:
        OSError: The folder cannot be written.
    """
    root, written = user_path(folder or "."), []
    root.mkdir(parents=True, exist_ok=True)
    for name in (FILE, ABOUT):
        with suppress(FileExistsError), (root / name).open("xb") as file:
            file.write(resource(f"templates/{name}").read_bytes())
            written.append(root / name)
    with suppress(FileExistsError):
        (root / BOTS_FOLDER).mkdir()
        written.append(root / BOTS_FOLDER)
    return written


def list_authors(*, db: DatabasePath = None, _observer: Observer = QUIET) -> list[dict[str, Any]]:
    """Return each author's `author`, `members`, `status`, `version`, `last_upload`, `reason` and `extension`.

    The rows hold real names and ids, so keep them private.

    Args:
        db: The database. By default, `$ARENA_DB` or `results/arena.db`.

    Raises:
        ArenaError: There is no database.
    """
    with reading(db) as database:
        for tournament, name, doubt in doubtful_entrants(database):
            _observer.note(f"In {tournament}, {name!r} is nobody's, as {doubt}.")
        return authors.describe_all(database)


def read_author(who: str, *, db: DatabasePath = None) -> dict[str, Any]:
    """Return an author's row of `list_authors`, with the `report` of a failed upload and the `source`.

    Args:
        who: A public name, a real name, an id or an email address. A member stands for their team.
        db: The database.

    Raises:
        ArenaError: There is no such author, or several fit.
    """
    with reading(db) as database:
        return authors.describe_fully(database, authors.require_owner(database, who))


def rename_author(
    who: str, new: str, *, db: DatabasePath = None, _observer: Observer = QUIET
) -> dict[str, Any]:
    """Change an author's public name in ./bots, in every result and on every site, and return their row.

    Args:
        who: As for `read_author`.
        new: The new name.
        db: The database.

    Raises:
        ArenaError: There is no such author, or the name is in use or cannot be a bot's.
    """
    with _changing_names(db, _observer) as database, database.transaction():
        author = authors.require_owner(database, who)
        authors.rename(database, author, new, _observer.note)
        return authors.describe(database, author)


def remove_author(
    who: str, *, undo: bool | None = False, db: DatabasePath = None, _observer: Observer = QUIET
) -> dict[str, Any]:
    """Take an author out of the competition and their name off every page, and return their row.

    Their links stop working, and their bot leaves ./bots. Earlier results stay, under a blank name.

    Args:
        who: As for `read_author`, but that a team must be named itself.
        undo: Bring the author back, with their name, links and bot.
        db: The database.

    Raises:
        ArenaError: There is no such author, or they are already removed, or with `undo` are not.
    """
    with _changing_names(db, _observer) as database, database.transaction():
        person = authors.require_person(database, who)
        author = owner_of(database, person)
        if person.team_id and not undo:
            raise UsageError(
                f"{who} is one of the team {author.name}. Name the team to remove it all, or leave this"
                " member's team blank in the roster, import it, and then remove them."
            )
        (authors.bring_back if undo else authors.remove)(database, author, _observer.note)
        return authors.describe(database, author)


def extend_deadline(
    who: str, *, until: str | datetime, db: DatabasePath = None, _observer: Observer = QUIET
) -> dict[str, Any]:
    """Let one author upload until a later time, and return their row. A running server follows at once.

    Args:
        who: As for `read_author`.
        until: Their deadline, with its time zone, such as "2027-05-03 18:00 Europe/Rome".
        db: The database.

    Raises:
        ArenaError: There is no such author, they have been removed, or the time cannot be read.
    """
    moment = read_deadline(until)
    with writing(db) as database, database.transaction():
        author = authors.require_owner(database, who)
        field.refuse_if_out(author)
        author.extension = deadline_text(moment)
        if not (deadline := recall(database, "deadline")):
            _observer.note("The server was not last started with a deadline, so this counts once it has one.")
        elif moment <= read_deadline(deadline):
            _observer.note(f"That is no more than everybody has: {in_words(read_deadline(deadline))}.")
        return authors.describe(database, author)


def write_ceremony(name: str | None = None, *, out: str | os.PathLike[str], db: DatabasePath = None) -> Path:
    """Write a finished tournament's prize-giving as one page that needs no network, and return its path.

    Args:
        name: The tournament. By default, the latest.
        out: The file to write.
        db: The database.

    Raises:
        ArenaError: The tournament is unfinished or a ladder, or `out` is no safe place.
    """
    path = user_path(out)
    check_private(path)
    if path.is_dir() or not path.absolute().parent.is_dir():
        raise UsageError(f"Cannot write {out}: {'it is a' if path.is_dir() else 'there is no such'} folder.")
    with reading(db) as database:
        if path.exists() and path.samefile(database.path):
            raise UsageError(f"{out} is the database. Name another file.")
        write_whole(path, [ceremony_page(database, find_tournament(database, name))])
    return path


@contextmanager
def _changing_names(db: DatabasePath, observer: Observer) -> Iterator[Database]:
    with writing(db) as database:
        yield database
    refresh_sites(database_path(db), observer.note)
