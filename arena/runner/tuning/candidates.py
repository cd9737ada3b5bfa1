"""A bot with other values for its constants, and playing many of those on the same deals."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from math import ceil
from statistics import fmean

from arena.engine.chance import derive
from arena.engine.record import Fault
from arena.errors import ArenaError, UsageError
from arena.formats.planning import Draft
from arena.referee.job import Job, JobMaker, JobResult
from arena.referee.sitting import Bot
from arena.runner.tuning.params import Param
from arena.schedule.fixtures import Fixtures, division_key
from arena.scoring import shares
from arena.settings.play import Contest
from arena.sources.constants import Number, with_values
from arena.sources.source import Source
from arena.workers.base import Workers

Values = tuple[Number, ...]  # one for each constant

_JOB_DEALS = 400  # the most


class TimeUp(Exception):
    pass


@dataclass(eq=False)
class Candidate:
    values: Values
    shares: list[float] = field(default_factory=list)  # by deal, over all its rivals, divisions and seats
    games: int = 0
    faults: int = 0
    first_fault: Fault | None = None

    def share(self, deals: int | None = None) -> float:
        return fmean(self.shares[:deals])


class Candidates:
    """Those of one bot, which is entrant 0 of `draft`. The other entrants are its rivals.

    Each plays a rival as in a duel, on deals that all candidates share and that no duel has.
    """

    def __init__(
        self, draft: Draft, params: Sequence[Param], workers: Workers, progressed: Callable[[int], None]
    ) -> None:
        self._draft, self.params, self._workers, self._progressed = draft, params, workers, progressed
        self._tables = list(_tables(draft))
        self._source = draft.sources[draft.tournament.entrants[0].sha256 or ""]
        self._known: dict[Values, Candidate] = {}
        self.original = self.of([param.constant.value for param in params])
        self.games = 0
        self.deadline = float("inf")  # on the monotonic clock. It holds once there is a candidate to choose.

    def of(self, values: Iterable[Number]) -> Candidate:
        key = tuple(values)
        return self._known.setdefault(key, Candidate(key))

    def source_of(self, candidate: Candidate) -> Source:
        """Made when it is needed, as a bot may have large data files."""
        constants = [param.constant for param in self.params]
        return with_values(self._source, dict(zip(constants, candidate.values, strict=True)))

    @property
    def played(self) -> list[Candidate]:
        return [each for each in self._known.values() if each.shares]

    @property
    def choices(self) -> list[Candidate]:
        """Those that have played, and are not the original."""
        return [each for each in self.played if each is not self.original]

    @property
    def deals_played(self) -> int:
        return sum(len(each.shares) for each in self.played)

    def play(self, candidates: Iterable[Candidate], deals: int) -> None:
        """Have each play on until it has had the first so many deals. Raises TimeUp at the deadline."""
        wanting = [each for each in dict.fromkeys(candidates) if len(each.shares) < deals]
        rotations = sum(fixtures.players for _, _, fixtures in self._tables)
        pieces = ceil(2 * self._workers.slots / (rotations * max(len(wanting), 1)))
        owners: dict[int, Candidate] = {}
        sums = {each: [0.0] * (deals - len(each.shares)) for each in wanting}
        games = Counter[Candidate]()

        sources = {each: self.source_of(each) for each in wanting}
        lent = {it.sha256: it for it in sources.values() if it.sha256 not in self._draft.sources}
        self._draft.sources.update(lent)  # where the workers look

        def jobs() -> Iterator[Job]:
            for each in wanting:
                for job in self._jobs(sources[each], range(len(each.shares) + 1, deals + 1), pieces):
                    owners[id(job)] = each
                    yield job

        for job, result in self._workers.run(jobs(), self._tick):
            candidate = owners.pop(id(job))
            self._count(candidate, result, sums[candidate])
            games[candidate] += len(result.records)
            if games[candidate] == rotations * len(sums[candidate]):
                candidate.shares += sums[candidate]
        for sha256 in lent:
            del self._draft.sources[sha256]

    def _jobs(self, source: Source, deals: range, pieces: int) -> Iterator[Job]:
        tournament, size = self._draft.tournament, min(ceil(len(deals) / pieces), _JOB_DEALS)
        own = Bot(source.sha256, tournament.entrants[0].main)
        for contest, rival, fixtures in self._tables:
            limits = self._draft.settings.limits
            maker = JobMaker(
                contest.game.name, contest.options, {0: own, 1: rival}, tournament.stand_in, limits
            )
            for start in range(0, len(deals), size):
                run = [(1, deal) for deal in deals[start : start + size]]
                yield from (maker.job(fixtures, run, rotation) for rotation in range(fixtures.players))

    def _count(self, candidate: Candidate, result: JobResult, sums: list[float]) -> None:
        self.games += len(result.records)
        for record in result.records:
            seats, deal = record.fixture.seats, record.fixture.deal - len(candidate.shares) - 1
            sums[deal] += shares(seats, record.places)[0] / len(seats) / len(self._tables)
            own = [fault for fault in record.faults if seats[fault.seat] == 0]
            candidate.games, candidate.faults = candidate.games + 1, candidate.faults + len(own)
            candidate.first_fault = candidate.first_fault or next(iter(own), None)

    def _tick(self, under_way: int) -> None:
        self._progressed(self.games + under_way)
        if time.monotonic() > self.deadline and self.choices:
            raise TimeUp


def _tables(draft: Draft) -> Iterator[tuple[Contest, Bot, Fixtures]]:
    """One for each rival in each division that it shares with the bot."""
    own, *rivals = entrants = draft.tournament.entrants
    for entrant, trial in zip(entrants, draft.tried, strict=True):
        if trial.problem:
            raise ArenaError(f"{entrant.name} could not be loaded: {trial.problem.message}")
    if not own.games:
        raise UsageError(f"{own.name} plays none of these games. Name one that it plays, with --game.")
    for number, rival in enumerate(rivals):
        contests = [
            each for each in draft.settings.contests if each.game.name in {*own.games} & {*rival.games}
        ]
        if not contests:
            raise UsageError(f"{own.name} and {rival.name} have no game in common.")
        for contest in contests:
            for players in contest.players:
                key = derive(division_key(draft.settings.seed, contest.game.name, players), "tune", number)
                fixtures = Fixtures(key, 1, [(0, 1)], players, 10**9, 1)
                yield contest, Bot(rival.sha256 or "", rival.main), fixtures
