"""Starting a tournament, adding to a gauntlet, or taking either up again."""

import json
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any

from arena.engine.registry import require_rules
from arena.errors import UsageError
from arena.formats.base import Venue
from arena.formats.extension import Extension, admit_all, bring_up_to_date
from arena.formats.planning import Draft, Request, add_trial_output
from arena.formats.registry import choose_format, format_of, kind_of, ladders_of
from arena.formats.settling import goal_of
from arena.observer import Observer
from arena.runner.estimate import EMPTY_PLAN, describe_plan
from arena.runner.loop import playing
from arena.runner.shared_game import with_shared_game
from arena.runner.trials import try_out
from arena.settings.competition import in_words
from arena.settings.groups import DEFAULT_SITE, Machine
from arena.settings.play import read_workers, stored_rules, wants_sandbox
from arena.sources.find import FoundBots, check_distinct, find_bots
from arena.sources.names import clean_name
from arena.sources.source import Entry
from arena.store import tournaments
from arena.store.claim import claim
from arena.store.database import Database, database_path, exists, reading, writing
from arena.store.sites import site_key
from arena.store.tables import Tournament
from arena.store.ties import record_absences, tie_to_authors
from arena.store.versions import version_lookup
from arena.workers.confinement import require_sandbox


class Run:
    """One `arena run`: made with every check that needs no bot, then planned, and then perhaps played."""

    def __init__(self, request: Request, observer: Observer, found: FoundBots | None = None) -> None:
        """`found` takes the place of the request's bots."""
        self._request, self._observer, self._format = request, observer, choose_format(request)
        self._found = found
        schedule, site = request.schedule, request.publishing.site
        self._name = "" if schedule.name is None else clean_name(schedule.name, "A tournament's name")
        self._season = None if schedule.season is None else clean_name(schedule.season, "A season's name")
        self._private = self._format.reuses_deals if schedule.private is None else schedule.private
        self._extension: Extension | None = None
        self._draft: Draft | None = None
        if request.grading.extend is not None:
            with reading(request.db) as database:
                stored = tournaments.find_tournament(database, request.grading.extend)
                self._extension = Extension(database, stored, request)
                self._name, self._private = stored.name, stored.private
                if stored.site and site == Path(DEFAULT_SITE):  # it keeps its own, unless another is named
                    site = request.db.parent / stored.site
        elif exists(request.db):
            with reading(request.db) as database:
                tournaments.check_name_free(database, self._name)
        self.site = None if self._private else site
        self._site_key = site_key(self.site, request.db) if self.site else None

    def plan(self) -> dict[str, Any]:
        """Try every bot, and return the plan with its estimated cost. Nothing is written."""
        request, note = self._request, self._observer.note
        if request.machine.cluster:
            from arena.workers.cluster import require_dask

            require_dask()
        found = self._found or find_bots(request.schedule.bots, version_lookup(request.db))
        for text in found.notes:
            note(text)
        began = perf_counter()
        private = [request.db, *filter(None, [self.site])]
        trials = partial(try_out, private=private, note=note)
        if self._extension:
            self._draft = self._extension.plan(found, trials, note)
        else:
            check_distinct(found.entries)
            rules = with_shared_game(request.rules, found.entries, request.machine, note, private)
            self._draft = self._format.plan(replace(request, rules=rules), found, trials, note)
        if not self._draft:
            return dict(EMPTY_PLAN)

        tournament = self._draft.tournament
        tournament.name, tournament.season, tournament.format = self._name, self._season, self._format.name
        tournament.private, tournament.site = self._private, self._site_key
        tournament.settling = goal_of(request.settle, tournament)
        self._compare_with_ladders(tournament)
        plan = describe_plan(self._draft, perf_counter() - began)
        self._observer.planned(plan)
        if tournament.settling:
            note(f"Settling may add up to {tournament.settling['cap']:,} games.")
        return plan

    def _compare_with_ladders(self, tournament: Tournament) -> None:
        """Say so if a ladder beside it has other rules, as the bots were written for those."""
        if self._extension or not exists(self._request.db):
            return
        own = json.loads(json.dumps(stored_rules(tournament)))
        with reading(self._request.db) as database:
            for ladder in ladders_of(database):
                other = {
                    name: value for name, value in stored_rules(ladder).items() if value != own.get(name)
                }
                if other := {
                    name: value for name, value in other.items() if name != "preload" and value != {}
                }:
                    self._observer.note(f"The ladder {ladder.name!r} has other rules: {in_words(other)}.")

    def play(self, stored: Callable[[], None]) -> str:
        """Store what was planned, call `stored`, play it, and return the tournament's name."""
        draft, machine, observer = self._draft, self._request.machine, self._observer
        with writing(self._request.db, create=not self._extension) as database:
            if self._extension:
                return self._extend(database, stored)
            assert draft
            tournament = draft.tournament
            with database.transaction():
                tie_to_authors(database, tournament.entrants)
                tournaments.add_tournament(database, tournament, draft.sources.values())
                record_absences(database, tournament)
                for entrant, trial in zip(tournament.entrants, draft.tried, strict=False):
                    add_trial_output(database, entrant, trial)
            stored()
            venue = Venue(
                draft.settings.workers, tournament.sandbox, machine.cluster, draft.sources, observer.note
            )
            _finish(database, tournament, venue, observer)
            return tournament.name

    def _extend(self, database: Database, stored: Callable[[], None]) -> str:
        tournament, machine = tournaments.find_tournament(database, self._name), self._request.machine
        with claim(database, tournament):
            database.session.expire_all()  # another process may have had it until a moment ago
            with database.transaction():
                tournament.site = self._site_key or tournament.site
                if self._draft:
                    admit_all(database, tournament, self._draft, self._observer.note)
                bring_up_to_date(database, tournament)
            stored()
            if not tournament.finished_at:
                _play_rest(database, tournament, machine, self._observer)
        return tournament.name


def resume(name: str | None, machine: Machine, observer: Observer) -> str:
    """Play what is left, from the stored sources, and return the tournament's name."""
    with writing(database_path(machine.db)) as database:
        tournament = tournaments.find_tournament(database, name)
        if kind_of(tournament).never_ends:
            raise UsageError(f"{tournament.name!r} is a ladder, which never ends. `arena ladder` plays on.")
        if tournament.finished_at:
            observer.note(f"{tournament.name} is already finished.")
        else:
            _play_rest(database, tournament, machine, observer)
        return tournament.name


def _play_rest(database: Database, tournament: Tournament, machine: Machine, observer: Observer) -> None:
    for division in tournament.divisions:
        require_rules(division.game, division.rules_version)
    hashes = {tournament.stand_in, *(e.sha256 for e in tournament.entrants if e.sha256 and not e.excluded)}
    sources = {sha256: tournaments.read_source(database, sha256) for sha256 in hashes}
    sandbox = wants_sandbox(machine.sandbox)
    if not (machine.cluster and sandbox):  # a cluster's workers prove their own
        entries = [Entry("", source, "", database.path) for source in sources.values()]
        sandbox = require_sandbox(sandbox, entries, observer.note, database.path)
    venue = Venue(read_workers(machine.workers), sandbox, machine.cluster, sources, observer.note)
    _finish(database, tournament, venue, observer)


def _finish(database: Database, tournament: Tournament, venue: Venue, observer: Observer) -> None:
    with playing(format_of(database, tournament), venue, observer) as runner:
        runner.run()
        with database.transaction():
            tournament.finished_at = datetime.now(UTC)
