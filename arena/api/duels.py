"""Duels."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from arena.errors import UsageError
from arena.observer import Observer
from arena.settings.play import Players, settings_from
from arena.sources.find import BotName, find_bot
from arena.store.database import DatabasePath, database_path
from arena.store.versions import version_lookup
from arena.tournaments.duel import duel

_QUIET = Observer()


def run_duel(
    first: BotName,
    second: BotName,
    *,
    game: str | Iterable[str] | None = None,
    players: Players | None = None,
    option: Mapping[str, object] | None = None,
    seed: str | int | None = None,
    margin: float | None = None,
    max_deals: int | None = None,
    move_time: float | None = None,
    time_bank: float | None = None,
    import_time: float | None = None,
    memory: int | None = None,
    workers: int | None = None,
    sandbox: bool | None = None,
    preload: str | Iterable[str] | None = None,
    save: str | os.PathLike[str] | None = None,
    db: DatabasePath = None,
    _observer: Observer = _QUIET,
) -> dict[str, Any]:
    """Play two bots in the sandbox until it is clear which is better, and return the verdict.

    Nothing goes into the database. On Ctrl-C, the KeyboardInterrupt has the verdict so far as its `result`,
    once there is a whole deal to judge by.

    Args:
        first: A path, a bot in ./bots, a version such as `ada@2`, or a house bot.
        second: Its rival, in the same forms.
        game: The games to play. By default Steal the Pile and Pili Pili.
        players: The table sizes, such as 4, "2,4" or "2-6". Stand-ins fill the other seats. By default 2-4.
        option: Game options, such as `{"missions": "none"}`.
        seed: Fixes the deals. By default they are random.
        margin: An edge too small to matter. By default 0.02.
        max_deals: The most deals in each division. By default 5,000.
        move_time: CPU seconds for each move.
        time_bank: Extra CPU seconds for each game.
        import_time: Seconds to import a bot.
        memory: Megabytes for each bot.
        workers: Worker processes. By default the usable cores.
        sandbox: False runs the bots unprotected.
        preload: More installed libraries to import once for all of a bot's processes.
        save: A file to export the games to, with what the bots printed.
        db: The database in which to look up a version.

    Raises:
        ArenaError: If an argument is wrong, a bot cannot be loaded, or there is no sandbox.
    """
    settings = settings_from(locals())
    entries = [find_bot(bot, version_lookup(db)) for bot in (first, second)]
    path = Path(save).expanduser() if save else None
    if path and path.resolve() in [
        kept.resolve() for kept in (database_path(db), *(it.path for it in entries))
    ]:
        raise UsageError(f"Saving the games would overwrite {save}. Name another file, such as duel.jsonl.")
    return duel(entries, settings, _observer, margin, max_deals, path)
