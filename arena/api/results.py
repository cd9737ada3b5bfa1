"""Reading results."""

import os
import shlex
from collections.abc import Iterator
from itertools import chain
from json import dumps
from pathlib import Path
from typing import Any

from arena.errors import UsageError
from arena.files import user_path
from arena.formats.registry import ladders_of
from arena.results.exports import export_games
from arena.results.gradebook import gradebook, gradebook_csv
from arena.results.logs import FAULTS_SHOWN, log_lines
from arena.results.season import Summary, add_up, find_season, season_csv
from arena.results.standings import load_standings, standings_of
from arena.results.standings_json import standings_csv, standings_dict, standings_json
from arena.results.verify import verify
from arena.results.writing import BOM, write_whole
from arena.store.database import DatabasePath, database_path, reading
from arena.store.tournaments import all_tournaments, find_entrant, find_tournament


def read_standings(
    name: str | None = None,
    *,
    db: DatabasePath = None,
    head_to_head: bool | None = True,
    lazy: bool | None = False,
) -> dict[str, Any]:
    """Return a tournament's standings, finished or not, as `arena standings --json` prints them.

    Args:
        name: The tournament. By default, the latest.
        db: The database. By default, `$ARENA_DB` or `results/arena.db`.
        head_to_head: False leaves out each division's table of all pairs, which is large in a large field.
        lazy: Give each such table as an iterator, to be read once, and not as a list.

    Raises:
        ArenaError: There is no such database or tournament.
    """
    pairs = (iter if lazy else list) if head_to_head is None or head_to_head else None
    return standings_dict(standings_of(name, db), pairs)


def read_season(season: str, *, best: int | None = None, db: DatabasePath = None) -> dict[str, Any]:
    """Add up the points for places in a season's finished tournaments, as `arena standings --season` does.

    Args:
        season: The label that its tournaments were run with.
        best: Count only each bot's best results, this many. By default, all.
        db: The database. By default, `$ARENA_DB` or `results/arena.db`.

    Raises:
        ArenaError: There is no such database or season, or `best` is not a whole number from 1.
    """
    if best is not None and not (type(best) is int and best > 0):
        raise UsageError(f"best must be a whole number from 1, not {best!r}.")
    with reading(db) as database:
        label, tournaments = find_season(all_tournaments(database), season)
        return add_up(label, [Summary.of(load_standings(database, each)) for each in tournaments], best)


def read_gradebook(name: str | None = None, *, db: DatabasePath = None) -> dict[str, Any]:
    """Return one row for each bot and each author on the roster, as `arena standings --overall` does.

    The rows hold real names and ids, so keep them private.

    Args:
        name: The tournament. By default, the latest.
        db: The database. By default, `$ARENA_DB` or `results/arena.db`.

    Raises:
        ArenaError: There is no such database or tournament.
    """
    with reading(db) as database:
        return gradebook(database, load_standings(database, find_tournament(database, name)))


def standings_text(
    name: str | None = None,
    *,
    json: bool | None = False,
    overall: bool | None = False,
    season: str | None = None,
    best: int | None = None,
    out: str | os.PathLike[str] | None = None,
    db: DatabasePath = None,
) -> Iterator[str]:
    """Return the CSV or JSON that `arena standings` prints, in pieces, or write it to a file.

    Args:
        name: The tournament. By default, the latest.
        json: JSON, and not CSV. A name for `out` that ends in `.json` also asks for it.
        overall: The gradebook, with one row a bot.
        season: The table of this season, in place of a tournament's.
        best: In a season, count only each bot's best results, this many.
        out: Write this file at once, in a form that Excel opens rightly, and return no pieces.
        db: The database. By default, `$ARENA_DB` or `results/arena.db`.

    Raises:
        ArenaError: There is no such database, tournament or season, or `out` is the database or a workbook.
        OSError: The file cannot be written. Any earlier one is left as it was.
    """
    check_subject(name, season, best)
    path = None if out is None else _checked(user_path(out), database_path(db))
    if path and overall:
        from arena.site.folder import check_private

        check_private(path)
    json = json or (path is not None and path.suffix.lower() == ".json")
    if season is None and not overall:
        standings = standings_of(name, db)
        pieces = standings_json(standings, indent=2) if json else iter([standings_csv(standings)])
    else:
        result = read_gradebook(name, db=db) if season is None else read_season(season, best=best, db=db)
        as_csv = gradebook_csv if season is None else season_csv
        pieces = iter([dumps(result, indent=2, allow_nan=False) + "\n" if json else as_csv(result)])
    if path:
        write_whole(path, chain("" if json else BOM, pieces))
    return pieces


def check_subject(name: str | None, season: str | None, best: int | None) -> None:
    if season is not None and name is not None:
        raise UsageError("Name a tournament or a --season, and not both.")
    if season is None and best is not None:
        raise UsageError("--best counts a bot's best tournaments in a season, so it needs --season.")


def _checked(out: Path, db: Path) -> Path:
    if out.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise UsageError(f"{out} would hold CSV, and not a workbook. Call it {out.with_suffix('.csv')}.")
    if out.is_dir():
        raise UsageError(f"{out} is a folder. Name a file, such as {out / 'standings.csv'}.")
    if out.exists() and db.exists() and out.samefile(db):
        raise UsageError(f"{out} is the database. Name another file.")
    return out


def read_games(
    name: str | None = None,
    *,
    id: int | None = None,
    bot: str | None = None,
    db: DatabasePath = None,
    on: str | None = None,
) -> Iterator[dict[str, Any]]:
    """Yield a tournament's games in schedule order, as `arena export` prints them.

    Args:
        name: The tournament. By default, the latest.
        id: Only the game with this id.
        bot: Only this bot's games.
        db: The database. By default, `$ARENA_DB` or `results/arena.db`.
        on: A personal link, to fetch one's own games from its server's ladder instead, newest first.

    Raises:
        ArenaError: There is no such database, tournament, game or bot. It is raised on the first step.
    """
    if on is not None:
        from arena.api.hosting import games_on_server

        yield from games_on_server(on, id, name, bot, db)
        return
    with reading(db) as database:
        yield from export_games(database, find_tournament(database, name), id, bot)


def read_logs(bot: str, name: str | None = None, *, all: bool | None = False, db: DatabasePath = None) -> str:
    """Return a bot's faults and output in a tournament, as `arena logs` prints them.

    The text is the bot's own, and may hold control characters.

    Args:
        bot: The bot's name.
        name: The tournament. By default, the latest.
        all: Every fault, and not only the first 20 and those with a new traceback.
        db: The database. By default, `$ARENA_DB` or `results/arena.db`.

    Raises:
        ArenaError: There is no such database, tournament or bot.
    """
    with reading(db) as database:
        tournament = find_tournament(database, name)
        entrant = find_entrant(tournament, bot)
        return "\n".join(log_lines(database, tournament, entrant, None if all else FAULTS_SHOWN))


def which_tournament(db: DatabasePath, example: str | None) -> str | None:
    """Say which tournament a command takes when none is named, if there are several.

    `example` is the command, with `{}` in place of the name, if a ladder would do too.
    """
    with reading(db) as database:
        *others, latest = all_tournaments(database) or [find_tournament(database, None)]
        ladder = next((each for each in reversed(ladders_of(database)) if each is not latest), None)
        text = f"No tournament is named, so this is the latest, {latest.name!r}."
        if ladder and example:
            return f"{text} The ladder is another: {example.replace('{}', shlex.quote(ladder.name))}"
        return text if others else None


def verify_tournament(name: str | None = None, *, db: DatabasePath = None) -> dict[str, Any]:
    """Deal every stored game again from the seed, and re-play it through the rules.

    Returns `tournament`, `games`, `ok`, and `problems`: a sentence for each mismatch.

    Args:
        name: The tournament. By default, the latest.
        db: The database. By default, `$ARENA_DB` or `results/arena.db`.

    Raises:
        ArenaError: There is no such database or tournament, or its card game is not installed.
    """
    with reading(db) as database:
        tournament = find_tournament(database, name)
        problems = list(verify(database, tournament))
        return {
            "tournament": tournament.name,
            "games": tournament.games_played,
            "ok": not problems,
            "problems": problems,
        }
