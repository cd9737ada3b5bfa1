"""What the organiser has said once, and later commands need."""

from typing import Literal

from sqlmodel import Field, SQLModel

from arena.store.database import Database

# The server's address and deadline; the roster's column of teams, and those on it who are no students;
# and the name of the latest final.
Key = Literal["url", "deadline", "teams", "skipped", "final"]


class Remembered(SQLModel, table=True):
    key: str = Field(primary_key=True)
    value: str


def remember(database: Database, key: Key, value: str | None) -> None:
    """Store a value, or forget it. Within a transaction."""
    database.sql.execute("DELETE FROM remembered WHERE key = ?", (key,))
    if value:
        database.sql.execute("INSERT INTO remembered (key, value) VALUES (?, ?)", (key, value))


def recall(database: Database, key: Key) -> str | None:
    row = database.sql.execute("SELECT value FROM remembered WHERE key = ?", (key,)).fetchone()
    return str(row[0]) if row else None
