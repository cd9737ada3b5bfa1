"""The commands that write a bot."""

import sys
from typing import Any

import click

from arena.cli import options
from arena.settings.groups import (
    Duelling,
    Machine,
    Rules,
    Tuning,
)


@options.command()
@click.argument("bot_name")
@options.flags(Rules, "game")
@click.option("--from", "from_bot", metavar="HOUSE_BOT", help="Copy this house bot, and not the starter.")
@click.option("--lang", metavar="LANGUAGE", help="python, or c or rust for WebAssembly.  [default: python]")
def new(bot_name: str, **flags: Any) -> None:
    """Write a starter bot, BOT_NAME.py, that already plays.

    \b
    Example:
      arena new ada
      arena new bo --from counter
      arena new cy --game pili-pili
    """
    import shlex

    from arena.api.authors import new_bot
    from arena.cli import terminal
    from arena.entries.starter import build_command

    path = new_bot(bot_name, **flags)
    if path.suffix == ".py":
        terminal.say(f"Wrote {path}. Edit it, then: arena check {shlex.quote(str(path))}")
    else:
        terminal.say(f"Wrote {path}. Edit it, then build and check it:")
        terminal.say(f"{build_command(path)}\narena check {shlex.quote(str(path.with_suffix('.wasm')))}")


@options.command()
@click.argument("bots", nargs=-1, required=True, metavar="BOT...")
@options.as_json
@click.option("--save", metavar="FILE", help="Export the games that failed, for `arena debug --from`.")
@options.checked_rules
@options.db
@options.no_sandbox
def check(bots: tuple[str, ...], as_json: bool, **flags: Any) -> None:
    """Try bots in the real sandbox and explain any failure; exit 1 if one fails.

    Weak play is no failure. The start of what a bot prints is shown too. A check ends within a
    minute, plus the bot's import, and says what it left untried.

    \b
    Example:
      arena check ada.py
    """
    from arena.api.entries import check_bots
    from arena.cli import terminal
    from arena.cli.checks import CheckPrinter
    from arena.cli.progress import Printer

    reports = check_bots(bots, **flags, _observer=Printer() if as_json else CheckPrinter())
    if as_json:
        terminal.print_json(reports)
    raise SystemExit(0 if all(report["ok"] for report in reports) else 1)


@options.command()
@click.argument("first", metavar="BOT")
@click.argument("second", metavar="BOT")
@options.flags(Duelling)
@options.flags(Rules)
@options.flags(Machine, "workers", "db", "sandbox")
@click.option("--on", metavar="LINK", help="Play an unrated match on a server, with your link.")
@options.as_json
def duel(first: str, second: str, as_json: bool, **flags: Any) -> None:
    """Play two bots until it is clear which is better.

    Ctrl-C prints the result so far. With --on, the second BOT is a name on that server.

    \b
    Example:
      arena duel ada.py greedy --game pili-pili --players 4
      arena duel ada.py ada@2 --save duel.jsonl
      arena duel ada.py bo --on "$ARENA_LINK"
    """
    from arena.api.running import run_duel
    from arena.cli import terminal
    from arena.cli.matches import print_match
    from arena.cli.progress import Reporter
    from arena.cli.tables import print_duel
    from arena.runner.duel import DuelInterrupted

    show: Any = terminal.print_json if as_json else print_match if flags["on"] else print_duel
    try:
        with Reporter(open_ended=True) as reporter:
            result = run_duel(first, second, **flags, _observer=reporter)
    except DuelInterrupted as interrupt:
        show(interrupt.result)
        raise
    show(result)


@options.command()
@click.argument("bot")
@click.argument("name", required=False)
@click.option("--from", "file", metavar="FILE", help="Read the games from an export, not the database.")
@click.option(
    "--games",
    type=int,
    metavar="N",
    help="The most games of each card game.  [default: 100, or fewer of a slow plugin]",
)
@click.option("--html", metavar="FILE", help="Also write a page, with replays of the worst moves.")
@options.workers
@options.as_json
@options.db
def review(bot: str, name: str | None, as_json: bool, **flags: Any) -> None:
    """Find the decisions that cost a bot the most, their habits, and better moves.

    NAME is the tournament, by default the latest.

    \b
    Example:
      arena review ada
      arena review ada --from games.jsonl --html review.html
    """
    from arena.analysis.review.text import review_lines
    from arena.api.authors import review_bot
    from arena.cli import terminal
    from arena.cli.progress import Reporter

    with Reporter() as reporter:
        result = review_bot(bot, name, **flags, _observer=reporter)
    if as_json:
        terminal.print_json(result)
    else:
        terminal.say("\n".join(review_lines(result)))
    if flags["html"]:
        terminal.note(f"Open {flags['html']}")


@options.command()
@click.argument("bot")
@options.flags(Tuning)
@options.flags(Rules)
@options.flags(Duelling, "seed")
@options.flags(Machine, "workers", "db", "sandbox")
@options.as_json
def tune(bot: str, as_json: bool, **flags: Any) -> None:
    """Search for better values of a bot's constants, and duel them against its own.

    It writes the bot with only those constants changed, and says whether that is better. Ctrl-C keeps
    the best so far. It needs the extra `tune`.

    \b
    Example:
      arena tune ada.py --param RISK=0.0:1.0 --param DEPTH=1:4 --game steal-the-pile --for 2m
    """
    from arena.api.tuning import tune_bot
    from arena.cli import terminal
    from arena.cli.progress import Reporter
    from arena.cli.tuning import print_tuning
    from arena.runner.tuning.session import TuneInterrupted

    show: Any = terminal.print_json if as_json else print_tuning
    try:
        with Reporter(open_ended=True) as reporter:
            result = tune_bot(bot, **flags, _observer=reporter)
    except TuneInterrupted as interrupt:
        show(interrupt.result)
        raise
    show(result)


@options.command()
@options.game_id
@click.argument("bot")
@click.option(
    "--seat", type=int, metavar="N", help="The seat to play.  [default: the one with BOT's name or source]"
)
@click.option("--move", type=int, metavar="N", help="Go straight to this move, show its view, and stop.")
@click.option("--differences", is_flag=True, help="Show only the moves that differ from the game's.")
@click.option("--html", metavar="FILE", help="Also write a page, with what the bot prints at each move.")
def debug(game_id: tuple[str | None, int], bot: str, **flags: Any) -> None:
    """Feed a game's views to a bot in this process, so that breakpoint() works.

    The bot runs with no sandbox and no limits. GAME_ID is ID or NAME:ID.

    \b
    Example:
      arena debug spring:17 ada.py --differences
      arena debug spring:17 ada.py --move 12
    """
    from arena.api.authors import debug_bot
    from arena.cli import terminal
    from arena.cli.progress import Printer

    name, number = game_id
    result = debug_bot(number, bot, name=name, **flags, _observer=Printer())
    if flags["html"]:
        terminal.note(f"Open {flags['html']}")
    if not result["ok"]:
        raise SystemExit(1)


@options.command()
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
@options.flags(Rules, "option")
@options.flags(Duelling, "seed")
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


@options.command()
@click.argument("path")
@click.option("--name", help="Enter it under this name.  [default: the file's or folder's]")
@click.option("--replace", is_flag=True, help="Replace the bot of that name, which is kept as a version.")
@click.option(
    "--to",
    metavar="LINK",
    help="Upload it to a server, with your link. Also ARENA_LINK.",
)
@options.checked_rules
@options.db
@options.no_sandbox
def submit(path: str, **flags: Any) -> None:
    """Check a bot, and enter it in ./bots or on a server; exit 1 if it fails.

    PATH is a file, a folder or an archive. A version such as ada@2 goes back to that version.

    \b
    Example:
      arena submit entry.zip --name ada
      arena submit ada@1 --replace
    """
    from arena.api.entries import submit_bot
    from arena.cli import terminal
    from arena.cli.checks import CheckPrinter
    from arena.errors import ArenaError

    result = submit_bot(path, **flags, _observer=CheckPrinter())
    status, version = result["status"], result["version"]
    if "upload" not in result:
        if status == "failed":
            raise ArenaError(f"{result['author']} failed its check, so nothing was entered.")
        terminal.say(f"Entered {result['author']} as {result['path']}.")
        terminal.say(f"It is {'still ' * (status == 'unchanged')}version {version}.")
    elif status == "failed":
        raise ArenaError("The upload was not accepted. Your last good version, if you have one, plays on.")
    elif status == "superseded":
        terminal.say("A later upload of yours has taken this one's place.")
    else:
        terminal.say(f"Accepted as version {version}.")


def _ask(question: str) -> str:
    from arena.errors import ArenaError
    from arena.text import escape_controls

    click.echo(escape_controls(question), nl=False)
    line = sys.stdin.readline()
    if not line:
        raise ArenaError("The input ended before the game did.")
    return line


COMMANDS = (new, check, duel, review, tune, debug, play, submit)
