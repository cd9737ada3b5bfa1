"""A bot's files, held by content."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path

from arena.errors import UsageError
from arena.sources.snapshot import on_disk_if_large

MAIN = "bot.py"
WASM_MAIN = "bot.wasm"


def stays_inside(path: str) -> bool:
    """Is this a relative path, with forward slashes, that no system would resolve outside its folder?"""
    return not re.search(r"[\\\0]|^[A-Za-z]:", path) and not {"", ".", ".."} & set(path.split("/"))


@dataclass(frozen=True)
class Source:
    """Contents by relative path. The main file is `bot.py`, or else `bot.wasm`."""

    files: Mapping[str, bytes]

    def __post_init__(self) -> None:
        for path in self.files:
            if not stays_inside(path):
                raise UsageError(f"the path {path!r} leaves the bot's folder")
        object.__setattr__(self, "files", on_disk_if_large(self.files))

    @property
    def is_wasm(self) -> bool:
        return MAIN not in self.files and WASM_MAIN in self.files

    @property
    def main_file(self) -> str:
        return WASM_MAIN if self.is_wasm else MAIN

    @cached_property
    def sha256(self) -> str:
        """A lone module's own hash, or else the hash of a list of each file's hash and path."""
        if list(self.files) == [MAIN]:
            return sha256(self.files[MAIN]).hexdigest()
        lines = (f"{sha256(data).hexdigest()}  {path}\0" for path, data in sorted(self.files.items()))
        return sha256(b"\0" + "".join(lines).encode()).hexdigest()

    def write_to(self, folder: Path) -> None:
        folder.mkdir()
        for path, data in self.files.items():
            if "/" in path:
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(data)


@dataclass(frozen=True)
class Entry:
    """A named bot. `main` is what its author calls the main file."""

    name: str
    source: Source
    main: str
    path: Path
    is_plain: bool = True  # a .py file, or a folder or zip with its module at the top
