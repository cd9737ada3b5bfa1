"""The command that looks for copies and collusion."""

from typing import Any

import click

from arena.cli import options

_HEADINGS = {"source": "Same source", "play": "Same play", "collusion": "Possible collusion"}


@click.command()
@click.argument("name", required=False)
@options.workers
@options.as_json
@options.no_sandbox
@options.db
def audit(name: str | None, as_json: bool, **flags: Any) -> None:
    """Look for copied bots and collusion. It reports evidence, not guilt.

    NAME is the tournament, by default the latest. It exits 0 whatever it finds.

    \b
    Example:
      arena audit spring
    """
    from arena.api.auditing import audit_tournament
    from arena.cli import terminal
    from arena.cli.progress import Reporter
    from arena.text import counted

    with Reporter() as reporter:
        result = audit_tournament(name, **flags, _observer=reporter)
    if as_json:
        terminal.print_json(result)
        return
    findings = result["findings"]
    for finding in findings:
        terminal.say(f"{_HEADINGS[finding['kind']]}: {' and '.join(finding['bots'])}")
        terminal.say(f"    {finding['evidence']}\n")
    for note in result["notes"]:
        terminal.say(note)
    found = counted(len(findings), "finding") if findings else "nothing found"
    terminal.say(f"{result['tournament']}: {found} among {counted(result['bots'], 'entrant')}.")
    if findings:
        terminal.say("This is evidence, not guilt: read the sources, and ask their authors.")


COMMANDS = (audit,)
