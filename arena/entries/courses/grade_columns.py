"""The columns of a course system's export that can take a grade, and how it writes numbers."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from arena.entries.courses.headings import place_of, plain
from arena.entries.courses.sheet import Sheet
from arena.errors import UsageError, suggest
from arena.sources.names import name_key
from arena.text import listed

# How an assignment's column is headed by Canvas, Blackboard, Brightspace and Moodle's gradebook.
_ASSIGNMENTS = (
    re.compile(r"(?P<title>.+) \(\d+\)"),
    re.compile(r"(?P<title>.+?) \[[^\d\]]*(?P<most>\d[\d.,]*)[^\]]*\] ?\|\d+"),
    re.compile(
        r"(?P<title>.+?) Points Grade(?: <(?:[^>]*Max ?Points:(?P<most>[\d.,]+))?[^>]*>)?"
    ),  # Brightspace
    re.compile(r"(?i)[^:]+: (?P<title>.+) \((?:Real|Punkte|Brut|Echt|Reale)\)"),
)
# What a system works out for itself, and would not take back.
_WORKED_OUT = re.compile(
    r"(?i)(?:Weighted )?Total \[.*|.* \[Total Pts: up to .*|(?:Course|Category) total \(.*\)"
    r"|.*(?:Current|Final) (?:Score|Points|Grade)(?: \(\D.*\))?|End-of-Line Indicator"
)
_NUMBER = re.compile(r"\d+(?:(?P<mark>[.,])\d+)?|\d{1,3}(?P<group>[., ])\d{3}(?!(?P=group))[.,]\d+")


class GradeColumn(NamedTuple):
    at: int
    heading: str
    title: str = ""  # the assignment's name, without what the system adds
    most: str = ""  # its full marks, as they are written
    is_only: bool = False  # the export is of this one assignment


def choose_column(sheet: Sheet, asked: str | None) -> GradeColumn:
    """Find the column that was `asked` for, or else the only assignment's. Raise UsageError if in doubt.

    In a plain list of students, an unknown heading is a new column after the last.
    """
    columns = list(_assignments(sheet))
    options = listed([repr(each.heading) for each in columns], 20)
    if asked is None and len(columns) == 1:
        return columns[0]
    if asked is None or not (key := _key(asked)):
        known = f"These are assignments: {options}." if columns else "None is marked as an assignment's."
        raise UsageError(f"Say with --column which column of {sheet.path} takes the grades. {known}")
    headings, by_place = _headings(sheet), {each.at: each for each in columns}
    exact = [by_place.get(at, GradeColumn(at, it)) for at, it in enumerate(headings) if _key(it) == key]
    titled = [each for each in columns if _key(each.title) == key]
    part = re.compile(rf"(?<!\w){re.escape(key)}(?!\w)")
    found = titled or exact or [each for each in columns if part.search(_key(each.heading))]
    if len(found) > 1:
        raise UsageError(
            f"--column {asked!r} fits {listed([repr(each.heading) for each in found], 20)}."
            " Give the whole heading of one."
        )
    if found and found[0] not in columns and _is_reserved(sheet, found[0].at, found[0].heading):
        raise UsageError(f"The column {found[0].heading!r} of {sheet.path} cannot take a grade.")
    if found:
        return found[0]
    if columns or sheet.columns.keys() & {"moodle"} or _is_a_gradebook(sheet):
        hint = suggest(asked, [each.heading for each in columns] or headings)
        raise UsageError(
            f"{sheet.path} has no column {asked!r}. {hint} For a new assignment, make it in the course system"
            " and export again."
        )
    return GradeColumn(len(headings), " ".join(asked.split()))


def read_number(text: str) -> float | None:
    """Read `7.5`, `7,5` or `1,000.00`. Return None for anything else, and for `1,000`, which could be 1."""
    if not _NUMBER.fullmatch(text) or re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text):
        return None
    return float(re.sub(r"[., ](?=.*[.,])", "", text).replace(",", "."))


def decimal_mark(sheet: Sheet, column: GradeColumn) -> str:
    """Tell it from the grades that are there, or else from the separator."""
    places = [column.at, *(each.at for each in _assignments(sheet))]
    rest = [at for at in range(column.at, len(sheet.header.cells)) if at not in sheet.columns.values()]
    cells = (record.cell(at) for at in dict.fromkeys([*places, *rest]) for record in sheet.records)
    for texts in ([column.most], cells):
        for text in texts:
            if read_number(text) is not None and (marks := re.findall(r"[.,]", text)):
                return str(marks[-1])
    return "," if sheet.delimiter == ";" else "."


def _assignments(sheet: Sheet) -> Iterator[GradeColumn]:
    headings = _headings(sheet)
    plains = list(map(plain, headings))
    # Moodle's worksheet, or the scores of one assignment in Gradescope or Classroom 50.
    most = sheet.columns.get("maximum", place_of(plains, "maxpoints maxscore"))
    only = sheet.columns.get("grade", None if most is None else place_of(plains, "totalscore score"))
    if only is not None:
        yield GradeColumn(only, headings[only], "", _maximum(sheet, most), True)
        return
    for at, heading in enumerate(headings):
        match = next(filter(None, (each.fullmatch(heading) for each in _ASSIGNMENTS)), None)
        if match and not _is_reserved(sheet, at, heading):
            full = match.groupdict().get("most") or _points_possible(sheet, at)
            yield GradeColumn(at, heading, match["title"], full)
        elif f"{heading} - Max Points" in headings:  # all of a course in Gradescope
            most = headings.index(f"{heading} - Max Points")
            yield GradeColumn(at, heading, heading, _maximum(sheet, most))


def _headings(sheet: Sheet) -> list[str]:
    return [" ".join(sheet.header.cell(at)[:500].split()) for at in range(len(sheet.header.cells))]


def _maximum(sheet: Sheet, at: int | None) -> str:
    """Read a column that repeats the full marks on every row."""
    return _first(cell for record in sheet.records if read_number(cell := record.cell(at)))


def _points_possible(sheet: Sheet, at: int) -> str:
    """Read the row in which Canvas gives full marks."""
    rows = (
        it
        for it in sheet.records[:3]
        if "pointspossible" in map(plain, (it.cell(0), it.cell(sheet.columns.get("name"))))
    )
    return _first(row.cell(at) for row in rows)


def _is_reserved(sheet: Sheet, at: int, heading: str) -> bool:
    is_taken = at in sheet.columns.values() or plain(heading) == "section"
    return bool(is_taken or _WORKED_OUT.fullmatch(heading) or "read only" in _points_possible(sheet, at))


def _is_a_gradebook(sheet: Sheet) -> bool:
    """Whether its system would make an assignment of a new column, or refuse it."""
    marks = {"section", "availability", "endoflineindicator", "lastdownloadedfromthiscourse"}
    found = marks & set(map(plain, sheet.header.cells))
    return bool(found - {"section"} or (found and "canvas" in sheet.columns))


def _first(cells: Iterable[str]) -> str:
    return next(filter(None, cells), "")


def _key(text: str) -> str:
    return name_key(" ".join(unicodedata.normalize("NFKC", text).split()))
