"""Two bots play duplicate deals until it is clear which is better."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from arena.errors import ArenaError, UsageError
from arena.referee.job import Job, JobMaker, JobResult
from arena.referee.sitting import Bot
from arena.roster.find import BotName, find_bot
from arena.roster.house import STAND_IN, house_entry
from arena.schedule.fixtures import Fixtures, division_key
from arena.scoring import SequentialTest, shares
from arena.tournaments.observer import Observer
from arena.tournaments.settings import Settings, read_count
from arena.tournaments.trials import require_sandbox, run_trials, sources_of
from arena.workers.pool import Pool

MARGIN = 0.02
MAX_DEALS = 5000


def duel(
    first: BotName,
    second: BotName,
    settings: Settings,
    observer: Observer,
    margin: float | None = None,
    max_deals: int | None = None,
) -> dict[str, Any]:
    """The result, as `arena duel --json` prints it. Nothing is stored."""
    margin = MARGIN if margin is None else margin
    if not 0 < margin < 0.5:
        raise UsageError(f"margin must be above 0 and below 0.5, not {margin!r}.")
    cap = read_count("max-deals", max_deals, 1, 10**7) or MAX_DEALS
    entries = [find_bot(first), find_bot(second)]
    names = [entry.name for entry in entries]
    if names[0] == names[1] and entries[0].path != entries[1].path:  # two versions of one bot
        names = [str(entry.path) for entry in entries]
    elif names[0] == names[1]:
        names = [f"{names[0]} (first)", f"{names[1]} (second)"]
    for note in settings.notes:
        observer.note(note)
    sources = sources_of(entries)
    sandbox = require_sandbox(settings.sandbox, entries, observer.note)

    with Pool(settings.workers, sandbox, sources) as pool:
        tried = run_trials(pool, entries, settings)
        for name, trial in zip(names, tried, strict=True):
            if trial.problem:
                raise ArenaError(f"{name} could not be loaded: {trial.problem.message}")
        divisions = []
        for contest in settings.contests:
            game = contest.game.name
            if any(game not in trial.games for trial in tried):
                observer.note(f"Skipping {contest.game.title}: they do not both play it.")
                continue
            bots = {
                number: Bot(entry.source.sha256, entry.main, game in trial.benched, trial.hears_game_over)
                for number, (entry, trial) in enumerate(zip(entries, tried, strict=True))
            }
            maker = JobMaker(
                game, contest.options, bots, house_entry(STAND_IN).source.sha256, settings.limits
            )
            for players in contest.players:
                key = division_key(settings.seed, game, players)
                divisions.append((maker, Fixtures(key, 1, [(0, 1)], players, cap, 1)))
        if not divisions:
            raise UsageError(f"{names[0]} and {names[1]} have no game in common.")
        tally = _Tally(divisions, cap, SequentialTest(margin))
        tally.play(pool, observer)
    return tally.report(names)


@dataclass
class _Unit:
    """One deal in every division, in all its rotations."""

    games: int = 0
    halves: Counter[int] = field(default_factory=Counter)  # by division: 2 if the first bot led, 1 if level
    faults: list[tuple[int, int, int, str]] = field(default_factory=list)  # game, division, bot, text


class _Tally:
    """Counts whole units in order, so that the verdict does not depend on the workers."""

    def __init__(self, divisions: list[tuple[JobMaker, Fixtures]], cap: int, test: SequentialTest) -> None:
        self._divisions, self._cap, self._test = divisions, cap, test
        self._unit_games = sum(fixtures.players for _, fixtures in divisions)
        self._open: dict[int, _Unit] = defaultdict(_Unit)
        self._shares = [0.0] * len(divisions)
        self._faults = [0, 0]
        self._first_faults: dict[int, str] = {}

    def play(self, pool: Pool, observer: Observer) -> None:
        numbers = {(maker.game, fixtures.players): n for n, (maker, fixtures) in enumerate(self._divisions)}

        def tick(_: int) -> None:
            observer.played(self._test.units * self._unit_games, self._cap * self._unit_games)

        for job, result in pool.run(self._jobs(), tick):
            assert isinstance(job, Job)
            self._add(numbers[job.game, len(job.fixtures[0].seats)], result)
            while self._open[self._test.units + 1].games == self._unit_games:
                self._count(self._open.pop(self._test.units + 1))
                if self._test.verdict:
                    return

    def _jobs(self) -> Iterator[Job]:
        first = 1
        while first <= self._cap:
            # Short runs at first, as a clear case is soon settled.
            stop = min(first + min(10 + first // 4, 200), self._cap + 1)
            for maker, fixtures in self._divisions:
                for rotation in range(fixtures.players):
                    yield maker.job(fixtures, [(1, deal) for deal in range(first, stop)], rotation)
            first = stop

    def _add(self, division: int, result: JobResult) -> None:
        for record in result.records:
            seats, unit = record.fixture.seats, self._open[record.fixture.deal]
            unit.games += 1
            unit.halves[division] += round(2 * shares(seats, record.places)[0])
            unit.faults += [
                (record.fixture.id, division, bot, f"{fault.kind}: {fault.message}")
                for fault in record.faults
                if (bot := seats[fault.seat]) is not None
            ]

    def _count(self, unit: _Unit) -> None:
        means = [unit.halves[n] / (2 * fixtures.players) for n, (_, fixtures) in enumerate(self._divisions)]
        self._test.add(sum(means) / len(means))
        self._shares = [total + mean for total, mean in zip(self._shares, means, strict=True)]
        for _, _, bot, text in sorted(unit.faults):
            self._faults[bot] += 1
            self._first_faults.setdefault(bot, text)

    def report(self, names: list[str]) -> dict[str, Any]:
        test = self._test
        winner = {"first": names[0], "second": names[1]}.get(test.verdict or "")
        return {
            "bots": names,
            "verdict": "better" if winner else test.verdict or "undecided",
            "winner": winner,
            "share": 0.5 + test.edge,
            "edge": test.edge,
            "low": test.interval[0],
            "high": test.interval[1],
            "margin": test.margin,
            "deals": test.units,
            "games": test.units * self._unit_games,
            "faults": self._faults,
            "first_faults": [self._first_faults.get(bot) for bot in (0, 1)],
            "divisions": [
                {"game": maker.game, "players": fixtures.players, "share": total / test.units}
                for (maker, fixtures), total in zip(self._divisions, self._shares, strict=True)
            ],
        }
