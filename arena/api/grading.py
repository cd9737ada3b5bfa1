"""Taking grades back to a course system."""

import os
from pathlib import Path
from typing import Any

from arena.entries.courses.sheet import read_sheet
from arena.errors import UsageError
from arena.files import user_path
from arena.formats.registry import kind_of
from arena.observer import QUIET, Observer
from arena.results.filling import fill_in
from arena.results.gradebook import grades_of
from arena.results.marking import Marking
from arena.results.standings import load_standings
from arena.results.writing import replacing
from arena.site.folder import check_private
from arena.store.database import DatabasePath, database_path, reading
from arena.store.tournaments import find_tournament
from arena.store.versions import all_authors


def write_grades(
    name: str | None = None,
    *,
    into: str | os.PathLike[str],
    out: str | os.PathLike[str],
    column: str | None = None,
    out_of: float | None = None,
    scale: str | tuple[float, float] | None = None,
    late_penalty: float | None = None,
    carry: bool | None = False,
    db: DatabasePath = None,
    _observer: Observer = QUIET,
) -> list[dict[str, Any]]:
    """Copy a course system's export with a tournament's grades in one column, ready to upload.

    Return `{"name", "id", "bot", "points", "late", "grade", "written", "previous", "reason"}` for each
    student in the export, and then for each graded one whom it lacks. A cell that gets no grade stays as
    it was.

    >>> write_grades("homework", into="export.csv", out="upload.csv", scale="0.2:0.7")[0]["grade"]
    8.4

    Args:
        name: The tournament, which must be finished or a ladder. By default, the latest.
        into: The export: a gradebook, Moodle's grading worksheet or any CSV of students. It is only read.
        out: The file to write.
        column: The heading of the column to fill, or the assignment's name. By default, the only assignment.
        out_of: Full marks. By default, what the export says.
        scale: The points that earn nothing and full marks, as `"LOW:HIGH"` or a pair. By default, 0 and 1.
        late_penalty: The percentage of a grade to take off for a late hand-in.
        carry: Grade those who handed nothing in on their earlier bot.
        db: The database. By default, `$ARENA_DB` or `results/arena.db`.

    Raises:
        ArenaError: The tournament is unfinished, a value is wrong, the export cannot be read or holds none
            of these students, or the column or its full marks would have to be guessed. Nothing is written.
        OSError: The file cannot be written. Any earlier one is left as it was.
    """
    marking, target = Marking.of(scale, late_penalty, bool(carry)), user_path(out)
    sheet = read_sheet(user_path(into), "export")
    _check_target(target, {"the export": sheet.path, "the database": database_path(db)})
    with reading(db) as database:
        tournament = find_tournament(database, name)
        if not (tournament.finished_at or kind_of(tournament).never_ends):
            raise UsageError(
                f"{tournament.name!r} is unfinished, so it has no grades. `arena resume` it first."
            )
        grades = grades_of(database, load_standings(database, tournament))
        filled = fill_in(sheet, grades, all_authors(database), column, out_of, marking)
        _observer.note(f"Grading {tournament.name}.")
    with replacing(target) as draft:
        draft.write_bytes(filled.data)
    for note in filled.notes:
        _observer.note(note)
    return filled.lines


def _check_target(out: Path, inputs: dict[str, Path]) -> None:
    check_private(out)
    if out.suffix.lower() in (".xlsx", ".ods"):  # Blackboard calls its text files .xls
        raise UsageError(f"{out} would hold CSV, and not a workbook. Call it {out.with_suffix('.csv')}.")
    if out.is_dir():
        raise UsageError(f"{out} is a folder. Name a file, such as {out / 'upload.csv'}.")
    for what, path in inputs.items():
        if out.exists() and path.exists() and out.samefile(path):
            raise UsageError(f"{out} is {what}, which must stay as it is. Name another file with --out.")
