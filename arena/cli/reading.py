"""The commands that read the results."""

import shlex
import sys
from typing import Any

import click

from arena.cli import options
from arena.cli.grading import grades
from arena.settings.groups import (
    RUN,
    Climbing,
    Feedback,
    Machine,
    Publishing,
)


@options.command("list")
@options.as_json
@options.db
def list_tournaments(as_json: bool, db: str | None) -> None:
    """List the tournaments and their progress.

    \b
    Example:
      arena list
    """
    from datetime import datetime

    from arena.api import upkeep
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

    tournaments = upkeep.list_tournaments(db=db)
    if as_json:
        terminal.print_json(tournaments)
    elif tournaments:
        headers = ("Name", "Started", "Format", "Status", ">Bots", ">Games", "Notes")
        terminal.print_table(headers, map(cells, tournaments))
    else:
        terminal.note("There are no tournaments yet. `arena run` plays one.")


@options.command()
@click.argument("name", required=False)
@options.as_json
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@click.option(
    "--overall", is_flag=True, help="A gradebook: one row a bot, with absent authors and private ids."
)
@click.option("--out", metavar="FILE", help="Write the CSV or JSON to this file, which Excel opens rightly.")
@click.option("--season", metavar="NAME", help="Add up the tournaments of this season.")
@click.option("--best", type=int, metavar="N", help="In a season, count only each bot's best N results.")
@click.option("--head-to-head", is_flag=True, help="Also show each division's results pair by pair.")
@options.db
def standings(
    name: str | None, as_json: bool, as_csv: bool, head_to_head: bool, out: str | None, **choice: Any
) -> None:
    """Print a tournament's standings, also during a run, or a season's.

    \b
    Example:
      arena standings spring --csv --overall --out grades.csv
    """
    from arena.api import results
    from arena.cli import tables, terminal
    from arena.results.standings import standings_of

    if as_json and as_csv:
        raise click.UsageError("--json and --csv cannot go together.")
    db, season = choice["db"], choice["season"]
    results.check_subject(name, season, choice["best"])
    if as_json or as_csv or out is not None:
        for piece in results.standings_text(name, json=as_json, out=out, **choice):
            if as_json:
                sys.stdout.write(piece)
            else:
                click.echo(piece.encode(), nl=False)
        if out is not None:
            terminal.note(f"Wrote {out}.")
    elif season is not None:
        tables.print_season(results.read_season(season, best=choice["best"], db=db))
    elif choice["overall"]:
        tables.print_gradebook(results.read_gradebook(name, db=db))
    else:
        tables.print_standings(standings_of(name, db), head_to_head)


@options.command()
@options.game_id
@click.option("--seat", type=int, metavar="N", help="Show only what this seat saw. Seats count from 0.")
@click.option("--logs", metavar="BOT", help="Also show what this bot printed at each of its moves.")
@click.option("--html", metavar="FILE", help="Write the game as one self-contained page for a browser.")
def replay(game_id: tuple[str | None, int], html: str | None, **flags: Any) -> None:
    """Show one game, in the terminal or as a page. GAME_ID is ID or NAME:ID.

    \b
    Example:
      arena replay spring:17 --seat 1
      arena replay 17 --logs ada --html game.html
    """
    from arena.api.watching import replay_game
    from arena.cli import terminal
    from arena.cli.playback import print_replay

    name, id = game_id
    if name is None and not flags["file"]:
        terminal.note_latest(flags["db"], f"arena replay {{}}:{id}")
    told = replay_game(id, name, html=html, **flags)
    if flags["logs"] and not (told["last_output"] or any(step["output"] for step in told["steps"])):
        terminal.note(f"Nothing that {flags['logs']} printed in this game is kept.")
    if html is None:
        print_replay(told)
    else:
        terminal.say(f"Wrote {html}: open it in a browser.")


@options.command()
@click.argument("bot")
@click.argument("name", required=False)
@click.option("--all", "everything", is_flag=True, help="Show every fault, not the first 20.")
@options.db
def logs(bot: str, name: str | None, everything: bool, db: str | None) -> None:
    """Show a bot's output and faults.

    \b
    Example:
      arena logs ada spring
    """
    from arena.api.results import read_logs
    from arena.cli import terminal

    if name is None:
        terminal.note_latest(db, f"arena logs {shlex.quote(bot)} {{}}")
    terminal.say(read_logs(bot, name, all=everything, db=db))


@options.command()
@click.argument("name", required=False)
@click.option("--id", type=int, help="Only this game.")
@click.option("--bot", help="Only this bot's games.")
@click.option("--on", metavar="LINK", help="Fetch your own ladder games from a server, with your link.")
@options.db
def export(name: str | None, **choice: Any) -> None:
    """Print a tournament's games as JSON Lines.

    \b
    Example:
      arena export spring --bot ada
    """
    import json

    from arena.api.results import read_games

    for game in read_games(name, **choice):
        sys.stdout.write(json.dumps(game) + "\n")


@options.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@options.flags(Publishing, "site", "title", "repository", "replays", "withdraw", "runtime")
@options.db
@options.config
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
    published = publish_site(**own, **chosen("publish", flags, Publishing, Machine, ignored=(*RUN, Climbing)))
    for note in published["notes"]:
        terminal.note(note)
    terminal.note(f"Open {published['page']}")


@options.command()
@click.argument("name", required=False)
@click.option("--out", required=True, metavar="DIR", help="The folder for the zips, or with --for a .zip.")
@click.option("--bot", multiple=True, metavar="BOT", help="Only this author. Repeat it for several.")
@click.option("--for", "system", metavar="moodle", help="Pack them all in one zip, for Moodle's bulk upload.")
@options.flags(Feedback)
@options.workers
@options.db
def feedback(name: str | None, **flags: Any) -> None:
    """Write one private zip for each author, which opens in a browser.

    It holds their standing, log, faults, games, replays and a review of their bot's decisions, and no
    rival's source, output or error text.

    \b
    Example:
      arena feedback spring --out feedback
      arena feedback spring --for moodle --out feedback.zip
    """
    from arena.api.publishing import write_feedback
    from arena.cli import terminal
    from arena.cli.progress import Printer
    from arena.text import counted

    written = write_feedback(name, **flags, _observer=Printer())
    if flags["system"]:
        terminal.note(
            f"Wrote {written[0]['file']}, for {counted(len(written), 'participant')}. In the assignment's"
            " grading actions, choose to upload multiple feedback files in a zip."
        )
    else:
        terminal.note(f"Wrote {counted(len(written), 'zip')}. Give each to its author alone.")


COMMANDS = (list_tournaments, standings, replay, logs, export, publish, grades, feedback)
