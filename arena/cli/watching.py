"""Commands that show one game."""

from typing import Any

import click

from arena.cli import options


@click.command()
@options.game_id
@click.option("--seat", type=int, metavar="N", help="Show only what this seat saw. Seats count from 0.")
def replay(game_id: tuple[str | None, int], file: str | None, db: str | None, seat: int | None) -> None:
    """Show one game in the terminal. GAME_ID is ID or NAME:ID.

    \b
    Example:
      arena replay spring:17 --seat 1
    """
    from arena.cli.playback import load_game, print_replay

    print_replay(load_game(game_id, file, db, seat), seat)


@click.command()
@click.argument("game")
@click.option(
    "--players", type=int, metavar="N", help="Seats, yours included.  [default: 4, or to fit --against]"
)
@click.option("--against", multiple=True, metavar="BOT", help="An opponent; repeatable.  [default: counter]")
@click.option("--seat", type=int, default=0, show_default=True, metavar="N", help="Your seat.")
@options.option
@options.seed
@options.no_sandbox
def play(game: str, players: int | None, against: tuple[str, ...], seat: int, **flags: Any) -> None:
    """Sit at a table against bots, in the terminal.

    \b
    Example:
      arena play pili-pili --players 3 --against searcher
    """
    from arena.authoring.table import play_at_table
    from arena.cli import terminal
    from arena.cli.playback import print_result
    from arena.cli.seat import Person
    from arena.tournaments.settings import read_settings

    if players is None:
        players = len(against) + 1 if against else 4
    settings = read_settings(game=game, players=players, **flags)
    names, record = play_at_table(settings, against, seat, Person, terminal.note)
    for fault in record.faults:
        terminal.say(f"{names[fault.seat]} faulted ({fault.kind}): {fault.message}")
    print_result(names, list(record.scores), list(record.places))


COMMANDS = (
    replay,
    play,
)
