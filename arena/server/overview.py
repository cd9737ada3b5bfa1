"""What an author's own page shows."""

import io
import re
import tokenize
from collections.abc import Hashable, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from arena.engine.game import Game
from arena.engine.starter import starter_for
from arena.entries.check import stored_reason
from arena.results.privacy import redactor
from arena.server.competition import Competition
from arena.server.match_queue import earlier_match
from arena.server.matches import match_dict, matches_left, rival_as_asked
from arena.server.rivals import house_rivals, other_authors
from arena.server.uploads import uploads_left
from arena.site.paths import bot_page
from arena.site.rules import installed
from arena.sources.source import MAIN
from arena.sources.unpack import MAX_MEGABYTES, MAX_PACKED_BYTES, TOO_LARGE
from arena.store import ladder, matches, uploads
from arena.store.database import Database
from arena.store.links import Holder, link_mark
from arena.store.matches import Match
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
  (SELECT count(*) FROM review WHERE author_id = :author),
  (SELECT group_concat(number || status) FROM match WHERE author_id = :author AND status != 'dropped'),
  (SELECT count(*) FROM match WHERE status = 'waiting' AND id <
    (SELECT max(id) FROM match WHERE author_id = :author AND status = 'waiting'))
FROM author WHERE id = :author
"""


class Excerpt(NamedTuple):
    number: int  # of the line that failed
    lines: list[tuple[int, str]]  # it and its neighbours


class Editor(NamedTuple):
    """What the editor starts with."""

    code: str
    origin: str  # a sentence that says what that is
    is_saved: bool = True  # for good, so that the browser need not keep it as a draft


def field_mark(database: Database) -> int:
    """Something that changes when an author's bot comes, goes, is renamed or is disqualified."""
    query = "SELECT group_concat(name || (current IS NULL) || (disqualified IS NULL), '/') FROM author"
    return hash(database.sql.execute(query).fetchone())


def fingerprint(database: Database, competition: Competition, holder: Holder) -> Hashable:
    """Something that changes whenever the page would. It costs far less, and an open page asks often."""
    now, policy = datetime.now(UTC), competition.policy
    stored = database.sql.execute(_STATE, {"author": holder.id}).fetchone()
    own = policy.extended(database.session.get_one(Author, holder.id).extension)
    marks = field_mark(database), link_mark(database, holder.person)
    return stored, marks, policy.day_of(now), own.why_closed(now)


def gather(
    database: Database,
    competition: Competition,
    holder: Holder,
    place: dict[str, Any] | None,
    editing: int | None = None,
) -> dict[str, Any]:
    """The context of server/me.html. `place` is the author's on the ladder, and `editing` a version."""
    now, policy, name = datetime.now(UTC), competition.policy, competition.pages.ladder
    author = database.session.get_one(Author, holder.id)
    games = installed(competition.pages.rules["game"])
    versions = versions_of(database, author)
    sent = uploads.uploads_of(database, author.id, _UPLOADS_LISTED)
    latest = next(iter(sent), None)
    tried = matches.matches_of(database, author.id)
    played = {row.version: row for row in ladder.versions_of(database, name, author.name)}
    draft = _draft(database, latest)
    if editing and editing <= len(versions):
        editor = _version_code(database, versions[editing - 1], games)
    else:
        current = versions[author.current - 1] if author.current else None
        editor = _newest_code(database, current, latest, draft, tried, games)
    return {
        "author": author,
        "disqualified": author.disqualified and redactor(database)(author.disqualified),
        "entered_problem": _entered_problem(author, sent),
        "standing": place if place and place["version"] == author.current else None,
        "public_page": f"{competition.pages.ladder_folder}/{bot_page(author.name)}",
        "closed": policy.extended(author.extension).why_closed(now),
        "deadline": policy.extended(author.extension).deadline,
        "left": uploads_left(database, policy, author.id, now),
        "stored": uploads.stored_bytes(database, author.id),
        "megabytes": MAX_MEGABYTES,
        "most_bytes": MAX_PACKED_BYTES,
        "too_large": TOO_LARGE,
        "uploads": sent,
        "latest": latest,
        "ahead": uploads.count_ahead(database, latest) if latest else 0,
        "failing": _failed_at(latest, draft) if latest and draft else None,
        "editor": editor,
        "versions": versions,
        "played": played,
        "divisions": sorted({title for row in played.values() for title in row.ratings}),
        "reviews": uploads.reviews_of(database, author.id),
        "least_reviewed": LEAST_REVIEWED,
        "games": ladder.games_of(database, name, author.name, limit=_GAMES_LISTED),
        "link_mark": link_mark(database, holder.person),
        "rules": competition.rules,
        "house": house_rivals(competition.rules["game"]),
        "others": list(other_authors(database, policy, author.id).values()),
        "matches": [shown_match(database, match) for match in tried],
        "matches_left": matches_left(database, policy, author.id, now),
    }


def shown_match(database: Database, match: Match) -> dict[str, Any]:
    """A match's JSON, with its `row` and what else its panel shows."""
    shown = match_dict(database, match)
    earlier = earlier_match(database, match) if shown["change"] else None
    before = earlier.result if earlier and _tables(earlier) == _tables(match) else None
    code, file = None, match.file or ""
    if match.version:
        version = database.session.get_one(Version, (match.author_id, match.version))
        code, file = shown["traceback"] and _code_of(database, version), version.main
    elif file.lower().endswith(".py") and not match.is_open:
        code = _as_text(matches.read_draft(database, match))
    return shown | {
        "row": match,
        "choice": rival_as_asked(database, match),
        "ahead": matches.count_ahead(database, match) if match.status == "waiting" else 0,
        "code": None if match.version else code,
        "failing": _failing_line(file, shown["traceback"], code) if code and shown["traceback"] else None,
        # How the same games went in the earlier match.
        "before": {it["id"]: it for it in before["replays"]} if before else {},
    }


def _entered_problem(author: Author, sent: Sequence[Upload]) -> str | None:
    """Why the latest entry failed, unless it was one of the author's own uploads, which has its report."""
    return None if author.problem in [stored_reason(it.report) for it in sent] else author.problem


def _tables(match: Match) -> list[tuple[str, int]]:
    return [(it["game"], it["players"]) for it in match.result["divisions"]] if match.result else []


def _draft(database: Database, latest: Upload | None) -> str | None:
    """The text of an upload that is still to be checked, or that failed."""
    if latest and latest.file and latest.file.lower().endswith(".py") and latest.size <= MOST_DRAFT_BYTES:
        return _as_text(uploads.read_file(database, latest))
    return None


def _newest_code(
    database: Database,
    current: Version | None,
    latest: Upload | None,
    draft: str | None,
    tried: list[Match],
    games: Sequence[Game],
) -> Editor:
    """The code that the author last tried or sent. `draft` is that of the `latest` upload."""
    match = next((match for match in tried if match.typed), None)
    moments = [latest and latest.received_at, current and current.created_at]
    is_newest = match and all(match.received_at > moment for moment in moments if moment)
    if match and is_newest and (code := _as_text(matches.read_draft(database, match))):
        return Editor(code, f"This is the draft that you tried in match {match.number}.", is_saved=False)
    return (
        _version_code(database, current, games)
        if draft is None
        else Editor(draft, "This is your latest upload.")
    )


def _version_code(database: Database, version: Version | None, games: Sequence[Game]) -> Editor:
    if version and (text := _code_of(database, version)):
        return Editor(text, f"This is version {version.number}.")
    origin = "This is the starter"
    if version:
        origin += f", as version {version.number} is not one small Python file. Sending it replaces that"
    return Editor(starter_for(games), f"{origin}.")


def _code_of(database: Database, version: Version) -> str | None:
    """A version's text, if it is one small Python file."""
    files = read_source(database, version.sha256).files if version.size <= MOST_DRAFT_BYTES else {}
    return _as_text(files[MAIN]) if list(files) == [MAIN] else None


def _as_text(code: bytes | None) -> str | None:
    if code is None:
        return None
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(code).readline)
        # The editor sends UTF-8 back, which a line that names another coding would contradict.
        return re.sub(r"\r\n?", "\n", code.decode(encoding)) if encoding.startswith("utf-8") else None
    except (SyntaxError, UnicodeDecodeError):
        return None


def _failed_at(upload: Upload, code: str) -> Excerpt | None:
    if upload.status != "failed" or not upload.report:
        return None
    return _failing_line(upload.file or "", upload.report["steps"][-1]["traceback"], code)


def _failing_line(file: str, traceback: str, code: str) -> Excerpt | None:
    lines = code.rstrip("\n").split("\n")
    named = re.findall(rf'File "{re.escape(file)}", line (\d{{1,9}})', traceback)
    if not named or not 1 <= (number := int(named[-1])) <= len(lines):
        return None
    return Excerpt(number, list(enumerate(lines, 1))[max(0, number - 3) : number + 2])
