"""A bot's check, for the terminal."""

from textwrap import indent

from arena.authoring.check import Report
from arena.cli.terminal import say


def print_check(report: Report) -> None:
    say(f"Checking {report.bot}")
    for step in report.steps:
        say(f"  {'FAIL' if step.status == 'fail' else step.status:<4}  {step.name}: {step.detail}")
        if step.traceback:
            say(indent(f"\n{step.traceback.rstrip()}", " " * 8))
        if step.view:
            say(indent(f"\nIt was given this view:\n{step.view!r}", " " * 8))
        if step.output:
            say(indent(f"\nIts last output:\n{step.output.rstrip()}", " " * 8))
        if step.reproduce:
            say(indent(f"\nTo reproduce it:\n  {step.reproduce}\n", " " * 8))
    say(f"{report.bot} {'passed' if report.ok else 'failed'}.\n")
