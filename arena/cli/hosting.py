"""Commands that host a competition."""

from typing import Any

import click

from arena.cli import options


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
    import csv
    import io

    from arena.api import hosting
    from arena.cli import terminal
    from arena.reports.standings import _as_text
    from arena.text import counted

    rows = hosting.invite(names, **flags)
    text = io.StringIO()
    lines = [("name", "link"), *((_as_text(row["name"]), row["link"]) for row in rows)]
    csv.writer(text, lineterminator="\n").writerows(lines)
    terminal.say(text.getvalue().removesuffix("\n"))
    if flags["revoke"]:
        terminal.note(f"{counted(len(rows), 'author')} can no longer sign in or upload.")
    elif not rows:
        terminal.note("Everybody on the roster has a link. Name an author to replace theirs.")


COMMANDS = (invite,)
