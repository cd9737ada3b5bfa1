"""One game between a person and sandboxed bots."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing

from arena.engine.chance import root_key
from arena.engine.record import Fixture, GameRecord
from arena.errors import ArenaError, UsageError
from arena.referee.game import Player, play
from arena.referee.sitting import Bot, Sitting, WorkerContext
from arena.roster.find import find_bot
from arena.sandbox.launch import open_launcher
from arena.sandbox.process import BotFault
from arena.sandbox.watchdog import Watchdog
from arena.tournaments.settings import Settings
from arena.tournaments.trials import require_sandbox, sources_of


def play_at_table(
    settings: Settings,
    against: Sequence[str],
    seat: int,
    person: Callable[[list[str]], Player],
    note: Callable[[str], None],
) -> tuple[list[str], GameRecord]:
    """The players' names by seat, and the game. `against` repeats until the table is full."""
    (contest,) = settings.contests
    (count,) = contest.players
    if not 0 <= seat < count:
        raise UsageError(f"A table of {count} has seats 0 to {count - 1}, and no seat {seat}.")
    if len(against) >= count:
        raise UsageError(f"A table of {count} has no room for {len(against)} opponents.")
    entries = ([find_bot(bot) for bot in against] * count)[: count - 1]
    given = [entry.name for entry in entries]
    names = [
        f"{name} {given[: n + 1].count(name)}" if given.count(name) > 1 else name
        for n, name in enumerate(given)
    ]
    names.insert(seat, "Human")
    sources = sources_of(entries)

    with ExitStack() as stack:
        launcher = stack.enter_context(open_launcher(require_sandbox(settings.sandbox, entries, note)))
        context = WorkerContext(launcher, stack.enter_context(Watchdog()), sources)
        players: list[Player] = []
        for entry in entries:
            sitting = Sitting(context, Bot(entry.source.sha256, entry.main), settings.limits, 0)
            players.append(stack.enter_context(closing(sitting)))
            try:
                if contest.game.name not in sitting.load().games:
                    raise UsageError(f"{entry.name} does not play {contest.game.title}.")
            except BotFault as fault:
                raise ArenaError(f"{entry.name} could not be loaded: {fault.message}") from None
        players.insert(seat, person(names))
        fixture = Fixture(1, 1, 1, 1, tuple(range(count)))
        return names, play(contest.game, contest.options, fixture, root_key(settings.seed), players)
