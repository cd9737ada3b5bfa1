"""Printing. All text passes through `escape_controls`, and none is read as markup.

If the reader leaves, as `head` does, the rest is thrown away. So a command still does all its work, and its
exit status still says how that went.
"""

import errno
import json
import os
import sys
from collections.abc import Iterable, Sequence

import click
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from arena.text import escape_controls


def say(text: str = "") -> None:
    _echo(escape_controls(text))


def note(text: str) -> None:
    _echo(escape_controls(text), stderr=True)


def note_latest(db: str | None, example: str | None = None) -> None:
    """For a command that was given no tournament's name."""
    from arena.api.results import which_tournament

    if text := which_tournament(db, example):
        note(text)


def print_json(value: object) -> None:
    _echo(json.dumps(value, indent=2, allow_nan=False))


def print_table(
    headers: Sequence[str], rows: Iterable[Sequence[str]], title: str = "", stderr: bool = False
) -> None:
    """A header that starts with `>` aligns its column right."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for header in headers:
        justify = header.startswith(">")
        table.add_column(
            Text(escape_controls(header.removeprefix(">"))),
            justify="right" if justify else "left",
            overflow="fold",
        )
    for row in rows:
        table.add_row(*(Text(escape_controls(cell)) for cell in row))
    console = Console(stderr=stderr)
    if not console.is_terminal:
        console.width = 1000  # a file or a pipe has no edge to wrap at
    with console.capture() as drawn:
        if title:
            console.print(Text(escape_controls(title), style="bold"))
        console.print(table)
    _echo(drawn.get(), stderr)


def reader_has_left() -> bool:
    """Whether a broken pipe was standard output's, and not one of our own."""
    return not _echo("")


def _echo(text: str, stderr: bool = False) -> bool:
    """Print a line, and return whether anybody was there to read it."""
    try:
        click.echo(text, err=stderr)
    except OSError as error:
        if error.errno != errno.EPIPE and (sys.platform, error.errno) != ("win32", errno.EINVAL):
            raise
        with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), (sys.stderr if stderr else sys.stdout).fileno())
        return False
    return True
