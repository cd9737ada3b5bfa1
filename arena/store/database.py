"""Opening the database, changing it in transactions, and explaining its failures."""

import os
import re
import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path, PurePath

from sqlalchemy.exc import DBAPIError
from sqlalchemy.pool import StaticPool
from sqlmodel import Session, create_engine

from arena.errors import ArenaError
from arena.files import user_path
from arena.store import migrations, schema

DatabasePath = str | os.PathLike[str] | None

_BUSY_SECONDS = 60


def database_path(db: DatabasePath = None) -> Path:
    return user_path(db or os.environ.get("ARENA_DB") or "results/arena.db")


class Database:
    """One connection, seen two ways: `session` for the few rows, and `sql` for the millions."""

    def __init__(self, path: Path, sql: sqlite3.Connection) -> None:
        self.path = path
        self.sql = sql
        # Ctrl-C can leave a connection checked out, and resetting it after we close would print a traceback.
        engine = create_engine(
            "sqlite://", creator=lambda: sql, poolclass=StaticPool, pool_reset_on_return=None
        )
        self.session = Session(engine, expire_on_commit=False, autoflush=False)
        self.session.connection()  # SQLAlchemy's first use rolls back, so it must come before any BEGIN

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.session.connection()
        _patiently(self.sql, "BEGIN IMMEDIATE")
        try:
            yield
            self.session.flush()
            _patiently(self.sql, "COMMIT")
            self.session.commit()
        except BaseException:
            self.session.rollback()
            self.sql.rollback()
            raise


@contextmanager
def reading(db: DatabasePath = None) -> Iterator[Database]:
    """The database as it stands now, whatever a run adds meanwhile."""
    with _opened(database_path(db), create=False, only_reads=True) as database:
        database.sql.execute("BEGIN")
        yield database


@contextmanager
def writing(db: DatabasePath = None, *, create: bool = False) -> Iterator[Database]:
    with _opened(database_path(db), create) as database:
        # In WAL mode readers and the writer do not block each other.
        _patiently(database.sql, "PRAGMA journal_mode = WAL")
        database.sql.execute("PRAGMA synchronous = NORMAL")
        try:
            yield database
        finally:
            # Leave one plain file. If another run has it open, that one will.
            with suppress(sqlite3.Error):
                database.sql.rollback()
                database.sql.execute("PRAGMA busy_timeout = 0")
                database.sql.execute("PRAGMA journal_mode = DELETE")


@contextmanager
def scratch() -> Iterator[Database]:
    """An empty database in memory."""
    with explaining(Path(":memory:")), closing(sqlite3.connect(":memory:", isolation_level=None)) as sql:
        database = Database(Path(":memory:"), sql)
        with closing(database.session):
            with database.transaction():
                schema.create(sql)
            yield database


def exists(path: Path) -> bool:
    return path.exists() and (path.is_dir() or path.stat().st_size > 0)


@contextmanager
def as_it_is(path: Path) -> Iterator[sqlite3.Connection]:
    """A read transaction on a database of any format, which is not brought up to date."""
    _check_path(path, create=False)
    with explaining(path), closing(_connect(path, create=False)) as sql:
        sql.execute("BEGIN")
        _patiently(sql, "SELECT count(*) FROM sqlite_master")
        if sql.execute("PRAGMA application_id").fetchone() != (migrations.APPLICATION_ID,):
            raise ArenaError(f"{path} is not a Card Arena database.")
        yield sql


def _check_path(path: Path, create: bool) -> None:
    if path.is_dir():
        raise ArenaError(f"{path} is a folder, not a Card Arena database.")
    if not (create or exists(path)):
        raise ArenaError(f"There is no database at {path}. `arena run` makes one, and --db names another.")


@contextmanager
def _opened(path: Path, create: bool, only_reads: bool = False) -> Iterator[Database]:
    _check_path(path, create)
    if create:
        path.parent.mkdir(parents=True, exist_ok=True)
    with explaining(path), ExitStack() as stack:
        sql = stack.enter_context(closing(_connect(path, create)))
        _patiently(sql, "PRAGMA schema_version")
        is_copy = only_reads and not _is_writable(path) and migrations.is_older(sql)
        if is_copy:
            # It cannot be migrated where it lies. SQLite removes a database without a name when it closes.
            original, sql = sql, stack.enter_context(closing(sqlite3.connect("", isolation_level=None)))
            original.backup(sql)
            original.close()
        database = Database(path, sql)
        stack.enter_context(closing(database.session))
        if create and schema.is_empty(sql):
            with database.transaction():
                schema.create(sql)
        migrations.bring_up_to_date(database, create, backup=not is_copy)
        sql.execute("PRAGMA foreign_keys = ON")
        yield database


def _is_writable(path: Path) -> bool:
    return os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)


@contextmanager
def explaining(path: Path) -> Iterator[None]:
    """Turn SQLite's errors into an ArenaError about that file."""
    try:
        yield
    except Exception as error:
        # Ctrl-C inside SQLAlchemy leaves it broken, and the errors of clearing up would hide the cause.
        cause: BaseException | None = error
        while cause := cause and cause.__context__:
            if isinstance(cause, KeyboardInterrupt):
                raise cause from None
        if isinstance(error, (DBAPIError, sqlite3.Error)):
            raise _explained(path, error.orig if isinstance(error, DBAPIError) else error) from error
        raise


def _connect(path: Path, create: bool) -> sqlite3.Connection:
    if sqlite3.sqlite_version_info < (3, 25):  # for window functions
        raise ArenaError(f"Card Arena needs SQLite 3.25 or later, and Python has {sqlite3.sqlite_version}.")
    uri = f"{file_uri(path.resolve())}?mode={'rwc' if create else 'rw'}"
    if not create and not os.access(path.parent, os.W_OK) and not Path(f"{path}-wal").exists():
        uri = f"{file_uri(path.resolve())}?mode=ro{'&immutable=1' if _is_wal(uri) else ''}"
    return sqlite3.connect(uri, uri=True, isolation_level=None, timeout=1, cached_statements=256)


def file_uri(path: PurePath) -> str:
    """SQLite allows no host in a URI, so the server of a UNC path goes in the path."""
    return re.sub(r"^file://(?!/)", "file:////", path.as_uri())


def _is_wal(uri: str) -> bool:
    """In a read-only folder, a database left in WAL mode cannot be opened in the ordinary way."""
    try:
        with closing(sqlite3.connect(uri, uri=True)) as sql:
            sql.execute("PRAGMA schema_version")
    except sqlite3.OperationalError:
        return True
    return False


def _patiently(sql: sqlite3.Connection, statement: str) -> None:
    """Wait for another writer in short steps, as SQLite's own wait is deaf to Ctrl-C."""
    deadline = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            sql.execute(statement)
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.02)


def _explained(path: Path, error: BaseException | None) -> ArenaError:
    problems = {
        sqlite3.SQLITE_NOTADB: "is not a Card Arena database",
        sqlite3.SQLITE_CORRUPT: "is damaged",
        sqlite3.SQLITE_FULL: "cannot be written: the disk is full",
        sqlite3.SQLITE_IOERR: "cannot be written or read: the disk is full or failing",
        sqlite3.SQLITE_READONLY: "is read-only",
        sqlite3.SQLITE_CANTOPEN: "cannot be opened: check that you may write to it and to its folder",
        sqlite3.SQLITE_BUSY: "is locked by another program",
    }
    problem = problems.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, f"cannot be used: {error}")
    return ArenaError(f"{path} {problem}.")
