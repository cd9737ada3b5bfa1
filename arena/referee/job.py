"""What workers are asked to do: play a job, or try a bot out."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import cache

from arena.engine.record import Fixture, GameRecord
from arena.engine.registry import GAMES, require_rules
from arena.engine.values import Options
from arena.referee.game import Player, Trusted, play
from arena.referee.sitting import Bot, Sitting, WorkerContext
from arena.sandbox.limits import Limits
from arena.sandbox.output import Output, take_words
from arena.schedule.fixtures import Fixtures
from arena.sources.house import house_name, trusted_choose
from arena.words import Words


@dataclass(frozen=True)
class JobResult:
    records: list[GameRecord]
    output: dict[int, Output]  # by entrant number, like the rest
    waited: dict[int, float] = field(default_factory=dict)  # wall seconds, with imports and `game_over`
    words: Sequence[Words] = ()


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
    rules_version: int = 0  # by default that of the process that makes the job: a cluster's worker may differ

    def __post_init__(self) -> None:
        object.__setattr__(self, "rules_version", self.rules_version or GAMES[self.game].rules_version)

    def __str__(self) -> str:
        first = self.fixtures[0]
        return f"{len(self.fixtures)} games of {self.game} for {len(first.seats)}, from game {first.id}"

    @property
    def hashes(self) -> Collection[str]:
        return {self.stand_in, *(bot.sha256 for bot in self.bots.values())}

    def run(self, context: WorkerContext, played: Callable[[int], None]) -> JobResult:
        game, records = require_rules(self.game, self.rules_version), []
        with ExitStack() as stack:

            def sit(bot: Bot) -> Sitting:
                return stack.enter_context(closing(Sitting(context, bot, self.limits, self.import_seed)))

            sittings = {number: sit(bot) for number, bot in self.bots.items()}
            # A reference bot may hold several seats of a table. Each has a process of its own.
            twin = cache(lambda number, earlier: sit(self.bots[number]) if earlier else sittings[number])
            seats = max(len(fixture.seats) for fixture in self.fixtures)
            stand_ins = _stand_ins(context, stack, self.stand_in, self.limits, seats)
            last_game = {bot: fixture.id for fixture in self.fixtures for bot in fixture.seats}
            for fixture, key in zip(self.fixtures, self.keys, strict=True):
                players = [
                    stand_ins[seat] if bot is None else twin(bot, fixture.seats[:seat].count(bot))
                    for seat, bot in enumerate(fixture.seats)
                ]
                records.append(play(game, self.options, fixture, key, players))
                played(len(records))
                for bot in fixture.seats:
                    if bot is not None and last_game[bot] == fixture.id:
                        sittings[bot].close()  # so that a job can hold more bots than may be alive at once
        return JobResult(
            records,
            {number: sitting.output for number, sitting in sittings.items() if sitting.output.kept},
            {number: sitting.waited for number, sitting in sittings.items()},
            take_words({number: sitting.output for number, sitting in sittings.items()}, records, self.keys),
        )


def _stand_ins(
    context: WorkerContext, stack: ExitStack, sha256: str, limits: Limits, seats: int
) -> list[Player]:
    """One for each seat."""
    source = context.sources[sha256]
    if house_name(source):
        return [Trusted(trusted_choose(source))] * seats
    # The tournament began with another release's stand-in, and stored code is not to be trusted.
    bot = Bot(sha256, "greedy.py")
    return [stack.enter_context(closing(Sitting(context, bot, limits, 0))) for _ in range(seats)]


@dataclass(frozen=True)
class JobMaker:
    """What the jobs of one card game have in common."""

    game: str
    options: Options
    bots: dict[int, Bot]
    stand_in: str
    limits: Limits

    def job(self, fixtures: Fixtures, run: Sequence[tuple[int, int]], rotation: int) -> Job:
        seated = {bot for table in {table for table, _ in run} for bot in fixtures.tables[table - 1]}
        return Job(
            game=self.game,
            options=self.options,
            fixtures=[fixtures.at(table, deal, rotation) for table, deal in run],
            keys=[fixtures.deal_key(table, deal) for table, deal in run],
            bots={number: self.bots[number] for number in sorted(seated)},
            stand_in=self.stand_in,
            limits=self.limits,
            import_seed=fixtures.import_seed(*run[0]),
        )
