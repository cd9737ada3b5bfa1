"""Feedback for a class: who gets a zip, where it goes, and sharing the work among the workers."""

import tempfile
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from arena.analysis.profiles import read_profiles
from arena.entries.courses.systems.moodle import feedback_folder
from arena.errors import UsageError, suggest
from arena.formats.registry import kind_of
from arena.formats.scores import RULES
from arena.observer import Note
from arena.results.gradebook import Graded, grades_of
from arena.results.privacy import Privacy
from arena.results.standings import Standings, load_standings
from arena.results.writing import replacing
from arena.settings.groups import Feedback
from arena.site.feedback_zip import MARK, BotFeedback, Recipient
from arena.site.folder import check_private
from arena.site.paths import slugs
from arena.site.showcase import wishes
from arena.sources.house import AUTHORLESS
from arena.sources.inbox import BOTS_FOLDER
from arena.sources.names import file_safe_name, free_name, name_key, usable_name
from arena.store.database import Database, writing
from arena.store.tables import Tournament
from arena.store.tournaments import find_tournament
from arena.text import listed
from arena.workers.pool import Pool


def write_zips(
    db: Path, name: str | None, folder: Path, bots: list[str], asked: Feedback, workers: int, note: Note
) -> list[dict[str, Any]]:
    """Write the zips of those bots, or else of every author, and return what was written."""
    _check_folder(folder)
    with writing(db) as database:
        standings, grades = _read_grades(database, name, bots)
        taken: set[str] = set()
        paths = [_zip_path(folder, free_name([_zip_name(each.row)], taken)) for each in grades]
        folder.mkdir(parents=True, exist_ok=True)
        tasks = _plan(database, standings, dict(zip(paths, grades, strict=True)), asked)
    for path, grade in _carry_out(tasks, workers):
        note(str(path) if grade["status"] == "ranked" else f"{path} ({grade['status']})")
    others = () if bots else sorted(set(folder.glob("*.zip")) - set(paths))
    if stale := [path.name for path in others if _is_ours(path)]:
        note(
            f"Warning: {folder} also holds earlier feedback, which you should not send: {listed(stale, 10)}."
        )
    return [_written(each, path) for each, path in zip(grades, paths, strict=True)]


def write_for_moodle(
    db: Path, name: str | None, out: Path, bots: list[str], asked: Feedback, workers: int, note: Note
) -> list[dict[str, Any]]:
    """Write one zip that holds each participant's own, as Moodle's bulk upload takes it."""
    target = out if out.suffix.lower() == ".zip" and not out.is_dir() else out / "moodle.zip"
    _check_folder(target.parent)
    _refuse_other_file(target)
    with tempfile.TemporaryDirectory(prefix="arena-") as temp:
        with writing(db) as database:
            standings, grades = _read_grades(database, name, bots)
            folders = _moodle_folders(grades, note)
            target.parent.mkdir(parents=True, exist_ok=True)
            paths = {Path(temp, f"{number}.zip"): folder for number, folder in enumerate(folders)}
            tasks = _plan(database, standings, {path: folders[it] for path, it in paths.items()}, asked)
        with replacing(target) as draft, ZipFile(draft, "w") as archive:
            archive.comment = MARK
            for path, grade in _carry_out(tasks, workers):
                archive.write(path, f"{paths[path]}/feedback.zip")
                path.unlink()
                note(paths[path] if grade["status"] == "ranked" else f"{paths[path]} ({grade['status']})")
    return [_written(each, target) for each in folders.values()]


def _check_folder(folder: Path) -> None:
    check_private(folder)
    if folder.resolve() == Path(BOTS_FOLDER).resolve():
        raise UsageError(f"Zips in {folder} would be taken for entries. Name another folder with --out.")
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"Feedback needs a folder, and {folder} is a file.")


def _read_grades(database: Database, name: str | None, bots: list[str]) -> tuple[Standings, list[Graded]]:
    tournament = find_tournament(database, name)
    if not (tournament.finished_at or kind_of(tournament).never_ends):
        raise UsageError(
            f"{tournament.name!r} is unfinished, so its deals are secret. `arena resume` it first."
        )
    database.sql.execute("BEGIN")  # one moment's results, whatever a ladder adds meanwhile
    standings = load_standings(database, tournament)
    grades = _chosen(grades_of(database, standings), bots)
    database.sql.execute("COMMIT")
    return standings, grades


def _moodle_folders(grades: Sequence[Graded], note: Note) -> dict[str, Graded]:
    folders, lacking = {}, []
    for each in grades:
        if each.person and "moodle" in each.person.ids:
            folders[feedback_folder(each.person.real_name, each.person.ids["moodle"])] = each
        else:
            lacking.append(each.row["name"] or each.row["bot"])
    advice = "Import the download again, with the assignment's grading worksheet as --roster."
    if not folders:
        raise UsageError(f"Moodle takes feedback by participants' numbers, and none is known. {advice}")
    if lacking:
        note(
            f"Warning: no participant's number is known for {listed(lacking, 10)}, so they get none. {advice}"
        )
    return folders


def _plan(
    database: Database, standings: Standings, grades: dict[Path, Graded], asked: Feedback
) -> list[BotFeedback]:
    """Make one task for each bot, however many people are behind it."""
    tournament = standings.tournament
    _mark(database, tournament)
    privacy, profiles = Privacy(database, tournament), read_profiles(database, tournament, figures=False)
    sizes = {table.game: len(table.rows) for table in standings.overall}
    rule = RULES.get(standings.ranked_by)
    tasks: dict[int | None, BotFeedback] = {}
    for path, (row, _, entrant) in grades.items():
        bot = entrant.number if entrant else None
        if bot not in tasks:
            task = tasks[bot] = BotFeedback(database.path, tournament.name, bot, asked.replays, asked.review)
            if bot is not None and bot in standings.rows_of:
                task.rows = [(division.title, own) for division, own in standings.rows_of[bot]]
                task.wished = [each.id for each in wishes(standings, profiles[bot], bot)]
        # A reason may name a classmate.
        grade = row | {"reason": row["reason"] and privacy.text(row["reason"])}
        tasks[bot].recipients.append(Recipient(path, grade, sizes.get(row.get("game"), 0), rule))
    return list(tasks.values())


def _carry_out(tasks: Sequence[BotFeedback], workers: int) -> Iterator[tuple[Path, dict[str, Any]]]:
    """Yield each zip once it is whole. The database must be closed, as no fork may inherit its locks."""
    if workers == 1 or 2 * len(tasks) <= workers:  # then the workers share each bot's review
        for task in tasks:
            task.write(workers)
            yield from ((each.path, each.grade) for each in task.recipients)
        return
    with Pool(workers, False, {}) as pool:  # no bot runs here, so there is nothing to sandbox
        for done, error in pool.run(tasks):
            if error:
                raise error
            assert isinstance(done, BotFeedback)
            yield from ((each.path, each.grade) for each in done.recipients)


def _written(graded: Graded, path: Path) -> dict[str, Any]:
    return {"bot": graded.row["bot"], "file": str(path), "status": graded.row["status"]}


def _chosen(grades: list[Graded], bots: list[str]) -> list[Graded]:
    names = {name_key(each.row["bot"]): each.row["bot"] for each in grades}
    for bot in bots:
        if name_key(bot) not in names:
            raise UsageError(f"There is no author called {bot!r}. {suggest(bot, list(names.values()))}")
    wanted = set(map(name_key, bots)) or names.keys() - AUTHORLESS
    if not wanted:
        raise UsageError("Only house bots played, and they have no authors. --bot names one all the same.")
    return [each for each in grades if name_key(each.row["bot"]) in wanted]


def _zip_name(grade: dict[str, Any]) -> str:
    """A team has a zip for each member, as each holds that member's own row of the gradebook."""
    member = grade["team"] and (grade["name"] or grade["id"])
    return usable_name(f"{grade['bot'][:24]} - {member}") if member else grade["bot"]


def _mark(database: Database, tournament: Tournament) -> None:
    """Record that feedback has gone out. This comes first, so that no crash can leave a zip unrecorded."""
    if not tournament.feedback_at:
        with database.transaction():
            tournament.feedback_at = datetime.now(UTC)


def _zip_path(folder: Path, bot: str) -> Path:
    """Name a bot's zip. Raise UsageError if another file is there, such as the entry itself."""
    try:
        name = bot if file_safe_name(bot) == bot else slugs([bot])[0]
    except UsageError:
        name = slugs([bot])[0]
    path = folder / f"{name}.zip"
    _refuse_other_file(path)
    return path


def _refuse_other_file(path: Path) -> None:
    if path.exists() and not _is_ours(path):
        raise UsageError(f"{path} is in the way, and is not earlier feedback. Name another place with --out.")


def _is_ours(path: Path) -> bool:
    try:
        with ZipFile(path) as archive:
            return archive.comment == MARK
    except (BadZipFile, OSError):
        return False
