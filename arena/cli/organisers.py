"""Commands that run and manage tournaments."""

from typing import Any

import click

from arena.cli import options

DEFAULT_SITE = "results/site"


@click.command()
@click.argument("bots", nargs=-1, metavar="[BOT]...")
@options.game
@options.players
@click.option("--format", metavar="FORMAT", help="round-robin or swiss.  [default: round-robin]")
@click.option("--rounds", type=int, metavar="N", help="Swiss rounds.  [default: to suit the field]")
@click.option("--deals", type=int, metavar="N", help="Deals at each table.  [default: to suit the field]")
@options.option
@options.seed
@options.limits
@options.workers
@options.cluster
@click.option("--name", help="The tournament's name.  [default: the date]")
@click.option("--private/--public", default=None, help="Keep it off the site, or not.  [default: public]")
@click.option("--site", metavar="DIR", help=f"Where to write the site.  [default: {DEFAULT_SITE}]")
@click.option("--no-site", is_flag=True, default=None, help="Write no site.")
@click.option("--dry-run", is_flag=True, default=None, help="Show the plan and its cost, and write nothing.")
@click.option("--config", metavar="FILE.toml", help="Read these options from a file. Flags win.")
@options.db
@options.no_sandbox
def run(config: str | None, **flags: Any) -> None:
    """Play a tournament, print its standings and write the site.

    BOT is a .py file, a folder, a zip, a folder of bots, or the name of a bot in ./bots or of a house bot
    (random, greedy, counter, searcher). With no BOT: the bots in ./bots, or else the house bots.

    \b
    Example:
      arena run ada.py greedy --game pili-pili --players 2-6
    """
    from pathlib import Path

    from arena.api import run_tournament
    from arena.cli.config import read_config
    from arena.cli.progress import Reporter

    given = {name: value for name, value in flags.items() if value not in (None, (), {})}
    if "site" in given and given.setdefault("no_site", False):
        raise click.UsageError("--site and --no-site cannot go together.")
    from_file = read_config(Path(config)) if config else {}
    chosen: dict[str, Any] = {"site": DEFAULT_SITE} | from_file | given
    chosen["option"] = from_file.get("option", {}) | given.get("option", {})
    if chosen.pop("no_site", False):
        chosen["site"] = None
    with Reporter(chosen.get("db"), plan_is_result=chosen.get("dry_run", False)) as reporter:
        run_tournament(**chosen, _observer=reporter)


@click.command()
@click.argument("name", required=False)
@options.workers
@options.cluster
@options.db
@options.no_sandbox
def resume(name: str | None, **flags: Any) -> None:
    """Finish an interrupted tournament, by default the latest.

    It plays the bots' stored sources, whatever has become of their files.

    \b
    Example:
      arena resume spring
    """
    from arena.api import resume_tournament
    from arena.cli.progress import Reporter

    with Reporter(flags["db"]) as reporter:
        resume_tournament(name, **flags, _observer=reporter)


@click.command("list")
@options.db
def list_tournaments(db: str | None) -> None:
    """List the tournaments and their progress.

    \b
    Example:
      arena list
    """
    from arena.cli import terminal
    from arena.store.database import database_path, exists, reading
    from arena.store.tournaments import all_tournaments

    rows = []
    if db or exists(database_path()):
        with reading(db) as database:
            for each in all_tournaments(database):
                marks = {"practice": each.practice, "private": each.private, "no sandbox": not each.sandbox}
                rows.append(
                    (
                        *(
                            each.name,
                            f"{each.created_at.astimezone():%Y-%m-%d %H:%M}",
                            each.format,
                            each.status,
                        ),
                        str(sum(not entrant.excluded for entrant in each.entrants)),
                        f"{each.games_played:,} of {each.games:,}",
                        ", ".join(mark for mark, applies in marks.items() if applies),
                    )
                )
    if rows:
        terminal.print_table(("Name", "Started", "Format", "Status", ">Bots", ">Games", "Notes"), rows)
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
    from arena.cli import terminal
    from arena.store.database import reading, writing
    from arena.store.tournaments import delete_tournament, find_tournament

    with reading(db) as database:
        tournament = find_tournament(database, name)
        question = f"Delete {tournament.name!r} and its {tournament.games_played:,} games?"
    if not yes:
        click.confirm(question, abort=True, err=True)
    with writing(db) as database:
        delete_tournament(database, find_tournament(database, name))
    terminal.note(f"Deleted {name}. `arena publish` brings the site up to date.")


@click.command()
def doctor() -> None:
    """Try each protection of the sandbox, and give remedies.

    \b
    Example:
      arena doctor
    """
    from arena.cli import terminal
    from arena.sandbox.doctor import examine

    findings = examine()
    rows = [(f.protection, f.mechanism, "yes" if f.works else "NO") for f in findings]
    terminal.print_table(("Protection", "By", "Works"), rows)
    for remedy in dict.fromkeys(finding.remedy for finding in findings if not finding.works):
        terminal.say(f"Remedy: {remedy}")
    if not all(finding.works for finding in findings if finding.required):
        terminal.say("This machine cannot run untrusted bots safely.")
        raise SystemExit(1)
    terminal.say("The sandbox works on this machine.")


COMMANDS = (run, resume, list_tournaments, delete, doctor)
