"""Importing a course's download: one line for each student, and a version for each bot that passes."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path
from typing import Any, Literal, NamedTuple

from arena.entries.bots_folder import refuse_lost_folder, target_of
from arena.entries.check import Report, check_as_completed
from arena.entries.courses.download import Submission, read_download
from arena.entries.courses.enrol import Enrolment, Student, enrol, enrolment_of, read_rows
from arena.entries.courses.groups import Groups
from arena.entries.courses.senders import BY_HAND, NOT_LISTED, UNCLEAR, find_senders, with_usernames
from arena.entries.courses.systems.base import readable
from arena.entries.field import enter, go_back, reject
from arena.entries.people import as_public
from arena.entries.watch import update_field
from arena.errors import UsageError
from arena.observer import Note, Observer
from arena.settings.groups import Importing
from arena.settings.play import Settings
from arena.sources.inbox import BOTS_FOLDER, entries_in, read_entries
from arena.sources.intake import name_of
from arena.sources.names import name_key
from arena.sources.source import Entry
from arena.store import versions
from arena.store.database import Database, exists, reading, writing
from arena.store.ties import HandIn
from arena.store.versions import Author, Version
from arena.text import listed
from arena.workers.confinement import require_sandbox


@dataclass
class Line:
    """How the import went for one student or team, or for one file that is nobody's."""

    author: str
    status: Literal["new", "updated", "unchanged", "failed", "missing"]
    version: int | None = None  # the one that is current now
    late: bool | None = None  # None if neither the download nor the roster says
    reason: str | None = None
    student: Student | None = None
    entry: Entry | None = None  # while it waits to be entered
    keys: Sequence[str] = ()  # each tells its hand-in from any other of its author's, and the first best
    sender: Student | None = None
    # The keys of all that its people sent. They are remembered by person too, as people change teams.
    sent: Sequence[tuple[Student, Sequence[str]]] = ()

    @property
    def stored(self) -> Author | None:
        return self.student.author if self.student else None

    def to_dict(self) -> dict[str, Any]:
        fields = {key: getattr(self, key) for key in ("author", "status", "version", "late", "reason")}
        return fields | {"late": bool(self.late)}


class Imported(NamedTuple):
    lines: list[Line]  # the roster's students in its order, and then everybody else
    has_renamed: bool


def import_course(
    path: Path,
    asked: Importing,
    db: Path,
    settings: Settings,
    games: Collection[str] | None,
    dry_run: bool,
    observer: Observer,
) -> Imported:
    note, has_renamed = observer.note, False
    with reading(db) if exists(db) else nullcontext() as stored:
        roster = read_rows(stored, asked.roster, asked.teams, note)
        if stored:
            refuse_lost_folder(stored)
        planned = enrolment_of(stored, roster)
    submissions = with_usernames(planned, read_download(path, note), note)
    systems = dict.fromkeys(each.system for each in submissions if not each.is_spare) or [None]
    layouts = [f"a download from {system}" if system else "a folder of entries" for system in systems]
    note(f"Reading {path} as {listed(layouts)}.")
    if asked.teams != "":
        Groups(planned).require_teams(submissions)
    rows = roster.students
    if any(row.real_name for row in rows) and not any(row.handle or row.team_label for row in rows):
        note(f"{asked.roster} has no alias column, so a new author's real name is also the public one.")
    sent = [submission.entry for submission in submissions if submission.entry]
    settings = replace(settings, sandbox=require_sandbox(settings.sandbox, sent, note, db, path))

    with ExitStack() as stack:
        if dry_run:
            database = stack.enter_context(reading(db)) if exists(db) else None
            lines = _assign(enrolment_of(database, roster), submissions, note)
        else:
            database = stack.enter_context(writing(db, create=True))
            with database.transaction():
                enrolment = enrol(database, roster, asked.teams)
                lines = _assign(enrolment, submissions, note)
                has_renamed = enrolment.save(database, note)
                _mark_handed_in(database, lines, is_whole=len(submissions) > 1)
            if BOTS_FOLDER.is_dir():  # an edit by hand is kept before it is replaced
                update_field(database, settings, note, games, only=[it.author for it in lines if it.entry])
        _Import(database, {entry.source.sha256 for entry in sent}, dry_run, observer).run(
            lines, settings, games
        )
    return Imported(lines, has_renamed)


def _assign(enrolment: Enrolment, submissions: Sequence[Submission], note: Note) -> list[Line]:
    """Give each submission to its author. Until a line's `entry` is entered, it counts as failed."""
    lines = {it.owner: Line(it.owner.name, "missing", student=it.owner) for it in enrolment.listed}
    senders = find_senders(enrolment, submissions, note)
    for owner, reason in senders.doubted.items():
        lines[owner] = Line(owner.name, "failed", reason=reason, student=owner)
    download = repr(sorted((each.label, _content(each)) for each in submissions))
    rows = defaultdict(list)
    for student in enrolment.listed:
        rows[student.owner].append(student)
    for owner, own in senders.sent.items():
        is_expected = owner.is_row or not enrolment.listed or "anonymous" in owner.ids
        lines[owner] = _line(owner, own, rows[owner], download, is_expected)
    unowned = [
        Line(each.label or each.sender.first_id or "student", "failed", late=each.late, reason=reason)
        for each, reason in senders.unowned
    ]
    return [*(line for it, line in lines.items() if not it.is_removed or it in senders.sent), *unowned]


def _line(
    owner: Student,
    sent: Sequence[tuple[Submission, Student]],
    rows: Sequence[Student],
    download: str,
    is_expected: bool,
) -> Line:
    """Make the line for what an author has sent. Of several hand-ins, the latest counts.

    Their `rows` of the roster may say what the download does not: when it came, and whether that was late.
    """
    if owner.is_removed:
        return Line(owner.name, "failed", reason="its author has been removed")
    submission, sender = max(sent, key=lambda each: each[0].stamp or 0)
    line = Line(owner.name, "failed", None, submission.late, submission.reason, owner)
    if line.late is None and (said := [row.late for row in rows if row.late is not None]):
        line.late = any(said)
    when = next((f"{row.ids['moodle']} {row.submitted_at}" for row in rows if row.submitted_at), None)
    line.keys, line.sender = _keys(submission, when, download), sender
    line.sent = [(person, _keys(each, when, download)) for each, person in sent]
    rivals = [each for each, _ in sent if each.stamp in (None, submission.stamp)]
    if len(set(map(_content, rivals))) > 1:
        files = listed([_file_name(each) for each in rivals], 10)
        line.reason = f"{UNCLEAR}: {files} differ, and nothing says which is the latest. {BY_HAND}"
    elif submission.entry:
        line.entry = as_public(submission.entry, owner.name, sender)
        line.reason = None if is_expected else NOT_LISTED
    return line


def _keys(submission: Submission, when: str | None, download: str) -> list[str]:
    marks = [submission.stamp] if submission.stamp else filter(None, (when, download))
    return [sha256(f"{it} {_content(submission)}".encode(errors="replace")).hexdigest() for it in marks]


def _file_name(submission: Submission) -> str:
    return readable(submission.entry.path.name) if submission.entry else submission.label


def _content(submission: Submission) -> str:
    return submission.entry.source.sha256 if submission.entry else "unreadable"


def _is_seen(database: Database | None, line: Line, by: Student | None) -> bool:
    """Whether the line's hand-in was imported before, as that person's or team's."""
    author = by.author if by else None
    return bool(database and line.keys and author and database.session.get(HandIn, (author.id, line.keys[0])))


def _mark_handed_in(database: Database, lines: Sequence[Line], is_whole: bool) -> None:
    """A download starts afresh, unless it is one person's, or repeats a hand-in of an earlier one."""
    seen = [any(_is_seen(database, line, by) for by in (line.student, line.sender)) for line in lines]
    if is_whole and not any(seen):
        for author in versions.all_authors(database):
            author.handed_in = False
    for line, is_seen in zip(lines, seen, strict=True):
        if line.stored and line.status != "missing" and not is_seen:
            line.stored.handed_in = True


class _Import:
    def __init__(
        self, database: Database | None, contents: Collection[str], dry_run: bool, observer: Observer
    ) -> None:
        self._contents = contents  # the hash of each source in the download
        self._database, self._writable = database, None if dry_run else database
        self._note, self._progressed = observer.note, observer.progressed

    def run(
        self,
        lines: Sequence[Line],
        settings: Settings,
        games: Collection[str] | None,
    ) -> None:
        """Each bot is entered as soon as it has passed, so an interrupted import goes on where it stopped."""
        names = {name_key(line.author) for line in lines if line.entry}
        held = read_entries(path for path in entries_in(BOTS_FOLDER) if name_key(name_of(path)) in names)[0]
        hashes = {name_key(entry.name): entry.source.sha256 for entry in held}
        unchecked = []
        for line in lines:
            line.version = line.stored.current if line.stored else None
            sha256 = line.entry.source.sha256 if line.entry else None
            known = next((version for version in self._history(line) if version.sha256 == sha256), None)
            if self._is_from_another_team(line):
                line.status, line.reason = "unchanged", "it was imported before its sender changed team"
                continue
            if self._is_dealt_with(line, known):
                line.status = "unchanged"
            elif known:
                self._restore(line, known, is_there=hashes.get(name_key(line.author)) == known.sha256)
            elif line.entry:
                unchecked.append((line, line.entry))
                continue
            self._record(line, known.number if known else None)
        self._progressed(0, len(unchecked))
        reports = check_as_completed([entry for _, entry in unchecked], settings, games)
        for done, (index, report) in enumerate(reports, 1):
            line, entry = unchecked[index]
            self._enter(line, entry, report)
            self._record(line, line.version)
            self._progressed(done, len(unchecked))

    def _history(self, line: Line) -> list[Version]:
        return versions.versions_of(self._database, line.stored) if self._database and line.stored else []

    def _is_from_another_team(self, line: Line) -> bool:
        """Whether an old hand-in would replace newer work, only because its team has changed since.

        If the team's bot came from this very download, the roster is being corrected, and nothing is lost.
        """
        database = self._database
        if _is_seen(database, line, line.student) or not _is_seen(database, line, line.sender):
            return False
        return any(
            it.number == line.version and it.sha256 not in self._contents for it in self._history(line)
        )

    def _is_dealt_with(self, line: Line, known: Version | None) -> bool:
        """Whether this very hand-in was accepted before, or failed and has been mended since."""
        author = line.stored
        if (
            not (author and author.current and _is_seen(self._database, line, line.student))
            or author.failed_edit
        ):
            return False
        line.reason = line.reason if line.entry or author.problem else None
        return bool(known) or not author.problem

    def _restore(self, line: Line, version: Version, is_there: bool) -> None:
        """A source that was accepted before needs no second check."""
        assert line.stored
        is_same = line.version == version.number and (is_there or line.stored.name != line.author)
        try:
            if self._writable and (line.stored.problem or not is_same):
                go_back(self._writable, line.stored, version.number, self._note, bool(line.late))
            line.status, line.version = "unchanged" if is_same else "updated", version.number
        except UsageError as error:
            line.reason = str(error).rstrip(".")

    def _enter(self, line: Line, entry: Entry, report: Report) -> None:
        if not report.ok:
            line.reason = report.reason
            return
        number = len(self._history(line)) + 1
        try:
            target_of(entry.name, entry.source)
            if self._writable and line.stored:
                late = bool(line.late)
                number = enter(self._writable, entry, report, late, self._note, line.stored.id).number
        except UsageError as error:
            line.reason = str(error).rstrip(".")
            return
        line.status, line.version = "new" if number == 1 else "updated", number

    def _record(self, line: Line, version: int | None) -> None:
        """Remember the hand-in, and how it went. `version` is the one that it is, if any."""
        if not (self._writable and line.stored) or line.status == "missing":
            return
        with self._writable.transaction():
            author = versions.author_by_id(self._writable, line.stored.id)
            if line.status == "failed":
                reject(author, line.reason or "")
            elif line.late is not None and version == author.current:  # it may have been excused since
                author.late, author.late_known = line.late, True
            by_person = {(it.author.id, key) for it, keys in line.sent if it.author for key in keys}
            for id, key in {(author.id, key) for key in line.keys} | by_person:
                self._writable.session.merge(HandIn(author_id=id, key=key))
