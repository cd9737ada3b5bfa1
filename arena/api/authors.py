"""Starting a bot, and finding out why it lost."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from arena.analysis.review.costs import review_entrant, review_file
from arena.analysis.review.text import Row
from arena.analysis.review.worst import commands
from arena.api.watching import FilePath, read_game
from arena.engine.registry import DEFAULT_GAMES, find_game
from arena.entries.starter import write_starter
from arena.errors import UsageError
from arena.files import user_path
from arena.observer import QUIET, Observer
from arena.results.writing import write_whole
from arena.settings.competition import read_competition
from arena.settings.groups import Rules
from arena.settings.play import read_workers
from arena.settings.setting import read_count
from arena.sources.intake import name_of
from arena.store.database import DatabasePath, database_path, reading
from arena.store.tournaments import find_entrant, find_tournament


def new_bot(
    name: FilePath,
    *,
    game: str | Iterable[str] | None = None,
    from_bot: str | None = None,
    lang: str | None = None,
) -> Path:
    """Write a bot to start from, and return the path of its file.

    Args:
        name: The bot's name, perhaps with a folder before it.
        game: The games that it enters. By default those of `competition.toml`, or else the built-in ones.
        from_bot: A house bot to copy, in place of the starter.
        lang: "python", which is the default, or "c" or "rust" for a WebAssembly bot.

    Raises:
        ArenaError: If the file exists, the name cannot be a bot's, or there is no such game.
    """
    names = read_competition().rules(Rules(game), QUIET.note).game or DEFAULT_GAMES
    games = list(dict.fromkeys(map(find_game, names)))
    return write_starter(str(user_path(name)), from_bot, lang or "python", games)


def debug_bot(
    id: int,
    bot: FilePath,
    *,
    name: str | None = None,
    seat: int | None = None,
    move: int | None = None,
    differences: bool | None = False,
    html: FilePath | None = None,
    file: FilePath | None = None,
    db: DatabasePath = None,
    _observer: Observer = QUIET,
) -> dict[str, Any]:
    """Feed a game's views to a bot in this process, with no sandbox, so that `breakpoint()` works.

    The result has `seat`, and `moves`: each with `at`, `phase`, the bot's `move` and the one that was
    `played`. If the bot fails, `ok` is false, and `failure` has the view and the traceback.

    Args:
        id: The game's id.
        bot: Anything that `load_bot` takes, or the name of a bot of that game whose source is stored.
        name: The tournament. By default the latest.
        seat: The seat to play. By default the one with the bot's name, or else with its source.
        move: Go straight to this move of the game, show its view, and stop after it. The bot is first shown
            its earlier views, with its output and its breakpoints off.
        differences: Give only the moves that differ from the game's.
        html: Also write the game to this file as a page, with what the bot prints and chooses at each move.
        file: Read the game from this export, and not from the database.
        db: The database.

    Raises:
        ArenaError: If there is no such game, bot, seat or move.
    """
    from arena.local.debug import Debugging

    record = read_game(id, name, file, db)
    page = _page_path(html, file)
    debugging = Debugging(record, os.fspath(bot), seat, database_path(db), file is None, move)
    result = debugging.run(_observer.say, differences=bool(differences), keep_output=page is not None)
    if page:
        from arena.site.viewer import standalone_page

        notes = {at: note for at, note in debugging.notes.items() if note}
        opening: dict[str, Any] = {} if move is None else {"move": move, "before": True}
        own = debugging.seat
        write_whole(page, [standalone_page(record, notes=notes, seat=own, messages=[own], **opening)])
    return result


def review_bot(
    bot: str,
    name: str | None = None,
    *,
    games: int | None = None,
    html: FilePath | None = None,
    file: FilePath | None = None,
    workers: int | None = None,
    db: DatabasePath = None,
    _observer: Observer = QUIET,
) -> dict[str, Any]:
    """Weigh a bot's recorded decisions against their alternatives, and return what they cost.

    It runs no bot's code. Off Linux, a script must call it under `if __name__ == "__main__":`.

    Args:
        bot: Its name in those games.
        name: The tournament. By default the latest, or all that `file` holds.
        games: The most games to review of each card game. By default 100, or as many of a plugin's as take
            a minute of CPU time.
        html: Also write the review to this file as a page, with replays of the worst moves.
        file: Read the games from this export, and not from the database.
        workers: Worker processes. By default the usable cores.
        db: The database.

    Raises:
        ArenaError: If there is no such tournament or bot, or the export is damaged.
    """
    most, size = read_count("games", games, 1, 100_000), read_workers(workers)
    page = _page_path(html, file)
    if file is None:
        with reading(db) as database:
            tournament = find_tournament(database, name)
            entrant = find_entrant(tournament, bot if bot in tournament.names else _bare(bot))
            review = review_entrant(
                database, tournament, entrant, games=most, workers=size, observer=_observer
            )
    else:
        review = review_file(
            user_path(file), name, (bot, _bare(bot)), games=most, workers=size, observer=_observer
        )
    source = ["--from", str(user_path(file))] if file else ["--db", str(user_path(db))] if db else []
    for row in review["worst"]:
        row.update(commands(row, _file_of(bot), *source))
    if page:
        from arena.site.review_page import review_page
        from arena.site.viewer import standalone_page

        def replay(row: Row) -> str:
            record = read_game(row["id"], row["tournament"], file, db)
            return standalone_page(record, move=row["at"], before=True, seat=row["seat"])

        write_whole(page, [review_page(review, replay)])
    return review


def _bare(bot: str) -> str:
    """`ada.py` for `ada` is an easy slip, as the other commands take files."""
    return name_of(user_path(bot)) if user_path(bot).exists() else bot


def _file_of(bot: str) -> str:
    """The file that the bot's author edits, if it is here. Otherwise its name, which `debug` also takes."""
    return f"{bot}.py" if not user_path(bot).exists() and user_path(f"{bot}.py").is_file() else bot


def _page_path(html: FilePath | None, export: FilePath | None) -> Path | None:
    """Refuse a bad place before the work, and not after it."""
    if html is None:
        return None
    path = user_path(html).absolute()
    if path.is_dir() or not path.parent.is_dir():
        raise UsageError(f"Cannot write {html}: {'it is a' if path.is_dir() else 'there is no such'} folder.")
    if export is not None and path.resolve() == user_path(export).resolve():
        raise UsageError(f"{export} is the export that is being read. Name another file for the page.")
    return path
