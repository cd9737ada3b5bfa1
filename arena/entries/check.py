"""Checking a bot in named steps, on the real runner. The deals are fixed, so a failure comes again."""

import json
import shlex
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, pstdev
from typing import Any, Literal, Self

import msgspec

from arena.engine.chance import derive, root_key
from arena.engine.game import Game
from arena.engine.record import Fixture, export, views
from arena.engine.registry import GAMES
from arena.engine.state import View
from arena.referee.job import Job, JobResult
from arena.referee.sitting import Bot, WorkerContext
from arena.referee.trial import Trial, TrialResult
from arena.sandbox.limits import Limits
from arena.sandbox.output import Output
from arena.scoring import shares
from arena.settings import declared
from arena.settings.play import Settings
from arena.sources.house import STAND_IN, house_entry
from arena.sources.source import Entry
from arena.workers.base import ignore
from arena.workers.confinement import sources_of
from arena.workers.pool import Pool

_KEY = root_key("check")
_STRENGTH_SECONDS = 2.0  # of the bot's thinking, for each card game
_STRENGTH_DEALS = 150
_SHOWN_LINES, _SHOWN_CHARS = 40, 300  # of a bot's output


@dataclass(frozen=True)
class Step:
    name: str
    status: Literal["ok", "warn", "fail"]
    detail: str
    traceback: str = ""
    output: str = ""
    view: View | None = None
    game: dict[str, Any] | None = None  # exported
    reproduce: str = ""

    def to_dict(self) -> dict[str, Any]:
        view = self.view
        return vars(self) | {"view": view and view.to_dict(), "view_text": repr(view) if view else ""}


@dataclass(frozen=True)
class Report:
    bot: str
    steps: list[Step]
    games: tuple[str, ...] = ()  # those that the bot enters
    hears_game_over: bool = True

    @property
    def ok(self) -> bool:
        return all(step.status != "fail" for step in self.steps)

    @property
    def reason(self) -> str | None:
        """Why it failed, in one line."""
        if self.ok:
            return None
        step = self.steps[-1]
        return f"it failed at {step.name!r}: {' '.join(step.detail.split())}"

    def to_dict(self) -> dict[str, Any]:
        return {"bot": self.bot, "ok": self.ok, "steps": [step.to_dict() for step in self.steps]}


def check_entry(
    entry: Entry,
    settings: Settings,
    on_step: Callable[[Step], None] | None = None,
    games: Collection[str] | None = None,
) -> Report:
    """Check one bot, and call `on_step` as each step ends. `games` limits it to those card games."""
    with Pool(settings.workers, settings.sandbox, sources_of([entry])) as pool:
        return _Checker(Check.of(entry, settings, games), pool.run).report(on_step or ignore)


def check_entries(
    entries: Sequence[Entry], settings: Settings, games: Collection[str] | None = None
) -> Iterator[Report]:
    """Check bots side by side, one in each worker. The reports come in the order of `entries`."""
    checks = [Check.of(entry, settings, games) for entry in entries]
    done: dict[int, Report] = {}
    with Pool(settings.workers, settings.sandbox, sources_of(entries)) as pool:
        finished = pool.run(checks)
        for check in checks:
            while id(check) not in done:
                task, report = next(finished)
                done[id(task)] = report
            yield done.pop(id(check))


def save_failures(reports: Iterable[Report], path: Path) -> None:
    games = [step.game for report in reports for step in report.steps if step.game]
    path.write_text("".join(json.dumps(game) + "\n" for game in games))


@dataclass(frozen=True)
class Check:
    """What to check. As a task, it runs every step in one worker."""

    name: str
    path: Path
    bot: Bot
    stand_in: str
    limits: Limits
    sandbox: bool
    games: tuple[str, ...]  # empty for all that the bot enters

    @classmethod
    def of(cls, entry: Entry, settings: Settings, games: Collection[str] | None) -> Self:
        bot, stand_in = Bot(entry.source.sha256, entry.main), house_entry(STAND_IN).source.sha256
        return cls(
            entry.name, entry.path, bot, stand_in, settings.limits, settings.sandbox, tuple(games or ())
        )

    def __str__(self) -> str:
        return f"the check of {self.name!r}"

    @property
    def hashes(self) -> Collection[str]:
        return {self.stand_in, self.bot.sha256}

    def run(self, context: WorkerContext, played: Callable[[int], None]) -> Report:
        return _Checker(self, lambda tasks: ((t, t.run(context, ignore)) for t in tasks)).report(ignore)


class _Checker:
    """The bot is number 0, and plays against stand-ins. Nothing is played after a step has failed."""

    def __init__(self, check: Check, run: Callable[[list[Any]], Iterable[tuple[Any, Any]]]) -> None:
        self._check, self._run = check, run
        self._played: list[tuple[Job, JobResult]] = []

    def report(self, on_step: Callable[[Step], None]) -> Report:
        check, steps = self._check, []
        ((_, tried),) = self._run([Trial(check.name, check.bot, (), check.stand_in, check.limits)])
        for step in self._steps(tried):
            steps.append(step)
            on_step(step)
            if step.status == "fail":
                break
        return Report(check.name, steps, tried.games, tried.hears_game_over)

    def _steps(self, tried: TrialResult) -> Iterator[Step]:
        if fault := tried.problem:
            detail, again = f"{fault.kind}: {fault.message}", self._command()
            yield Step("loads", "fail", detail, fault.traceback, _last_lines(tried.output), reproduce=again)
            return
        games = [GAMES[name] for name in tried.games]
        entered = " and ".join(game.title for game in games)
        if wanted := self._check.games:
            games = [game for game in games if game.name in wanted]
        if not games:
            yield Step("loads", "fail", f"it enters only {entered}, and must play {' or '.join(wanted)}")
            return
        yield Step("loads", "ok", f"imports in {tried.import_seconds:.2f} s, and enters {entered}")

        for game in games:
            for players in (game.players[0], game.players[-1]):
                deals = [(players, seat, derive(_KEY, players, seat)) for seat in (0, players - 1)]
                yield self._play(f"plays {game.title} for {players}", game, deals, "2 games, no fault")
        for game in games:
            if tour := game.tour(_KEY):
                yield self._play(tour.name, game, tour.deals, tour.done, **tour.options)
        yield from self._output()
        yield from self._game_over()
        yield self._time()
        yield self._memory()
        yield self._repeats()
        for game in games:
            yield self._strength(game)

    def _job(self, game: Game, deals: Sequence[tuple[int, int, bytes]], **options: object) -> Job:
        """Each deal is a number of players, the bot's seat and a key."""
        fixtures = [
            Fixture(1, 1, 1, number, tuple(0 if other == seat else None for other in range(players)))
            for number, (players, seat, _) in enumerate(deals, 1)
        ]
        keys, chosen, limits = [key for _, _, key in deals], game.read_options(options), self._check.limits
        return Job(
            game.name,
            chosen,
            fixtures,
            keys,
            {0: self._check.bot},
            self._check.stand_in,
            limits,
            0,
            is_check=True,
        )

    def _play(
        self, name: str, game: Game, deals: Sequence[tuple[int, int, bytes]], done: str, **options: object
    ) -> Step:
        job = self._job(game, deals, **options)
        ((_, result),) = self._run([job])
        self._played.append((job, result))
        return self._failure(name, job, result) or Step(name, "ok", done)

    def _failure(self, name: str, job: Job, result: JobResult) -> Step | None:
        record = result.records[-1]
        if not record.faults:
            return None
        fault, key = record.faults[0], job.keys[len(result.records) - 1]
        game = export(record, key, self._check.name, GAMES[job.game], job.options, [self._check.name])
        *_, view = views(game, fault.seat)
        limits = self._check.limits
        view = msgspec.structs.replace(view, move_time=limits.move_time, bank_left=limits.time_bank)
        debug = f"arena debug 1 {shlex.quote(str(self._check.path))} --from failed.jsonl --seat {fault.seat}"
        again = f"{self._command()} --save failed.jsonl; {debug}"
        output = _last_lines(result.output.get(0))
        return Step(
            name, "fail", f"{fault.kind}: {fault.message}", fault.traceback, output, view, game, again
        )

    def _command(self) -> str:
        words = ["arena", "check", str(self._check.path), *["--no-sandbox"] * (not self._check.sandbox)]
        words += [word for game in self._check.games for word in ("--game", game)]
        for setting in declared.LIMITS:
            if (value := getattr(self._check.limits, setting.name)) != getattr(Limits, setting.name):
                words += [f"--{setting.key}", f"{value:.12g}"]
        return shlex.join(words)

    def _output(self) -> Iterator[Step]:
        """The start of what it printed. Every step repeats its import, so prefer one with words at a move."""
        printed = [(job, result) for job, result in self._played if 0 in result.output]
        if printed:
            job, result = next((pair for pair in printed if pair[1].words), printed[0])
            lines = result.output[0].kept.decode(errors="replace").splitlines()
            part = f"the first {_SHOWN_LINES} lines of " if len(lines) > _SHOWN_LINES else ""
            shown = "\n".join(line[:_SHOWN_CHARS] for line in lines[:_SHOWN_LINES])
            yield Step("output", "ok", f"{part}what it printed at {GAMES[job.game].title}", output=shown)

    def _game_over(self) -> Iterator[Step]:
        if fault := next((f for _, result in self._played for f in result.game_over_faults.values()), None):
            detail = f"{fault.kind}: {fault.message}. This changes no result"
            yield Step("game_over", "warn", detail, fault.traceback)

    def _seconds(self, game: Game | None = None) -> list[float]:
        """Of each of the bot's moves so far."""
        return [
            cpu_us / 1e6
            for job, result in self._played
            if game is None or job.game == game.name
            for record in result.records
            for seat, _, _, cpu_us in record.moves
            if record.fixture.seats[seat] == 0
        ]

    def _time(self) -> Step:
        seconds, allowed = self._seconds(), self._check.limits.move_time
        slowest = f"slowest move {max(seconds) * 1e3:,.1f} ms of {allowed * 1e3:,.0f}"
        detail = f"{slowest}, mean {fmean(seconds) * 1e3:,.2f} ms"
        if max(seconds) > allowed / 2:
            return Step("time headroom", "warn", f"{detail}. On a slower machine it may time out")
        return Step("time headroom", "ok", detail)

    def _memory(self) -> Step:
        peak, allowed = (
            max(result.peak_memory_mb[0] for _, result in self._played),
            self._check.limits.memory,
        )
        return Step(
            "memory headroom", "warn" if peak > 0.75 * allowed else "ok", f"{peak:,.0f} MB of {allowed:,}"
        )

    def _repeats(self) -> Step:
        name, earlier = "repeats under one seed", {id(job): result for job, result in self._played}
        is_same = True
        for job, result in list(self._run([job for job, _ in self._played])):
            if failure := self._failure(name, job, result):
                return failure
            is_same &= _choices(result) == _choices(earlier[id(job)])
        if is_same:
            return Step(name, "ok", "the same deals gave the same moves")
        advice = (
            "Draw on the random module, not on the clock or a new unseeded generator, to be able to debug it"
        )
        return Step(name, "warn", f"the same deals gave different moves. {advice}")

    def _strength(self, game: Game) -> Step:
        """At the smallest table, where stand-ins are the rivals. Each seat gets a sitting of its own."""
        name = f"strength at {game.title}"
        deals = max(
            1, min(_STRENGTH_DEALS, int(_STRENGTH_SECONDS / (100 * fmean(self._seconds(game)) + 1e-9)))
        )
        keys = [derive(_KEY, "strength", number) for number in range(deals)]
        seats = range(game.players[0])
        jobs = [self._job(game, [(len(seats), seat, key) for key in keys]) for seat in seats]
        by_deal = [0.0] * deals
        for job, result in list(self._run(jobs)):
            if failure := self._failure(name, job, result):
                return failure
            for number, record in enumerate(result.records):
                by_deal[number] += shares(seats, record.places)[record.fixture.seats.index(0)] / len(seats)
        # The same floor as in the standings: few deals, or all ties, must not look certain.
        error = 2 * max(pstdev(by_deal) / deals**0.5, 0.5 / deals)
        rival = STAND_IN if game.built_in else "its stand-in"
        rough = f"a share of {fmean(by_deal):.2f} ± {error:.2f} against {rival} in {len(seats) * deals} games"
        return Step(name, "ok", f"{rough}; 0.5 is level, and `arena duel` is surer")


def _choices(result: JobResult) -> list[list[int]]:
    return [[move for _, _, move, _ in record.moves] for record in result.records]


def _last_lines(output: Output | None) -> str:
    text = output.tail.decode(errors="replace") if output else ""
    return "\n".join(line[:_SHOWN_CHARS] for line in text.splitlines()[-10:])
