"""What authors ask of the server, queued for its checker: uploads, and reviews."""

from datetime import UTC, datetime
from typing import Any

from sqlmodel import JSON, Field, SQLModel, UniqueConstraint, col, func, select

from arena.store.database import Database

OPEN = ("waiting", "checking")
MOST_DRAFT_BYTES = 200_000  # of a failed upload that is kept, for its author to mend in the browser

_NULLABLE_JSON: Any = JSON(none_as_null=True)


class Upload(SQLModel, table=True):
    """A file, or a request to go back to a version. Ids rise in the order of receipt."""

    __table_args__ = (UniqueConstraint("author_id", "number"),)

    id: int = Field(default=None, primary_key=True)
    author_id: int = Field(foreign_key="author.id", ondelete="CASCADE")
    number: int  # among its author's uploads, from 1
    received_at: datetime
    file: str | None = None  # its name, or None when going back
    size: int = 0
    status: str = Field(default="waiting", index=True)  # then checking; then accepted, failed or superseded
    version: int | None = None  # that it became, or goes back to
    # The check's JSON. While the check runs it holds the steps so far, and its `ok` is None.
    report: dict[str, Any] | None = Field(default=None, sa_type=_NULLABLE_JSON)

    @property
    def is_open(self) -> bool:
        return self.status in OPEN

    def to_dict(self) -> dict[str, Any]:
        return {
            "upload": self.number,
            "received_at": self.received_at.isoformat(timespec="milliseconds"),
            "file": self.file,
            "size": self.size,
            "status": self.status,
            "version": self.version,
            "report": self.report,
        }


class UploadFile(SQLModel, table=True):
    """Apart from its upload, or each step of the check would write the bytes again."""

    __tablename__ = "upload_file"

    upload_id: int = Field(foreign_key="upload.id", ondelete="CASCADE", primary_key=True)
    content: bytes


class Review(SQLModel, table=True):
    author_id: int = Field(foreign_key="author.id", ondelete="CASCADE", primary_key=True)
    version: int = Field(primary_key=True)
    result: dict[str, Any] | None = Field(default=None, sa_type=_NULLABLE_JSON)  # None until it is made


def add_upload(
    database: Database,
    author_id: int,
    received_at: datetime,
    file: str | None = None,
    content: bytes = b"",
    version: int | None = None,
) -> Upload:
    """Within a transaction."""
    query = "SELECT coalesce(max(number), 0) + 1 FROM upload WHERE author_id = ?"
    (number,) = database.sql.execute(query, (author_id,)).fetchone()
    upload = Upload(
        author_id=author_id,
        number=number,
        received_at=received_at,
        file=file,
        size=len(content),
        version=version,
    )
    database.session.add(upload)
    database.session.flush()
    if file is not None:
        insert = "INSERT INTO upload_file (upload_id, content) VALUES (?, ?)"
        database.sql.execute(insert, (upload.id, content))
    return upload


def close_upload(database: Database, upload: Upload, status: str, keep_file: bool = False) -> None:
    """Within a transaction. Of an author's closed uploads, at most this one keeps its file."""
    upload.status = status
    database.session.flush()
    database.sql.execute(
        "DELETE FROM upload_file WHERE upload_id IN"
        " (SELECT id FROM upload WHERE author_id = ? AND id <= ? AND status NOT IN (?, ?))",
        (upload.author_id, upload.id - keep_file, *OPEN),
    )


def find_upload(database: Database, author_id: int, number: int) -> Upload | None:
    query = select(Upload).where(Upload.author_id == author_id, Upload.number == number)
    return database.session.exec(query).first()


def uploads_of(database: Database, author_id: int, most: int | None = None) -> list[Upload]:
    """Newest first."""
    query = select(Upload).where(Upload.author_id == author_id).order_by(col(Upload.number).desc())
    return list(database.session.exec(query.limit(most)))


def open_uploads(database: Database) -> list[Upload]:
    """Oldest first."""
    query = select(Upload).where(col(Upload.status).in_(OPEN)).order_by(col(Upload.id))
    return list(database.session.exec(query))


def count_open(database: Database, before: Upload | None = None) -> int:
    query = "SELECT count(*) FROM upload WHERE status IN (?, ?) AND id < coalesce(?, id + 1)"
    return int(database.sql.execute(query, (*OPEN, before and before.id)).fetchone()[0])


def count_since(database: Database, author_id: int, moment: datetime) -> int:
    query = select(func.count()).where(
        Upload.author_id == author_id, Upload.received_at >= moment.astimezone(UTC)
    )
    return database.session.exec(query).one()


def is_superseded(database: Database, upload: Upload) -> bool:
    query = "SELECT 1 FROM upload WHERE author_id = ? AND number > ? AND status = 'accepted'"
    return bool(database.sql.execute(query, (upload.author_id, upload.number)).fetchone())


def read_file(database: Database, upload: Upload) -> bytes | None:
    row = database.sql.execute("SELECT content FROM upload_file WHERE upload_id = ?", (upload.id,)).fetchone()
    return row[0] if row else None


def version_bytes(database: Database, author_id: int) -> int:
    query = "SELECT coalesce(sum(size), 0) FROM version WHERE author_id = ?"
    return int(database.sql.execute(query, (author_id,)).fetchone()[0])


def stored_bytes(database: Database, author_id: int) -> int:
    """Of the author's versions, and of the uploads that may become versions."""
    query = "SELECT coalesce(sum(size), 0) FROM upload WHERE author_id = ? AND status IN (?, ?)"
    (waiting,) = database.sql.execute(query, (author_id, *OPEN)).fetchone()
    return version_bytes(database, author_id) + int(waiting)


def reviews_of(database: Database, author_id: int) -> set[int]:
    """The versions whose review was asked for."""
    query = "SELECT version FROM review WHERE author_id = ?"
    return {version for (version,) in database.sql.execute(query, (author_id,))}


def ask_for_review(database: Database, author_id: int, version: int) -> None:
    """Within a transaction. Asking again changes nothing."""
    insert = "INSERT OR IGNORE INTO review (author_id, version) VALUES (?, ?)"
    database.sql.execute(insert, (author_id, version))


def wanted_reviews(database: Database) -> list[tuple[int, int]]:
    """Each author's id and version, in the order of asking."""
    query = "SELECT author_id, version FROM review WHERE result IS NULL ORDER BY rowid"
    return database.sql.execute(query).fetchall()
