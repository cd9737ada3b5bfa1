"""Two bots play duplicate deals until it is clear which is better."""

import json
import signal
import threading
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from arena.engine.record import Fault, GameRecord, export
from arena.engine.registry import find_game
from arena.errors import ArenaError, UsageError
from arena.observer import Observer
from arena.referee.job import Job, JobMaker, JobResult
from arena.referee.sitting import Bot
from arena.referee.trial import TrialResult
from arena.schedule.fixtures import Fixtures, division_key
from arena.scoring import SequentialTest, shares
from arena.settings.play import Settings, read_count
from arena.sources.house import STAND_IN, house_entry
from arena.sources.source import Entry
from arena.tournaments.trials import run_trials
from arena.words import last_lines
from arena.workers.confinement import require_sandbox, sources_of
from arena.workers.pool import Pool

MARGIN = 0.02
MAX_DEALS = 5000
_LINES_SHOWN = 30  # of a bot's output: enough for one view


class DuelInterrupted(KeyboardInterrupt):
    """Ctrl-C, with the `result` so far."""

    def __init__(self, result: dict[str, Any]) -> None:
        self.result = result


def duel(
    entries: Sequence[Entry],
    settings: Settings,
    observer: Observer,
    margin: float | None = None,
    max_deals: int | None = None,
    save: Path | None = None,
) -> dict[str, Any]:
    """The result, as `arena duel --json` prints it. Its games go to `save`, or nowhere."""
    margin = MARGIN if margin is None else margin
    if not 0 < margin < 0.5:
        raise UsageError(f"margin must be above 0 and below 0.5, not {margin!r}.")
    cap = read_count("max-deals", max_deals, 1, 10**7) or MAX_DEALS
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
        test = SequentialTest(margin)
        tally = _Tally(names, divisions, cap, test)
        try:
            with save.open("w", encoding="utf-8", newline="\n") if save else nullcontext() as file:
                tally.play(pool, observer, file)
        except KeyboardInterrupt:
            if not test.units:
                raise
            raise DuelInterrupted(tally.report(tried, interrupted=True)) from None
    return tally.report(tried)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold back Ctrl-C, so that a deal is counted and saved whole or not at all."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    held: list[int] = []
    stops = (signal.SIGINT, signal.SIGTERM)
    before = [signal.signal(stop, lambda number, _: held.append(number)) for stop in stops]
    try:
        yield
    finally:
        for stop, handler in zip(stops, before, strict=True):
            signal.signal(stop, handler)
        if held:
            signal.raise_signal(held[0])


class _Played(NamedTuple):
    division: int
    record: GameRecord
    words: dict[int, dict[int, str]]  # by bot, then by move


class _Tally:
    """Counts whole deals in order, so that the result does not depend on the workers."""

    def __init__(
        self, names: list[str], divisions: list[tuple[JobMaker, Fixtures]], cap: int, test: SequentialTest
    ) -> None:
        self._names, self._divisions, self._cap, self._test = names, divisions, cap, test
        self._deal_games = sum(fixtures.players for _, fixtures in divisions)
        self._open: dict[int, list[_Played]] = defaultdict(list)  # by deal, until every division has it whole
        self._shares = [0.0] * len(divisions)
        self._faults = [0, 0]
        self._first_faults: dict[int, Fault] = {}
        self._output: dict[int, str] = {}

    def play(self, pool: Pool, observer: Observer, save: TextIO | None) -> None:
        numbers = {(maker.game, fixtures.players): n for n, (maker, fixtures) in enumerate(self._divisions)}

        def tick(_: int) -> None:
            observer.played(self._test.units * self._deal_games, self._cap * self._deal_games)

        for job, result in pool.run(self._jobs(), tick):
            assert isinstance(job, Job)
            self._add(numbers[job.game, len(job.fixtures[0].seats)], result)
            with _uninterrupted():
                while len(self._open[self._test.units + 1]) == self._deal_games:
                    self._count(self._open.pop(self._test.units + 1), save)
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
        words: dict[int, dict[int, dict[int, str]]] = defaultdict(dict)
        for said in result.words:
            words[said.game][said.bot] = said.texts()
        for record in result.records:
            self._open[record.fixture.deal].append(_Played(division, record, words[record.fixture.id]))

    def _count(self, deal: list[_Played], save: TextIO | None) -> None:
        """One deal in every division, in all its rotations."""
        deal.sort(key=lambda game: (game.division, game.record.fixture.id))
        halves = Counter[int]()  # by division: 2 if the first bot led, 1 if level
        for number, game in enumerate(deal, self._test.units * self._deal_games + 1):
            halves[game.division] += round(2 * shares(game.record.fixture.seats, game.record.places)[0])
            self._keep_evidence(game)
            if save:
                save.write(json.dumps(self._export(game, number), separators=(",", ":")) + "\n")
        means = [halves[n] / (2 * fixtures.players) for n, (_, fixtures) in enumerate(self._divisions)]
        self._test.add(sum(means) / len(means))
        self._shares = [total + mean for total, mean in zip(self._shares, means, strict=True)]

    def _keep_evidence(self, game: _Played) -> None:
        """Each bot's first fault, and its last words before that, or else in the first game that has any."""
        for bot, words in game.words.items():
            if bot not in self._output:
                self._output[bot] = last_lines(words, len(game.record.moves), _LINES_SHOWN)
        for fault in game.record.faults:
            if (culprit := game.record.fixture.seats[fault.seat]) is None:
                continue
            self._faults[culprit] += 1
            if self._first_faults.setdefault(culprit, fault) is fault and culprit in game.words:
                self._output[culprit] = last_lines(game.words[culprit], fault.at, _LINES_SHOWN)

    def _export(self, game: _Played, number: int) -> dict[str, Any]:
        (maker, fixtures), at = self._divisions[game.division], game.record.fixture
        key = fixtures.deal_key(at.table, at.deal)
        exported = export(game.record, key, "duel", find_game(maker.game), maker.options, self._names)
        output = [
            {"seat": at.seats.index(bot), "at": move, "text": text}
            for bot, words in sorted(game.words.items())
            for move, text in words.items()
        ]
        return exported | {"id": number, "output": output}

    def report(self, tried: Sequence[TrialResult], interrupted: bool = False) -> dict[str, Any]:
        test, faults = self._test, [self._first_faults.get(bot) for bot in (0, 1)]
        winner = {"first": self._names[0], "second": self._names[1]}.get(test.verdict or "")
        in_trials = [last_lines({0: t.output.tail.decode(errors="replace")}, 0, _LINES_SHOWN) for t in tried]
        return {
            "bots": self._names,
            "verdict": "better" if winner else test.verdict or "undecided",
            "winner": winner,
            "share": 0.5 + test.edge,
            "edge": test.edge,
            "low": test.interval[0],
            "high": test.interval[1],
            "margin": test.margin,
            "deals": test.units,
            "games": test.units * self._deal_games,
            "interrupted": interrupted,
            "faults": self._faults,
            "first_faults": [fault and f"{fault.kind}: {fault.message}" for fault in faults],
            "tracebacks": [(fault and fault.traceback) or None for fault in faults],
            "output": [self._output.get(bot) or in_trials[bot] or None for bot in (0, 1)],
            "divisions": [
                {"game": maker.game, "players": fixtures.players, "share": total / test.units}
                for (maker, fixtures), total in zip(self._divisions, self._shares, strict=True)
            ],
        }
