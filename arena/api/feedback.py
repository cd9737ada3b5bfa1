"""Feedback for authors."""

import os
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from arena.analysis.profiles import survey
from arena.errors import UsageError, suggest
from arena.results.gradebook import gradebook
from arena.results.standings import load_standings
from arena.settings.declared import Setting
from arena.settings.play import read_workers
from arena.site.feedback import Feedback, zip_path
from arena.site.folder import check_private
from arena.sources.find import BOTS_FOLDER, user_path
from arena.sources.house import HOUSE
from arena.sources.names import name_key
from arena.store.database import Database, DatabasePath, writing
from arena.store.tables import Tournament
from arena.store.tournaments import find_entrant, find_tournament

_REPLAYS = Setting("replays", "count", "N", "", least=0, most=10**9)
_REVIEW = Setting("review", "count", "N", "", least=0, most=10**6)
_USUAL_REPLAYS, _USUAL_REVIEW = 20, 10


def write_feedback(
    name: str | None = None,
    *,
    out: str | os.PathLike[str],
    bot: str | Iterable[str] | None = (),
    replays: int | None = _USUAL_REPLAYS,
    review: int | None = _USUAL_REVIEW,
    workers: int | None = None,
    db: DatabasePath = None,
    _on_written: Callable[[dict[str, Any]], None] = lambda written: None,
) -> list[dict[str, Any]]:
    """Write one private zip for each author: their standing, log, faults, games, replays and review.

    Returns each one's `bot`, `file` and gradebook `status`. A gauntlet marks whatever is entered afterwards,
    as the zips show its deals.

    Args:
        name: The tournament, which must be finished or a ladder. By default, the latest.
        out: The folder for the zips. Earlier feedback in it is replaced.
        bot: Only these authors. By default, all but the house bots and a gauntlet's references.
        replays: The most replays in a zip, beyond those that its review links to.
        review: How many of a bot's games of each card game to review. 0 for no review.
        workers: Processes for the reviews. By default, the usable cores.
        db: The database. By default, `$ARENA_DB` or `results/arena.db`.

    Raises:
        ArenaError: A name is wrong, the tournament is unfinished, or `out` is no safe place.
        OSError: A zip cannot be written. Those before it are whole.
    """
    replays = _USUAL_REPLAYS if replays is None else replays
    review = _USUAL_REVIEW if review is None else review
    bots = [bot] if isinstance(bot, str) else [] if bot is None else list(bot)
    counts = _REPLAYS.count(replays) or 0, _REVIEW.count(review) or 0, read_workers(workers)
    folder = user_path(out)
    check_private(folder)
    if folder.resolve() == Path(BOTS_FOLDER).resolve():
        raise UsageError(f"Zips in {folder} would be taken for entries. Name another folder with --out.")
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"Feedback needs a folder, and {folder} is a file.")

    with writing(db) as database:
        tournament = find_tournament(database, name)
        if not (tournament.finished_at or tournament.is_ladder):
            raise UsageError(
                f"{tournament.name!r} is unfinished, so its deals are secret. `arena resume` it first."
            )
        database.sql.execute("BEGIN")  # one moment's results, whatever a ladder adds meanwhile
        standings = load_standings(database, tournament)
        grades = _chosen(gradebook(database, standings)["rows"], bots)
        database.sql.execute("COMMIT")
        paths = [zip_path(folder, grade["bot"]) for grade in grades]
        folder.mkdir(parents=True, exist_ok=True)
        _mark(database, tournament)

        feedback = Feedback(database, standings, survey(database, tournament), *counts)
        entered, written = set(map(name_key, tournament.names)), []
        for grade, path in zip(grades, paths, strict=True):
            has_entrant = name_key(grade["bot"]) in entered
            feedback.write(path, grade, find_entrant(tournament, grade["bot"]) if has_entrant else None)
            written.append({"bot": grade["bot"], "file": str(path), "status": grade["status"]})
            _on_written(written[-1])
    return written


def _chosen(grades: list[dict[str, Any]], bots: list[str]) -> list[dict[str, Any]]:
    by_name = {name_key(grade["bot"]): grade for grade in grades}
    for bot in bots:
        if name_key(bot) not in by_name:
            raise UsageError(
                f"There is no author called {bot!r}. {suggest(bot, [each['bot'] for each in grades])}"
            )
    wanted = set(map(name_key, bots)) or by_name.keys() - set(HOUSE)
    if not wanted:
        raise UsageError("Only house bots played, and they have no authors. --bot names one all the same.")
    return [grade for key, grade in by_name.items() if key in wanted]


def _mark(database: Database, tournament: Tournament) -> None:
    """Before the first zip exists, so that no crash can leave one unrecorded."""
    if not tournament.feedback_at:
        with database.transaction():
            tournament.feedback_at = datetime.now(UTC)
