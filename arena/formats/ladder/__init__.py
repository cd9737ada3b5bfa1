"""Ladder: a tournament that never ends. It ranks the current versions, and plays where it is least sure."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from arena.entries.watch import Field, FieldWatch
from arena.formats.base import Format, Venue
from arena.formats.ladder.division import LANDMARKS, SLOW_PACE, load_divisions
from arena.formats.ladder.entering import Candidate, Entrance
from arena.formats.ladder.matching import Booking, Matching
from arena.formats.ladder.setup import FORMAT
from arena.formats.ladder.standings import LadderState, check_sums
from arena.formats.scores import Scores
from arena.referee.job import JobResult
from arena.referee.task import Task
from arena.settings.groups import Machine, Rules
from arena.settings.play import settings_of
from arena.sources.house import STAND_IN_BOT, house_entry, stand_in_entry
from arena.sources.source import Entry
from arena.store.batches import NewBatch
from arena.store.tables import Batch, Division
from arena.store.tallies import ladder_row
from arena.workers.base import GaveUp, Workers
from arena.workers.queue import SPARE, Lanes, Priority, Work

_LOOK_SECONDS = _SHOW_SECONDS = 1.0  # between looks at ./bots, and between stored standings
_CHORE_SHARE = 0.2  # the most of the time that either may take


class Ladder(Format):
    """It follows ./bots while it is played, and is over for now once it is at rest."""

    name = FORMAT
    never_ends = True
    spare_workers = SPARE

    queue: Lanes

    def start(self, workers: Workers, venue: Venue) -> None:
        database, tournament = self.database, self.tournament
        self.queue, self.note = Lanes(workers, None if venue.cluster else venue.size), venue.note
        self._row, self._sources = ladder_row(database, tournament), venue.sources
        self._settings = settings = settings_of(
            Rules(**self._row.settings), Machine(venue.size, sandbox=venue.sandbox)
        )
        parts = load_divisions(database, tournament)
        self._parts = {part.division.id: part for part in parts}
        self._matching = Matching(parts, self._row.precision)
        self._entrance = Entrance(
            database, tournament, settings, parts, self._add_task, self._sources, self.note
        )
        self._watch = FieldWatch(database, settings, self.note, [it.game.name for it in settings.contests])
        self._house: dict[str, Entry] = {}
        # A ladder that began without the stand-in keeps the scale that its ratings were given on.
        self._has_stand_in = not tournament.games or STAND_IN_BOT in tournament.names
        self._games_before = tournament.games_played
        self._lane = Priority.GAMES, False  # of the batch that was chosen last
        self._chosen_for: object = None
        self._shown: object = None
        self._looking, self._showing = _Chore(self.look, _LOOK_SECONDS), _Chore(self._show, _SHOW_SECONDS)
        self._looking.do()

    def next_batches(self) -> Sequence[NewBatch]:
        lanes, matching = self.queue, self._matching
        matching.rate(everything=not lanes.has_quick_work)
        if self._chosen_for == (
            self._state,
            lanes.load,
        ):  # until something changes, there is nothing to choose
            return ()
        for slow, refine in ((False, matching.quick), (True, matching.slow)):
            match = None if lanes.is_waiting(slow, Priority.PLACING) else matching.placing(slow)
            if match := match or (refine() if lanes.wants_work(slow) else None):
                self._lane = match.priority, slow
                return [match.batch]
        self._chosen_for = self._state, lanes.load
        return ()

    def booked(self, division: Division, batch: Batch, work: Work) -> None:
        booking = Booking(self._parts[division.id], batch, work)
        work.priority, work.slow = self._lane
        work.slow |= any(booking.part.paces[bot] > SLOW_PACE for bot in booking.bots)
        self._matching.bookings.append(booking)

    def take(self, division: Division, results: Sequence[JobResult]) -> None:
        records = sorted(
            (game for each in results for game in each.records), key=lambda game: game.fixture.id
        )
        self._parts[division.id].add(records, sum((Counter(each.waited) for each in results), Counter()))

    def gave_up(self, work: Work, error: GaveUp) -> None:
        """Play on without it. Its batch stays stored, for the next start."""
        self._report(error)
        bookings = self._matching.bookings
        self._matching.bookings = [booking for booking in bookings if booking.work is not work]
        for booking in (booking for booking in bookings if booking.work is work):
            if booking.part.is_set_aside(bot := booking.part.suspect(booking.bots)):
                where = f"{self.tournament.entrants[bot].label} in {booking.part.division.title}"
                self.note(f"No more games are sought for {where}, until the ladder is started again.")

    def keep_up(self, last: bool = False) -> None:
        if last:
            self._matching.rate(everything=True)
        else:
            self._looking.do_if_due()
        if self._shown != (self._state, self._is_at_rest):
            (self._showing.do if last or self._is_at_rest else self._showing.do_if_due)()

    def progress(self, under_way: int) -> tuple[int, int]:
        played = self.tournament.games_played - self._games_before
        return played, played

    def is_over(self) -> bool:
        return self._is_at_rest and self._shown == (self._state, True)

    def score(self) -> Scores:
        database, tournament = self.database, self.tournament
        return LadderState.of(database, tournament, load_divisions(database, tournament)).scores(
            database, tournament
        )

    def check(self) -> Iterator[str]:
        return check_sums(self.database, self.tournament)

    @property
    def _state(self) -> object:
        """Something that changes whenever the standings may have."""
        return self._entrance.changes, [part.rated_at for part in self._parts.values()]

    @property
    def _is_at_rest(self) -> bool:
        return self.queue.is_empty and self._chosen_for == (self._state, self.queue.load)

    def _add_task(self, task: Task[Any], done: Callable[[Any], None], priority: Priority) -> None:
        """Queue a check or a trial. If it is given up, its bot waits for the next start."""
        self.queue.add(Work([task], done, priority, failed=self._report))

    def _report(self, error: GaveUp) -> None:
        self.problems.append(str(error))
        self.note(f"{error} The ladder plays on, and tries again at its next start.")

    def look(self) -> None:
        """Follow any change in ./bots."""
        for check, entry in self._watch.look():
            self._sources[entry.source.sha256] = entry.source
            self._add_task(check, partial(self._checked, check), Priority.CHECK)
        self._admit()

    def _checked(self, check: Any, report: Any) -> None:
        self._watch.checked(check, report)
        self._admit()

    def _admit(self) -> None:
        field = self._watch.field()
        candidates = []
        for name in self._landmarks(field):
            if name not in self._house:
                self._house[name] = stand_in_entry() if name == STAND_IN_BOT else house_entry(name)
            candidates.append(Candidate(name, None, self._house[name].source.sha256, self._house[name].main))
        for author, version in field.current:
            candidates.append(
                Candidate(
                    author.name, version.number, version.sha256, version.main, author.disqualified, author.id
                )
            )
        # An author whose latest edit failed plays on with the last good version.
        entered = {candidate.name for candidate in candidates}
        left_out = {
            name: f"it was not accepted: {why}" for name, why in field.left_out.items() if name not in entered
        }
        if self.queue.is_empty:
            self._sources.clear()  # whatever passed its check is stored by now
        self._sources.update({entry.source.sha256: entry.source for entry in self._house.values()})
        self._entrance.admit(candidates, left_out)

    def _landmarks(self, field: Field) -> list[str]:
        """The house bots for the built-in games, and the stand-in for any other."""
        built_in = [contest.game.built_in for contest in self._settings.contests]
        names = list(dict.fromkeys((*LANDMARKS, *field.house))) if any(built_in) else []
        is_taken = any(author.key == STAND_IN_BOT for author, _ in field.current)
        return [*names, STAND_IN_BOT] if self._has_stand_in and not all(built_in) and not is_taken else names

    def _show(self) -> None:
        database, tournament = self.database, self.tournament
        self._row.at_rest = self._is_at_rest
        state = LadderState.of(database, tournament, list(self._parts.values()))
        with database.transaction():
            state.store(database, tournament)
        self._shown = self._state, self._is_at_rest


class _Chore:
    """Something to do now and then: less often, if it takes long."""

    def __init__(self, action: Callable[[], None], seconds: float) -> None:
        self._action, self._seconds, self._due = action, seconds, 0.0

    def do(self) -> None:
        started = time.monotonic()
        self._action()
        self._due = started + max(self._seconds, (time.monotonic() - started) / _CHORE_SHARE)

    def do_if_due(self) -> None:
        if time.monotonic() >= self._due:
            self.do()
