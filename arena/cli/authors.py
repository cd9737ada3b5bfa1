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
    from arena.running.settings import read_settings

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
    from arena.api import run_duel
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


@click.command()
@click.argument("path")
@click.option("--name", help="Enter it under this name.  [default: the file's or folder's]")
@click.option("--replace", is_flag=True, help="Replace the bot of that name.")
@options.limits
@options.no_sandbox
def submit(path: str, name: str | None, replace: bool, **flags: Any) -> None:
    """Check a file, folder or zip, and enter it in ./bots.

    \b
    Example:
      arena submit entry.zip --name ada
    """
    from pathlib import Path

    from arena.authoring.check import check_entries
    from arena.authoring.submit import enter, read_submission
    from arena.cli import terminal
    from arena.cli.checks import print_check
    from arena.errors import ArenaError
    from arena.running.settings import read_settings

    entry = read_submission(Path(path), name, replace)
    (report,) = check_entries([entry], read_settings(**flags), terminal.note)
    print_check(report)
    if not report.ok:
        raise ArenaError(f"{entry.name} failed its check, so nothing was entered.")
    terminal.say(f"Entered {entry.name} as {enter(entry, replace)}.")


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
    from arena.running.settings import read_settings

    if players is None:
        players = len(against) + 1 if against else 4
    settings = read_settings(game=game, players=players, **flags)
    names, record = play_at_table(settings, against or ("counter",), seat, Person, terminal.note)
    for fault in record.faults:
        terminal.say(f"{names[fault.seat]} faulted ({fault.kind}): {fault.message}")
    print_result(names, list(record.scores), list(record.places))


COMMANDS = (new, check, duel, debug, submit, play)
