"""`arena serve`: uploads, private pages and a live ladder.

Its processes meet in the database. The web process stores uploads and reads results, and never runs a bot. It
keeps the ladder's process, the checker and the player of matches running, and has others render its pages.
"""

import os
from collections.abc import Iterable, Mapping
from datetime import datetime
from importlib.util import find_spec

from arena.errors import ArenaError
from arena.observer import QUIET, Observer
from arena.settings.competition import read_competition
from arena.settings.groups import Climbing, Hosting, Machine, Players, Publishing, Rules
from arena.settings.setting import Duration

_Path = str | os.PathLike[str]


def serve(
    *,
    host: str | None = None,
    port: int | None = None,
    url: str | None = None,
    join_code: str | None = None,
    uploads_per_day: int | None = None,
    deadline: str | datetime | None = None,
    storage: int | None = None,
    wheel: _Path | None = None,
    matches_per_day: int | None = None,
    house_rivals_only: bool | None = None,
    name: str | None = None,
    precision: float | None = None,
    budget: Duration | None = None,
    game: str | Iterable[str] | None = None,
    players: Players | None = None,
    option: Mapping[str, object] | None = None,
    move_time: float | None = None,
    time_bank: float | None = None,
    import_time: float | None = None,
    memory: int | None = None,
    preload: str | Iterable[str] | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    db: _Path | None = None,
    sandbox: bool | None = None,
    site: _Path | None = None,
    title: str | None = None,
    repository: str | None = None,
    replays: int | None = None,
    withdraw: Iterable[str] | None = (),
    runtime: _Path | None = None,
    _observer: Observer | None = None,
) -> None:
    """Host a competition on the ladder of ./bots, and return after Ctrl-C or SIGTERM.

    It needs the extra `server`, and logs to standard error. The ladder remembers its own settings, from
    `name` to `preload`. The first ten are not remembered, so keep them in ./competition.toml.

    Args:
        host: Where to listen. By default 127.0.0.1, which only this machine can reach.
        port: By default 8000. With 0, any that is free.
        url: The address that people use, if that is a reverse proxy's. It may have a sub-path.
        join_code: Anybody who knows it may choose a name and join. By default `$ARENA_JOIN_CODE`.
            Without one, only links from `invite` lead in.
        uploads_per_day: For each author. By default 50.
        deadline: For uploads, with its time zone, such as "2027-05-01 18:00 Europe/Rome".
        storage: Megabytes for all of one author's versions. By default 200.
        wheel: A wheel of Card Arena, which the page "How to enter" offers.
        matches_per_day: Unrated matches for each author, or 0 for none. By default 100.
        house_rivals_only: Let a match meet only the house bots and its author's own versions.
        name: The ladder's name. By default "ladder".
        precision: The ladder rests once every rating is known to within this many Elo.
        budget: The time after which the ladder seeks no more games for a version, such as "5m".
        game: The card games. By default, both built-in games.
        players: The player counts, such as "2-4".
        option: Game options, such as `{"missions": "none"}`.
        move_time: CPU seconds for each move.
        time_bank: Extra CPU seconds for each game.
        import_time: Seconds to import a bot.
        memory: Megabytes for each bot.
        preload: More installed libraries to import once for the bots that use them.
        workers: The ladder's worker processes. By default, the usable cores.
        cluster: Play the ladder on the Dask scheduler at this address. Checks stay on this machine.
        db: The database, which is made if need be.
        sandbox: False runs the bots of ./bots unprotected, and takes no uploads.
        site: Also write the static site to this folder, whenever the ladder comes to rest.
        title: The name on every page.
        repository: The repository that the static site names.
        replays: How many games of each tournament its pages list.
        withdraw: Tournaments to keep off the pages.
        runtime: Where the playground gets Pyodide: an address, a folder to copy, or "none".

    Raises:
        UsageError: A setting is wrong, or differs from one that the ladder was started with.
        ArenaError: The extra is missing, the port is taken, another process is serving this database or
            playing this ladder, or ./bots holds bots that cannot be sandboxed here.
    """
    if not all(map(find_spec, ("fastapi", "uvicorn", "python_multipart"))):
        raise ArenaError(
            "Serving needs the extra `server`. In Card Arena's source, run: pip install '.[server]'"
        )
    from arena.server.running import run

    competition = read_competition()
    rules = Rules(game, players, option, move_time, time_bank, import_time, memory, preload)
    join_code = os.environ.get("ARENA_JOIN_CODE") or None if join_code is None else join_code
    hosting = Hosting(
        host,
        port,
        url,
        join_code,
        uploads_per_day,
        deadline,
        storage,
        wheel,
        matches_per_day,
        house_rivals_only,
    )
    run(
        competition.under("serve", hosting),
        competition.under("serve", Climbing(name, precision, budget)),
        competition.rules(rules, (_observer or QUIET).note),
        competition.under("serve", Machine(workers, cluster, db, sandbox)),
        competition.under("serve", Publishing(site, title, repository, replays, withdraw, runtime)),
        _observer,
    )
