"""Playing tournaments."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from arena.reports.standings import load_standings
from arena.roster.find import BotName
from arena.store.database import DatabasePath, database_path, reading
from arena.store.tournaments import find_tournament
from arena.tournaments import tournament as runner
from arena.tournaments.observer import Observer
from arena.tournaments.settings import Players, read_settings, read_workers, wants_sandbox

_QUIET = Observer()


def run_tournament(
    bots: BotName | Iterable[BotName] = (),
    *,
    name: str | None = None,
    game: str | Iterable[str] | None = None,
    players: Players | None = None,
    format: str | None = None,
    rounds: int | None = None,
    deals: int | None = None,
    option: Mapping[str, object] | None = None,
    seed: str | int | None = None,
    move_time: float | None = None,
    time_bank: float | None = None,
    import_time: float | None = None,
    memory: int | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    private: bool = False,
    db: DatabasePath = None,
    site: str | os.PathLike[str] | None = None,
    sandbox: bool | None = None,
    dry_run: bool = False,
    _observer: Observer = _QUIET,
) -> dict[str, Any]:
    """Play a tournament and return its standings, or with `dry_run` only its plan.

    The site is written only if `site` names a folder.
    """
    settings = read_settings(
        game=game,
        players=players,
        option=option,
        seed=seed,
        move_time=move_time,
        time_bank=time_bank,
        import_time=import_time,
        memory=memory,
        workers=workers,
        sandbox=sandbox,
    )
    request = runner.Request(
        bots=[bots] if isinstance(bots, (str, os.PathLike)) else bots,
        db=database_path(db),
        site=None if private or site is None else Path(site).expanduser(),
        name=name,
        format=format,
        rounds=rounds,
        deals=deals,
        private=private,
        cluster=cluster,
    )
    if request.site:
        from arena.site import check_folder

        check_folder(request.site, request.db)
    prepared = runner.prepare(request, settings, _observer)
    if dry_run:
        return prepared.plan
    return _conclude(runner.start(prepared, request, settings.workers, _observer), request.db, _observer)


def resume_tournament(
    name: str | None = None,
    *,
    db: DatabasePath = None,
    workers: int | None = None,
    cluster: str | None = None,
    sandbox: bool | None = None,
    _observer: Observer = _QUIET,
) -> dict[str, Any]:
    """Finish an interrupted tournament, by default the latest, and return its standings."""
    path = database_path(db)
    name = runner.resume(path, name, read_workers(workers), wants_sandbox(sandbox), cluster, _observer)
    return _conclude(name, path, _observer)


def _conclude(name: str, db: Path, observer: Observer) -> dict[str, Any]:
    with reading(db) as database:
        tournament = find_tournament(database, name)
        standings, site = load_standings(database, tournament).to_dict(), tournament.site
    observer.finished(standings)
    if site:
        from arena.site import publish

        observer.published(publish(db, (), db.parent / site, front=name))
    return standings
