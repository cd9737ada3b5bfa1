"""Authors' links, and the browser sessions that they start. Only hashes of the tokens are stored."""

import secrets
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from typing import NamedTuple

from sqlmodel import Field, SQLModel, UniqueConstraint, col, select

from arena.store.database import Database

SESSION_LIFE = timedelta(days=90)
DEFAULT_URL = "http://127.0.0.1:8000"

_MOST_SESSIONS = 20  # for each person
_HOLDER = (
    "SELECT owner.id, owner.name, person.id FROM {} JOIN author AS person ON person.id = author_id"
    " JOIN author AS owner ON owner.id = coalesce(person.team_id, person.id)"
    " WHERE owner.removed IS NULL AND token_hash = ?"
)


class Link(SQLModel, table=True):
    """It belongs to a person, and never to a team."""

    __table_args__ = (UniqueConstraint("token_hash"),)

    author_id: int = Field(foreign_key="author.id", ondelete="CASCADE", primary_key=True)
    token_hash: bytes


class SessionRow(SQLModel, table=True):
    """It belongs to a link, so replacing or revoking the link ends it."""

    __tablename__ = "session"

    token_hash: bytes = Field(primary_key=True)
    author_id: int = Field(foreign_key="link.author_id", ondelete="CASCADE", index=True)
    started_at: datetime


class Holder(NamedTuple):
    """The author whom a token stands for, which is the person's team if they are in one."""

    id: int
    name: str
    person: int


def _new_token() -> str:
    # Letters and digits alone, as chat programs cut a trailing - or _ from a link.
    return secrets.token_hex(20)


def _hash(token: str) -> bytes:
    """A token has 160 random bits, so it needs neither salt nor a slow hash."""
    return sha256(token.encode(errors="replace")).digest()


def link_address(url: str, token: str) -> str:
    return f"{url}/join/{token}"


def has_link(database: Database, person: int) -> bool:
    return bool(database.sql.execute("SELECT 1 FROM link WHERE author_id = ?", (person,)).fetchone())


def link_mark(database: Database, person: int) -> str:
    """Something that tells a person's link from their others, and gives nothing of it away."""
    row = database.sql.execute("SELECT token_hash FROM link WHERE author_id = ?", (person,)).fetchone()
    return sha256(row[0]).hexdigest()[:12] if row else ""


def has_session(database: Database, person: int) -> bool:
    return bool(database.sql.execute("SELECT 1 FROM session WHERE author_id = ?", (person,)).fetchone())


def replace_link(database: Database, person: int) -> str:
    """Within a transaction. Returns the new token, which cannot be read again."""
    revoke_link(database, person)
    token = _new_token()
    database.sql.execute("INSERT INTO link (author_id, token_hash) VALUES (?, ?)", (person, _hash(token)))
    return token


def revoke_link(database: Database, person: int) -> None:
    """Within a transaction."""
    database.sql.execute("DELETE FROM link WHERE author_id = ?", (person,))


def link_holder(database: Database, token: str) -> Holder | None:
    row = database.sql.execute(_HOLDER.format("link"), (_hash(token),)).fetchone()
    return Holder(*row) if row else None


def start_session(database: Database, person: int) -> str:
    """Within a transaction. Returns its token. The person's oldest sessions make room."""
    query = select(SessionRow).where(SessionRow.author_id == person)
    for old in database.session.exec(
        query.order_by(col(SessionRow.started_at).desc()).offset(_MOST_SESSIONS - 1)
    ):
        database.session.delete(old)
    token = _new_token()
    database.session.add(SessionRow(token_hash=_hash(token), author_id=person, started_at=datetime.now(UTC)))
    return token


def end_session(database: Database, token: str) -> None:
    """Within a transaction."""
    database.sql.execute("DELETE FROM session WHERE token_hash = ?", (_hash(token),))


def session_holder(database: Database, token: str) -> Holder | None:
    row = database.sql.execute(
        _HOLDER.format("session") + " AND started_at > datetime('now', ?)",
        (_hash(token), f"-{SESSION_LIFE.days} days"),
    ).fetchone()
    return Holder(*row) if row else None
