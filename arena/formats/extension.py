"""`--extend`: grading late entries and new versions on a stored gauntlet's deals and settings."""

from dataclasses import replace
from pathlib import Path

from arena.engine.registry import require_rules
from arena.errors import UsageError
from arena.formats.gauntlet import Gauntlet, add_games, find_references, plan_against, reference_name
from arena.formats.planning import Draft, Request, TryOut, add_trial_output, check_size
from arena.observer import Note
from arena.settings.groups import Rules
from arena.settings.play import Settings, settings_of, stored_rules
from arena.sources.find import FoundBots, check_distinct
from arena.sources.names import appearance, free_name, name_key
from arena.sources.source import Entry
from arena.store import tournaments
from arena.store.database import Database
from arena.store.tables import Entrant, Tournament
from arena.store.ties import record_absences, tie_to_authors
from arena.store.versions import author_by_id, version_lookup


class Extension:
    """What a stored gauntlet asks of newcomers. The request may repeat its settings, as a config would."""

    def __init__(self, database: Database, stored: Tournament, request: Request) -> None:
        if stored.format != Gauntlet.name:
            raise UsageError(f"Only a gauntlet can be extended, and {stored.name!r} is not one.")
        self._name, self._settings = stored.name, _settings(stored, request)
        self._references = [
            Entry(each.name, tournaments.read_source(database, each.sha256), each.main, Path(each.name))
            for each in stored.entrants
            if each.reference and each.sha256
        ]
        self._deals = {division.game: division.deals for division in stored.divisions}
        self._held = {name_key(each.name): each for each in stored.entrants if not each.retired}

    def plan(self, found: FoundBots, try_out: TryOut, note: Note) -> Draft | None:
        """Try out what is new, as a gauntlet of its own. That is None if nothing is."""
        entries = []
        for entry in found.entries:
            earlier = self._held.get(name_key(entry.name))
            # One that was left out may load now, if its library has been installed.
            if not earlier or earlier.sha256 != entry.source.sha256 or earlier.excluded:
                entries.append(entry)
        refused = {name: why for name, why in found.refused.items() if name_key(name) not in self._held}
        for name, why in found.refused.items():
            if name not in refused:
                note(f"Keeping {name} as it was, as the new entry could not be read: {why}")
        check_distinct(entries)
        if not (entries or refused):
            note(f"{self._name} already holds these bots, just as they are.")
            return None
        new = FoundBots(entries, refused, found.notes)
        return plan_against(self._references, new, self._settings, self._deals, try_out, note)


def admit_all(database: Database, tournament: Tournament, draft: Draft, note: Note) -> None:
    """Add the draft's entrants to the stored gauntlet. Within a transaction."""
    for newcomer in draft.tournament.entrants:
        entrant = None if newcomer.reference else _admit(database, tournament, newcomer, note)
        if entrant and entrant.sha256:
            tournaments.add_sources(database, [draft.sources[entrant.sha256]])
            add_trial_output(database, entrant, draft.tried[newcomer.number])


def bring_up_to_date(database: Database, tournament: Tournament) -> None:
    """Record late entries that changed no bot, as they failed or were the same. Within a transaction."""
    for entrant in tournament.entrants:
        if entrant.author_id and not entrant.retired:
            author = author_by_id(database, entrant.author_id)
            if author.handed_in and author.current == entrant.version:
                entrant.handed_in, entrant.late, entrant.problem = True, author.late, author.problem
                entrant.late_known = author.late_known
    record_absences(database, tournament, extending=True)


def _admit(database: Database, tournament: Tournament, newcomer: Entrant, note: Note) -> Entrant | None:
    """Add an entrant in place of its namesake, and return it as stored, or None if the namesake stays."""
    key = name_key(newcomer.name)
    earlier = next((it for it in tournament.entrants if name_key(it.name) == key and not it.retired), None)
    if earlier and earlier.reference:
        earlier.name, earlier = reference_name(earlier.name), None
    if earlier and earlier.sha256 == newcomer.sha256 and bool(earlier.excluded) == bool(newcomer.excluded):
        return None
    if earlier and newcomer.excluded and not earlier.excluded:
        note(f"Keeping the grade of the earlier version of {earlier.name}.")
        return None
    entrant = Entrant(**newcomer.model_dump(exclude={"tournament_id"}))
    entrant.number, entrant.after_feedback = len(tournament.entrants), tournament.feedback_at is not None
    tie_to_authors(database, [entrant])
    # A change of team moves no grade: whoever has one here keeps it, and gets no second.
    graded = {person for each in tournament.entrants for person in each.members}
    staying = [it for it in earlier.members if it in entrant.members] if earlier else []
    members = [*staying, *(it for it in entrant.members if it not in graded)]
    if entrant.members and not members:
        note(f"Not entering {entrant.name}, as everybody behind it is graded here on another bot.")
        return None
    entrant.members = members
    if earlier:
        entrant.disqualified = earlier.disqualified
        _give_way(tournament, earlier, staying, note)
    tournament.entrants.append(entrant)
    database.session.flush()
    add_games(database, tournament, entrant)
    check_size(tournament)
    tournament.finished_at = None
    return entrant


def _give_way(tournament: Tournament, earlier: Entrant, staying: list[int], note: Note) -> None:
    """Retire a replaced entrant. If some of its team have left since, it goes on as theirs alone."""
    if not (left := [it for it in earlier.members if it not in staying]):
        earlier.retired = True
        return
    wish = f"{earlier.name}@{earlier.version}" if earlier.version else earlier.name
    name = free_name([wish], set(map(appearance, tournament.names)))
    note(f"Whoever has left {earlier.name} keeps the grade of its earlier bot, as {name}.")
    earlier.name, earlier.members = name, left


def _settings(stored: Tournament, request: Request) -> Settings:
    own = stored_rules(stored)
    settings, schedule = settings_of(Rules(**own), request.machine), request.schedule
    asked = settings_of(request.rules.over(own), request.machine).stored()
    named = request.grading.against
    against = find_references(named, version_lookup(request.db)) if named else []
    fits = {it.key: asked.get(it.name) == settings.stored().get(it.name) for it in Rules.settings()} | {
        "name": name_key(schedule.name or stored.name) == name_key(stored.name),
        "season": name_key(schedule.season or stored.season or "") == name_key(stored.season or ""),
        "seed": schedule.seed is None or str(schedule.seed) == stored.seed,
        "deals": all(schedule.deals in (None, division.deals) for division in stored.divisions),
        "private": schedule.private in (None, stored.private),
        "against": not against
        or {it.source.sha256 for it in against} == {it.sha256 for it in stored.entrants if it.reference},
    }
    if differing := [key for key, fitting in fits.items() if not fitting]:
        raise UsageError(
            f"--extend keeps the settings of {stored.name!r}, so that grades stay comparable."
            f" Leave out: {', '.join(differing)}."
        )
    for division in stored.divisions:
        require_rules(division.game, division.rules_version)
    return replace(settings, seed=stored.seed, notes=())
