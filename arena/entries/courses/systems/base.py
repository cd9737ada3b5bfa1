"""What the reader of each course system is given, and what it returns."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from arena.entries.people import Person
from arena.sources.layout import Files


class Listing(NamedTuple):
    """The items at the top of a download."""

    folder: Path
    paths: list[Path]
    refused: dict[str, str]  # by file name: what could not be taken out of the zip


@dataclass
class HandInFiles:
    """Where one hand-in lies in a download, and what the system says of it."""

    sender: Person
    # Each path with the name that its sender gave it. That is empty for a folder of their files, and
    # None for what is no part of their bot, such as a receipt.
    paths: dict[Path, str | None] = field(default_factory=dict)
    stamp: int | None = None  # the system's own id or time for it, of which a later has a greater
    late: bool | None = None  # None if the system does not say
    partners: list[Person] = field(default_factory=list)  # who handed it in with the sender
    label: str = ""  # what to call it, if the sender has no name


class System(NamedTuple):
    name: str
    find: Callable[[Listing], Iterable[HandInFiles]]
    own_files: tuple[str, ...] = ()  # what it adds to every download
    restore: Callable[[Files], Files] = dict  # undoes what it did to a sender's files


def readable(name: str) -> str:
    """Make text of part of a file's name, which may be in a broken encoding."""
    return name.strip().encode(errors="replace").decode()
