"""One bot's games against stand-ins, within a span of wall time. A check is made of these."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from math import inf
from time import monotonic

from arena.engine.game import Game
from arena.engine.record import Fixture, GameRecord
from arena.engine.state import State
from arena.engine.values import Options
from arena.referee.game import Player, StandIn, Trusted, play
from arena.referee.sitting import Sitting, WorkerContext
from arena.sandbox.output import Output
from arena.sandbox.process import PastDeadline
from arena.sources.house import trusted_choose

# How long a call may outlast its share of the time: enough for one that hangs to break the default limits.
_GRACE_SECONDS = 15.0
_LEAST_SLEEP = 0.001  # a shorter gap between the wall clock and the CPU's is the cost of asking


@dataclass(frozen=True)
class Series:
    """Games to play. Each deal is a number of players, the bot's seat and a key."""

    game: Game
    options: Options
    deals: Sequence[tuple[int, int, bytes]]
    rounds: float = inf  # of each game, after which the bot is asked no more


@dataclass
class Played:
    """How far a series got. The last record may have a fault, or may have been cut short."""

    series: Series
    is_fresh: bool = True  # whether it began with a new process
    output: Output = field(default_factory=Output)
    records: list[GameRecord] = field(default_factory=list)
    finished: int = 0  # games that were not cut short
    moves: list[int] = field(default_factory=list)  # the bot's own
    cpu: list[float] = field(default_factory=list)  # seconds, for each of those
    asleep: list[float] = field(default_factory=list)  # the same, and for a move that was stopped

    @property
    def is_cut(self) -> bool:
        return self.finished < len(self.series.deals)


class Rehearsal:
    """Plays series until `seconds` have passed. It is the `Player` in the bot's seat, which is number 0.

    When a series has had its share of the time, a stand-in ends the game for the bot, which is no fault.
    """

    def __init__(self, context: WorkerContext, sitting: Sitting, stand_in: str, seconds: float) -> None:
        self.slowest_game_over = 0.0  # on the wall clock
        self._sitting, self._watchdog = sitting, context.watchdog
        self._rival: Player = Trusted(trusted_choose(context.sources[stand_in]))
        self._end = monotonic() + seconds
        self._queued = sitting.queued_seconds()
        self._is_unused = True  # the process, which the caller has loaded

    @property
    def seconds_left(self) -> float:
        return self._end - monotonic()

    def play(self, series: Series, share: float, fresh: bool = False) -> Played:
        """Play up to the first fault, in about that share of the time that is left.

        The bot gets a new process, as at any new table, unless starts would take much of the time and
        `fresh` does not insist.
        """
        sitting = self._sitting
        is_kept = not fresh and sitting.start_seconds > share * self.seconds_left / 4
        if not (self._is_unused or is_kept):
            sitting.close()
        if not sitting.is_alive:
            sitting.output = Output()
        played = self._played = Played(series, self._is_unused or not sitting.is_alive, sitting.output)
        self._substitute = StandIn(series.game)
        self._is_kept, self._is_cut, self._is_unused = is_kept, False, False
        self._stop_at = monotonic() + share * self.seconds_left
        for number, (players, seat, key) in enumerate(series.deals, 1):
            if not sitting.is_alive:
                self._stop_at = min(self._end, self._stop_at + (1 - share) * sitting.start_seconds)
                if sitting.start_seconds >= self._stop_at - monotonic():
                    break
            # Later series keep at least half of their time, whatever this one does.
            self._watchdog.deadline = self._stop_at + min(_GRACE_SECONDS, (self._end - self._stop_at) / 2)
            seats = tuple(0 if other == seat else None for other in range(players))
            table = [self._rival if bot is None else self for bot in seats]
            record = play(series.game, series.options, Fixture(1, 1, 1, number, seats), key, table)
            deadline, self._watchdog.deadline = self._watchdog.deadline, inf
            sitting.measure()
            if monotonic() > deadline:  # the watchdog may have marked it to be stopped
                sitting.close()
            played.records.append(record)
            played.finished += not self._is_cut
            if record.faults or monotonic() >= self._stop_at:
                break
        return played

    def begin(self, seat: int, seed: int) -> None:
        self._sitting.begin(seat, seed)
        self._substitute.begin(seat, seed)

    def choose(self, state: State) -> tuple[int, int]:
        played = self._played
        if state.round < played.series.rounds and not self._is_cut:
            # One that is drawing on its bank plays on, as it may be about to empty it.
            if (
                monotonic() < self._stop_at
                or not played.cpu
                or played.cpu[-1] > self._sitting.limits.move_time
            ):
                try:
                    return self._ask(state)
                except PastDeadline as stop:
                    played.asleep.append(stop.slept)
            self._is_cut = True
        return self._substitute.choose(state)

    def _ask(self, state: State) -> tuple[int, int]:
        sitting, played = self._sitting, self._played
        if not sitting.is_alive:
            sitting.load()
            self._queued = sitting.queued_seconds()
        asked = monotonic()
        move, cpu_us = sitting.choose(state)
        idle, asleep = monotonic() - asked - cpu_us / 1e6, 0.0
        if idle > _LEAST_SLEEP:
            before, self._queued = self._queued, sitting.queued_seconds()
            asleep = max(0.0, idle - max(0.0, self._queued - before))
        played.moves.append(move)
        played.cpu.append(cpu_us / 1e6)
        played.asleep.append(asleep)
        return move, cpu_us

    def finish(self, state: State, places: tuple[int, ...], faulted: tuple[int, ...]) -> None:
        # A process that plays on must hear of the end, as it may clear its state then.
        if self._is_cut and not self._is_kept:
            self._sitting.measure()
            self._sitting.close()
        elif self._sitting.hears_game_over:
            asked = monotonic()
            with suppress(PastDeadline):
                self._sitting.finish(state, places, faulted)
            self.slowest_game_over = max(self.slowest_game_over, monotonic() - asked)
