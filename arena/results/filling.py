"""Filling in a course system's export with a tournament's grades, so that it can be uploaded as it is."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any, NamedTuple

from arena.entries.courses import worksheet
from arena.entries.courses.grade_columns import GradeColumn, choose_column, decimal_mark, read_number
from arena.entries.courses.roster import roster_in
from arena.entries.courses.sheet import Record, Sheet
from arena.entries.people import Matching, Person, describe
from arena.errors import UsageError
from arena.results.gradebook import Graded
from arena.results.marking import Mark, Marking, read_out_of
from arena.sources.house import AUTHORLESS
from arena.sources.names import name_key
from arena.store.versions import Author
from arena.text import counted, listed


class Filled(NamedTuple):
    data: bytes  # the export, with the grades
    lines: list[dict[str, Any]]  # what was done for each of its students, and then for each that it lacks
    notes: list[str]


@dataclass
class _Line:
    person: Person
    records: Sequence[Record]  # none for somebody whom the export lacks
    graded: Graded | None
    late: bool | None = None  # None if nothing says
    mark: Mark = Mark(None, None)  # noqa: RUF009 - it is immutable
    previous: str = ""

    def to_dict(self) -> dict[str, Any]:
        row, grade = self.graded.row if self.graded else {}, self.mark.grade
        return {
            "name": self.person.real_name or None,
            "id": self.person.first_id,
            "bot": row.get("bot"),
            "points": row.get("points"),
            "late": self.late,
            "grade": None if grade is None else float(grade),
            "written": grade is not None and bool(self.records),
            "previous": self.previous or None,
            "reason": self.mark.reason,
        }


def fill_in(
    sheet: Sheet,
    grades: Sequence[Graded],
    authors: Sequence[Author],
    asked_column: str | None,
    asked_out_of: object,
    marking: Marking,
) -> Filled:
    """Write each student's grade in one column. Raise UsageError for what would have to be guessed."""
    column = choose_column(sheet, asked_column)
    out_of, notes = _full_marks(sheet, column, asked_out_of)
    lines = _match(sheet, grades, authors)
    for line in lines:
        line.previous = line.records[0].cell(column.at).rstrip("-") if line.records else ""
        if line.graded:
            line.late = _is_late(line, line.graded, sheet)
            line.mark = marking.mark(line.graded.row, out_of, bool(line.late))
        if line.previous.upper() == "EX":
            line.mark = Mark(None, "excused in the export")
        if not line.records:
            line.mark = Mark(line.mark.grade, f"not in {sheet.path.name}")
    filled = [line for line in lines if line.records and line.mark.grade is not None]
    replaced = [it for it in filled if read_number(it.previous) not in (None, float(it.mark.grade or 0))]
    if replaced and asked_column is None and not column.is_only:
        raise UsageError(
            f"The only assignment in {sheet.path} is {column.heading!r}, and it has other grades already."
            " To replace them, name it with --column."
        )
    notes += _lateness_notes(filled, marking) + _worksheet_notes(sheet, filled)
    if informed := [describe(it.person) for it in filled if it.graded and it.graded.row["after_feedback"]]:
        notes.append(
            f"Warning: the bot of {listed(informed)} was entered after feedback had shown the deals."
        )
    if lacking := [describe(it.person) for it in lines if not it.records]:
        notes.append(f"Warning: {sheet.path} has no row for {listed(lacking)}, whose grades are not in it.")
    return Filled(sheet.changed(_changes(sheet, column, filled)), [it.to_dict() for it in lines], notes)


def _full_marks(sheet: Sheet, column: GradeColumn, asked: object) -> tuple[float, list[str]]:
    most, is_worksheet = read_number(column.most), "moodle" in sheet.columns
    if is_worksheet and not column.most and "Scale" in sheet.header.cells:
        raise UsageError(f"{sheet.path} takes the words of a scale. Give the assignment a grade in points.")
    if asked is None and not most:
        raise UsageError(f"{sheet.path} does not say what {column.heading!r} is out of. Give --out-of.")
    out_of = read_out_of(most if asked is None else asked)
    if is_worksheet and most and out_of > most:
        raise UsageError(f"Moodle would skip any grade above {most:g}, so --out-of cannot be {out_of:g}.")
    notes = [f"The grades are out of {out_of:g}, in the column {column.heading!r}."]
    if column.at == len(sheet.header.cells):
        notes.append(f"{sheet.path} has no such column, so it is added.")
    if most and most != out_of:
        notes.append(f"Warning: {sheet.path} has it out of {most:g}.")
    return out_of, notes


def _match(sheet: Sheet, grades: Sequence[Graded], authors: Sequence[Author]) -> list[_Line]:
    """Make a line for each student of the export, and then for each graded bot's author whom it lacks."""
    by_person = {each.person.id: each for each in grades if each.person}
    # Those without a grade are known too, or else their rows could be taken for a namesake's.
    known = {
        Person(it.real_name or "", it.ids, it.removed or it.name): by_person.get(it.id)
        for it in authors
        if not it.is_team
    }
    for each in grades:
        if not each.person and name_key(each.row["bot"]) not in AUTHORLESS and not each.row["team"]:
            known[Person(handle=each.row["bot"])] = each
    students = {replace(it, is_row=False): own for it, own in roster_in(sheet, {}).students.items()}
    matching = Matching(list(students), list(known))
    lines = []
    for student, records in students.items():
        graded = known[matching.pairs[student]] if student in matching.pairs else None
        lines.append(_Line(student, records, graded, mark=Mark(None, _why_none(student, matching))))
    if not any(line.graded for line in lines):
        raise UsageError(f"Nobody in {sheet.path} is in this tournament. {_advice(sheet, list(known))}")
    taken = set(matching.pairs.values())
    lacking = {it: graded for it, graded in known.items() if graded and graded.entrant and it not in taken}
    return lines + [
        _Line(it, [], graded) for it, graded in lacking.items() if graded.row["handed_in"] is not False
    ]


def _why_none(student: Person, matching: Matching) -> str:
    if conflict := matching.conflicts.get(student):
        people = dict.fromkeys([*conflict.named, *conflict.holders])
        return f"the name and ids point to different people: {listed(list(map(describe, people)))}"
    if student in matching.doubts:
        return "several have this name, and no id tells them apart"
    return "not in this tournament"


def _advice(sheet: Sheet, known: Sequence[Person]) -> str:
    if any("anonymous" in person.ids for person in known):
        return (
            "Canvas takes no grades for an assignment while it is anonymous. Once it shows the names, import"
            " a new download, and --extend the gauntlet."
        )
    if "moodle" in sheet.columns:
        return "Moodle's numbers change with each assignment, so import this one with this worksheet first."
    return "Is it this course's export? It needs the names, or the ids of the roster that was imported."


def _is_late(line: _Line, graded: Graded, sheet: Sheet) -> bool | None:
    """Go by the hand-in that was graded. The export may know of an extension since, or fill a gap."""
    if not graded.entrant or graded.row["handed_in"] is False:
        return None
    if not (graded.entrant.late_known or graded.entrant.late):
        return line.person.late
    status = line.records[0].cell(sheet.columns.get("status")) if line.records else ""
    return bool(graded.entrant.late) and not (worksheet.has_extension(status) and not line.person.late)


def _changes(sheet: Sheet, column: GradeColumn, filled: Sequence[_Line]) -> dict[int, dict[int, str]]:
    changes: dict[int, dict[int, str]] = {}
    if column.at == len(sheet.header.cells):
        changes = {record.line: {column.at: ""} for record in sheet.records}
        changes[sheet.header.line] = {column.at: column.heading}
    mark, dated = decimal_mark(sheet, column), sheet.columns.get("graded_at")
    for line in filled:
        for record in line.records:
            changes[record.line] = {column.at: str(line.mark.grade).replace(".", mark)}
            # Moodle skips a student who was graded after this date, and reads one only in English or ISO.
            if dated is not None and (record.cell(column.at) or re.search(r"\d", record.cell(dated))):
                changes[record.line][dated] = f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S} UTC"
    return changes


def _lateness_notes(filled: Sequence[_Line], marking: Marking) -> list[str]:
    earned = [it for it in filled if it.graded and it.graded.row["status"] == "ranked"]
    unknown = [
        it for it in earned if it.late is None and it.graded and it.graded.row["handed_in"] is not False
    ]
    if not (marking.late_penalty and unknown):
        return []
    whom = "anybody" if len(unknown) == len(earned) else listed([describe(it.person) for it in unknown])
    return [
        f"Warning: no late penalty could be applied to {whom}, as neither the download nor the export says"
        " whether they were late."
    ]


def _worksheet_notes(sheet: Sheet, filled: Sequence[_Line]) -> list[str]:
    if "moodle" not in sheet.columns:
        return []
    notes = []
    if "graded_at" not in sheet.columns:
        notes.append(
            "Warning: Moodle needs the worksheet's column `Last modified (grade)`, which this lacks."
        )
    if zeros := sum(not line.mark.grade for line in filled):
        notes.append(f"Some versions of Moodle skip a 0, so check {counted(zeros, 'such grade')} afterwards.")
    return notes
