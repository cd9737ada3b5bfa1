"""Blackboard: `Card bot_jdoe_attempt_2026-10-01-09-15-02_bot.py`, and a `.txt` receipt for each attempt."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from arena.entries.courses.systems.base import HandInFiles, Listing, System, readable
from arena.entries.people import Person
from arena.files import encoding_of

# The word for an attempt is in the teacher's language. An assignment and a user may both hold underscores.
NAME = re.compile(r"(?P<head>[^_]*_.+?)_[^\W\d_]+_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)")
_MOST_RECEIPT_BYTES = 1 << 20


def _find(listing: Listing) -> Iterator[HandInFiles]:
    attempts: dict[tuple[str, str], dict[Path, str | None]] = defaultdict(dict)
    for path in listing.paths:
        if match := NAME.fullmatch(path.name):
            attempts[match["head"], match["time"]][path] = match["file"]
    receipts = {attempt: _receipt(min(paths)) for attempt, paths in attempts.items()}
    named = {head: found for (head, _), lines in receipts.items() if (found := _sender(head, lines))}
    heads = list({head for head, _ in attempts})
    shared = os.path.commonprefix(heads)  # noqa: RUF071
    assignment = min(
        (head.removesuffix(user) for head, (_, user) in named.items()),
        default=shared[: shared.rfind("_") + 1],
    )
    for (head, time), paths in attempts.items():
        name, user = named.get(head) or ("", head.removeprefix(assignment))
        # It garbles unusual file names. The receipt has the first name on the line above.
        originals = {stored: first for first, stored in pairwise(receipts[head, time])}
        for path, file in paths.items():
            first = re.split(r"[/\\]", originals.get(path.name, ""))[-1]
            paths[path] = first if file and first and Path(first).suffix == path.suffix else file
        sender = Person(name, {"login": readable(user)})
        yield HandInFiles(sender, paths, stamp=int(time.replace("-", "")))


def _receipt(file: Path) -> list[str]:
    """Read what follows the label on each line of the receipt that lies beside an attempt's file."""
    match = NAME.fullmatch(file.name)
    assert match
    path = file.with_name(f"{file.name[: match.end('time')]}.txt")
    with suppress(OSError):
        if path.is_file() and not path.is_symlink():
            with path.open("rb") as receipt:
                data = receipt.read(_MOST_RECEIPT_BYTES)
            lines = data.decode(encoding_of(data), errors="replace").splitlines()
            return [line.partition(":")[2].strip() for line in lines]
    return []


def _sender(head: str, receipt: list[str]) -> tuple[str, str] | None:
    """Read the name and username in its first line: `Jane Doe (jdoe)`, or else a group's name."""
    first = receipt[0][:300] if receipt else ""
    match = re.fullmatch(r"(.*?) *\(([^()]+)\)", first)
    name, user = match.groups() if match else ("", first)
    return (name, user) if user and head.endswith(f"_{user}") else None


SYSTEM = System("Blackboard", _find)
