"""Versions joining and leaving a ladder."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy.orm.attributes import set_committed_value

from arena.formats.ladder.division import LadderDivision, is_ranked
from arena.formats.planning import add_trial_output, entrant_of, note_absence, trial_of
from arena.observer import Note
from arena.referee.sitting import Bot
from arena.referee.task import Task
from arena.referee.trial import TrialResult
from arena.settings.play import Settings
from arena.sources.names import name_key
from arena.sources.source import Entry, Source
from arena.store import tallies, tournaments
from arena.store.database import Database
from arena.store.tables import Entrant, Tournament
from arena.store.ties import tie
from arena.store.versions import author_by_id
from arena.workers.queue import Priority

_Key = tuple[int | str, str | None]  # an author's id or a house bot's name, and a source's hash


class Candidate(NamedTuple):
    """A version that should be on the ladder now."""

    name: str
    version: int | None  # None for a house bot, whose versions the ladder numbers itself
    sha256: str
    main: str
    disqualified: str | None = None
    author_id: int | None = None


class Entrance:
    """Gives each version one entrant for good, so that a source that comes back has its games."""

    def __init__(
        self,
        database: Database,
        tournament: Tournament,
        settings: Settings,
        parts: Sequence[LadderDivision],
        add: Callable[[Task[Any], Callable[[Any], None], Priority], None],
        sources: Mapping[str, Source],
        note: Note,
    ) -> None:
        self._database, self._tournament, self._settings = database, tournament, settings
        self._parts, self._add_task, self._sources, self._note = parts, add, sources, note
        self._ladder = tallies.ladder_row(database, tournament)
        self._entrants = {_key(entrant): entrant for entrant in tournament.entrants}
        # One that could not be loaded is tried once more, in case the machine was to blame.
        self._tried = {key for key, entrant in self._entrants.items() if not entrant.excluded}
        self._on_trial: set[_Key] = set()
        self._wanted: dict[int | str, Candidate] = {}  # by author
        self._seen: object = None
        self.changes = 0  # rises whenever the field changes

    def admit(self, candidates: Iterable[Candidate], left_out: Mapping[str, str]) -> None:
        """Make these the field. A new version's forerunner stays until the new one has had its trial."""
        disqualified = tallies.read_disqualified(self._database, self._tournament)
        seen = list(candidates), dict(left_out), disqualified, self._names()
        if seen == self._seen:
            return
        self._seen = seen
        self._wanted = {_key(candidate)[0]: candidate for candidate in seen[0]}
        for candidate in self._wanted.values():
            if _key(candidate) not in self._tried | self._on_trial:
                self._try(candidate)
        with self._database.transaction():
            self._ladder.left_out = dict(left_out)
            self._seat()
        self._changed()

    def _try(self, candidate: Candidate) -> None:
        bot = Bot(candidate.sha256, candidate.main)
        trial = trial_of(candidate.name, bot, self._settings, self._tournament.stand_in)
        self._on_trial.add(_key(candidate))
        self._add_task(trial, partial(self._enter, candidate), Priority.TRIAL)

    def _enter(self, candidate: Candidate, trial: TrialResult) -> None:
        database, key, source = self._database, _key(candidate), self._sources[candidate.sha256]
        entry = Entry(candidate.name, source, candidate.main, Path(candidate.name))
        found = entrant_of(len(self._tournament.entrants), entry, trial, self._settings)
        self._on_trial.remove(key)
        self._tried.add(key)
        with database.transaction():
            if entrant := self._entrants.get(key):
                entrant.sqlmodel_update(
                    found.model_dump(include={"games", "benched", "hears_game_over", "excluded"})
                )
            else:
                entrant = self._add(candidate, found, source)
                add_trial_output(database, entrant, trial)
            for part in self._parts:
                if part.division.game in entrant.games:
                    part.enter(entrant.number, trial.seconds, games=2 * len(entrant.games))
            self._seat()
        self._changed()
        note_absence(entrant, entrant.label, self._note)

    def _add(self, candidate: Candidate, entrant: Entrant, source: Source) -> Entrant:
        earlier = [each for key, each in self._entrants.items() if key[0] == _key(candidate)[0]]
        stored = tallies.read_disqualified(self._database, self._tournament)
        if candidate.author_id:
            tie(self._database, entrant, author_by_id(self._database, candidate.author_id))
        entrant.version = candidate.version or len(earlier) + 1
        entrant.retired = True  # until it is seated: a still newer version may be on trial by now
        entrant.disqualified = stored.get(earlier[-1].number) if earlier else candidate.disqualified
        self._tournament.entrants.append(entrant)
        self._database.session.flush()
        tournaments.add_sources(self._database, [source])
        self._entrants[_key(entrant)] = entrant
        return entrant

    def _seat(self) -> None:
        """Mark which entrants are current. Within a transaction."""
        disqualified = tallies.read_disqualified(self._database, self._tournament)
        names = self._names()
        for entrant in self._tournament.entrants:
            if entrant.disqualified != disqualified.get(entrant.number):
                set_committed_value(entrant, "disqualified", disqualified.get(entrant.number))
            if entrant.author_id and entrant.name != names[entrant.author_id]:
                entrant.name = names[entrant.author_id]
            wanted = self._wanted.get(_key(entrant)[0])
            if wanted and _key(wanted) in self._on_trial:
                continue
            if entrant.retired != (retired := not wanted or self._entrants.get(_key(wanted)) is not entrant):
                entrant.retired = retired
        ranked = [entrant for entrant in self._tournament.entrants if is_ranked(entrant)]
        for division in self._tournament.divisions:
            division.bots = [entrant.number for entrant in ranked if division.game in entrant.games]

    def _names(self) -> dict[int, str]:
        """The authors' names as they are now, since another process may change them."""
        return dict(self._database.sql.execute("SELECT id, name FROM author"))

    def _changed(self) -> None:
        self.changes += 1
        for part in self._parts:
            part.look_at_field()


def _key(version: Candidate | Entrant) -> _Key:
    return version.author_id or name_key(version.name), version.sha256
