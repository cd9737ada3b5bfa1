"""The command that writes the site."""

from pathlib import Path

import click

from arena.cli import options
from arena.cli.organisers import DEFAULT_SITE


@click.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--site", default=DEFAULT_SITE, show_default=True, metavar="DIR", help="Where to write it.")
@options.db
def publish(names: tuple[str, ...], site: str, db: str | None) -> None:
    """Write the site for those tournaments, or for all but the private.

    \b
    Example:
      arena publish spring --site public
    """
    from arena import site as pages
    from arena.cli import terminal
    from arena.store.database import database_path

    terminal.note(f"Open {pages.publish(database_path(db), names, Path(site))}")
