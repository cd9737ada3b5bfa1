"""What an author's own page shows."""

import io
import re
import tokenize
from collections.abc import Hashable
from datetime import UTC, datetime
from typing import Any, NamedTuple

from arena.files import resource
from arena.results.privacy import redactor
from arena.server.competition import Competition
from arena.server.uploads import uploads_left
from arena.site.paths import bot_page
from arena.sources.source import MAIN
from arena.sources.unpack import MAX_MEGABYTES, MAX_PACKED_BYTES, TOO_LARGE
from arena.store import ladder, uploads
from arena.store.database import Database
from arena.store.tournaments import read_source
from arena.store.uploads import MOST_DRAFT_BYTES, Upload
from arena.store.versions import Author, Version, versions_of

LEAST_REVIEWED = 20  # games

_UPLOADS_LISTED, _GAMES_LISTED = 11, 8
_STATE = f"""
SELECT author.*,
  (SELECT count(*) FROM upload WHERE status IN ('waiting', 'checking')),
  (SELECT group_concat(number || status || length(coalesce(report, ''))) FROM
    (SELECT * FROM upload WHERE author_id = :author ORDER BY number DESC LIMIT {_UPLOADS_LISTED})),
  (SELECT count(*) FROM version WHERE author_id = :author),
  (SELECT count(*) FROM review WHERE author_id = :author)
FROM author WHERE id = :author
"""


class Excerpt(NamedTuple):
    number: int  # of the line that failed
    lines: list[tuple[int, str]]  # it and its neighbours


def fingerprint(database: Database, competition: Competition, author_id: int) -> Hashable:
    """Something that changes whenever the page would. It costs far less, and an open page asks often."""
    now, policy = datetime.now(UTC), competition.policy
    stored = database.sql.execute(_STATE, {"author": author_id}).fetchone()
    own = policy.extended(database.session.get_one(Author, author_id).extension)
    return stored, policy.day_of(now), own.why_closed(now)


def gather(
    database: Database, competition: Competition, author_id: int, place: dict[str, Any] | None
) -> dict[str, Any]:
    """The context of server/me.html. `place` is the author's on the ladder."""
    now, policy, name = datetime.now(UTC), competition.policy, competition.pages.ladder
    author = database.session.get_one(Author, author_id)
    versions = versions_of(database, author)
    sent = uploads.uploads_of(database, author_id, _UPLOADS_LISTED)
    latest = next(iter(sent), None)
    played = {row.version: row for row in ladder.versions_of(database, name, author.name)}
    draft = _draft(database, latest)
    if draft is None:
        code, origin = _current_code(database, versions[author.current - 1] if author.current else None)
    else:
        code, origin = draft, "This is your latest upload."
    return {
        "author": author,
        "disqualified": author.disqualified and redactor(database)(author.disqualified),
        "standing": place if place and place["version"] == author.current else None,
        "public_page": f"{competition.pages.ladder_folder}/{bot_page(author.name)}",
        "closed": policy.extended(author.extension).why_closed(now),
        "deadline": policy.extended(author.extension).deadline,
        "left": uploads_left(database, policy, author_id, now),
        "stored": uploads.stored_bytes(database, author_id),
        "megabytes": MAX_MEGABYTES,
        "most_bytes": MAX_PACKED_BYTES,
        "too_large": TOO_LARGE,
        "uploads": sent,
        "latest": latest,
        "ahead": uploads.count_ahead(database, latest) if latest else 0,
        "failing": _failing_line(latest, draft) if latest and draft else None,
        "code": code,
        "code_origin": origin,
        "versions": versions,
        "played": played,
        "divisions": sorted({title for row in played.values() for title in row.ratings}),
        "reviews": uploads.reviews_of(database, author_id),
        "least_reviewed": LEAST_REVIEWED,
        "games": ladder.games_of(database, name, author.name, limit=_GAMES_LISTED),
    }


def _draft(database: Database, latest: Upload | None) -> str | None:
    """The text of an upload that is still to be checked, or that failed."""
    if latest and latest.file and latest.file.lower().endswith(".py") and latest.size <= MOST_DRAFT_BYTES:
        return _as_text(uploads.read_file(database, latest))
    return None


def _current_code(database: Database, version: Version | None) -> tuple[str, str]:
    """What the editor starts with, and a sentence that says what that is."""
    if version and version.size <= MOST_DRAFT_BYTES:
        files = read_source(database, version.sha256).files
        if list(files) == [MAIN] and (text := _as_text(files[MAIN])):
            return text, f"This is version {version.number}."
    origin = "This is the starter"
    if version:
        origin += f", as version {version.number} is not one small Python file. Sending it replaces that"
    return resource("templates/starter.py").read_text(encoding="utf-8"), f"{origin}."


def _as_text(code: bytes | None) -> str | None:
    if code is None:
        return None
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(code).readline)
        # The editor sends UTF-8 back, which a line that names another coding would contradict.
        return re.sub(r"\r\n?", "\n", code.decode(encoding)) if encoding.startswith("utf-8") else None
    except (SyntaxError, UnicodeDecodeError):
        return None


def _failing_line(upload: Upload, code: str) -> Excerpt | None:
    if upload.status != "failed" or not upload.report:
        return None
    step, lines = upload.report["steps"][-1], code.rstrip("\n").split("\n")
    named = re.findall(rf'File "{re.escape(upload.file or "")}", line (\d{{1,9}})', step["traceback"])
    if not named or not 1 <= (number := int(named[-1])) <= len(lines):
        return None
    return Excerpt(number, list(enumerate(lines, 1))[max(0, number - 3) : number + 2])
