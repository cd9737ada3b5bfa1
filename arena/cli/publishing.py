"""The command that writes the site."""

from typing import Any

import click

from arena.cli import options
from arena.cli.running import DEFAULT_SITE


@click.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--site", default=DEFAULT_SITE, show_default=True, metavar="DIR", help="Where to write it.")
@click.option("--replays", type=int, metavar="N", help="The most replays for a tournament.  [default: 400]")
@click.option("--sources", is_flag=True, help="Show each bot's source.")
@click.option("--logs", is_flag=True, help="Show each bot's output, and the texts of its faults.")
@click.option("--title", metavar="TEXT", help="The site's name.  [default: Card Arena]")
@click.option("--repository", metavar="URL", help="Where entrants open pull requests.")
@options.db
def publish(names: tuple[str, ...], site: str, db: str | None, **flags: Any) -> None:
    """Write the site for those tournaments, or for all but the private.

    \b
    Example:
      arena publish spring --site public
    """
    from pathlib import Path

    from arena import site as pages
    from arena.cli import terminal
    from arena.store.database import database_path

    chosen = pages.SiteOptions(**{name: value for name, value in flags.items() if value is not None})
    terminal.note(f"Open {pages.publish(database_path(db), names, Path(site).expanduser(), options=chosen)}")


COMMANDS = (publish,)
