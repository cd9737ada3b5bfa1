"""Commands that enter bots."""

from typing import Any

import click

from arena.cli import options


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
    from arena.tournaments.settings import read_settings

    entry = read_submission(Path(path), name, replace)
    (report,) = check_entries([entry], read_settings(**flags), terminal.note)
    print_check(report)
    if not report.ok:
        raise ArenaError(f"{entry.name} failed its check, so nothing was entered.")
    terminal.say(f"Entered {entry.name} as {enter(entry, replace)}.")


COMMANDS = (submit,)
