"""Format versions. Each is an Alembic revision in `versions`, numbered from 1."""

import sqlite3
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Protocol

from sqlmodel import Session

from arena.errors import ArenaError
from arena.store.copying import copying
from arena.store.locks import is_held, lock_of

VERSION = 3
SCRIPTS = Path(__file__).parent
APPLICATION_ID = int.from_bytes(b"CArn")


class Database(Protocol):
    """What a migration needs of an open database."""

    path: Path
    sql: sqlite3.Connection
    session: Session

    def transaction(self) -> AbstractContextManager[None]: ...


def bring_up_to_date(database: Database, create: bool, backup: bool = True) -> None:
    version = _version(database, create)
    if version == VERSION:
        return
    if version and backup:
        _refuse_under_server(database.path)
        _back_up(database, version)

    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(SCRIPTS).replace("%", "%%"))
    # Alembic reads the version again inside the transaction, so two programs may race to get here.
    with database.transaction():
        config.attributes["connection"] = database.session.connection()
        command.upgrade(config, str(VERSION))
        database.sql.execute(f"PRAGMA application_id = {APPLICATION_ID}")


def _refuse_under_server(path: Path) -> None:
    """A server that has an older format open is an older release, which a migration would break."""
    if (lock := lock_of(path, "server")).exists() and is_held(lock):
        raise ArenaError(
            f"{path} needs migrating, but a server of an older release is using it. Stop that first."
        )


def _back_up(database: Database, version: int) -> None:
    path, sql = database.path, database.sql
    kept = path.with_name(f"{path.name}.v{version}.bak")
    sql.execute("BEGIN")
    try:
        if _version(database, create=False) == version:  # or else another program has just migrated it
            with copying(sql, path, kept):
                pass
    except (OSError, sqlite3.OperationalError) as error:
        raise ArenaError(
            f"{path} has an older format, and is left so: it could not first be copied to {kept}"
            f" ({getattr(error, 'strerror', error)}). Check that its folder has room, and can be written."
        ) from error
    finally:
        sql.rollback()


def is_older(sql: sqlite3.Connection) -> bool:
    """Is it one of our databases, in a format that needs migrating?"""
    if sql.execute("PRAGMA application_id").fetchone() != (APPLICATION_ID,):
        return False
    return _stored_version(sql) in map(str, range(1, VERSION))


def _stored_version(sql: sqlite3.Connection) -> str:
    return str(sql.execute("SELECT max(version_num) FROM alembic_version").fetchone()[0])


def _version(database: Database, create: bool) -> int:
    sql = database.sql
    query = "SELECT application_id, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id"
    application, tables = sql.execute(query).fetchone()
    if create and not tables:
        return 0
    if application != APPLICATION_ID:
        raise ArenaError(f"{database.path} is not a Card Arena database.")
    version = _stored_version(sql)
    if version not in map(str, range(1, VERSION + 1)):
        raise ArenaError(
            f"{database.path} has format version {version}, from a newer Card Arena;"
            f" this one reads up to version {VERSION}. Upgrade card-arena."
        )
    return int(version)
