"""Commands that look after the machine and the database."""

import click

from arena.cli import options


@click.command()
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


@click.command()
@click.argument("file")
@click.option("--replace", is_flag=True, help="Replace FILE if it exists.")
@options.as_json
@options.db
def backup(file: str, replace: bool, as_json: bool, db: str | None) -> None:
    """Copy the whole database to FILE, also during a run.

    Copying the database's file by hand during a run loses games. To restore a copy, stop every
    command and put it in the database's place, or name it with --db. It holds the secret seeds.

    \b
    Example:
      arena backup backups/monday.db
    """
    from arena.api.upkeep import backup_database
    from arena.cli import terminal
    from arena.text import counted

    made = backup_database(file, replace=replace, db=db)
    if as_json:
        terminal.print_json(made)
    else:
        held = f"{counted(made['tournaments'], 'tournament')} and {counted(made['games'], 'game')}"
        terminal.say(f"Copied {held} to {made['file']} ({made['bytes'] / 1e6:,.1f} MB).")


COMMANDS = (doctor, backup)
