"""Results as JSON and CSV text, a piece at a time: a table of all pairs is too large to hold twice."""

import csv
import io
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec

from arena.text import escape_controls

BOM = "\N{BYTE ORDER MARK}"  # without it, Excel garbles names

_DIVISION_COLUMNS = "tournament,game,players,rank,bot,points,rating,low,high,games,wins,faults,status"
_ITEMS_AT_ONCE = 100


def json_pieces(value: Any, indent: int | None = None, depth: int = 0) -> Iterator[str]:
    """The text of `json.dumps(value, indent=indent)`, where any list may be an iterator instead."""
    margin = "\n" + " " * indent * depth if indent else ""
    inner = margin + " " * indent if indent else ""
    comma = "," if indent else ", "
    if isinstance(value, dict) and value:
        for number, (key, item) in enumerate(value.items()):
            yield f"{comma if number else '{'}{inner}{json.dumps(key)}: "
            yield from json_pieces(item, indent, depth + 1)
        yield margin + "}"
    elif isinstance(value, (list, Iterator)):
        items, opening = iter(value), "["
        while batch := list(islice(items, _ITEMS_AT_ONCE)):
            try:
                yield opening + _dumps(batch, indent, margin)[1 : -1 - len(margin)]
            except TypeError:  # an item holds an iterator
                for number, item in enumerate(batch):
                    yield (comma if number else opening) + inner
                    yield from json_pieces(item, indent, depth + 1)
            opening = comma
        yield "[]" if opening == "[" else margin + "]"
    else:
        yield _dumps(value, indent, margin)


def _dumps(value: object, indent: int | None, margin: str) -> str:
    text = json.dumps(value, allow_nan=False)  # it is many times slower when it indents
    if not indent:
        return text
    try:
        return msgspec.json.format(text, indent=indent).replace("\n", margin)
    except msgspec.DecodeError:  # half of a surrogate pair
        return json.dumps(value, indent=indent).replace("\n", margin)


def to_csv(columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_cell, columns))
    writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)
    return text.getvalue()


def standings_csv(standings: dict[str, Any]) -> str:
    """One line for each bot in each division."""
    rows = ({**standings, **each, **row} for each in standings["divisions"] for row in each["rows"])
    return to_csv(_DIVISION_COLUMNS.split(","), rows)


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
