"""What an organiser sees and mends of the authors: finding one, renaming and removing."""

from datetime import UTC
from itertools import count
from typing import Any

from arena.entries import field
from arena.entries.check import stored_reason
from arena.entries.people import Person, is_known_as
from arena.errors import UsageError, suggest
from arena.observer import Note
from arena.sources.names import file_safe_name, name_key
from arena.store import links, uploads, versions
from arena.store.database import Database
from arena.store.tournaments import read_source
from arena.store.versions import Author
from arena.text import listed

_MOST_SOURCE_BYTES = uploads.MOST_DRAFT_BYTES


def find_person(database: Database, who: str) -> Author | None:
    """Find them by public name, or else by real name, id or address. Raise UsageError if several fit."""
    if author := versions.find_author(database, who):
        return author
    found = [
        author
        for author in versions.all_authors(database)
        if name_key(who) == name_key(author.removed or "")
        or is_known_as(Person(author.real_name or "", author.ids), who)
    ]
    if len(found) > 1:
        options = listed([f"{it.name} ({it.student_id or 'no id'})" for it in found], 10)
        raise UsageError(f"{who!r} could be {options}. Give the public name or the id.")
    return next(iter(found), None)


def require_person(database: Database, who: str) -> Author:
    if person := who.strip() and find_person(database, who):
        return person
    authors = versions.all_authors(database)
    known = [name for author in authors for name in (author.name, author.real_name) if name]
    hint = suggest(who, known) if known else "`arena import` and `arena invite` add authors."
    raise UsageError(f"{database.path} has no author called {who!r}. {hint}")


def require_owner(database: Database, who: str) -> Author:
    """Find whose bot is meant: a member stands for their team."""
    return versions.owner_of(database, require_person(database, who))


def describe_all(database: Database) -> list[dict[str, Any]]:
    """One row for each team that has members, and for each person who is in none."""
    authors = versions.all_authors(database)
    teams = {author.team_id for author in authors}
    return [describe(database, it) for it in authors if not it.team_id and (not it.is_team or it.id in teams)]


def describe(database: Database, author: Author) -> dict[str, Any]:
    members = [
        {
            "name": person.real_name or (person.name if author.is_team else None),
            "id": person.student_id,
            "invited": links.has_link(database, person.id),
            "signed_in": links.has_session(database, person.id),
        }
        for person in versions.members_of(database, author)
    ]
    latest = next(iter(uploads.uploads_of(database, author.id, 1)), None)
    status, reason = _status(author, members, latest)
    return {
        "author": author.name,
        "members": members,
        "status": status,
        "version": author.current,
        "last_upload": latest and latest.received_at.astimezone(UTC).isoformat(timespec="seconds"),
        "reason": reason,
        "extension": author.extension,
    }


def _status(
    author: Author, members: list[dict[str, Any]], latest: uploads.Upload | None
) -> tuple[str, str | None]:
    if author.removed:
        return "removed", f"it was called {author.removed}"
    if author.disqualified is not None:
        return "disqualified", author.disqualified or None
    if latest and latest.is_open:
        return "waiting", latest.problem
    if author.problem:
        return "stuck", author.problem
    if author.current:
        return "playing", None
    is_unheard = not latest and any(it["invited"] for it in members)
    return "not signed in" if is_unheard and not any(it["signed_in"] for it in members) else "no bot", None


def describe_fully(database: Database, author: Author) -> dict[str, Any]:
    """Add the report of the upload that it is stuck on, and its `source` or else the current version's."""
    latest = next(iter(uploads.uploads_of(database, author.id, 1)), None)
    failed = latest if latest and author.problem and author.problem == stored_reason(latest.report) else None
    file, code = None, None
    if failed and (failed.file or "").lower().endswith(".py"):
        file, code = failed.file, uploads.read_file(database, failed)
    elif author.current and not failed:
        version = versions.require_version(database, author, author.current)
        if version.size <= _MOST_SOURCE_BYTES:
            source = read_source(database, version.sha256)
            file, code = version.main, None if source.is_wasm else source.files[source.main_file]
    shown = None if code is None else {"file": file, "text": code.decode(errors="replace")}
    return describe(database, author) | {"report": failed and failed.report, "source": shown}


def rename(database: Database, author: Author, new: str, note: Note) -> None:
    """Within a transaction. A removed author gets the name on coming back."""
    new = file_safe_name(new)
    if field.name_in_use(database, new, but=author):
        raise UsageError(f"The name {new!r} is in use, or looks like one that is.")
    if author.removed:
        author.removed = new
    elif new != author.name:
        author.alias = author.alias or author.name
        field.rename(database, {author.id: new}, note)


def remove(database: Database, author: Author, note: Note) -> None:
    """Take an author out of the competition, and their name off its results. Within a transaction."""
    if author.removed:
        raise UsageError(f"{author.removed} is already removed.")
    name, current = author.name, author.current
    field.withdraw(database, author, note)
    author.alias, author.removed, author.removed_version = author.alias or name, name, current
    blanks = (f"removed-{number}" for number in count(author.id))
    field.rename(
        database, {author.id: next(it for it in blanks if not field.name_in_use(database, it))}, note
    )
    _seat_on_ladders(database, author, None)


def bring_back(database: Database, author: Author, note: Note) -> None:
    """Undo `remove`, and enter the version that was current then. Within a transaction."""
    if not (name := author.removed):
        raise UsageError(f"{author.name} is not removed.")
    author.removed = None
    rename(database, author, name, note)
    field.restore(database, author, author.removed_version, note)
    _seat_on_ladders(database, author, author.current)


def _seat_on_ladders(database: Database, author: Author, version: int | None) -> None:
    """A ladder would do this itself, but its standings can be read before it is next played."""
    database.sql.execute(
        "UPDATE entrant SET retired = number IS NOT (SELECT max(number) FROM entrant AS own"
        " WHERE own.tournament_id = entrant.tournament_id AND author_id = :author AND version = :version)"
        " WHERE author_id = :author AND tournament_id IN (SELECT tournament_id FROM ladder)",
        {"author": author.id, "version": version},
    )
