"""Commands that play tournaments."""

from typing import Any

import click

from arena.cli import options

DEFAULT_SITE = "results/site"


@click.command()
@click.argument("bots", nargs=-1, metavar="[BOT]...")
@options.game
@options.players
@click.option("--format", metavar="FORMAT", help="round-robin or swiss.  [default: round-robin]")
@click.option("--rounds", type=int, metavar="N", help="Swiss rounds.  [default: to suit the field]")
@click.option("--deals", type=int, metavar="N", help="Deals at each table.  [default: to suit the field]")
@options.option
@options.seed
@options.limits
@options.workers
@options.cluster
@click.option("--name", help="The tournament's name.  [default: the date]")
@click.option("--private/--public", default=None, help="Keep it off the site, or not.  [default: public]")
@click.option("--site", metavar="DIR", help=f"Where to write the site.  [default: {DEFAULT_SITE}]")
@click.option("--no-site", is_flag=True, default=None, help="Write no site.")
@click.option("--dry-run", is_flag=True, default=None, help="Show the plan and its cost, and write nothing.")
@click.option("--config", metavar="FILE.toml", help="Read these options from a file. Flags win.")
@options.db
@options.no_sandbox
def run(config: str | None, **flags: Any) -> None:
    """Play a tournament, print its standings and write the site.

    BOT is a .py file, a folder, a zip, a folder of bots, or the name of a bot in ./bots or of a house bot
    (random, greedy, counter, searcher). With no BOT: the bots in ./bots, or else the house bots.

    \b
    Example:
      arena run ada.py greedy --game pili-pili --players 2-6
    """
    from pathlib import Path

    from arena.api.running import run_tournament
    from arena.cli.config import read_config
    from arena.cli.progress import Reporter

    given = {name: value for name, value in flags.items() if value not in (None, (), {})}
    if "site" in given and given.setdefault("no_site", False):
        raise click.UsageError("--site and --no-site cannot go together.")
    from_file = read_config(Path(config)) if config else {}
    chosen: dict[str, Any] = {"site": DEFAULT_SITE} | from_file | given
    chosen["option"] = from_file.get("option", {}) | given.get("option", {})
    if chosen.pop("no_site", False):
        chosen["site"] = None
    with Reporter(chosen.get("db"), plan_is_result=chosen.get("dry_run", False)) as reporter:
        run_tournament(**chosen, _observer=reporter)


@click.command()
@click.argument("name", required=False)
@options.workers
@options.cluster
@options.db
@options.no_sandbox
def resume(name: str | None, **flags: Any) -> None:
    """Finish an interrupted tournament, by default the latest.

    It plays the bots' stored sources, whatever has become of their files.

    \b
    Example:
      arena resume spring
    """
    from arena.api.running import resume_tournament
    from arena.cli.progress import Reporter

    with Reporter(flags["db"]) as reporter:
        resume_tournament(name, **flags, _observer=reporter)


COMMANDS = (run, resume)
