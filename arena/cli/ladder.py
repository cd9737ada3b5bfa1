"""The ladder's command."""

from typing import Any

import click

from arena.cli import options
from arena.tournaments.ladder import declared


@click.command()
@options.configurable(*declared.ONE_OFF)
def ladder(**flags: Any) -> None:
    """Bring the ladder of ./bots up to date, publish, and stop.

    It places each new version, and then plays where the order is least sure, until every rating has reached
    the precision. Run again, it plays only what has changed. A ladder remembers its settings.

    \b
    Example:
      arena ladder --for 10m
    """
    from arena.api.ladder import run_ladder
    from arena.cli.config import chosen
    from arena.cli.progress import Reporter

    values = chosen(declared.ONE_OFF, flags)
    try:
        with Reporter(values.get("db"), open_ended=True) as reporter:
            run_ladder(**values, _observer=reporter)
    except KeyboardInterrupt as interrupt:
        interrupt.add_note("The games so far are stored. The same command goes on.")
        raise


COMMANDS = (ladder,)
