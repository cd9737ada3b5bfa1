"""Checking a bot in named steps, on the real runner. The deals are fixed, so a failure comes again."""

import json
import shlex
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from math import inf
from pathlib import Path
from statistics import fmean
from typing import Any, Literal, Self

import msgspec

from arena.engine.chance import derive, root_key
from arena.engine.game import Game
from arena.engine.record import export, views
from arena.engine.registry import GAMES
from arena.engine.starter import games_line
from arena.engine.state import View
from arena.engine.values import Options
from arena.observer import QUIET, Observer
from arena.referee.rehearsal import Played, Rehearsal, Series
from arena.referee.sitting import Bot, Sitting, WorkerContext
from arena.sandbox.limits import Limits
from arena.sandbox.output import Output
from arena.sandbox.process import BotFault
from arena.sandbox.wasm_compiling import NoWasmtime
from arena.scoring import shares
from arena.scoring.share import Share
from arena.settings.groups import LIMITS, Machine, Rules
from arena.settings.play import Settings, read_players, settings_of
from arena.sources.house import STAND_IN, house_entry
from arena.sources.source import Entry
from arena.text import counted
from arena.workers.confinement import sources_of
from arena.workers.pool import Pool

_KEY = root_key("check")
_SECONDS = 40.0  # on the wall clock, after the first import. A busy machine needs the rest of the minute.
_STRENGTH_SECONDS = 2.0  # of the bot's thinking, for each card game
_STRENGTH_DEALS = 150  # at a table of two
_WIDEST_INTERVAL = 0.6  # of a share that says anything
_NOTABLE_SLEEP = 0.25  # seconds in all, below which it may be the machine's noise
_SHOWN_LINES, _SHOWN_CHARS = 40, 300  # of a bot's output
_UNTRIED = "left untried, as a check ends within a minute"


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
        return None if self.ok else _reason_of(vars(self.steps[-1]))

    def to_dict(self) -> dict[str, Any]:
        return {"bot": self.bot, "ok": self.ok, "steps": [step.to_dict() for step in self.steps]}


def _reason_of(step: dict[str, Any]) -> str:
    """Why a check failed, in one line, from the fields of its last step."""
    reason = f"it failed at {step['name']!r}: {' '.join(step['detail'].split())}"
    return reason.encode(errors="replace").decode()


def stored_reason(report: dict[str, Any] | None) -> str | None:
    """Why a check failed, from its JSON. None if it did not."""
    return _reason_of(report["steps"][-1]) if report and report["ok"] is False else None


def check_settings(rules: Rules, machine: Machine) -> tuple[Settings, list[str] | None]:
    """Settings for checking bots that have no competition, and the games that the check is limited to."""
    settings = settings_of(rules.over({"game": list(GAMES), "players": "all"}), machine)
    if "players" not in rules.given:
        usual = (replace(contest, players=_usual_tables(contest.game)) for contest in settings.contests)
        settings = replace(settings, contests=tuple(usual))
    return settings, [contest.game.name for contest in settings.contests] if rules.game else None


def _usual_tables(game: Game) -> tuple[int, ...]:
    """The tables to check if no players are given: a tournament's, and the smallest and the largest."""
    usual = {*read_players(Rules().players), game.players[0], game.players[-1]}
    return tuple(players for players in game.players if players in usual)


def check_entry(
    entry: Entry,
    settings: Settings,
    observer: Observer = QUIET,
    games: Collection[str] | None = None,
) -> Report:
    """Check one bot at the contests of `settings`, and tell the observer as each step ends.

    `games` limits it to those card games. It ends within a minute, plus the time of one import.
    """
    told: set[str] = set()

    def hear(step: Step) -> None:
        if step.name not in told or step.status == "fail":  # a worker that died starts again
            told.add(step.name)
            observer.stepped(step.to_dict())

    with Pool(1, settings.sandbox, sources_of([entry]), hear=hear) as pool:
        ((_, report),) = pool.run([Check.of(entry, settings, games)])
    return report


def check_as_completed(
    entries: Sequence[Entry], settings: Settings, games: Collection[str] | None = None
) -> Iterator[tuple[int, Report]]:
    """Check bots side by side, one in each worker. Yield each one's index and report as soon as it ends."""
    checks = [Check.of(entry, settings, games) for entry in entries]
    indexes = {id(check): index for index, check in enumerate(checks)}
    with Pool(settings.workers, settings.sandbox, sources_of(entries)) as pool:
        for check, report in pool.run(checks):
            yield indexes[id(check)], report


def check_entries(
    entries: Sequence[Entry], settings: Settings, games: Collection[str] | None = None
) -> Iterator[Report]:
    """The reports of `check_as_completed`, in the order of `entries`."""
    done: dict[int, Report] = {}
    due = 0
    for index, report in check_as_completed(entries, settings, games):
        done[index] = report
        while due in done:
            yield done.pop(due)
            due += 1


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
    games: tuple[str, ...]  # those that were asked for, if any
    contests: tuple[tuple[str, Options, tuple[int, ...]], ...]  # each a game, its options and its tables

    @classmethod
    def of(cls, entry: Entry, settings: Settings, games: Collection[str] | None) -> Self:
        bot, stand_in = Bot(entry.source.sha256, entry.main), house_entry(STAND_IN).source.sha256
        contests = tuple(
            (contest.game.name, contest.options, contest.players)
            for contest in settings.contests
            if not games or contest.game.name in games
        )
        limits, sandbox = settings.limits, settings.sandbox
        return cls(entry.name, entry.path, bot, stand_in, limits, sandbox, tuple(games or ()), contests)

    def __str__(self) -> str:
        return f"the check of {self.name!r}"

    @property
    def hashes(self) -> Collection[str]:
        return {self.stand_in, self.bot.sha256}

    def run(self, context: WorkerContext, played: Callable[[int], None]) -> Report:
        with closing(Sitting(context, self.bot, self.limits, 0)) as sitting:
            try:
                loaded = sitting.load()
            except (BotFault, NoWasmtime) as error:
                fault = error if isinstance(error, BotFault) else BotFault("error", str(error))
                detail, output = f"{fault.kind}: {fault.message}", _last_lines(sitting.output)
                step = Step("loads", "fail", detail, fault.traceback, output, reproduce=self.command())
                context.tell(step)
                return Report(self.name, [step])
            rehearsal, steps = Rehearsal(context, sitting, self.stand_in, _SECONDS), []
            for step in _Checker(self, sitting, rehearsal).steps(loaded.games):
                steps.append(step)
                context.tell(step)
                if step.status == "fail":
                    break
        return Report(self.name, steps, loaded.games, loaded.has_game_over)

    def command(self) -> str:
        """The command that makes the same check."""
        words = ["arena", "check", str(self.path), *["--no-sandbox"] * (not self.sandbox)]
        words += [word for game in self.games for word in ("--game", game)]
        if any(tables != _usual_tables(GAMES[game]) for game, _, tables in self.contests):
            counts = sorted({players for _, _, tables in self.contests for players in tables})
            words += ["--players", ",".join(map(str, counts))]
        for game, options, _ in self.contests:
            for name, value in GAMES[game].changed_options(options).items():
                words += ["--option", f"{name}={value}"]
        for setting in Rules.settings(*LIMITS):
            if (value := getattr(self.limits, setting.name)) != getattr(Limits, setting.name):
                words += [f"--{setting.key}", f"{value:.12g}"]
        return shlex.join(words)


class _Checker:
    """The steps for a bot that has loaded. The caller stops at the first that fails."""

    def __init__(self, check: Check, sitting: Sitting, rehearsal: Rehearsal) -> None:
        self._check, self._sitting, self._rehearsal = check, sitting, rehearsal
        self._played: list[Played] = []

    def steps(self, entered: Sequence[str]) -> Iterator[Step]:
        contests = [
            (GAMES[name], options, tables)
            for name, options, tables in self._check.contests
            if name in entered
        ]
        if not contests:
            wanted = [GAMES[name] for name, _, _ in self._check.contests]
            names = " or ".join(game.name for game in wanted)
            yield Step("loads", "fail", f"it must play {names}. Give it the line: {games_line(wanted)}")
            return
        titles = " and ".join(game.title for game, _, _ in contests)
        yield Step("loads", "ok", f"imports in {self._sitting.import_seconds:.2f} s, and enters {titles}")

        plan = []
        for game, options, tables in contests:
            for players in tables:
                deals = [(players, seat, derive(_KEY, players, seat)) for seat in (0, players - 1)]
                plan.append(
                    (f"plays {game.title} for {players}", "2 games, no fault", Series(game, options, deals))
                )
        for game, options, tables in contests:
            if tour := game.tour_for(_KEY, tables, options):
                series = Series(game, game.read_options(tour.options), tour.deals, tour.rounds or inf)
                plan.append((tour.name, tour.done, series))
        for number, (name, done, series) in enumerate(plan):
            # Equal shares of what is left, with one more for the later steps.
            played = self._rehearsal.play(series, 1 / (len(plan) - number + 1))
            self._played.append(played)
            yield self._failure(name, played) or _cut_short(name, played) or Step(name, "ok", done)
        self._sitting.close()  # so that all its output is in
        yield from self._output()
        yield from self._game_over()
        yield self._time()
        yield self._memory()
        yield self._repeats()
        for number, (game, _, _) in enumerate(contests):
            smallest = next(played for played in self._played if played.series.game is game)
            yield self._strength(smallest, 1 / (len(contests) - number))

    def _failure(self, name: str, played: Played) -> Step | None:
        if not (played.records and played.records[-1].faults):
            return None
        self._sitting.close()
        check, series, record = self._check, played.series, played.records[-1]
        fault, (_, _, key) = record.faults[0], series.deals[len(played.records) - 1]
        game = export(record, key, check.name, series.game, series.options, [check.name])
        *_, view = views(game, fault.seat)
        limits = check.limits
        view = msgspec.structs.replace(view, move_time=limits.move_time, bank_left=limits.time_bank)
        debug = f"arena debug 1 {shlex.quote(str(check.path))} --from failed.jsonl --seat {fault.seat}"
        again = f"{check.command()} --save failed.jsonl; {debug}"
        output = _last_lines(played.output)
        return Step(
            name, "fail", f"{fault.kind}: {fault.message}", fault.traceback, output, view, game, again
        )

    def _output(self) -> Iterator[Step]:
        """The start of what it printed. Every step repeats its import, so prefer one with words at a move."""
        if printed := [played for played in self._played if played.output.kept]:
            played = next((played for played in printed if played.output.games), printed[0])
            lines = played.output.kept.decode(errors="replace").splitlines()
            part = f"the first {_SHOWN_LINES} lines of " if len(lines) > _SHOWN_LINES else ""
            shown = "\n".join(line[:_SHOWN_CHARS] for line in lines[:_SHOWN_LINES])
            yield Step("output", "ok", f"{part}what it printed at {played.series.game.title}", output=shown)

    def _game_over(self) -> Iterator[Step]:
        if fault := self._sitting.game_over_fault:
            detail = f"{fault.kind}: {fault.message}. This changes no result"
            yield Step("game_over", "warn", detail, fault.traceback)
        elif (seconds := self._rehearsal.slowest_game_over) > 1:
            yield Step("game_over", "warn", f"it held a game up for {seconds:.1f} s. This changes no result")

    def _time(self) -> Step:
        name, limits = "time headroom", self._check.limits
        cpu = [seconds for played in self._played for seconds in played.cpu]
        asleep = [seconds for played in self._played for seconds in played.asleep]
        detail = "it finished no move in the time that a check has"
        if cpu:
            slowest = f"slowest move {max(cpu) * 1e3:,.1f} ms of {limits.move_time * 1e3:,.0f}"
            detail = f"{slowest}, mean {fmean(cpu) * 1e3:,.2f} ms"
        if sleeps := sum(asleep) > _NOTABLE_SLEEP + sum(cpu) / 4:  # a shared host steals some time
            longest = f"{max(asleep) * 1e3:,.0f} ms of {limits.sleep_time * 1e3:,.0f}"
            detail += f"; asleep in a move for up to {longest}, mean {fmean(asleep) * 1e3:,.1f} ms"
        if max(cpu, default=0) > limits.move_time / 2:
            return Step(name, "warn", f"{detail}. On a slower machine it may time out")
        if sleeps and sum(asleep) > sum(cpu) and fmean(asleep) > 0.005:
            return Step(name, "warn", f"{detail}. Sleeping gains nothing, and holds its games up")
        return Step(name, "ok" if cpu else "warn", detail)

    def _memory(self) -> Step:
        peak, allowed = self._sitting.peak_memory_mb, self._check.limits.memory
        return Step(
            "memory headroom", "warn" if peak > 0.75 * allowed else "ok", f"{peak:,.0f} MB of {allowed:,}"
        )

    def _repeats(self) -> Step:
        """Play again what began in a new process, for up to half of the time that is left."""
        name, rehearsal = "repeats under one seed", self._rehearsal
        kept = rehearsal.seconds_left / 2
        pairs: list[tuple[int, int]] = []
        for earlier in self._played:
            if earlier.is_fresh and earlier.moves and (left := rehearsal.seconds_left) > kept > 0:
                again = rehearsal.play(earlier.series, 1 - kept / left, fresh=True)
                if failure := self._failure(name, again):
                    return failure
                pairs += zip(earlier.moves, again.moves, strict=False)
        if not pairs:
            return Step(name, "warn", _UNTRIED)
        if all(first == second for first, second in pairs):
            total = sum(len(played.moves) for played in self._played)
            part = f"; {total - len(pairs):,} of the {total:,} were left untried" * (len(pairs) < total)
            return Step(name, "ok", f"the same deals gave the same moves{part}")
        advice = (
            "Draw on the random module, not on the clock or a new unseeded generator, to be able to debug it"
        )
        return Step(name, "warn", f"the same deals gave different moves. {advice}")

    def _strength(self, smallest: Played, share: float) -> Step:
        """At the smallest table, where stand-ins are the rivals. Each seat gets a process of its own."""
        game, seats, rehearsal = smallest.series.game, range(smallest.series.deals[0][0]), self._rehearsal
        name = f"strength at {game.title}"
        if smallest.is_cut or len(seats) * self._sitting.start_seconds > share * rehearsal.seconds_left / 2:
            return Step(name, "warn", _UNTRIED)
        move_seconds = fmean(smallest.cpu or [0]) + fmean(smallest.asleep or [0])
        affordable = min(_STRENGTH_DEALS, _STRENGTH_SECONDS / (100 * move_seconds + 1e-9))
        by_deal = [0.0] * max(1, int(affordable * 2 / len(seats)))
        for seat in seats:
            deals = [(len(seats), seat, derive(_KEY, "strength", number)) for number in range(len(by_deal))]
            part = share / (len(seats) - share * seat)  # of what the earlier seats have left
            played = rehearsal.play(Series(game, smallest.series.options, deals), part, fresh=True)
            if failure := self._failure(name, played):
                return failure
            del by_deal[played.finished :]
            if not by_deal:
                return Step(name, "warn", _UNTRIED)
            for number, record in enumerate(played.records[: played.finished]):
                by_deal[number] += shares(seats, record.places)[seat] / len(seats)
        found, rival = Share.of_deals(by_deal, len(seats)), STAND_IN if game.built_in else "its stand-in"
        low, high = found.interval
        if high - low > _WIDEST_INTERVAL:
            return Step(
                name, "warn", f"{counted(found.games, 'game')} against {rival} cannot tell; `arena duel` can"
            )
        rough = (
            f"a share of {found.mean:.2f} ({low:.2f} to {high:.2f}) against {rival} in {found.games} games"
        )
        return Step(name, "ok", f"{rough}; 0.5 is level, and `arena duel` is surer")


def _cut_short(name: str, played: Played) -> Step | None:
    if not played.is_cut:
        return None
    if not played.records:
        return Step(name, "warn", _UNTRIED)
    moves, games = len(played.moves), f"{played.finished} of {len(played.series.deals)} games"
    return Step(
        name,
        "warn",
        f"no fault in {moves:,} move{'s' * (moves != 1)}, which finished {games}; the rest was {_UNTRIED}",
    )


def _last_lines(output: Output) -> str:
    text = output.tail.decode(errors="replace")
    return "\n".join(line[:_SHOWN_CHARS] for line in text.splitlines()[-10:])
