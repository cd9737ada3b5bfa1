"""The commands that write results for others to read."""

from typing import Any

import click

from arena.cli import options
from arena.tournaments import declared

_SETTINGS = (declared.SITE, *declared.SITE_CHOICES, declared.DB)


@click.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@options.configurable(*_SETTINGS)
@click.option("--game", multiple=True, metavar="GAME_ID", help="Publish this game too, such as spring:17.")
@click.option("--best", type=int, metavar="N", help="In seasons, count each bot's best N results; 0 for all.")
@click.option("--all", is_flag=True, help="Bring back every withdrawn tournament.")
@click.option("--private", multiple=True, metavar="NAME", help="Make this tournament private.")
@click.option("--public", multiple=True, metavar="NAME", help="Make this tournament public, and show it.")
@click.option("--sources", is_flag=True, help="Show each bot's source, this time.")
@click.option("--logs", is_flag=True, help="Show each bot's output and the texts of its faults, this time.")
def publish(**flags: Any) -> None:
    """Write the site, as it was last left or with other choices.

    It holds every tournament that is neither private nor withdrawn. Naming some withdraws the others. Every
    choice is remembered for that folder, but for --sources, --logs and naming a private tournament.

    \b
    Example:
      arena publish spring --site public --title "Club cup"
    """
    from arena.api.publishing import publish_site
    from arena.cli import terminal
    from arena.cli.config import chosen

    own = {
        name: flags.pop(name)
        for name in ("names", "game", "best", "all", "private", "public", "sources", "logs")
    }
    published = publish_site(**own, **chosen(_SETTINGS, flags, ignored=declared.RUN))
    for note in published["notes"]:
        terminal.note(note)
    terminal.note(f"Open {published['page']}")


COMMANDS = (publish,)
