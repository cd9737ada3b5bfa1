"""Tuning a bot's constants."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from arena.errors import UsageError
from arena.observer import QUIET, Observer
from arena.runner.shared_game import with_shared_game
from arena.runner.tuning.session import tune
from arena.settings.competition import read_competition
from arena.settings.groups import Machine, Players, Rules, Tuning
from arena.settings.play import settings_of
from arena.settings.setting import Duration, abridged
from arena.sources.find import BotName, find_bot
from arena.store.database import DatabasePath
from arena.store.versions import version_lookup


def tune_bot(
    bot: BotName,
    param: str | Iterable[str] | Mapping[str, tuple[float, float]],
    *,
    against: BotName | Iterable[BotName] | None = None,
    duration: Duration | None = None,
    out: str | os.PathLike[str] | None = None,
    game: str | Iterable[str] | None = None,
    players: Players | None = None,
    option: Mapping[str, object] | None = None,
    seed: str | int | None = None,
    move_time: float | None = None,
    time_bank: float | None = None,
    import_time: float | None = None,
    memory: int | None = None,
    workers: int | None = None,
    sandbox: bool | None = None,
    preload: str | Iterable[str] | None = None,
    db: DatabasePath = None,
    _observer: Observer = QUIET,
) -> dict[str, Any]:
    """Search for better values of a bot's constants, write it with them, and duel it against the original.

    The bots play in the sandbox, and nothing goes into the database. On Ctrl-C the best candidate so far is
    written, and the KeyboardInterrupt has the result as its `result`.

    Args:
        bot: A path, a bot in ./bots, a version such as `ada@2`, or a house bot.
        param: The top-level constants to vary, such as `{"RISK": (0.0, 1.0)}` or `["DEPTH=1:4"]`. A range of
            two integers is of integers.
        against: The candidates' rivals. By default the bot as it is.
        duration: The time to take, duel included: seconds, or text such as "10m". By default 5 minutes.
        out: Where to write the tuned bot, which must not exist yet. By default NAME-tuned.py.
        game: The games to play. By default Steal the Pile and Pili Pili.
        players: The table sizes, such as 4, "2,4" or "2-6". Stand-ins fill the other seats. By default 2-4.
        option: Game options, such as `{"missions": "none"}`.
        seed: Fixes the deals. How many of them are played still depends on the clock.
        move_time: CPU seconds for each move.
        time_bank: Extra CPU seconds for each game.
        import_time: Seconds to import a bot.
        memory: Megabytes for each bot.
        workers: Worker processes. By default the usable cores.
        sandbox: False runs the bots unprotected.
        preload: More installed libraries to import once for all of a bot's processes.
        db: The database in which to look up a version.

    Raises:
        ArenaError: If an argument is wrong, a bot cannot be loaded, every candidate faults, there is no
            sandbox, or the extra `tune` is not installed.
    """
    if isinstance(param, Mapping):
        param = [_as_text(name, span) for name, span in param.items()]
    competition = read_competition()
    asked = competition.under("tune", Tuning(param, against, duration, out))
    rules = Rules(game, players, option, move_time, time_bank, import_time, memory, preload)
    machine = competition.under("tune", Machine(workers, sandbox=sandbox))
    entry, *rivals = entries = [find_bot(each, version_lookup(db)) for each in (bot, *asked.against)]
    rules = with_shared_game(competition.rules(rules, _observer.note), entries, machine, _observer.note)
    settings = settings_of(rules, machine, seed)
    return tune(entry, rivals, asked, settings, _observer)


def _as_text(name: str, span: object) -> str:
    if not (isinstance(span, (tuple, list)) and len(span) == 2):
        raise UsageError(f"The range of {name} must be a pair such as (0.0, 1.0), not {abridged(span)}.")
    return f"{name}={span[0]}:{span[1]}"
