"""Commands that play tournaments."""

from typing import Any

import click

from arena.cli import options
from arena.settings import declared


@click.command()
@options.configurable(*declared.RUN)
def run(**flags: Any) -> None:
    """Play a tournament, print its standings and write the site.

    BOT is a file, folder or archive, a folder of bots, a name in ./bots, a version such as ada@2, or a house
    bot (random, greedy, counter, searcher). With no BOT: the bots in ./bots, or else the house bots.

    With --against it is a gauntlet, for grades: each bot meets only the reference bots, on the same deals.

    \b
    Example:
      arena run ada.py greedy --game pili-pili --players 2-6
      arena run bots --against greedy --against counter --name homework
    """
    _start_helper()
    from arena.api.running import run_tournament
    from arena.cli.config import chosen
    from arena.cli.progress import Reporter

    values = chosen(declared.RUN, flags)
    with Reporter(values.get("db"), plan_is_result=values.get("dry_run", False)) as reporter:
        run_tournament(**values, _observer=reporter)


@click.command()
@click.argument("name", required=False)
@options.flags(*declared.MACHINE)
def resume(name: str | None, **flags: Any) -> None:
    """Finish an interrupted tournament, by default the latest.

    It plays the bots' stored sources, whatever has become of their files.

    \b
    Example:
      arena resume spring
    """
    _start_helper()
    from arena.api.running import resume_tournament
    from arena.cli.progress import Reporter

    with Reporter(flags["db"]) as reporter:
        resume_tournament(name, **flags, _observer=reporter)


def _start_helper() -> None:
    """The sandbox's helper can boot on another core while the command imports the library."""
    from arena.sandbox.helpers import started_early

    click.get_current_context().with_resource(started_early())


COMMANDS = (run, resume)
