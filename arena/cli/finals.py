"""The commands of finals night."""

from typing import Any

import click

from arena.cli import options
from arena.settings.groups import Final, Machine, Publishing, Schedule, Settle


@options.command()
@options.flags(Final)
@options.flags(Schedule, "deals")
@options.flags(Settle, "margin", "settle_cap", "duration")
@options.flags(Machine)
@options.flags(Publishing, "site", "no_site")
def final(**flags: Any) -> None:
    """Play the ladder's final: settled, verified, audited and private.

    It has the ladder's rules, and each author's last good version, without house bots or the disqualified.
    It first waits for the uploads that came in time, or checks them itself if no server runs.

    \b
    Example:
      arena final --top 8
    """
    import shlex

    from arena.cli.config import chosen
    from arena.cli.progress import Reporter
    from arena.server.final import run_final

    site = chosen("final", flags | {"config": None}, Publishing)["site"]
    del flags["no_site"]
    with Reporter(flags["db"]) as reporter:
        name = shlex.quote(run_final(**flags | {"site": site}, _observer=reporter)["tournament"])
    reporter.note(f"For the prize-giving: arena ceremony {name} --out ceremony.html")
    if not flags["public"]:
        reporter.note(f"To announce it: arena publish --public {name}")


@options.command()
@click.argument("name", required=False)
@click.option("--out", required=True, metavar="FILE", help="The page to write.")
@options.db
def ceremony(name: str | None, out: str, db: str | None) -> None:
    """Write a finished tournament's prize-giving, as one page for a projector.

    It needs no network. A clicker or the arrow keys step it both ways, and F fills the screen.

    \b
    Example:
      arena ceremony final --out ceremony.html
    """
    from arena.api.organising import write_ceremony
    from arena.cli import terminal

    if name is None:
        terminal.note_latest(db)
    terminal.note(
        f"Wrote {write_ceremony(name, out=out, db=db)}. It holds the result, so keep it to yourself."
    )


COMMANDS = (final, ceremony)
