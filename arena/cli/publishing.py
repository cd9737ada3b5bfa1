"""The commands that write results for others to read."""

from typing import Any

import click

from arena.cli import options
from arena.settings import declared
from arena.tournaments.ladder.declared import ONE_OFF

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
    published = publish_site(**own, **chosen(_SETTINGS, flags, ignored=(*declared.RUN, *ONE_OFF)))
    for note in published["notes"]:
        terminal.note(note)
    terminal.note(f"Open {published['page']}")


@click.command()
@click.argument("name", required=False)
@click.option("--out", required=True, metavar="DIR", help="The folder for the zips.")
@click.option("--bot", multiple=True, metavar="BOT", help="Only this author. Repeat it for several.")
@click.option("--replays", default=20, show_default=True, metavar="N", help="The most replays in a zip.")
@click.option(
    "--review",
    default=10,
    show_default=True,
    metavar="N",
    help="Games of each card game to review for a bot; 0 for none.",
)
@options.workers
@options.db
def feedback(name: str | None, **flags: Any) -> None:
    """Write one private zip for each author, which opens in a browser.

    It holds their standing, log, faults, games, replays and a review of their bot's decisions, and no
    rival's source, output or error text.

    \b
    Example:
      arena feedback spring --out feedback
    """
    from arena.api.feedback import write_feedback
    from arena.cli import terminal
    from arena.text import counted

    def tell(it: dict[str, Any]) -> None:
        terminal.note(it["file"] if it["status"] == "ranked" else f"{it['file']} ({it['status']})")

    written = write_feedback(name, **flags, _on_written=tell)
    terminal.note(f"Wrote {counted(len(written), 'zip')}. Give each to its author alone.")


COMMANDS = (publish, feedback)
