"""The command that examines the sandbox."""

import click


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


COMMANDS = (doctor,)
