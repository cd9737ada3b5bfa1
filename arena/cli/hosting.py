"""Commands that host a competition."""

from typing import Any

import click

from arena.cli import options
from arena.server.declared import SERVE


@click.command()
@options.configurable(*SERVE)
def serve(**flags: Any) -> None:
    """Host the competition: uploads, private pages and a live ladder.

    It plays the ladder of ./bots, and enters there each upload that passes its check. Authors get in with a
    link from `arena invite`, or with the join code. It needs the extra `server`. Ctrl-C stops it.

    \b
    Example:
      arena serve --join-code 'quiet otter 71' --deadline '2027-05-01 18:00 Europe/Rome'
    """
    from arena import server
    from arena.cli import terminal
    from arena.cli.config import chosen

    server.serve(**chosen(SERVE, flags), _announce=terminal.say)


@click.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--roster", metavar="FILE.csv", help="Invite everybody on this roster who has no link.")
@click.option("--url", metavar="BASE", help="The server's address.  [default: as it was last started]")
@click.option("--revoke", is_flag=True, help="Take their links away, and sign them out.")
@options.db
def invite(names: tuple[str, ...], **flags: Any) -> None:
    """Print personal links to the server, as CSV.

    Naming an author again replaces their link. A link is shown only this once.

    \b
    Example:
      arena invite ada bo --url https://example.org/arena
    """
    from arena.api import hosting
    from arena.cli import terminal
    from arena.results.writing import to_csv
    from arena.text import counted

    rows = hosting.invite(names, **flags, _note=terminal.note)
    terminal.say(to_csv(("name", "link"), rows).removesuffix("\n"))
    if flags["revoke"]:
        terminal.note(f"{counted(len(rows), 'author')} can no longer sign in or upload.")
    elif not rows:
        terminal.note("Everybody on the roster has a link. Name an author to replace theirs.")


COMMANDS = (serve, invite)
