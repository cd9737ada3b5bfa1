"""Commands that show one game."""

import sys
from typing import Any

import click

from arena.cli import options


@click.command()
@options.game_id
@click.option("--seat", type=int, metavar="N", help="Show only what this seat saw. Seats count from 0.")
@click.option("--logs", metavar="BOT", help="Also show what this bot printed at each of its moves.")
@click.option("--html", metavar="FILE", help="Write the game as one self-contained page for a browser.")
def replay(game_id: tuple[str | None, int], html: str | None, **flags: Any) -> None:
    """Show one game, in the terminal or as a page. GAME_ID is ID or NAME:ID.

    \b
    Example:
      arena replay spring:17 --seat 1
      arena replay 17 --logs ada --html game.html
    """
    from arena.api.watching import replay_game
    from arena.cli import terminal
    from arena.cli.playback import print_replay

    name, id = game_id
    told = replay_game(id, name, html=html, **flags)
    if flags["logs"] and not (told["last_output"] or any(step["output"] for step in told["steps"])):
        terminal.note(f"Nothing that {flags['logs']} printed in this game is kept.")
    if html is None:
        print_replay(told)
    else:
        terminal.say(f"Wrote {html}: open it in a browser.")


@click.command()
@click.argument("game")
@click.option(
    "--players", type=int, metavar="N", help="Seats, yours included.  [default: 4, or to fit --against]"
)
@click.option(
    "--against",
    multiple=True,
    metavar="BOT",
    help="An opponent; repeatable.  [default: counter, or a plugin's stand-in]",
)
@click.option("--seat", type=int, default=0, show_default=True, metavar="N", help="Your seat.")
@options.option
@options.seed
@options.no_sandbox
@options.db
def play(game: str, **flags: Any) -> None:
    """Sit at a table against bots, in the terminal.

    At any question, type help, table, hint, rules or quit.

    \b
    Example:
      arena play pili-pili --players 3 --against searcher
    """
    from arena.api.watching import play_table
    from arena.cli import terminal
    from arena.cli.playback import print_result

    if record := play_table(game, **flags, say=terminal.say, ask=_ask, note=terminal.note):
        for fault in record["faults"]:
            terminal.say(f"{record['seats'][fault['seat']]} faulted ({fault['kind']}): {fault['message']}")
        print_result(record["seats"], record["scores"], record["places"])


def _ask(question: str) -> str:
    from arena.errors import ArenaError
    from arena.text import escape_controls

    click.echo(escape_controls(question), nl=False)
    line = sys.stdin.readline()
    if not line:
        raise ArenaError("The input ended before the game did.")
    return line


COMMANDS = (
    replay,
    play,
)
