"""A roster: the people in a sheet, as a teacher writes it or a course system exports it."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from arena.entries.courses import worksheet
from arena.entries.courses.headings import Columns, columns_of, plain
from arena.entries.courses.sheet import NAMING, Record, Sheet, no_names, read_sheet
from arena.entries.people import ID_KINDS, Person, share_a_name
from arena.errors import UsageError, suggest
from arena.sources.house import HOUSE
from arena.sources.names import appearance, file_safe_name

MAX_STUDENTS = 10_000

_NOBODY = ("points possible", "total", "totals")
_NO_ID = ("N/A", "#N/A", "NA", "NULL", "NONE", "NAN")
_TEST_STUDENTS = ("teststudent", "studenttest", "demostudent", "zzdemozzstudent")
_STAFF = re.compile(
    r"(non-?editing |editing ?|head |lead )?(teacher|instructor|h?ta|teaching ?assistant)|reader|grader"
    r"|marker|tutor|manager|designer|observer|admin(istrator)?|staff|lecturer|professor|course builder"
    r"|trainer(/in)?( ohne bearbeitungsrecht)?|dozent(/in)?|enseignant( non éditeur)?|profesor|docente?",
    re.IGNORECASE,
)
# What Moodle writes for somebody who has no group.
_NO_TEAM = ("Not a member of any group", "Member of more than one group")


@dataclass
class Roster:
    students: dict[Person, list[Record]] = field(default_factory=dict)  # in order, each with their rows
    skipped: list[Person] = field(default_factory=list)  # teachers and test students
    sheet: Sheet | None = None

    def groupings(self) -> Iterator[tuple[str, list[str]]]:
        """Yield each column that might name teams, as several students share a value: heading and values."""
        if self.sheet:
            for at, heading in enumerate(self.sheet.header.cells):
                values = [cell for records in self.students.values() if (cell := records[0].cell(at))]
                is_personal = any(self.sheet.columns.get(role) == at for role in NAMING)
                if not is_personal and len(set(values)) < len(values):
                    yield heading.strip(), values


def read_roster(path: Path, teams: str | None = None, must_have_teams: bool = True) -> Roster:
    """Read each student once. Raise UsageError, naming the line, for what cannot be taken.

    `teams` is the heading of the column that names each one's team.
    """
    sheet = read_sheet(path, "roster")
    if not sheet.columns.keys() & NAMING:
        raise no_names(path, "roster")
    return roster_in(sheet, _team_column(sheet, teams, must_have_teams) if teams else {})


def roster_in(sheet: Sheet, more: Columns) -> Roster:
    """Read the people of any sheet. `more` are columns that its headings do not tell."""
    students, skipped = _Students(), []
    columns, headings = sheet.columns | more, columns_of(sheet.header.cells)
    for record in sheet.records:
        if headings and columns_of(record.cells) == headings:  # where two lists were pasted together
            continue
        try:
            person = _person(record.cells, columns, len(sheet.header.cells))
            if person and _is_staff(person, record.cell(columns.get("role"))):
                skipped.append(person)
            elif person:
                students.add(person, record)
        except UsageError as error:
            raise UsageError(f"Line {record.line} of {sheet.path}: {error}") from None
    if not students.records:
        raise UsageError(f"{sheet.path} lists no student.")
    return Roster(students.records, skipped, sheet)


def is_test_student(person: Person) -> bool:
    """Whether it is the account with which a teacher sees a course as a student does."""
    login = person.ids.get("login", "")
    # Canvas translates the name, but the login is always a hash.
    is_hashed = "canvas" in person.ids and "sis" not in person.ids and re.fullmatch(r"[0-9a-f]{40}", login)
    return bool(plain(person.real_name) in _TEST_STUDENTS or login.endswith("_previewuser") or is_hashed)


def _is_staff(person: Person, roles: str) -> bool:
    """A column of roles may also say who leads a team, so only the known words count."""
    return is_test_student(person) or all(_STAFF.fullmatch(role.strip()) for role in roles.split(","))


def _team_column(sheet: Sheet, teams: str, is_needed: bool) -> Columns:
    headings = [" ".join(cell[:300].split()) for cell in sheet.header.cells]
    for at, heading in enumerate(headings):
        if re.sub(r"[\s_]", "", heading).casefold() == re.sub(r"[\s_]", "", teams).casefold():
            return {"team": at}
    if is_needed:
        raise UsageError(f"The roster {sheet.path} has no column {teams!r}. {suggest(teams, headings)}")
    return {}


def _person(row: list[str], columns: Columns, width: int) -> Person | None:
    if any(cell.strip() for cell in row[width:]):
        if width > 1:
            raise UsageError(
                "it has more cells than there are headings. Put quotes round a name with a comma."
            )
        row = [",".join(row)]
    cells = {role: _cell(row[at]) if at < len(row) else "" for role, at in columns.items()}
    name, ids = _name(cells), _ids(cells)
    if identifier := cells.get("identifier"):
        if "github" in columns and " " in identifier and not re.search(r"[\d@]", identifier):
            name = identifier  # the teacher's word, where the name column is the student's own profile
        elif id := _id(identifier):
            ids.setdefault("id", id)
    if "moodle" in ids:
        name = worksheet.unhidden(name, cells["moodle"])

    alias = cells.get("alias", "")
    if (name or row[0].strip()).casefold() in _NOBODY or not (re.search(r"\w", name) or ids or alias):
        return None
    if not (ids or alias) and (name.startswith("#") or "moodle" in columns):
        return None
    family, comma, given = name.partition(",")
    if comma and "," not in given and not re.fullmatch(r"(?i) *(jr|sr|ii|iii|iv)\.?", given):
        name = f"{given.strip()} {family.strip()}".strip()
    team = "" if cells.get("team", "").startswith(_NO_TEAM) else cells.get("team")
    person = Person(name, ids, alias and _alias(alias), is_row=True, team_label=team)
    person.on_worksheet, person.late = "moodle" in ids, _lateness(cells)
    person.submitted_at = cells.get("submitted_at", "").strip("-") if person.on_worksheet else ""
    return person


def _name(cells: dict[str, str]) -> str:
    first, last, name = (cells.get(role, "") for role in ("first", "last", "name"))
    if "first" in cells and "last" in cells:
        return f"{first} {last}".strip() or name
    if first not in name or last not in name:  # `Name` is then the other half
        return f"{first} {name} {last}".strip()
    return name


def _ids(cells: dict[str, str]) -> dict[str, str]:
    ids = {kind: _id(cells[kind]) for kind in ID_KINDS if kind in cells}
    ids["moodle"] = worksheet.participant_number(cells.get("moodle", ""))
    return {kind: value for kind, value in ids.items() if value}


def _lateness(cells: dict[str, str]) -> bool | None:
    """Read Moodle's status, Gradescope's `01:30:00` or Classroom 50's `true`."""
    if status := cells.get("status"):
        return worksheet.is_late(status)
    text = cells.get("lateness", "").casefold()
    return bool(re.search(r"[1-9]|true", text)) if re.fullmatch(r"[\d:.]+|true|false", text) else None


def _cell(text: str) -> str:
    if len(text) > 300 or len(text.splitlines()) > 2:
        raise UsageError("a cell is far too long. Is a quotation mark left open?")
    # Joiners stay, since Persian names and emoji are spelled with them.
    text = re.sub("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060]", "", text)
    text = " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text).split())
    # Two ways of telling Excel that a cell is text.
    return re.sub(r"""^="(.*)"$|^'(?=[\d=+@-])""", lambda match: match[1] or "", text)


def _id(text: str) -> str:
    text = unicodedata.normalize("NFKC", text)
    text = text if text.upper() == "#N/A" else text.removeprefix("#")  # as Brightspace writes every id
    if re.fullmatch(r"\d([.,]\d+)?E\+\d+", text, re.IGNORECASE):
        raise UsageError(
            f"a spreadsheet has rounded the id {text}. Format that column as text, and save again."
        )
    if number := re.fullmatch(r"(\d+|\d{1,3}([,.' \u2019])\d{3}(?:\2\d{3})*)(?:[.,]00?)?", text):
        return re.sub(r"\D", "", number[1])
    return "" if text.upper() in _NO_ID or not re.search(r"\w", text) else text


def _alias(text: str) -> str:
    alias = file_safe_name(text)
    if appearance(alias) in HOUSE:
        raise UsageError(f"the alias {alias!r} belongs to a house bot.")
    return alias


class _Students:
    """A student in two sections is listed twice. Two students never share an id or an alias."""

    def __init__(self) -> None:
        self.records: dict[Person, list[Record]] = {}
        self._holders: dict[tuple[str, str], Person] = {}

    def add(self, student: Person, record: Record) -> None:
        marks = {("id", (student.first_id or "").casefold()): student.first_id}
        marks["alias", appearance(student.handle)] = student.handle
        marks = {mark: shown for mark, shown in marks.items() if shown}
        for mark, shown in marks.items():
            if other := self._holders.get(mark):
                line = self.records[other][0].line
                is_same = share_a_name(student, other) or student.real_name == other.real_name
                if is_same and (student.first_id, student.handle) == (other.first_id, other.handle):
                    if student.team_label and other.team_label not in ("", student.team_label):
                        raise UsageError(f"this student is in another team on line {line}.")
                    other.team_label = other.team_label or student.team_label
                    self.records[other].append(record)
                    return
                raise UsageError(f"the {mark[0]} {shown!r} is also on line {line}.")
        if len(self.records) >= MAX_STUDENTS:
            raise UsageError(f"a roster may list at most {MAX_STUDENTS:,} students.")
        self.records[student] = [record]
        self._holders |= dict.fromkeys(marks, student)
