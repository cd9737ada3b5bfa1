"""Checks and imports, for the terminal."""

from collections import Counter
from collections.abc import Sequence
from textwrap import indent
from typing import Any, Self

from rich.cells import cell_len
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress

from arena.cli.progress import Printer
from arena.cli.terminal import say


class CheckPrinter(Printer):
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


class ImportPrinter(Printer):
    """Shows a bar while the checks run, if anybody is watching, and then a line for each student."""

    def __init__(self) -> None:
        self._real_names: dict[str, str] = {}
        console = Console(stderr=True)
        columns = ("Checking", BarColumn(), MofNCompleteColumn())
        # It is drawn by hand, since workers are forked and a drawing thread must not be running then.
        self._bar = Progress(*columns, console=console, transient=True, auto_refresh=False)
        self._task = self._bar.add_task("")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._bar.console.is_terminal:
            self._bar.stop()

    def progressed(self, checked: int, total: int) -> None:
        if total and self._bar.console.is_terminal:
            self._bar.start()
            self._bar.update(self._task, completed=checked, total=total, refresh=True)

    def introduced(self, author: str, real_name: str) -> None:
        self._real_names[author] = real_name

    def print_lines(self, lines: Sequence[dict[str, Any]], dry_run: bool) -> None:
        """Plain lines, as a table would fold a long reason into a narrow column."""
        names = [line["author"] for line in lines]
        names = [f"{name} ({self._real_names[name]})" if name in self._real_names else name for name in names]
        width = min(40, max(map(cell_len, names)))
        for name, line in zip(names, lines, strict=True):
            stays = " stays" * (line["status"] in ("failed", "missing"))
            facts = (
                line["version"] and f"version {line['version']}{stays}",
                line["late"] and "late",
                line["reason"],
            )
            padding = " " * (width - cell_len(name))
            say(f"{name}{padding}  {line['status']:<9}  {'; '.join(filter(None, facts))}".rstrip())
        counts = Counter(line["status"] for line in lines)
        statuses = ("new", "updated", "unchanged", "failed", "missing")
        summary = ", ".join(f"{counts[status]:,} {status}" for status in statuses if counts[status])
        say(f"\n{summary}.{' This was a dry run: nothing was written.' * dry_run}")


def _say_under(text: str) -> None:
    say(indent(text, " " * 8))
