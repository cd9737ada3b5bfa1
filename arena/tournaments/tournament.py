"""Starting a tournament, or taking one up again."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any

from arena.engine.registry import require_rules
from arena.errors import UsageError
from arena.observer import Observer
from arena.referee.trial import TrialResult
from arena.settings import declared
from arena.settings.play import Settings, read_format
from arena.sources.find import BotName, Roster, check_distinct, find_bots
from arena.sources.names import clean_name
from arena.sources.source import Entry, Source
from arena.store import tournaments
from arena.store.database import Database, exists, reading, writing
from arena.store.sites import site_key
from arena.store.tables import Tournament
from arena.store.versions import label_versions, version_lookup
from arena.tournaments import gauntlet
from arena.tournaments.coordinator import Coordinator
from arena.tournaments.estimate import describe_plan
from arena.tournaments.plan import Planner, plan_tournament
from arena.tournaments.settling import read_settling
from arena.tournaments.trials import add_trial_output, run_trials
from arena.workers.confinement import require_sandbox, sources_of
from arena.workers.pool import Pool


@dataclass(frozen=True)
class Request:
    """What `arena run` takes beyond its `Settings`."""

    bots: Iterable[BotName]
    db: Path
    site: Path | None
    name: str | None = None
    format: str | None = None
    rounds: int | None = None
    deals: int | None = None
    private: bool = False
    cluster: str | None = None
    season: str | None = None
    against: Sequence[BotName] = ()
    settle: int | None = None
    margin: float | None = None
    settle_cap: int | None = None
    seconds: float | None = None  # of `--for`

    @property
    def results(self) -> list[Path]:
        return [self.db, self.site] if self.site else [self.db]


@dataclass(frozen=True)
class Prepared:
    """A tournament that is ready to start. Nothing has been written."""

    tournament: Tournament
    sources: dict[str, Source]
    tried: list[TrialResult]
    plan: dict[str, Any]


def prepare(request: Request, settings: Settings, observer: Observer) -> Prepared:
    """Make every check, and try every bot."""
    format = gauntlet.FORMAT if request.against else read_format(request.format)
    rounds, deals = declared.ROUNDS.count(request.rounds), declared.DEALS.count(request.deals)
    if rounds and format != "swiss":
        raise UsageError("Only Swiss has rounds: add --format swiss, or set --deals instead.")
    name = "" if request.name is None else clean_name(request.name, "A tournament's name")
    season = None if request.season is None else clean_name(request.season, "A season's name")
    roster = find_roster(request, observer)
    check_distinct(roster.entries)
    plan: Planner
    if request.against:
        references = gauntlet.find_references(request.against, version_lookup(request.db))
        roster = gauntlet.with_references(roster, references, observer.note)
        plan = gauntlet.planner(len(references), settings, deals, observer.note)
    else:
        _check_field(roster)
        plan = partial(
            plan_tournament, settings=settings, format=format, rounds=rounds, deals=deals, note=observer.note
        )
    check_paths(roster.entries, request)
    if exists(request.db):
        with reading(request.db) as database:
            tournaments.check_name_free(database, name)
    prepared = try_out(roster, plan, request, settings, observer)
    prepared.tournament.name, prepared.tournament.season = name, season
    return prepared


def find_roster(request: Request, observer: Observer) -> Roster:
    roster = find_bots(request.bots, version_lookup(request.db))
    for note in roster.notes:
        observer.note(note)
    return roster


def try_out(
    roster: Roster, plan: Planner, request: Request, settings: Settings, observer: Observer
) -> Prepared:
    """Give each bot its trial, and plan a tournament of them."""
    began = perf_counter()
    if request.cluster:
        from arena.workers.cluster import require_dask

        require_dask()
    for note in settings.notes:
        observer.note(note)
    sources = sources_of(roster.entries)
    sandbox = require_sandbox(settings.sandbox, roster.entries, observer.note, *request.results)
    with Pool(settings.workers, sandbox, sources) as pool:
        tried = run_trials(pool, roster.entries, settings)
    tournament = plan(roster, tried)
    tournament.private, tournament.sandbox = request.private, sandbox
    tournament.site = site_key(request.site, request.db) if request.site else None
    summary = describe_plan(
        tournament, tried, list(sources.values()), settings.workers, perf_counter() - began
    )
    tournament.settling = read_settling(
        request.settle, request.margin, request.settle_cap, request.seconds, tournament
    )
    observer.planned(summary)
    if tournament.settling:
        observer.note(f"Settling may add up to {tournament.settling['cap']:,} games.")
    return Prepared(tournament, sources, tried, summary)


def start(
    prepared: Prepared, request: Request, workers: int, observer: Observer, stored: Callable[[], None]
) -> str:
    """Store the tournament, call `stored`, play it, and return its name."""
    tournament, sources = prepared.tournament, prepared.sources
    with writing(request.db, create=True) as database:
        with database.transaction():
            label_versions(database, tournament.entrants)
            tournaments.add_tournament(database, tournament, sources.values())
            for entrant, trial in zip(tournament.entrants, prepared.tried, strict=False):
                add_trial_output(database, entrant, trial)
        stored()
        Coordinator(database, tournament, observer).finish(
            sources, workers, tournament.sandbox, request.cluster
        )
        return tournament.name


def resume(
    db: Path, name: str | None, workers: int, sandbox: bool, cluster: str | None, observer: Observer
) -> str:
    """Play what is left, from the stored sources, and return the tournament's name."""
    with writing(db) as database:
        tournament = tournaments.find_tournament(database, name)
        if tournament.finished_at:
            observer.note(f"{tournament.name} is already finished.")
        else:
            play_rest(database, tournament, workers, sandbox, cluster, observer)
        return tournament.name


def play_rest(
    database: Database,
    tournament: Tournament,
    workers: int,
    sandbox: bool,
    cluster: str | None,
    observer: Observer,
) -> None:
    for division in tournament.divisions:
        require_rules(division.game, division.rules_version)
    hashes = {tournament.stand_in, *(e.sha256 for e in tournament.entrants if e.sha256 and not e.excluded)}
    sources = {sha256: tournaments.read_source(database, sha256) for sha256 in hashes}
    if not (cluster and sandbox):  # a cluster's workers prove their own
        entries = [Entry("", source, "", database.path) for source in sources.values()]
        sandbox = require_sandbox(sandbox, entries, observer.note, database.path)
    Coordinator(database, tournament, observer).finish(sources, workers, sandbox, cluster)


def _check_field(roster: Roster) -> None:
    if len(roster.entries) + len(roster.refused) < 2:
        only = [*(entry.name for entry in roster.entries), *roster.refused][0]
        raise UsageError(
            f"A tournament needs at least two bots, and {only} is alone. Add one, such as greedy."
        )


def check_paths(entries: Iterable[Entry], request: Request) -> None:
    for entry in entries:
        for path in request.results:
            if path.resolve().is_relative_to(entry.path.resolve()):
                raise UsageError(f"{path} lies inside the bot {entry.name}, which could read it. Move one.")
