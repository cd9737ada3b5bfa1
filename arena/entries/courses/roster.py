"""A roster: a CSV of students, as a spreadsheet, Canvas, Moodle or GitHub Classroom saves it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from arena.entries.people import Person, share_a_name
from arena.errors import UsageError, suggest
from arena.files import encoding_of
from arena.sources.house import HOUSE
from arena.sources.names import appearance, file_safe_name

MAX_STUDENTS = 10_000
_MAX_MEGABYTES = 20
_HEADER_WITHIN = 30  # rows
_DELIMITERS = ",;\t|"

# Headings, without case, accents, spaces or punctuation. Within a role, the earlier is preferred.
_HEADINGS = {
    "name": "fullname name student studentname realname names students nom nombre nome naam"
    " vollstandigername nomcomplet nombrecompleto sortablename author",
    "first": "firstname givenname forename first vorname prenom voornaam",
    "last": "lastname surname familyname last nachname nomdefamille apellidos apellido cognome achternaam",
    "alias": "alias publicname pseudonym nickname botname handle",
    "id": "id studentid idnumber studentnumber studentno userid studentidnumber matrikelnummer idnummer"
    " numerodidentification numerodeid",
    "sis": "sisuserid sisid",
    "login": "sisloginid loginid username login",
    "email": "email emailaddress emailadresse adressedecourriel direcciondecorreo mail",
    "github": "githubusername github",
    "identifier": "identifier rosteridentifier identifiant identificador",
}
_NOT_STUDENTS = ("points possible", "student, test", "test student", "total", "totals")


def read_roster(path: Path, teams: str | None = None, must_have_teams: bool = True) -> list[Person]:
    """Each student once, in order. Raises UsageError, naming the line, for what cannot be taken.

    `teams` is the heading of the column that names each one's team.
    """
    text = _read_text(path)
    try:
        header, rows = _find_header(text, path)
        columns, students = _columns(header), _Students()
        team = _team_column(header, teams, path, must_have_teams) if teams else {}
        for line, row in rows:
            if _columns(row) != columns:  # the headings again, where two lists were pasted together
                try:
                    students.add(_student(row, columns | team, len(header)), line)
                except UsageError as error:
                    raise UsageError(f"Line {line} of {path}: {error}") from None
    except csv.Error as error:
        raise UsageError(f"{path} is not a readable CSV file ({error}).") from None
    if not students.lines:
        raise UsageError(f"The roster {path} lists no student.")
    return list(students.lines)


def _read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read((_MAX_MEGABYTES << 20) + 1)
    except OSError as error:
        raise UsageError(f"The roster {path} cannot be read: {error.strerror}.") from None
    if len(data) > _MAX_MEGABYTES << 20:
        raise UsageError(f"The roster {path} is larger than {_MAX_MEGABYTES} MB.")
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise UsageError(f"The roster {path} is a workbook. Save it as CSV UTF-8.")
    try:
        text = data.decode(encoding_of(data))
    except UnicodeDecodeError:
        raise UsageError(
            f"The roster {path} is in an encoding that cannot be told. Save it as CSV UTF-8."
        ) from None
    return unicodedata.normalize("NFC", text.replace("\ufeff", "").rstrip("\0\x1a"))


def _rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(
        io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=delimiter != "\t"
    )
    line = 1
    for row in reader:
        if any(cell.strip() for cell in row):
            yield line, row
        line = reader.line_num + 1


def _find_header(text: str, path: Path) -> tuple[list[str], Iterator[tuple[int, list[str]]]]:
    """The row with the most known headings, under any delimiter; and the rows after it."""
    found = [
        (len(columns), len(row), -at, -rank)
        for rank, delimiter in enumerate(_DELIMITERS)
        for at, (_, row) in enumerate(islice(_rows(text[: 1 << 16], delimiter), _HEADER_WITHIN))
        if (columns := _columns(row)).keys() & {"name", "first", "last", "github", "alias"}
    ]
    if not found:
        raise UsageError(
            f"The roster {path} has no name column. Its first row must be headings, such as: name,id,alias."
        )
    _, _, at, rank = max(found)
    rows = islice(_rows(text, _DELIMITERS[-rank]), -at, None)
    return next(rows)[1], rows


def _team_column(header: list[str], teams: str, path: Path, is_needed: bool) -> dict[str, int]:
    headings = [_cell(cell[:300]) for cell in header]
    for at, heading in enumerate(headings):
        if re.sub(r"[\s_]", "", heading).casefold() == re.sub(r"[\s_]", "", teams).casefold():
            return {"team": at}
    if is_needed:
        raise UsageError(f"The roster {path} has no column {teams!r}. {suggest(teams, headings)}")
    return {}


def _columns(row: list[str]) -> dict[str, int]:
    places: dict[str, int] = {}
    for at, cell in reversed(list(enumerate(row))):
        plain = unicodedata.normalize("NFKD", re.sub(r"\s\([^()]*\)\W*$", "", cell[:80])).casefold()
        places[re.sub(r"[^a-z0-9]", "", plain)] = at
    columns = {}
    for role, headings in _HEADINGS.items():
        if known := [places[heading] for heading in headings.split() if heading in places]:
            columns[role] = known[0]
    return columns


def _student(row: list[str], columns: dict[str, int], width: int) -> Person | None:
    if any(cell.strip() for cell in row[width:]):
        if width > 1:
            raise UsageError(
                "it has more cells than there are headings. Put quotes round a name with a comma."
            )
        row = [",".join(row)]
    cells = {role: _cell(row[at]) for role, at in columns.items() if at < len(row)}
    first, last, name = (cells.get(role, "") for role in ("first", "last", "name"))
    if "first" in columns and "last" in columns:
        name = f"{first} {last}".strip() or name
    elif first not in name or last not in name:  # `Name` is then the other half
        name = f"{first} {name} {last}".strip()
    ids = {kind: _id(cells[kind]) for kind in ("id", "sis", "login", "email", "github") if cells.get(kind)}
    if "id" in ids and "sis" in columns:
        ids["canvas"] = ids.pop("id")
    if identifier := cells.get("identifier"):
        if "github" not in columns and (participant := re.fullmatch(r"\D{5,}?(\d+)", identifier)):
            ids["moodle"] = participant[1]
        elif "github" in columns and " " in identifier and not re.search(r"[\d@]", identifier):
            name = identifier  # the teacher's word, where the name column is the student's own profile
        else:
            ids.setdefault("id", _id(identifier))

    alias = cells.get("alias", "")
    if name.casefold() in _NOT_STUDENTS or not (re.search(r"\w", name) or ids or alias):
        return None
    if name.startswith("#") and not (ids or alias):
        return None
    family, comma, given = name.partition(",")
    if comma and "," not in given and not re.fullmatch(r"(?i) *(jr|sr|ii|iii|iv)\.?", given):
        name = f"{given.strip()} {family.strip()}".strip()
    team = cells.get("team", "") if "team" in columns else None
    return Person(name, ids, alias and _alias(alias), is_row=True, team_label=team)


def _cell(text: str) -> str:
    if len(text) > 300 or text.count("\n") > 1:
        raise UsageError("a cell is far too long. Is a quotation mark left open?")
    # Joiners stay, since Persian names and emoji are spelled with them.
    text = re.sub("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060]", "", text)
    text = " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text).split())
    # Two ways of telling Excel that a cell is text.
    return re.sub(r"""^="(.*)"$|^'(?=[\d=+@-])""", lambda match: match[1] or "", text)


def _id(text: str) -> str:
    if re.fullmatch(r"\d([.,]\d+)?E\+\d+", text, re.IGNORECASE):
        raise UsageError(
            f"a spreadsheet has rounded the id {text}. Format that column as text, and save again."
        )
    if number := re.fullmatch(r"(\d+|\d{1,3}([,.' \u2019])\d{3}(?:\2\d{3})*)(?:[.,]00?)?", text):
        return re.sub(r"\D", "", number[1])
    return "" if text.upper() in ("-", "N/A", "#N/A", "NA", "NULL", "NONE", "NAN") else text


def _alias(text: str) -> str:
    alias = file_safe_name(text)
    if appearance(alias) in HOUSE:
        raise UsageError(f"the alias {alias!r} belongs to a house bot.")
    return alias


class _Students:
    """A student in two sections is listed twice. Two students never share an id or an alias."""

    def __init__(self) -> None:
        self.lines: dict[Person, int] = {}
        self._holders: dict[tuple[str, str], Person] = {}

    def add(self, student: Person | None, line: int) -> None:
        if student is None:
            return
        student.ids = {kind: value for kind, value in student.ids.items() if value}
        marks = {("id", (student.first_id or "").casefold()): student.first_id}
        marks["alias", appearance(student.handle)] = student.handle
        marks = {mark: shown for mark, shown in marks.items() if shown}
        for mark, shown in marks.items():
            if other := self._holders.get(mark):
                is_same = share_a_name(student, other) or student.real_name == other.real_name
                if is_same and (student.first_id, student.handle) == (other.first_id, other.handle):
                    if student.team_label and other.team_label not in ("", student.team_label):
                        raise UsageError(f"this student is in another team on line {self.lines[other]}.")
                    other.team_label = other.team_label or student.team_label
                    return
                raise UsageError(f"the {mark[0]} {shown!r} is also on line {self.lines[other]}.")
        if len(self.lines) >= MAX_STUDENTS:
            raise UsageError(f"a roster may list at most {MAX_STUDENTS:,} students.")
        self.lines[student] = line
        self._holders |= dict.fromkeys(marks, student)
