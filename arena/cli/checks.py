"""A bot's check, for the terminal."""

from textwrap import indent
from typing import Any

from arena.api.entries import CheckObserver
from arena.cli import terminal
from arena.cli.terminal import say


class NotePrinter(CheckObserver):
    """For commands whose standard output is JSON or a table."""

    def note(self, text: str) -> None:
        terminal.note(text)


class CheckPrinter(NotePrinter):
    """Prints each step as it ends."""

    def checking(self, bot: str) -> None:
        say(f"Checking {bot}")

    def stepped(self, step: dict[str, Any]) -> None:
        failed = step["status"] == "fail"
        say(f"  {'FAIL' if failed else step['status']:<4}  {step['name']}: {step['detail']}")
        if step.get("traceback"):
            _say_under(f"\n{step['traceback'].rstrip()}")
        if step.get("view_text"):
            _say_under(f"\nIt was given this view:\n{step['view_text']}")
        if output := step.get("output", "").rstrip():
            _say_under(f"\nIts last output:\n{output}" if failed else output)
        if step.get("reproduce"):
            _say_under(f"\nTo reproduce it:\n  {step['reproduce']}\n")

    def checked(self, report: dict[str, Any]) -> None:
        say(f"{report['bot']} {'passed' if report['ok'] else 'failed'}.\n")


def _say_under(text: str) -> None:
    say(indent(text, " " * 8))


def print_check(report: Any) -> None:
    pass
