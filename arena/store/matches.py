"""Unrated matches: what authors ask for, and the latest few results."""

import json
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import Any

from sqlmodel import JSON, Field, SQLModel, UniqueConstraint, col, func, select

from arena.engine.record import Exported
from arena.store.database import Database
from arena.store.uploads import MOST_DRAFT_BYTES, NULLABLE_JSON

MATCHES_KEPT = 5  # for each author

_OPEN = ("waiting", "playing")
_COUNTED_FOR = timedelta(days=2)  # longer than a day in any time zone


class Match(SQLModel, table=True):
    """An author's draft or version against one rival. Ids rise in the order of receipt."""

    __table_args__ = (UniqueConstraint("author_id", "number"),)

    id: int = Field(default=None, primary_key=True)
    author_id: int = Field(foreign_key="author.id", ondelete="CASCADE")
    number: int = 0  # among its author's matches, from 1
    received_at: datetime
    # Then playing, and finished or failed. At last dropped: only its row stays, to count for the quota.
    status: str = Field(default="waiting", index=True)
    file: str | None = None  # the draft's name
    digest: str | None = None  # of the draft
    typed: bool = False  # whether the draft came from the editor
    version: int | None = None  # that plays, if no draft does
    house: str | None = None  # the rival, if it is a house bot
    rival_id: int | None = None  # or else its author, who may be this one
    rival_version: int | None = None  # another author's is the current one, and so is set as play starts
    game: str | None = None  # these two narrow the ladder's divisions
    players: str | None = None
    seed: str
    result: dict[str, Any] | None = Field(default=None, sa_type=NULLABLE_JSON)

    @property
    def is_open(self) -> bool:
        return self.status in _OPEN

    @property
    def rival(self) -> tuple[str | None, int | None, int | None]:
        """The rival as it was asked for."""
        return self.house, self.rival_id, self.rival_version if self.rival_id == self.author_id else None


class MatchFile(SQLModel, table=True):
    """The draft. Once it has played, it stays only if it is small."""

    __tablename__ = "match_file"

    match_id: int = Field(foreign_key="match.id", ondelete="CASCADE", primary_key=True)
    content: bytes


class MatchGame(SQLModel, table=True):
    """A game that is kept to be watched, as an export that holds nothing private of the rival."""

    __tablename__ = "match_game"

    match_id: int = Field(foreign_key="match.id", ondelete="CASCADE", primary_key=True)
    number: int = Field(primary_key=True)
    record: dict[str, Any] = Field(sa_type=JSON)


def add_match(database: Database, match: Match, draft: bytes | None) -> Match:
    """Number it and store it, within a transaction. The author's oldest matches make room."""
    execute, author_id = database.sql.execute, match.author_id
    query = "SELECT coalesce(max(number), 0) + 1 FROM match WHERE author_id = ?"
    (match.number,) = execute(query, (author_id,)).fetchone()
    old = select(Match).where(Match.author_id == author_id, Match.number <= match.number - MATCHES_KEPT)
    for each in database.session.exec(old).all():
        if each.received_at < match.received_at - _COUNTED_FOR:
            database.session.delete(each)
        elif each.status != "dropped":
            each.status, each.result = "dropped", None
            execute("DELETE FROM match_file WHERE match_id = ?", (each.id,))
            execute("DELETE FROM match_game WHERE match_id = ?", (each.id,))
    database.session.add(match)
    database.session.flush()
    if draft is not None:
        execute("INSERT INTO match_file (match_id, content) VALUES (?, ?)", (match.id, draft))
    return match


def close_match(database: Database, id: int, result: dict[str, Any], games: Iterable[Exported] = ()) -> None:
    """Store how a match ended, within a transaction. It has failed if the result names a `problem`."""
    status = "failed" if result.get("problem") else "finished"
    update = "UPDATE match SET status = ?, result = ? WHERE id = ? AND status IN (?, ?)"
    if database.sql.execute(update, (status, json.dumps(result), id, *_OPEN)).rowcount:
        database.sql.executemany(
            "INSERT INTO match_game (match_id, number, record) VALUES (?, ?, ?)",
            [(id, game["id"], json.dumps(game, separators=(",", ":"))) for game in games],
        )
        delete = "DELETE FROM match_file WHERE match_id = ? AND length(content) > ?"
        database.sql.execute(delete, (id, MOST_DRAFT_BYTES))


def matches_of(database: Database, author_id: int) -> list[Match]:
    """The author's kept matches, newest first."""
    query = select(Match).where(Match.author_id == author_id, Match.status != "dropped")
    newest_first = query.order_by(col(Match.number).desc()).execution_options(populate_existing=True)
    return list(database.session.exec(newest_first))


def open_matches(database: Database) -> list[tuple[int, int]]:
    """Each open match's id and its author's, oldest first."""
    query = "SELECT id, author_id FROM match WHERE status IN (?, ?) ORDER BY id"
    return database.sql.execute(query, _OPEN).fetchall()


def count_ahead(database: Database, match: Match) -> int:
    """How many earlier matches have yet to start."""
    query = "SELECT count(*) FROM match WHERE status = 'waiting' AND id < ?"
    return int(database.sql.execute(query, (match.id,)).fetchone()[0])


def count_since(database: Database, author_id: int, moment: datetime) -> int:
    query = select(func.count()).where(
        Match.author_id == author_id, Match.received_at >= moment.astimezone(UTC)
    )
    return database.session.exec(query).one()


def read_draft(database: Database, match: Match) -> bytes | None:
    row = database.sql.execute("SELECT content FROM match_file WHERE match_id = ?", (match.id,)).fetchone()
    return row[0] if row else None


def read_games(database: Database, match: Match, number: int | None = None) -> list[dict[str, Any]]:
    """Its kept games in order, or only the one with that number."""
    query = (
        "SELECT record FROM match_game WHERE match_id = ? AND number = coalesce(?, number) ORDER BY number"
    )
    return [json.loads(record) for (record,) in database.sql.execute(query, (match.id, number))]
