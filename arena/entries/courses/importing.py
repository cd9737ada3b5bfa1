"""Importing a course's download: one line for each student, and a version for each bot that passes."""

from collections.abc import Collection, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from arena.entries.bots_folder import refuse_lost_folder, target_of
from arena.entries.check import Report, check_as_completed
from arena.entries.courses.download import Submission, read_download
from arena.entries.courses.enrol import Enrolment, Student
from arena.entries.courses.roster import read_roster
from arena.entries.field import enter, go_back, update_field
from arena.entries.people import Matching, Person, mentions
from arena.errors import UsageError
from arena.observer import Note, Observer
from arena.settings.play import Settings
from arena.sources.inbox import BOTS_FOLDER, entries_in, read_entries
from arena.sources.intake import name_of
from arena.sources.names import name_key
from arena.sources.source import Entry
from arena.store import versions
from arena.store.database import Database, exists, reading, writing
from arena.store.versions import Version
from arena.workers.confinement import require_sandbox

_NOT_LISTED = "not on the roster"
_NAMESAKES = (
    "several students have this name, and nothing says whose {file} is. Give a roster with the id that is in"
    " its name, such as Moodle's grading worksheet"
)


@dataclass
class Line:
    """How the import went for one student, or for one file that is nobody's."""

    author: str
    status: Literal["new", "updated", "unchanged", "failed", "missing"]
    version: int | None = None  # the one that is current now
    late: bool = False
    reason: str | None = None
    student: Student | None = None
    entry: Entry | None = None  # while it waits to be entered

    def to_dict(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in ("author", "status", "version", "late", "reason")}


def import_course(
    path: Path,
    roster: Path | None,
    db: Path,
    settings: Settings,
    games: Collection[str] | None,
    dry_run: bool,
    observer: Observer,
) -> list[Line]:
    """The roster's students in its order, and then everybody else."""
    note = observer.note
    rows = read_roster(roster) if roster else []
    submissions = read_download(path, note)
    if rows and not any(row.handle for row in rows):
        note(f"{roster} has no alias column, so a new author's real name is also the public one.")
    sent = [submission.entry for submission in submissions if submission.entry]
    settings = replace(settings, sandbox=require_sandbox(settings.sandbox, sent, note, db, path))

    if exists(db):
        with reading(db) as stored:
            refuse_lost_folder(stored)

    with ExitStack() as stack:
        if dry_run:
            database = stack.enter_context(reading(db)) if exists(db) else None
            lines = _assign(
                Enrolment(versions.all_authors(database) if database else [], rows), submissions, note
            )
        else:
            database = stack.enter_context(writing(db, create=True))
            with database.transaction():
                enrolment = Enrolment(versions.all_authors(database), rows)
                lines = _assign(enrolment, submissions, note)
                enrolment.save(database, note)
            if BOTS_FOLDER.is_dir():  # an edit by hand is kept before it is replaced
                update_field(
                    database, settings, note, games, only=[line.author for line in lines if line.entry]
                )
        _Import(database, dry_run, observer).run(lines, settings, games)
    return lines


def _assign(enrolment: Enrolment, submissions: Sequence[Submission], note: Note) -> list[Line]:
    """Give each submission to its student. Until a line's `entry` is entered, it counts as failed."""
    lines = {student: Line(student.name, "missing", student=student) for student in enrolment.listed}
    matching = Matching([each.sender for each in submissions], list(enrolment.students))
    guessed, unowned = matching.guess(), []
    owners = set(matching.pairs.values())
    for submission in submissions:
        sender, label, late = submission.sender, submission.label or "student", submission.late
        known = matching.pairs.get(sender)
        doubts = [person for person in matching.doubts.get(sender, ()) if not known and person not in owners]
        if submission.is_spare:
            unowned.append(Line(label, "failed", reason=submission.reason))
        elif doubts:
            reason: str | None = _NAMESAKES.format(
                file=f"{label} ({sender.first_id})" if sender.first_id else label
            )
            for student in (enrolment.meet(Person(), person, "") for person in doubts):
                lines[student] = Line(student.name, "failed", reason=reason, student=student)
        elif enrolment.has_aliases and not known:
            # Its sender may have an alias, so the name on the file must not become public.
            reason = f"{_NOT_LISTED}, so it has no alias. Add its sender{_with_id(sender)}, and import again"
            unowned.append(Line(label, "failed", late=late, reason=reason))
        else:
            student = enrolment.meet(sender, known, submission.label)
            if sender in guessed:
                note(f"Taking {label} to be from {student.real_name or student.name}.")
            reason = submission.reason or (_NOT_LISTED if enrolment.listed and not student.is_row else None)
            entry = submission.entry and _as_public(submission.entry, student)
            lines[student] = Line(student.name, "failed", None, late, reason, student, entry)
    return [*lines.values(), *unowned]


def _with_id(sender: Person) -> str:
    return f", whose id is {sender.first_id}" if sender.first_id else ""


def _as_public(entry: Entry, student: Student) -> Entry:
    """Errors quote the main file's name, so it may give the student away only if a pickle needs it."""
    source, main = entry.source, entry.main
    others = (source.files[path] for path in source.files if path != source.main_file)
    stem = Path(main).name.partition(".")[0]
    if len(source.files) == 1:
        main = student.name + Path(source.main_file).suffix
    elif mentions(main, student) and not any(stem.encode() in data for data in others):
        main = source.main_file
    return replace(entry, name=student.name, main=main)


class _Import:
    def __init__(self, database: Database | None, dry_run: bool, observer: Observer) -> None:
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
            line.version = self._current(line)
            if not line.entry:
                self._remember_problem(line)
            elif known := [v for v in self._history(line) if v.sha256 == line.entry.source.sha256]:
                self._restore(line, known[0], is_there=hashes.get(name_key(line.author)) == known[0].sha256)
            else:
                unchecked.append((line, line.entry))
        self._progressed(0, len(unchecked))
        reports = check_as_completed([entry for _, entry in unchecked], settings, games)
        for done, (index, report) in enumerate(reports, 1):
            line, entry = unchecked[index]
            self._enter(line, entry, report)
            self._remember_problem(line)
            self._progressed(done, len(unchecked))

    def _history(self, line: Line) -> list[Version]:
        author = line.student and line.student.author
        return versions.versions_of(self._database, author) if self._database and author else []

    def _current(self, line: Line) -> int | None:
        return line.student.author.current if line.student and line.student.author else None

    def _restore(self, line: Line, version: Version, is_there: bool) -> None:
        """A source that was accepted before needs no second check."""
        assert line.student and line.student.author
        author = line.student.author
        is_same = line.version == version.number and (is_there or author.name != line.author)
        try:
            if self._writable and (author.problem or not is_same):
                go_back(self._writable, author, version.number, self._note)
            line.status, line.version = "unchanged" if is_same else "updated", version.number
        except UsageError as error:
            line.reason = str(error).rstrip(".")

    def _enter(self, line: Line, entry: Entry, report: Report) -> None:
        if not report.ok:
            line.reason = report.reason
            return
        try:
            target_of(entry.name, entry.source)
        except UsageError as error:
            line.reason = str(error).rstrip(".")
            return
        number = len(self._history(line)) + 1
        if self._writable:
            number = enter(self._writable, entry, report, line.late, self._note).number
        line.status, line.version = "new" if number == 1 else "updated", number

    def _remember_problem(self, line: Line) -> None:
        if self._writable and line.student and line.status == "failed":
            with self._writable.transaction():
                author = versions.require_author(self._writable, line.author)
                author.problem = (line.reason or "").encode(errors="replace").decode()
