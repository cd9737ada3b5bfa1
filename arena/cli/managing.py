"""Commands that look after stored tournaments."""

from typing import Any

import click

from arena.cli import options


@click.command("list")
@options.as_json
@options.db
def list_tournaments(as_json: bool, db: str | None) -> None:
    """List the tournaments and their progress.

    \b
    Example:
      arena list
    """
    from datetime import datetime

    from arena.api import managing
    from arena.cli import terminal

    def cells(it: dict[str, Any]) -> tuple[str, ...]:
        marks = {"practice": it["practice"], "private": it["private"], "no sandbox": not it["sandbox"]}
        marks[f"season {it['season']}"] = it["season"]
        return (
            it["tournament"],
            f"{datetime.fromisoformat(it['started']).astimezone():%Y-%m-%d %H:%M}",
            it["format"],
            it["status"],
            str(it["bots"]),
            f"{it['games_played']:,} of {it['games']:,}",
            ", ".join(mark for mark, applies in marks.items() if applies),
        )

    tournaments = managing.list_tournaments(db=db)
    if as_json:
        terminal.print_json(tournaments)
    elif tournaments:
        headers = ("Name", "Started", "Format", "Status", ">Bots", ">Games", "Notes")
        terminal.print_table(headers, map(cells, tournaments))
    else:
        terminal.note("There are no tournaments yet. `arena run` plays one.")


@click.command()
@click.argument("name")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@options.db
def delete(name: str, yes: bool, db: str | None) -> None:
    """Remove a tournament and all its games.

    \b
    Example:
      arena delete spring --yes
    """
    from arena.api.managing import delete_tournament
    from arena.cli import terminal

    it = delete_tournament(name, dry_run=True, db=db)
    if not yes:
        click.confirm(
            f"Delete {it['tournament']!r} and its {it['games_played']:,} games?", abort=True, err=True
        )
    delete_tournament(name, db=db)
    terminal.note(f"Deleted {name}. `arena publish` brings the site up to date.")


@click.command()
@click.argument("bot")
@click.argument("name", required=False)
@click.option("--season", metavar="NAME", help="From every tournament of this season so far.")
@click.option("--reason", metavar="TEXT", help="Why. The site shows it.")
@click.option("--undo", is_flag=True, help="Put the bot back.")
@options.db
def disqualify(bot: str, name: str | None, **flags: Any) -> None:
    """Take a bot out of a tournament's standings, by default the latest's.

    The others are rated again without it. Its games are kept, so this can be undone.

    \b
    Example:
      arena disqualify ada spring --reason "It copies another entry."
    """
    from arena.api import managing
    from arena.cli import terminal

    done = managing.disqualify(bot, name, **flags)
    change = "is disqualified from" if done["disqualified"] else "is back in"
    where = ", ".join(done["tournaments"])
    terminal.note(f"{done['bot']} {change} {where}. `arena publish` brings the site up to date.")


COMMANDS = (list_tournaments, delete, disqualify)
