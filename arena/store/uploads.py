"""What authors ask of the server, queued for its checker: uploads, and reviews."""

from datetime import UTC, datetime
from typing import Any

from sqlmodel import JSON, Field, SQLModel, UniqueConstraint, col, func, select

from arena.store.database import Database

OPEN = ("waiting", "checking", "held")
HELD = (
    "A fault of the server, and not of your bot, holds this upload back. It is stored, and will be tried"
    " again once the organiser has mended that."
)
MOST_DRAFT_BYTES = 200_000  # of a failed upload that is kept, for its author to mend in the browser

NULLABLE_JSON: Any = JSON(none_as_null=True)


class Upload(SQLModel, table=True):
    """A file, or a request to go back to a version. Ids rise in the order of receipt."""

    __table_args__ = (UniqueConstraint("author_id", "number"),)

    id: int = Field(default=None, primary_key=True)
    author_id: int = Field(foreign_key="author.id", ondelete="CASCADE")
    number: int  # among its author's uploads, from 1
    received_at: datetime
    file: str | None = None  # its name, or None when going back
    size: int = 0
    digest: str | None = None  # the SHA-256 of the file
    # Then checking, or held by a fault of the server. At last accepted, failed or superseded.
    status: str = Field(default="waiting", index=True)
    version: int | None = None  # that it became, or goes back to
    # The check's JSON. While the check runs it holds the steps so far, and its `ok` is None.
    report: dict[str, Any] | None = Field(default=None, sa_type=NULLABLE_JSON)

    @property
    def is_open(self) -> bool:
        return self.status in OPEN

    @property
    def problem(self) -> str | None:
        return HELD if self.status == "held" else None

    def to_dict(self) -> dict[str, Any]:
        return {
            "upload": self.number,
            "received_at": self.received_at.isoformat(timespec="milliseconds"),
            "file": self.file,
            "size": self.size,
            "status": "waiting" if self.problem else self.status,  # a client takes any other for the end
            "problem": self.problem,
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
    # None until it is made, and empty while a fault of the server holds it back.
    result: dict[str, Any] | None = Field(default=None, sa_type=NULLABLE_JSON)


def add_upload(
    database: Database,
    author_id: int,
    received_at: datetime,
    file: str | None = None,
    content: bytes = b"",
    version: int | None = None,
    digest: str | None = None,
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
        digest=digest,
    )
    database.session.add(upload)
    database.session.flush()
    if file is not None:
        insert = "INSERT INTO upload_file (upload_id, content) VALUES (?, ?)"
        database.sql.execute(insert, (upload.id, content))
    return upload


def close_upload(database: Database, upload: Upload, status: str, keep_file: bool = False) -> None:
    """Within a transaction. The author's earlier closed uploads lose their files."""
    upload.status = status
    database.session.flush()
    database.sql.execute(
        "DELETE FROM upload_file WHERE upload_id IN"
        " (SELECT id FROM upload WHERE author_id = ? AND id <= ? AND status NOT IN (?, ?, ?))",
        (upload.author_id, upload.id - keep_file, *OPEN),
    )


def find_upload(database: Database, author_id: int, number: int) -> Upload | None:
    query = select(Upload).where(Upload.author_id == author_id, Upload.number == number)
    return database.session.exec(query).first()


def uploads_of(database: Database, author_id: int, most: int | None = None) -> list[Upload]:
    """Newest first."""
    query = select(Upload).where(Upload.author_id == author_id).order_by(col(Upload.number).desc())
    return list(database.session.exec(query.limit(most)))


def open_uploads(database: Database) -> list[tuple[int, int, bool]]:
    """Oldest first: each one's id, its author's id, and whether it is superseded.

    It is if a later one of theirs has been accepted, or if its author has been removed or has joined a team.
    """
    query = (
        "SELECT id, author_id, EXISTS (SELECT 1 FROM upload AS later WHERE later.author_id = upload.author_id"
        " AND later.number > upload.number AND +later.status = 'accepted')"
        " OR (SELECT removed NOT NULL OR team_id NOT NULL FROM author WHERE author.id = author_id)"
        " FROM upload WHERE status IN (?, ?, ?) ORDER BY id"
    )
    return database.sql.execute(query, OPEN).fetchall()


def count_open(database: Database) -> int:
    query = "SELECT count(*) FROM upload WHERE status IN (?, ?, ?)"
    return int(database.sql.execute(query, OPEN).fetchone()[0])


def count_ahead(database: Database, upload: Upload) -> int:
    """How many other authors have an earlier upload in the queue."""
    query = (
        "SELECT count(DISTINCT author_id) FROM upload"
        " WHERE status IN ('waiting', 'checking') AND id < ? AND author_id != ?"
    )
    return int(database.sql.execute(query, (upload.id, upload.author_id)).fetchone()[0])


def release_held(database: Database) -> None:
    """Within a transaction. Queue again the uploads and reviews that a fault of the server held back."""
    database.sql.execute("UPDATE upload SET status = 'waiting' WHERE status = 'held'")
    database.sql.execute("UPDATE review SET result = NULL WHERE result = '{}'")


def count_since(database: Database, author_id: int, moment: datetime) -> int:
    query = select(func.count()).where(
        Upload.author_id == author_id, Upload.received_at >= moment.astimezone(UTC)
    )
    return database.session.exec(query).one()


def read_file(database: Database, upload: Upload) -> bytes | None:
    row = database.sql.execute("SELECT content FROM upload_file WHERE upload_id = ?", (upload.id,)).fetchone()
    return row[0] if row else None


def version_bytes(database: Database, author_id: int) -> int:
    query = "SELECT coalesce(sum(size), 0) FROM version WHERE author_id = ?"
    return int(database.sql.execute(query, (author_id,)).fetchone()[0])


def stored_bytes(database: Database, author_id: int) -> int:
    """Of the author's versions, and of the uploads that may become versions."""
    query = "SELECT coalesce(sum(size), 0) FROM upload WHERE author_id = ? AND status IN (?, ?, ?)"
    (waiting,) = database.sql.execute(query, (author_id, *OPEN)).fetchone()
    return version_bytes(database, author_id) + int(waiting)


def reviews_of(database: Database, author_id: int) -> set[int]:
    """The versions whose review was asked for."""
    query = "SELECT version FROM review WHERE author_id = ?"
    return {version for (version,) in database.sql.execute(query, (author_id,))}


def ask_for_review(database: Database, author_id: int, version: int) -> None:
    """Within a transaction. A review that is made gives way to a new one, but not one that is held."""
    delete = "DELETE FROM review WHERE author_id = ? AND version = ? AND result != '{}'"
    database.sql.execute(delete, (author_id, version))
    insert = "INSERT OR IGNORE INTO review (author_id, version) VALUES (?, ?)"
    database.sql.execute(insert, (author_id, version))


def wanted_reviews(database: Database) -> list[tuple[int, int]]:
    """Each author's id and version, in the order of asking."""
    query = "SELECT author_id, version FROM review WHERE result IS NULL ORDER BY rowid"
    return database.sql.execute(query).fetchall()
