"""What workers are asked to do: play a job, or try a bot out."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from typing import Protocol, TypeVar

from arena.games import GAMES
from arena.games.chance import derive, root_key
from arena.games.record import Fixture, GameRecord
from arena.games.view import Options
from arena.roster.house import house_name, trusted_choose
from arena.running.referee import Player, Trusted, play
from arena.running.sitting import Bot, Sitting, Workshop
from arena.sandbox.limits import Limits
from arena.sandbox.output import Output
from arena.sandbox.process import BotFault

R_co = TypeVar("R_co", covariant=True)


class Task(Protocol[R_co]):
    """Its text names it in the run log."""

    @property
    def hashes(self) -> Collection[str]:
        """Of the sources that it needs."""

    def run(self, workshop: Workshop, played: Callable[[int], None]) -> R_co:
        """Do the work, calling `played` with the number of games so far."""


@dataclass(frozen=True)
class JobResult:
    records: list[GameRecord]
    output: dict[int, Output]  # by roster number, like the rest
    peak_memory_mb: dict[int, float]
    game_over_faults: dict[int, BotFault]


@dataclass(frozen=True)
class Job:
    """Games of one division, none of whose deals comes twice. It holds their keys, but not the seed."""

    game: str
    options: Options
    fixtures: Sequence[Fixture]
    keys: Sequence[bytes]
    bots: Mapping[int, Bot]
    stand_in: str
    limits: Limits
    import_seed: int
    is_check: bool = False  # then it stops at the first fault, and measures memory

    def __str__(self) -> str:
        first = self.fixtures[0]
        return f"{len(self.fixtures)} games of {self.game} for {len(first.seats)}, from game {first.id}"

    @property
    def hashes(self) -> Collection[str]:
        return {self.stand_in, *(bot.sha256 for bot in self.bots.values())}

    def run(self, workshop: Workshop, played: Callable[[int], None]) -> JobResult:
        records = []
        with ExitStack() as stack:
            sittings = {
                number: stack.enter_context(closing(Sitting(workshop, bot, self.limits, self.import_seed)))
                for number, bot in self.bots.items()
            }
            seats = max(len(fixture.seats) for fixture in self.fixtures)
            stand_ins = _stand_ins(workshop, stack, self.stand_in, self.limits, seats)
            for fixture, key in zip(self.fixtures, self.keys, strict=True):
                players = [
                    stand_ins[s] if bot is None else sittings[bot] for s, bot in enumerate(fixture.seats)
                ]
                records.append(play(GAMES[self.game], self.options, fixture, key, players))
                played(len(records))
                if self.is_check:
                    sittings[0].measure()
                    if records[-1].faults:
                        break
        return JobResult(
            records,
            {number: sitting.output for number, sitting in sittings.items() if sitting.output.kept},
            {number: sitting.peak_memory_mb for number, sitting in sittings.items()},
            {
                number: sitting.game_over_fault
                for number, sitting in sittings.items()
                if sitting.game_over_fault
            },
        )


def _stand_ins(workshop: Workshop, stack: ExitStack, sha256: str, limits: Limits, seats: int) -> list[Player]:
    """One for each seat."""
    source = workshop.sources[sha256]
    if house_name(source):
        return [Trusted(trusted_choose(source))] * seats
    # The tournament began with another release's stand-in, and stored code is not to be trusted.
    bot = Bot(sha256, "greedy.py")
    return [stack.enter_context(closing(Sitting(workshop, bot, limits, 0))) for _ in range(seats)]


@dataclass
class Verdict:
    """How a bot's trial went."""

    output: Output
    problem: BotFault | None = None  # why it cannot be loaded
    games: tuple[str, ...] = ()
    benched: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)  # in words, as no trial game is stored
    hears_game_over: bool = True
    import_seconds: float = 0.0
    move_seconds: dict[str, float] = field(default_factory=dict)  # the mean, by card game

    def add(self, game: str, records: Sequence[GameRecord]) -> None:
        """Judge one card game's trial, in which the bot had seat 0."""
        spent = [cpu_us for record in records for seat, _, _, cpu_us in record.moves if seat == 0]
        self.move_seconds[game] = sum(spent) / len(spent) / 1e6
        faults = [fault for record in records for fault in record.faults]
        where = f"Fault in a trial game of {GAMES[game].title}"
        self.faults += [f"{where}: {fault.kind}: {fault.message}\n{fault.traceback}" for fault in faults]
        if [fault.kind for fault in faults] == ["timeout"] * len(records):
            self.benched.append(game)


@dataclass(frozen=True)
class Trial:
    """Load a bot, and play it in fixed games against stand-ins, at the smallest and the largest table."""

    name: str
    bot: Bot
    contests: Sequence[tuple[str, Options, Sequence[int]]]
    stand_in: str
    limits: Limits

    def __str__(self) -> str:
        return f"the trial of {self.name!r}"

    @property
    def hashes(self) -> Collection[str]:
        return {self.stand_in, self.bot.sha256}

    def run(self, workshop: Workshop, played: Callable[[int], None]) -> Verdict:
        with closing(Sitting(workshop, self.bot, self.limits, 0)) as sitting:
            verdict = Verdict(sitting.output)
            try:
                verdict.games = sitting.load().games
            except BotFault as fault:
                verdict.problem = fault
                return verdict
            verdict.import_seconds = sitting.import_seconds
            stand_in: Player = Trusted(trusted_choose(workshop.sources[self.stand_in]))
            for game, options, counts in self.contests:
                if game in verdict.games:
                    sitting.timeouts = 0
                    tables = ([sitting, *[stand_in] * (count - 1)] for count in (counts[0], counts[-1]))
                    verdict.add(game, [_trial_game(game, options, *table) for table in enumerate(tables)])
            verdict.hears_game_over = sitting.hears_game_over
        return verdict


def _trial_game(game: str, options: Options, number: int, players: Sequence[Player]) -> GameRecord:
    fixture = Fixture(0, 1, 1, number + 1, (0, *[None] * (len(players) - 1)))
    return play(GAMES[game], options, fixture, derive(root_key("trial"), game, number), players)
