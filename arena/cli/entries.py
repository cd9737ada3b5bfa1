"""Commands that check bots and enter them."""

from typing import Any

import click

from arena.cli import options

_only_games = click.option(
    "--game", multiple=True, metavar="NAME", help="Check only this game.  [default: all that a bot enters]"
)
_tables = click.option(
    "--players", metavar="COUNTS", help="Such as 2,4 or 2-6 or all.  [default: 2-4, and the largest table]"
)


@click.command()
@click.argument("bots", nargs=-1, required=True, metavar="BOT...")
@options.as_json
@click.option("--save", metavar="FILE", help="Export the games that failed, for `arena debug --from`.")
@_only_games
@_tables
@options.option
@options.limits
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
    from arena.cli.checks import CheckPrinter, NotePrinter

    reports = check_bots(bots, **flags, _observer=NotePrinter() if as_json else CheckPrinter())
    if as_json:
        terminal.print_json(reports)
    raise SystemExit(0 if all(report["ok"] for report in reports) else 1)


@click.command()
@click.argument("path")
@click.option("--name", help="Enter it under this name.  [default: the file's or folder's]")
@click.option("--replace", is_flag=True, help="Replace the bot of that name, which is kept as a version.")
@click.option(
    "--to",
    metavar="LINK",
    help="Upload it to a server, with your link. Also ARENA_LINK.",
)
@_only_games
@_tables
@options.option
@options.limits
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


@click.command("import")
@click.argument("path")
@click.option("--roster", metavar="FILE.csv", help="The students: a name, and perhaps an id and an alias.")
@options.as_json
@click.option("--dry-run", is_flag=True, help="Check and report, but write nothing.")
@_only_games
@_tables
@options.option
@options.limits
@options.workers
@options.db
@options.no_sandbox
def import_(path: str, as_json: bool, **flags: Any) -> None:
    """Check and enter every bot of a course download or a folder.

    PATH is a download from Canvas or Moodle, a folder of GitHub Classroom repositories, or a folder of
    entries, zipped or not. A bot that fails leaves its author's last good version, and the exit status 0.

    \b
    Example:
      arena import submissions.zip --roster roster.csv
    """
    from arena.api.entries import import_bots
    from arena.cli import terminal
    from arena.cli.checks import ImportPrinter

    with ImportPrinter() as printer:
        lines = import_bots(path, **flags, _observer=printer)
    if as_json:
        terminal.print_json(lines)
    else:
        printer.print_lines(lines, flags["dry_run"])


@click.command()
@click.argument("bot", required=False)
@options.as_json
@options.db
def versions(bot: str | None, as_json: bool, db: str | None) -> None:
    """List the accepted versions of every bot, or of one.

    A version such as ada@2 is a BOT wherever one is taken.

    \b
    Example:
      arena versions ada
    """
    from datetime import datetime

    from arena.api.entries import read_versions
    from arena.cli import terminal

    found = read_versions(bot, db=db)
    if as_json:
        terminal.print_json(found)
    elif not found:
        terminal.say("No version has been accepted yet. `arena submit` and `arena import` record them.")
    else:
        rows = (
            [
                f"{row['author']}@{row['version']}",
                f"{datetime.fromisoformat(row['created_at']).astimezone():%Y-%m-%d %H:%M}",
                f"{row['size']:,}",
                row["sha256"][:12],
                ", ".join(mark for mark in ("current", "late") if row[mark]),
            ]
            for row in found
        )
        terminal.print_table(["Version", "Accepted", ">Bytes", "SHA-256", ""], rows)


COMMANDS = (check, submit, import_, versions)
