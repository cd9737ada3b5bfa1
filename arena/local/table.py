"""One game between a person and sandboxed bots."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing

from arena.engine.chance import root_key
from arena.engine.game import Game
from arena.engine.record import Fixture, GameRecord
from arena.engine.state import View
from arena.errors import ArenaError, UsageError
from arena.referee.game import Player, StandIn, play
from arena.referee.sitting import Bot, Sitting, WorkerContext
from arena.sandbox.launch import open_launcher
from arena.sandbox.process import BotFault
from arena.sandbox.watchdog import Watchdog
from arena.settings.play import Settings
from arena.sources.house import STAND_IN, house_bot, house_entry
from arena.sources.source import Entry
from arena.workers.confinement import require_sandbox, sources_of


def play_at_table(
    settings: Settings,
    against: Sequence[Entry],
    seat: int,
    person: Callable[[Game, list[str], Callable[[View], int]], Player],
    note: Callable[[str], None],
) -> tuple[list[str], GameRecord]:
    """The players' names by seat, and the game.

    `against` repeats until the table is full. By default it is `counter`, or a plugin's stand-in.
    `person` makes the player, from the game, the names and a `choose` function that gives hints.
    """
    (contest,) = settings.contests
    game, (count,) = contest.game, contest.players
    against = against or ([house_entry("counter")] if game.built_in else [])
    if not 0 <= seat < count:
        raise UsageError(f"A table of {count} has seats 0 to {count - 1}, and no seat {seat}.")
    if len(against) >= count:
        raise UsageError(f"A table of {count} has no room for {len(against)} opponents.")
    entries = ([*against] * count)[: count - 1]
    given = [entry.name for entry in entries] or ["stand-in"] * (count - 1)
    names = [
        f"{name} {given[: n + 1].count(name)}" if given.count(name) > 1 else name
        for n, name in enumerate(given)
    ]
    names.insert(seat, "Human")
    sources = sources_of(entries)

    with ExitStack() as stack:
        launcher = stack.enter_context(open_launcher(require_sandbox(settings.sandbox, entries, note)))
        context = WorkerContext(launcher, stack.enter_context(Watchdog()), sources)
        players: list[Player] = [] if entries else [StandIn(game) for _ in given]
        for entry in entries:
            sitting = Sitting(context, Bot(entry.source.sha256, entry.main), settings.limits, 0)
            players.append(stack.enter_context(closing(sitting)))
            try:
                if game.name not in sitting.load().games:
                    raise UsageError(f"{entry.name} does not play {game.title}.")
            except BotFault as fault:
                raise ArenaError(f"{entry.name} could not be loaded: {fault.message}") from None
        players.insert(
            seat, person(game, names, house_bot(STAND_IN) if game.built_in else StandIn(game).move)
        )
        fixture = Fixture(1, 1, 1, 1, tuple(range(count)))
        return names, play(game, contest.options, fixture, root_key(settings.seed), players)
