"""The commands that keep a competition fair and safe."""

import shlex
from typing import Any

import click

from arena.cli import options


@options.command()
@click.argument("name", required=False)
@options.db
def verify(name: str | None, db: str | None) -> None:
    """Re-play every stored game through the rules; exit 1 on any mismatch.

    \b
    Example:
      arena verify spring
    """
    from arena.api.results import verify_tournament
    from arena.cli import terminal

    result = verify_tournament(name, db=db)
    for problem in result["problems"]:
        terminal.say(problem)
    if count := len(result["problems"]):
        terminal.say(f"{result['tournament']} does not verify: {count:,} mismatch{'es' * (count > 1)}.")
        raise SystemExit(1)
    terminal.say(f"All {result['games']:,} games of {result['tournament']} follow the rules and the seed.")


@options.command()
@click.argument("name", required=False)
@options.workers
@options.as_json
@options.no_sandbox
@options.db
def audit(name: str | None, as_json: bool, **flags: Any) -> None:
    """Look for copied bots and collusion. It reports evidence, not guilt.

    NAME is the tournament, by default the latest. It exits 0 whatever it finds.

    \b
    Example:
      arena audit spring
    """
    from arena.api.upkeep import audit_tournament
    from arena.cli import terminal
    from arena.cli.progress import Reporter

    with Reporter() as reporter:
        result = audit_tournament(name, **flags, _observer=reporter)
    (terminal.print_json if as_json else reporter.audited)(result)


@options.command()
@click.argument("bot")
@click.argument("name", required=False)
@click.option("--season", metavar="NAME", help="From every tournament of this season so far.")
@click.option("--reason", metavar="TEXT", help="Why. The site shows it.")
@click.option("--undo", is_flag=True, help="Put the bot back.")
@options.db
def disqualify(bot: str, name: str | None, **flags: Any) -> None:
    """Take a bot out of a tournament's standings, by default the latest's.

    The others are rated again without it. Its games are kept, so this can be undone.

    \b
    Example:
      arena disqualify ada spring --reason "It copies another entry."
    """
    from arena.api import upkeep
    from arena.cli import terminal

    if name is None and flags["season"] is None:
        terminal.note_latest(flags["db"], f"arena disqualify {shlex.quote(bot)} {{}}")
    done = upkeep.disqualify(bot, name, **flags)
    change = "is disqualified from" if done["disqualified"] else "is back in"
    where = ", ".join(done["tournaments"])
    terminal.note(f"{done['bot']} {change} {where}. `arena publish` brings the site up to date.")


@options.command()
@click.argument("file")
@click.option("--replace", is_flag=True, help="Replace FILE if it exists.")
@options.as_json
@options.db
def backup(file: str, replace: bool, as_json: bool, db: str | None) -> None:
    """Copy the whole database to FILE, also during a run.

    Copying the database's file by hand during a run loses games. To restore a copy, stop every
    command and put it in the database's place, or name it with --db. It holds the secret seeds.

    \b
    Example:
      arena backup backups/monday.db
    """
    from arena.api.upkeep import backup_database
    from arena.cli import terminal
    from arena.text import counted

    made = backup_database(file, replace=replace, db=db)
    if as_json:
        terminal.print_json(made)
    else:
        held = f"{counted(made['tournaments'], 'tournament')} and {counted(made['games'], 'game')}"
        terminal.say(f"Copied {held} to {made['file']} ({made['bytes'] / 1e6:,.1f} MB).")


@options.command()
@click.argument("name")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@options.db
def delete(name: str, yes: bool, db: str | None) -> None:
    """Remove a tournament and all its games.

    \b
    Example:
      arena delete spring --yes
    """
    from arena.api.upkeep import delete_tournament
    from arena.cli import terminal

    it = delete_tournament(name, dry_run=True, db=db)
    if not yes:
        click.confirm(
            f"Delete {it['tournament']!r} and its {it['games_played']:,} games?", abort=True, err=True
        )
    delete_tournament(name, db=db)
    terminal.note(f"Deleted {name}. `arena publish` brings the site up to date.")


COMMANDS = (verify, audit, disqualify, backup, delete)
