"""Writing results: CSV that a spreadsheet opens safely, and files that appear only once they are whole."""

import csv
import io
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from arena.text import escape_controls

BOM = "\N{BYTE ORDER MARK}"  # without it, Excel garbles names


def to_csv(columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_cell, columns))
    writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)
    return text.getvalue()


def _cell(value: object) -> object:
    """Keep text from being obeyed by a terminal, or by a spreadsheet, even one that splits at semicolons."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, str):
        return re.sub(r"(^|;)(?=[\s\"]*[-+=@\uff0b\uff0d\uff1d\uff20])", r"\1'", escape_controls(value))
    return value


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to write, which takes the place of `path` only if the block succeeds."""
    if path.exists() and not path.is_file():  # such as /dev/stdout
        yield path
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.getpid()}.arena-draft")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_whole(path: Path, pieces: Iterable[str]) -> None:
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        file.writelines(pieces)
