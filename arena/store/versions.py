"""Authors, and every accepted version of their bots."""

from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from sqlmodel import JSON, Field, SQLModel, UniqueConstraint, col, select

from arena.errors import UsageError, suggest
from arena.sources.find import Lookup
from arena.sources.house import HOUSE
from arena.sources.names import file_safe_name, name_key, split_version
from arena.sources.source import Entry
from arena.store.database import Database, DatabasePath, database_path, exists, reading
from arena.store.tournaments import read_source


class Author(SQLModel, table=True):
    """A person or a team. A person who is in a team has no bot of their own for that long."""

    __table_args__ = (UniqueConstraint("key"),)

    id: int = Field(default=None, primary_key=True)
    name: str  # public, and the name of the bot
    key: str  # its `name_key`
    real_name: str | None = None  # private
    student_id: str | None = None  # private
    ids: dict[str, str] = Field(default_factory=dict, sa_type=JSON)  # private: all that are known, by kind
    on_roster: bool = False
    disqualified: str | None = None  # the reason, which may be empty
    current: int | None = None  # the version that ./bots holds
    pending: bool = False  # whether that version has yet to be written there
    problem: str | None = None  # private: why the latest entry was not accepted
    failed_edit: str | None = None  # what was checked then, so that it is not checked again
    alias: str | None = None  # as the roster last gave it, so that an old roster undoes no rename
    former_names: list[str] = Field(default_factory=list, sa_type=JSON)  # private
    team_id: int | None = None  # of a person who is in one
    team_label: str | None = None  # of a team: what the roster calls it
    removed: str | None = None  # private: the name that it had then
    removed_version: int | None = None  # the one that was current then
    extension: str | None = None  # its own deadline, as the organiser wrote it
    handed_in: bool = False  # anything, in or since the latest download
    late: bool = False  # whether the current version was
    late_known: bool = False  # whether a course system said so, either way

    @property
    def is_team(self) -> bool:
        return self.team_label is not None


class Version(SQLModel, table=True):
    author_id: int = Field(foreign_key="author.id", ondelete="CASCADE", primary_key=True)
    number: int = Field(primary_key=True)
    sha256: str
    main: str
    games: list[str] = Field(sa_type=JSON)
    hears_game_over: bool
    size: int  # bytes
    created_at: datetime = Field(default_factory=lambda: datetime.now(UTC))
    late: bool = False


def _fresh(database: Database, query: Any) -> list[Any]:
    """Other processes change these rows, so what the session remembers of them will not do."""
    database.session.flush()
    return list(database.session.exec(query.execution_options(populate_existing=True)))


def all_authors(database: Database) -> list[Author]:
    """By name."""
    return _fresh(database, select(Author).order_by(col(Author.key)))


def find_author(database: Database, name: str) -> Author | None:
    key = name_key(name).encode(errors="replace").decode()
    return next(iter(_fresh(database, select(Author).where(Author.key == key))), None)


def author_by_id(database: Database, id: int) -> Author:
    database.session.flush()
    return database.session.get_one(Author, id, populate_existing=True)


def members_of(database: Database, author: Author) -> list[Author]:
    """The people of a team, in the order in which they became known, or else the one person."""
    query = select(Author).where(Author.team_id == author.id).order_by(col(Author.id))
    return _fresh(database, query) if author.is_team else [author]


def owner_of(database: Database, person: Author) -> Author:
    """Whose bot is this person's: their team's, or else their own."""
    return author_by_id(database, person.team_id) if person.team_id else person


def require_author(database: Database, name: str) -> Author:
    if author := find_author(database, name):
        return author
    known = [author.name for author in all_authors(database)]
    hint = suggest(name, known) if known else "`arena submit` and `arena import` record versions."
    raise UsageError(f"{database.path} has no author called {name!r}. {hint}")


def author_of(database: Database, bot: str) -> Author | None:
    """The author behind `ada` or `ada@2`."""
    version = split_version(bot)
    return find_author(database, bot) or (find_author(database, version[0]) if version else None)


def add_author(database: Database, name: str) -> Author:
    """Within a transaction. Raises UsageError for a name that is taken, or that no file could bear."""
    name = file_safe_name(name)
    if name_key(name) in HOUSE:
        raise UsageError(f"The name {name!r} belongs to a house bot.")
    if find_author(database, name):
        raise UsageError(f"There is already an author called {name!r}.")
    author = Author(name=name, key=name_key(name))
    database.session.add(author)
    database.session.flush()
    return author


def versions_of(database: Database, author: Author) -> list[Version]:
    """Oldest first."""
    query = select(Version).where(Version.author_id == author.id)
    return _fresh(database, query.order_by(col(Version.number)))


def find_version(database: Database, author: Author, sha256: str) -> Version | None:
    query = select(Version).where(Version.author_id == author.id, Version.sha256 == sha256)
    return next(iter(_fresh(database, query)), None)


def require_version(database: Database, author: Author, number: int) -> Version:
    versions = versions_of(database, author)
    if not 1 <= number <= len(versions):
        latest = f"the latest is {len(versions)}" if versions else "none has been accepted"
        raise UsageError(f"{author.name} has no version {number}: {latest}.")
    return versions[number - 1]


def current_versions(database: Database) -> list[tuple[Author, Version]]:
    """Of every author who has a bot now, by name. The disqualified are among them."""
    query = select(Author, Version).where(Version.author_id == Author.id, Version.number == Author.current)
    return [(author, version) for author, version in _fresh(database, query.order_by(col(Author.key)))]


def add_version(
    database: Database, author: Author, entry: Entry, games: Iterable[str], hears_game_over: bool, late: bool
) -> Version:
    """Within a transaction. A source that the author has sent before keeps its number and its date."""
    source = entry.source
    if version := find_version(database, author, source.sha256):
        version.main = entry.main
        return version
    version = Version(
        author_id=author.id,
        number=len(versions_of(database, author)) + 1,
        sha256=source.sha256,
        main=entry.main,
        games=list(games),
        hears_game_over=hears_game_over,
        size=sum(map(len, source.files.values())),
        late=late,
    )
    database.session.add(version)
    database.sql.executemany(
        "INSERT OR IGNORE INTO source_file (sha256, path, content) VALUES (?, ?, ?)",
        ((source.sha256, path, data) for path, data in source.files.items()),
    )
    return version


def version_entry(database: Database, author: Author, number: int) -> Entry:
    """A stored version as a bot, called `ada@2`."""
    version, name = require_version(database, author, number), f"{author.name}@{number}"
    return Entry(name, read_source(database, version.sha256), version.main, Path(name))


def version_lookup(db: DatabasePath = None) -> Lookup:
    """What `find_bots` needs to find `ada@2`. The database is opened only for such a name."""

    def lookup(name: str, number: int) -> Entry:
        path = database_path(db)
        if not exists(path):
            raise UsageError(f"{name}@{number} is not a file, and there are no versions: {path} is missing.")
        with reading(path) as database:
            return version_entry(database, require_author(database, name), number)

    return lookup
