"""Commands for people who write bots."""

from typing import Any

import click

from arena.cli import options


@click.command()
@click.argument("bot_name")
def new(bot_name: str) -> None:
    """Write a starter bot, BOT_NAME.py, that plays both games.

    \b
    Example:
      arena new ada
    """
    import shlex

    from arena.authoring.starter import write_starter
    from arena.cli import terminal

    path = write_starter(bot_name)
    terminal.say(f"Wrote {path}. Edit it, then: arena check {shlex.quote(str(path))}")


@click.command()
@click.argument("bots", nargs=-1, required=True, metavar="BOT...")
@options.as_json
@click.option("--save", metavar="FILE", help="Export the games that failed, for `arena debug --from`.")
@options.limits
@options.no_sandbox
def check(bots: tuple[str, ...], as_json: bool, save: str | None, **flags: Any) -> None:
    """Try bots in the real sandbox and explain any failure; exit 1 if one fails.

    Weak play is no failure.

    \b
    Example:
      arena check ada.py
    """
    from pathlib import Path

    from arena.authoring.check import check_bots, save_failures
    from arena.cli import terminal
    from arena.cli.checks import print_check
    from arena.tournaments.settings import read_settings

    reports = []
    for report in check_bots(bots, read_settings(**flags), terminal.note):
        reports.append(report)
        if not as_json:
            print_check(report)
    if as_json:
        terminal.print_json([report.to_dict() for report in reports])
    if save:
        save_failures(reports, Path(save))
    raise SystemExit(0 if all(report.ok for report in reports) else 1)


@click.command()
@click.argument("first", metavar="BOT")
@click.argument("second", metavar="BOT")
@options.game
@options.players
@options.option
@options.seed
@click.option("--margin", type=float, metavar="EDGE", help="An edge too small to matter.  [default: 0.02]")
@click.option("--max-deals", type=int, metavar="N", help="The cap, in each division.  [default: 5000]")
@options.limits
@options.workers
@options.as_json
@options.no_sandbox
def duel(first: str, second: str, as_json: bool, **flags: Any) -> None:
    """Play two bots until it is clear which is better.

    \b
    Example:
      arena duel ada.py greedy --game pili-pili --players 4
    """
    from arena.api.duels import run_duel
    from arena.cli import tables, terminal
    from arena.cli.progress import Reporter

    with Reporter(open_ended=True) as reporter:
        result = run_duel(first, second, **flags, _observer=reporter)
    (terminal.print_json if as_json else tables.print_duel)(result)


@click.command()
@options.game_id
@click.argument("bot")
@click.option("--seat", type=int, metavar="N", help="The seat to play.  [default: the one with BOT's name]")
def debug(
    game_id: tuple[str | None, int], bot: str, file: str | None, db: str | None, seat: int | None
) -> None:
    """Feed a game's views to a bot in this process, so that breakpoint() works.

    The bot runs with no sandbox and no limits. GAME_ID is ID or NAME:ID.

    \b
    Example:
      arena debug spring:17 ada.py
    """
    from arena.authoring.debug import debug_bot
    from arena.cli import terminal
    from arena.cli.playback import load_game
    from arena.store.database import database_path

    record = load_game(game_id, file, db, seat)
    if not debug_bot(record, bot, seat, None if file else database_path(db), terminal.say):
        raise SystemExit(1)


COMMANDS = (new, check, duel, debug)
