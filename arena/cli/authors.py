"""Commands for people who write bots."""

from typing import Any

import click

from arena.cli import options


@click.command()
@click.argument("bot_name")
@click.option("--from", "from_bot", metavar="HOUSE_BOT", help="Copy this house bot, and not the starter.")
@click.option("--lang", metavar="LANGUAGE", help="python, or c or rust for WebAssembly.  [default: python]")
def new(bot_name: str, **flags: Any) -> None:
    """Write a starter bot, BOT_NAME.py, that plays both games.

    \b
    Example:
      arena new ada
      arena new bo --from counter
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


@click.command()
@click.argument("first", metavar="BOT")
@click.argument("second", metavar="BOT")
@options.game
@options.players
@options.option
@options.seed
@click.option("--margin", type=float, metavar="EDGE", help="An edge too small to matter.  [default: 0.02]")
@click.option("--max-deals", type=int, metavar="N", help="The cap, in each division.  [default: 5000]")
@click.option("--save", metavar="FILE", help="Export the games, for `review`, `replay` and `debug --from`.")
@options.limits
@options.workers
@options.preload
@options.as_json
@options.no_sandbox
@options.db
def duel(first: str, second: str, as_json: bool, **flags: Any) -> None:
    """Play two bots until it is clear which is better.

    Ctrl-C prints the result so far.

    \b
    Example:
      arena duel ada.py greedy --game pili-pili --players 4
      arena duel ada.py ada@2 --save duel.jsonl
    """
    from arena.api.duels import run_duel
    from arena.cli import terminal
    from arena.cli.duel_result import print_duel
    from arena.cli.progress import Reporter
    from arena.tournaments.duel import DuelInterrupted

    show: Any = terminal.print_json if as_json else print_duel
    try:
        with Reporter(open_ended=True) as reporter:
            result = run_duel(first, second, **flags, _observer=reporter)
    except DuelInterrupted as interrupt:
        show(interrupt.result)
        raise
    show(result)


@click.command()
@click.argument("bot")
@click.argument("name", required=False)
@click.option("--from", "file", metavar="FILE", help="Read the games from an export, not the database.")
@click.option("--games", type=int, metavar="N", help="The most games of each card game.  [default: 100]")
@click.option("--html", metavar="FILE", help="Also write a page, with replays of the worst moves.")
@options.workers
@options.as_json
@options.db
def review(bot: str, name: str | None, as_json: bool, **flags: Any) -> None:
    """Find the decisions that cost a bot the most, and better ones.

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


@click.command()
@options.game_id
@click.argument("bot")
@click.option(
    "--seat", type=int, metavar="N", help="The seat to play.  [default: the one with BOT's name or source]"
)
@click.option("--differences", is_flag=True, help="Show only the moves that differ from the game's.")
@click.option("--html", metavar="FILE", help="Also write a page, with what the bot prints at each move.")
def debug(game_id: tuple[str | None, int], bot: str, **flags: Any) -> None:
    """Feed a game's views to a bot in this process, so that breakpoint() works.

    The bot runs with no sandbox and no limits. GAME_ID is ID or NAME:ID.

    \b
    Example:
      arena debug spring:17 ada.py --differences
    """
    from arena.api.authors import debug_bot
    from arena.cli import terminal

    name, number = game_id
    result = debug_bot(number, bot, name=name, **flags, _say=terminal.say)
    if flags["html"]:
        terminal.note(f"Open {flags['html']}")
    if not result["ok"]:
        raise SystemExit(1)


COMMANDS = (new, duel, review, debug)
