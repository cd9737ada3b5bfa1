"""Playing tournaments."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from arena.errors import UsageError
from arena.observer import Observer
from arena.results.standings import load_standings
from arena.sandbox.helpers import shared_helpers
from arena.settings import declared
from arena.settings.declared import Duration, given
from arena.settings.play import Players, read_workers, settings_from, wants_sandbox
from arena.sources.find import BotName
from arena.store.database import DatabasePath, database_path, reading
from arena.store.tournaments import find_tournament
from arena.tournaments import extension, gauntlet
from arena.tournaments import tournament as runner
from arena.tournaments.estimate import EMPTY_PLAN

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
    """Play a tournament and return its standings, as `arena standings --json` gives them.

    None always means the default. A bot that cannot be loaded is left out, with the reason, and one that
    fails in a game loses that game. Neither raises.

    Args:
        bots: Paths, folders of bots, or names such as `greedy` and `ada@2`. By default the bots in ./bots,
            or else the house bots.
        name: The tournament's name. By default the date.
        game: One card game's name, or several. By default both built-in games.
        players: The player counts, such as 4, `[2, 4]`, "2-6" or "all". By default 2 to 4.
        format: "round-robin" (the default) or "swiss".
        rounds: Swiss rounds. By default to suit the field.
        deals: Deals at each table. By default enough for 60 a bot in each division.
        option: The games' options by name.
        seed: Fixes the deals, which makes it a practice tournament. By default secret and random.
        move_time: CPU seconds for each move.
        time_bank: Extra CPU seconds for each game.
        import_time: Seconds to import a bot.
        memory: Megabytes for each bot.
        workers: Worker processes. By default the usable cores.
        cluster: The address of a Dask scheduler to play on.
        private: Keep it off the site. By default only a gauntlet is private.
        db: The database. By default $ARENA_DB, or results/arena.db.
        site: The folder to write the site to. By default no site is written.
        sandbox: False runs the bots unprotected.
        dry_run: Write nothing, and return the plan and its estimated cost.
        season: The season that it counts towards.
        against: Reference bots. With these it is a gauntlet, in which each bot meets only them.
        extend: The name of a gauntlet to add the bots to, on its deals and settings.
        settle: After the schedule, play on until this many top places are clear.
        margin: While settling, a difference in share that counts as a tie.
        settle_cap: The most games to spend on settling.
        duration: The longest to spend on settling (`--for`): seconds, or text such as "10m".
        preload: More installed libraries to import once, for the bots that use them.
        title: The site's name. Like the next three, it is remembered.
        repository: Where entrants open pull requests.
        replays: How many replays to publish of each tournament.
        withdraw: The names of tournaments to keep off the site.

    Raises:
        ArenaError: For a wrong argument, too few usable bots, a machine that cannot sandbox them, or a
            failure of the runner's own. Any games so far are stored, and `resume_tournament` goes on.

    Example:
        >>> run_tournament(["ada.py", "greedy"], players=2, deals=10)["overall"][0]["bot"]  # doctest: +SKIP
    """
    values = given(declared.RUN, locals() | {"against": tuple(_listed(against or ()))})
    _refuse_mixtures(values)
    private = bool(private if private is not None or extend else "against" in values)
    request = runner.Request(
        bots=_listed(bots),
        db=database_path(db),
        site=None if private or site is None else Path(os.path.expanduser(site)),  # noqa: PTH111 - never raises
        name=name,
        format=format,
        rounds=rounds,
        deals=deals,
        private=private,
        cluster=cluster,
        season=season,
        against=values.get("against", ()),
        settle=declared.SETTLE.count(settle),
        margin=declared.MARGIN.number(margin),
        settle_cap=declared.SETTLE_CAP.count(settle_cap),
        seconds=declared.DURATION.seconds(duration),
    )
    with shared_helpers():
        if extend is not None:
            return _extend(extend, request, values, _observer)
        settings = settings_from(values)
        remember = site_memory(request.site, request.db, values, _observer)
        prepared = runner.prepare(request, settings, _observer)
        if dry_run:
            return prepared.plan
        name = runner.start(prepared, request, settings.workers, _observer, remember)
    return conclude(name, request.db, _observer)


def resume_tournament(
    name: str | None = None,
    *,
    db: DatabasePath = None,
    workers: int | None = None,
    cluster: str | None = None,
    sandbox: bool | None = None,
    _observer: Observer = _QUIET,
) -> dict[str, Any]:
    """Finish an interrupted tournament from its bots' stored sources, and return its standings.

    Args:
        name: The tournament. By default the latest.
        db: The database. By default $ARENA_DB, or results/arena.db.
        workers: Worker processes. By default the usable cores.
        cluster: The address of a Dask scheduler to play on.
        sandbox: False runs the bots unprotected.

    Raises:
        ArenaError: If there is no such tournament, another process is running it, or its rules are missing.
    """
    path = database_path(db)
    with shared_helpers():
        name = runner.resume(path, name, read_workers(workers), wants_sandbox(sandbox), cluster, _observer)
    return conclude(name, path, _observer)


def _refuse_mixtures(values: Mapping[str, Any]) -> None:
    settling = (declared.SETTLE, declared.MARGIN, declared.SETTLE_CAP, declared.DURATION)
    if "against" in values or "extend" in values:
        for setting in (declared.FORMAT, declared.ROUNDS, *settling):
            if setting.name in values and str(values[setting.name]).lower() != gauntlet.FORMAT:
                raise UsageError(f"A gauntlet takes no --{setting.key}: every entrant plays the same games.")
    elif str(values.get("format")).lower() == gauntlet.FORMAT:
        raise UsageError("A gauntlet needs reference bots: name each with --against.")
    elif declared.SETTLE.name not in values:
        for setting in settling:
            if setting.name in values:
                raise UsageError(f"--{setting.key} is for settling: add --settle N.")


def _extend(name: str, request: runner.Request, values: dict[str, Any], observer: Observer) -> dict[str, Any]:
    request = extension.with_stored_site(name, request, values.get("site") == declared.DEFAULT_SITE)
    remember = site_memory(request.site, request.db, values, observer)
    prepared, settings = extension.prepare_extension(name, request, values, observer)
    if values.get("dry_run"):
        return prepared.plan if prepared else dict(EMPTY_PLAN)
    name = extension.extend(name, prepared, request, settings, observer)
    remember()
    return conclude(name, request.db, observer, publishing=request.site is not None)


def _listed(bots: BotName | Iterable[BotName]) -> list[BotName]:
    return [bots] if isinstance(bots, (str, os.PathLike)) else list(bots)


def site_memory(
    folder: Path | None, db: Path, values: dict[str, Any], observer: Observer
) -> Callable[[], None]:
    """Check the site's folder and settings now, and return what stores them once there is a database."""
    if folder is None:
        return lambda: None
    from arena import site

    site.check_folder(folder, db)
    choices = given(declared.SITE_CHOICES, values)
    if "withdraw" in choices:
        choices["withdraw"] = tuple(map(str, _listed(choices["withdraw"])))
    chosen = site.SiteChoices(**choices)
    return lambda: site.remember(db, folder, chosen, observer.note)


def conclude(name: str, db: Path, observer: Observer, publishing: bool = True) -> dict[str, Any]:
    """Report a tournament's standings, write its site if it has one, and return the standings."""
    with reading(db) as database:
        tournament = find_tournament(database, name)
        standings = load_standings(database, tournament).to_dict(head_to_head=observer.wants_head_to_head)
        site = tournament.site if publishing else None
    observer.finished(standings)
    if site:
        from arena.site import publish

        published = publish(db, (), db.parent / site, front=name)
        for note in published.notes:
            observer.note(note)
        observer.published(published.page)
    return standings
