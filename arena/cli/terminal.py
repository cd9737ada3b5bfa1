"""Printing. All text passes through `escape_controls`, and none is read as markup."""

import json
from collections.abc import Iterable, Sequence

import click
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from arena.text import escape_controls


def say(text: str = "") -> None:
    click.echo(escape_controls(text))


def note(text: str) -> None:
    click.echo(escape_controls(text), err=True)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2, allow_nan=False))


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
    if title:
        console.print(Text(escape_controls(title), style="bold"))
    console.print(table)
    console.print()
