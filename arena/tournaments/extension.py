"""`--extend`: grading late entries and new versions on a stored gauntlet's deals and settings."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from arena.engine.registry import require_rules
from arena.errors import UsageError
from arena.observer import Observer
from arena.settings import declared
from arena.settings.declared import given, overlaid
from arena.settings.play import Settings, settings_from
from arena.sources.find import check_distinct
from arena.sources.names import name_key
from arena.sources.source import Entry
from arena.store import tournaments
from arena.store.claim import claim
from arena.store.database import Database, reading, writing
from arena.store.sites import site_key
from arena.store.tables import Tournament
from arena.store.versions import label_versions, version_lookup
from arena.tournaments import gauntlet
from arena.tournaments.tournament import Prepared, Request, check_paths, find_roster, play_rest, try_out
from arena.tournaments.trials import add_trial_output


def with_stored_site(name: str, request: Request, site_is_default: bool) -> Request:
    """A private gauntlet has no site, and a public one keeps its own unless another folder was named."""
    with reading(request.db) as database:
        stored = tournaments.find_tournament(database, name)
        if stored.private:
            return replace(request, site=None)
        if request.site and stored.site and site_is_default:
            return replace(request, site=request.db.parent / stored.site)
    return request


def prepare_extension(
    name: str, request: Request, values: Mapping[str, Any], observer: Observer
) -> tuple[Prepared | None, Settings]:
    """Try out what is new, as a gauntlet of its own. That is None if nothing is. Nothing is written.

    `values` are the settings that were given. They may repeat the gauntlet's, as a config would.
    """
    with reading(request.db) as database:
        stored = tournaments.find_tournament(database, name)
        if stored.format != gauntlet.FORMAT:
            raise UsageError(f"Only a gauntlet can be extended, and {stored.name!r} is not one.")
        settings = _settings(stored, request, values)
        references = [
            Entry(each.name, tournaments.read_source(database, each.sha256), each.main, request.db)
            for each in stored.entrants
            if each.reference and each.sha256
        ]
        roster = gauntlet.without_graded(find_roster(request, observer), stored, observer.note)
        deals = {division.game: division.deals for division in stored.divisions}
    check_distinct(roster.entries)
    check_paths(roster.entries, request)
    if not (roster.entries or roster.refused):
        observer.note(f"{name} already holds these bots, just as they are.")
        return None, settings
    plan = gauntlet.planner(len(references), settings, deals, observer.note)
    whole = gauntlet.with_references(roster, references, observer.note)
    return try_out(whole, plan, request, settings, observer), settings


def extend(
    name: str, prepared: Prepared | None, request: Request, settings: Settings, observer: Observer
) -> str:
    """Add the prepared entrants, play whatever the gauntlet has left, and return its name."""
    with writing(request.db) as database:
        tournament = tournaments.find_tournament(database, name)
        with claim(database, tournament):
            database.session.expire_all()  # another process may have had it until a moment ago
            with database.transaction():
                if request.site:
                    tournament.site = site_key(request.site, request.db)
                if prepared:
                    _admit_all(database, tournament, prepared, observer)
            if not tournament.finished_at:
                sandbox = prepared.tournament.sandbox if prepared else settings.sandbox
                play_rest(database, tournament, settings.workers, sandbox, request.cluster, observer)
        return tournament.name


def _admit_all(database: Database, tournament: Tournament, prepared: Prepared, observer: Observer) -> None:
    for newcomer in prepared.tournament.entrants:
        entrant = (
            None if newcomer.reference else gauntlet.admit(database, tournament, newcomer, observer.note)
        )
        if entrant and entrant.sha256:
            label_versions(database, [entrant])
            tournaments.add_sources(database, [prepared.sources[entrant.sha256]])
            add_trial_output(database, entrant, prepared.tried[newcomer.number])


def _settings(stored: Tournament, request: Request, values: Mapping[str, Any]) -> Settings:
    own = {
        "game": list(dict.fromkeys(division.game for division in stored.divisions)),
        "players": sorted({division.players for division in stored.divisions}),
        "option": {key: value for division in stored.divisions for key, value in division.options.items()},
        **stored.limits,
    }
    machine = given(declared.MACHINE, values)
    settings = settings_from(own | machine)
    asked = settings_from(overlaid(own, given(declared.PLAY, values))).stored()
    differing = [it.key for it in declared.PLAY if asked.get(it.name) != settings.stored().get(it.name)]
    against = gauntlet.find_references(request.against, version_lookup(request.db)) if request.against else []
    fits = {
        declared.NAME: name_key(request.name or stored.name) == name_key(stored.name),
        declared.SEASON: name_key(request.season or stored.season or "") == name_key(stored.season or ""),
        declared.SEED: values.get("seed") is None or str(values["seed"]) == stored.seed,
        declared.DEALS: all(request.deals in (None, division.deals) for division in stored.divisions),
        declared.PRIVATE: values.get("private") in (None, stored.private),
        declared.AGAINST: not against
        or {it.source.sha256 for it in against} == {it.sha256 for it in stored.entrants if it.reference},
    }
    if differing := differing + [setting.key for setting, fitting in fits.items() if not fitting]:
        raise UsageError(
            f"--extend keeps the settings of {stored.name!r}, so that grades stay comparable."
            f" Leave out: {', '.join(differing)}."
        )
    for division in stored.divisions:
        require_rules(division.game, division.rules_version)
    return replace(settings, seed=stored.seed, notes=())
