"""The commands that run a competition."""

from typing import Any

import click

from arena.cli import options
from arena.settings.groups import RUN, SHARED, Climbing, Hosting, Importing, Machine


@options.command()
@options.as_json
@options.db
def doctor(as_json: bool, db: str | None) -> None:
    """Try each protection of the sandbox, and give remedies.

    \b
    Example:
      arena doctor
    """
    from arena.api.upkeep import examine_sandbox
    from arena.cli import terminal

    report = examine_sandbox(db=db)
    findings = report["findings"]
    if as_json:
        terminal.print_json(report)
    else:
        rows = [(f["protection"], f["mechanism"], "yes" if f["works"] else "NO") for f in findings]
        terminal.print_table(("Protection", "By", "Works"), rows)
        for remedy in dict.fromkeys(finding["remedy"] for finding in findings if not finding["works"]):
            terminal.say(f"Remedy: {remedy}")
        verdicts = ("This machine cannot run untrusted bots safely.", "The sandbox works on this machine.")
        terminal.say(verdicts[report["ok"]])
    if not report["ok"]:
        raise SystemExit(1)


@options.command()
@click.argument("folder", required=False, metavar="[DIR]")
def init(folder: str | None) -> None:
    """Start a competition: write competition.toml, about.md and bots/.

    Every command that you type in that folder takes its rules from competition.toml. Nothing is overwritten.

    \b
    Example:
      arena init spring
    """
    from arena.api.organising import init_competition
    from arena.cli import terminal

    written = init_competition(folder)
    for path in written:
        terminal.say(f"Wrote {path}")
    terminal.note(
        "Set the rules in competition.toml." if written else "It is all there, so nothing was written."
    )


@options.command("import")
@click.argument("path")
@options.flags(Importing)
@options.as_json
@click.option("--dry-run", is_flag=True, help="Check and report, but write nothing.")
@options.checked_rules
@options.workers
@options.db
@options.no_sandbox
def import_(path: str, as_json: bool, **flags: Any) -> None:
    """Check and enter every bot of a course download or a folder.

    PATH is a download from Canvas, Moodle, Blackboard, Brightspace, Gradescope or Classroom 50, or a folder
    of entries or repositories, zipped or not. A bot that fails leaves its author's last good version, and the
    exit status 0.

    \b
    Example:
      arena import submissions.zip --roster roster.csv
    """
    from arena.api.entries import import_bots
    from arena.cli import terminal
    from arena.cli.checks import ImportPrinter

    with ImportPrinter() as printer:
        lines = import_bots(path, **flags, _observer=printer)
    if as_json:
        terminal.print_json(lines)
    else:
        printer.print_lines(lines, flags["dry_run"])


@options.command()
@click.argument("bot", required=False)
@options.as_json
@options.db
def versions(bot: str | None, as_json: bool, db: str | None) -> None:
    """List the accepted versions of every bot, or of one.

    A version such as ada@2 is a BOT wherever one is taken.

    \b
    Example:
      arena versions ada
    """
    from datetime import datetime

    from arena.api.entries import read_versions
    from arena.cli import terminal

    found = read_versions(bot, db=db)
    if as_json:
        terminal.print_json(found)
    elif not found:
        terminal.say("No version has been accepted yet. `arena submit` and `arena import` record them.")
    else:
        rows = (
            [
                f"{row['author']}@{row['version']}",
                f"{datetime.fromisoformat(row['created_at']).astimezone():%Y-%m-%d %H:%M}",
                f"{row['size']:,}",
                row["sha256"][:12],
                ", ".join(mark for mark in ("current", "late") if row[mark]),
            ]
            for row in found
        )
        terminal.print_table(["Version", "Accepted", ">Bytes", "SHA-256", ""], rows)


@options.command()
@options.groups(*RUN)
@options.config
def run(**flags: Any) -> None:
    """Play a tournament, print its standings and write the site.

    BOT is a file, folder or archive, a folder of bots, a name in ./bots, a version such as ada@2, or a house
    bot (random, greedy, counter, searcher). With no BOT: the bots in ./bots, or else the house bots.

    With --against it is a gauntlet, for grades: each bot meets only the reference bots, on the same deals.

    \b
    Example:
      arena run ada.py greedy --game pili-pili --players 2-6
      arena run bots --against greedy --against counter --name homework
    """
    _start_helper()
    from arena.api.running import run_tournament
    from arena.cli.config import chosen
    from arena.cli.progress import Reporter

    values = chosen("run", flags, *RUN)
    with Reporter(values.get("db"), plan_is_result=values.get("dry_run", False)) as reporter:
        run_tournament(**values, _observer=reporter)


@options.command()
@click.argument("name", required=False)
@options.flags(Machine)
def resume(name: str | None, **flags: Any) -> None:
    """Finish an interrupted tournament, by default the latest.

    It plays the bots' stored sources, whatever has become of their files.

    \b
    Example:
      arena resume spring
    """
    _start_helper()
    from arena.api.running import resume_tournament
    from arena.cli.progress import Reporter

    with Reporter(flags["db"]) as reporter:
        resume_tournament(name, **flags, _observer=reporter)


@options.command()
@options.groups(Climbing, *SHARED)
@options.config
def ladder(**flags: Any) -> None:
    """Bring the ladder of ./bots up to date, publish, and stop.

    It places each new version, and then plays where the order is least sure, until every rating has reached
    the precision. Run again, it plays only what has changed. A ladder remembers its settings.

    \b
    Example:
      arena ladder --for 10m
    """
    from arena.api.running import run_ladder
    from arena.cli.config import chosen
    from arena.cli.progress import Reporter

    values = chosen("ladder", flags, Climbing, *SHARED)
    try:
        with Reporter(values.get("db"), open_ended=True) as reporter:
            run_ladder(**values, _observer=reporter)
    except KeyboardInterrupt as interrupt:
        interrupt.add_note("The games so far are stored. The same command goes on.")
        raise


@options.command()
@options.flags(Hosting)
@options.flags(Climbing, "name", "precision", "budget")
@options.groups(*SHARED)
@options.config
def serve(**flags: Any) -> None:
    """Host the competition: uploads, private pages and a live ladder.

    It plays the ladder of ./bots, and enters there each upload that passes its check. Authors get in with a
    link from `arena invite`, or with the join code. It needs the extra `server`. Ctrl-C stops it.

    \b
    Example:
      arena serve --join-code 'quiet otter 71' --deadline '2027-05-01 18:00 Europe/Rome'
    """
    from arena import server
    from arena.cli.config import chosen
    from arena.cli.progress import Printer

    server.serve(**chosen("serve", flags, Hosting, Climbing, *SHARED), _observer=Printer())


def _start_helper() -> None:
    """The sandbox's helper can boot on another core while the command imports the library."""
    from arena.sandbox.helpers import started_early

    click.get_current_context().with_resource(started_early())


COMMANDS = (doctor, init, import_, versions, run, resume, ladder, serve)
