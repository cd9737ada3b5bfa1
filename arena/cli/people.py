"""The commands that see to the authors."""

from typing import Any

import click

from arena.cli import options
from arena.settings.groups import Importing

Row = dict[str, Any]


@options.command()
@click.argument("names", nargs=-1, metavar="[WHO]...")
@click.option("--roster", metavar="FILE.csv", help="Invite everybody on this roster who has no link.")
@options.flags(Importing, "teams")
@click.option("--url", metavar="BASE", help="The server's address.  [default: as it was last started]")
@click.option("--revoke", is_flag=True, help="Take their links away, and sign them out.")
@options.db
def invite(names: tuple[str, ...], **flags: Any) -> None:
    """Print personal links to the server, as CSV.

    WHO is a public name, a real name, an id or an email address. Naming somebody again replaces their
    link, and an unknown name becomes an author. A link is shown only this once.

    \b
    Example:
      arena invite ada bo --url https://example.org/arena
    """
    from arena.api import hosting
    from arena.cli import terminal
    from arena.cli.progress import Printer
    from arena.results.writing import to_csv
    from arena.text import counted

    rows = hosting.invite(names, **flags, _observer=Printer())
    columns = ["name", "link", *["member"] * any("member" in row for row in rows)]
    terminal.say(to_csv(columns, rows).removesuffix("\n"))
    if flags["revoke"]:
        terminal.note(f"{counted(len(rows), 'author')} can no longer sign in or upload.")
    elif not rows:
        terminal.note("Everybody on the roster has a link. Name an author to replace theirs.")


@click.group(invoke_without_command=True)
@options.as_json
@options.db
@click.pass_context
def authors(context: click.Context, as_json: bool, db: str | None) -> None:
    """List the authors and who is stuck; rename, extend or remove one.

    WHO is a public name, a real name, an id or an email address. Keep the list private.

    \b
    Example:
      arena authors
    """
    if context.invoked_subcommand:
        context.default_map = {context.invoked_subcommand: {"db": db, "as_json": as_json}}
        return
    from arena.api.organising import list_authors
    from arena.cli import terminal
    from arena.cli.progress import Printer

    rows = list_authors(db=db, _observer=Printer())
    if as_json:
        terminal.print_json(rows)
    else:
        terminal.print_table(
            ["Author", "Members", "Status", ">Version", "Last upload", "Reason"], map(_cells, rows)
        )


@authors.command()
@click.argument("who")
@options.as_json
@options.db
def show(who: str, as_json: bool, db: str | None) -> None:
    """Show one author, with the error and the source of a failed upload.

    \b
    Example:
      arena authors show ada@example.org
    """
    from arena.api.organising import read_author
    from arena.cli import terminal
    from arena.cli.checks import CheckPrinter

    row = read_author(who, db=db)
    if as_json:
        terminal.print_json(row)
        return
    labels = ("Author", "Members", "Status", "Version", "Last upload", "Reason", "Extension")
    for label, cell in zip(labels, [*_cells(row), row["extension"]], strict=True):
        if cell:
            terminal.say(f"{label}: {cell}")
    for step in row["report"]["steps"] if row["report"] else ():
        CheckPrinter().stepped(step)
    if source := row["source"]:
        terminal.say(f"\n{source['file']}:")
        for number, line in enumerate(source["text"].splitlines(), 1):
            terminal.say(f"{number:4}  {line}")


@authors.command()
@click.argument("who")
@click.argument("new")
@options.db
def rename(who: str, new: str, db: str | None) -> None:
    """Change an author's public name, in every result and on every site.

    \b
    Example:
      arena authors rename 71001 otter
    """
    from arena.api.organising import rename_author
    from arena.cli import terminal
    from arena.cli.progress import Printer

    row = rename_author(who, new, db=db, _observer=Printer())
    is_removed = row["status"] == "removed"
    terminal.say(
        f"{who} comes back as {new}, with --undo." if is_removed else f"{who} is now called {row['author']}."
    )


@authors.command()
@click.argument("who")
@click.option("--undo", is_flag=True, help="Bring the author back.")
@options.db
def remove(who: str, undo: bool, db: str | None) -> None:
    """Take an author out, and their name off every page.

    Their links stop working, and their bot leaves ./bots. Earlier results stay, under a blank name.

    \b
    Example:
      arena authors remove otter
    """
    from arena.api.organising import remove_author
    from arena.cli import terminal
    from arena.cli.progress import Printer

    name = remove_author(who, undo=undo, db=db, _observer=Printer())["author"]
    terminal.say(f"{name} is back." if undo else f"{who} is removed. Earlier results show {name}.")


@authors.command()
@click.argument("who")
@click.option("--until", required=True, metavar="TIME", help="Such as '2027-05-03 18:00 Europe/Rome'.")
@options.db
def extend(who: str, until: str, db: str | None) -> None:
    """Give one author more time to upload.

    \b
    Example:
      arena authors extend otter --until '2027-05-03 18:00 Europe/Rome'
    """
    from arena.api.organising import extend_deadline
    from arena.cli import terminal
    from arena.cli.progress import Printer

    row = extend_deadline(who, until=until, db=db, _observer=Printer())
    terminal.say(f"The extension of {row['author']} is until {until}.")


def _cells(row: Row) -> list[str]:
    from datetime import datetime

    def member(person: Row) -> str:
        is_waited_for = len(row["members"]) > 1 and person["invited"] and not person["signed_in"]
        notes = ", ".join(filter(None, [person["id"], "not signed in" if is_waited_for else None]))
        return " ".join(filter(None, [person["name"], notes and f"({notes})"]))

    when = row["last_upload"] and f"{datetime.fromisoformat(row['last_upload']).astimezone():%Y-%m-%d %H:%M}"
    members = ", ".join(map(member, row["members"]))
    return [row["author"], members, row["status"], str(row["version"] or ""), when or "", row["reason"] or ""]


COMMANDS = (invite, authors)
