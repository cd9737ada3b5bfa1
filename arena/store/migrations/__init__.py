"""Format versions. Each is an Alembic revision in `versions`, numbered from 1."""

import sqlite3
from contextlib import AbstractContextManager, closing
from pathlib import Path
from typing import Protocol

from sqlmodel import Session

from arena.errors import ArenaError

VERSION = 2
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
        kept = database.path.with_name(f"{database.path.name}.v{version}.bak")
        with closing(sqlite3.connect(kept)) as copy:
            database.sql.backup(copy)

    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(SCRIPTS).replace("%", "%%"))
    # Alembic reads the version again inside the transaction, so two programs may race to get here.
    with database.transaction():
        config.attributes["connection"] = database.session.connection()
        command.upgrade(config, str(VERSION))
        database.sql.execute(f"PRAGMA application_id = {APPLICATION_ID}")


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
