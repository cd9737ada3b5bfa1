"""A bot's trial: can it be loaded, and can it play at all?"""

from collections.abc import Callable, Collection, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain
from statistics import fmean
from time import perf_counter

from arena.engine.chance import derive, root_key
from arena.engine.record import Fixture, GameRecord
from arena.engine.registry import GAMES
from arena.engine.values import Options
from arena.referee.game import Player, Trusted, play
from arena.referee.sitting import Bot, Sitting, WorkerContext
from arena.sandbox.limits import Limits
from arena.sandbox.output import Output
from arena.sandbox.process import BotFault
from arena.sandbox.wasm_compiling import NoWasmtime
from arena.sources.house import trusted_choose

# A bot that times out in its two games gets this many more, so that one which only hangs now and then is
# all but never benched.
_SECOND_CHANCES = 3

_COLD_SECONDS = 0.002  # the most that cold memory adds to a game


@dataclass
class TrialResult:
    """How a bot's trial went."""

    output: Output
    problem: BotFault | None = None  # why it cannot be loaded
    games: tuple[str, ...] = ()
    benched: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)  # in words, as no trial game is stored
    hears_game_over: bool = True
    import_seconds: float = 0.0
    seconds: float = 0.0  # on the wall clock, for the whole trial
    # On the wall clock: what each worker pays once for the bot, and each sitting to start and close it.
    survey_seconds: float = 0.0
    sitting_seconds: float = 0.0
    memory_mb: float = 0.0
    # The mean time for a move by card game: on the CPU, and with any sleeping.
    move_seconds: dict[str, float] = field(default_factory=dict)
    move_wall_seconds: dict[str, float] = field(default_factory=dict)

    def add(self, game: str, records: Sequence[GameRecord], waited: float) -> None:
        """Judge one card game's trial, in which the bot had seat 0 and was waited for so many seconds."""
        first, *later = ([cpu_us / 1e6 for seat, _, _, cpu_us in it.moves if seat == 0] for it in records)
        warm = list(chain.from_iterable(later))
        spent = first + warm or [0.0]
        # Some costs come once in a sitting: a first move may load a model, and a first game has cold memory.
        warming_up = max(0.0, spent[0] - max(spent[1:], default=spent[0]))
        warming_up += min(
            _COLD_SECONDS, max(0.0, sum(first) - warming_up - len(first) * fmean(warm or [0.0]))
        )
        self.sitting_seconds += warming_up
        self.move_seconds[game] = (sum(spent) - warming_up) / len(spent)
        self.move_wall_seconds[game] = max(self.move_seconds[game], (waited - warming_up) / len(spent))
        faults = [fault for record in records for fault in record.faults]
        where = f"Fault in a trial game of {GAMES[game].title}"
        self.faults += [f"{where}: {fault.kind}: {fault.message}\n{fault.traceback}" for fault in faults]
        if _all_timed_out(records):
            self.benched.append(game)


class _Impatient(Limits):
    """For a bot that has just hung twice, so that making sure of it does not take minutes."""

    @property
    def sleep_time(self) -> float:
        return 1.0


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

    def run(self, context: WorkerContext, played: Callable[[int], None]) -> TrialResult:
        began, surveyed = perf_counter(), context.launcher.survey_seconds
        with closing(Sitting(context, self.bot, self.limits, 0)) as sitting:
            result = TrialResult(sitting.output)
            try:
                result.games = sitting.load().games
            except NoWasmtime as error:  # so that one entry does not stop the run
                result.problem = BotFault("error", str(error))
                return result
            except BotFault as fault:
                result.problem = fault
                return result
            result.import_seconds, result.sitting_seconds = sitting.import_seconds, sitting.start_seconds
            result.survey_seconds = context.launcher.survey_seconds - surveyed
            stand_in: Player = Trusted(trusted_choose(context.sources[self.stand_in]))
            for game, options, counts in self.contests:
                if game in result.games:
                    sitting.forgive()
                    before = sitting.waited
                    tables = [[sitting, *[stand_in] * (count - 1)] for count in (counts[0], counts[-1])]
                    records = [_trial_game(game, options, *table) for table in enumerate(tables)]
                    if _all_timed_out(records) and not result.benched:
                        records += self._second_chances(sitting, game, options, tables)
                    result.add(game, records, sitting.waited - before)
            sitting.measure()
            result.memory_mb = sitting.peak_memory_mb
            result.hears_game_over = sitting.hears_game_over
            done = perf_counter()
        result.sitting_seconds += perf_counter() - done
        result.seconds = perf_counter() - began
        return result

    def _second_chances(
        self, sitting: Sitting, game: str, options: Options, tables: Sequence[Sequence[Player]]
    ) -> list[GameRecord]:
        records: list[GameRecord] = []
        sitting.limits = _Impatient(**vars(self.limits))
        while len(records) < _SECOND_CHANCES and _all_timed_out(records):
            sitting.forgive()
            records.append(_trial_game(game, options, len(tables) + len(records), tables[len(records) % 2]))
        sitting.limits = self.limits
        sitting.close()  # its process has the short limit
        return records


def _all_timed_out(records: Sequence[GameRecord]) -> bool:
    return all([fault.kind for fault in record.faults] == ["timeout"] for record in records)


def _trial_game(game: str, options: Options, number: int, players: Sequence[Player]) -> GameRecord:
    fixture = Fixture(0, 1, 1, number + 1, (0, *[None] * (len(players) - 1)))
    return play(GAMES[game], options, fixture, derive(root_key("trial"), game, number), players)
