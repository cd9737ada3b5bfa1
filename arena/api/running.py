"""Playing tournaments."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from arena.reports.standings import load_standings
from arena.roster.find import BotName
from arena.store.database import DatabasePath, database_path, reading
from arena.store.tournaments import find_tournament
from arena.tournaments import declared
from arena.tournaments import tournament as runner
from arena.tournaments.declared import Duration, given
from arena.tournaments.observer import Observer
from arena.tournaments.settings import Players, read_workers, settings_from, wants_sandbox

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
    private: bool | None = None,
    db: DatabasePath = None,
    site: str | os.PathLike[str] | None = None,
    sandbox: bool | None = None,
    dry_run: bool = False,
    season: str | None = None,
    against: BotName | Iterable[BotName] = (),
    extend: str | None = None,
    settle: int | None = None,
    margin: float | None = None,
    settle_cap: int | None = None,
    duration: Duration | None = None,
    preload: str | Iterable[str] | None = None,
    title: str | None = None,
    repository: str | None = None,
    replays: int | None = None,
    withdraw: Iterable[str] = (),
    _observer: Observer = _QUIET,
) -> dict[str, Any]:
    """Play a tournament and return its standings, or with `dry_run` only its plan.

    The site is written only if `site` names a folder.
    """
    settings = settings_from(locals())
    request = runner.Request(
        bots=_listed(bots),
        db=database_path(db),
        site=None if private or site is None else Path(site).expanduser(),
        name=name,
        format=format,
        rounds=rounds,
        deals=deals,
        private=bool(private),
        cluster=cluster,
        season=season,
        against=_listed(against),
        settle=declared.SETTLE.count(settle),
        margin=declared.MARGIN.number(margin),
        settle_cap=declared.SETTLE_CAP.count(settle_cap),
        seconds=declared.DURATION.seconds(duration),
    )
    remember = _site_memory(request, given(declared.SITE_CHOICES, locals()), _observer)
    prepared = runner.prepare(request, settings, _observer)
    if dry_run:
        return prepared.plan
    name = runner.start(prepared, request, settings.workers, _observer, remember)
    return _conclude(name, request.db, _observer)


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


def _listed(bots: BotName | Iterable[BotName]) -> list[BotName]:
    return [bots] if isinstance(bots, (str, os.PathLike)) else list(bots)


def _site_memory(request: runner.Request, choices: dict[str, Any], observer: Observer) -> Callable[[], None]:
    """Check the site's folder and settings now, and return what stores them once there is a database."""
    folder = request.site
    if folder is None:
        return lambda: None
    from arena import site

    site.check_folder(folder, request.db)
    if "withdraw" in choices:
        choices["withdraw"] = tuple(map(str, _listed(choices["withdraw"])))
    chosen = site.SiteChoices(**choices)
    return lambda: site.remember(request.db, folder, chosen, observer.note)


def _conclude(name: str, db: Path, observer: Observer) -> dict[str, Any]:
    with reading(db) as database:
        tournament = find_tournament(database, name)
        standings, site = load_standings(database, tournament).to_dict(), tournament.site
    observer.finished(standings)
    if site:
        from arena.site import publish

        published = publish(db, (), db.parent / site, front=name)
        for note in published.notes:
            observer.note(note)
        observer.published(published.page)
    return standings
