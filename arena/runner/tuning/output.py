"""Where the tuned bot goes. Nothing is ever overwritten."""

import os
from itertools import count
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from arena.errors import UsageError
from arena.sources.house import HOUSE
from arena.sources.intake import name_of, suffix_of
from arena.sources.names import file_safe_name, name_key
from arena.sources.source import MAIN, Entry, Source


def output_path(entry: Entry, asked: Path | None) -> Path:
    """Refuse a bad place before the work, and not after it."""
    is_lone = len(entry.source.files) == 1
    if asked is None:
        stem = f"{file_safe_name(entry.name.replace('@', '-'))}-tuned"
        names = (f"{stem}{f'-{n}' * (n > 1)}{'.py' * is_lone}" for n in count(1))
        beside = (
            entry.path.resolve().parent if Path().resolve().is_relative_to(entry.path.resolve()) else Path()
        )
        asked = next(path for name in names if not os.path.lexists(path := beside / name))
    if os.path.lexists(asked):
        raise UsageError(f"{asked} already exists. Choose another --out.")
    if not asked.parent.is_dir():
        raise UsageError(f"Cannot write {asked}: there is no such folder.")
    if not os.access(asked.parent, os.W_OK):
        raise UsageError(f"Cannot write {asked}: you may not write in that folder.")
    if asked.resolve().is_relative_to(entry.path.resolve()):
        raise UsageError(f"{asked} lies inside the bot, and would change it. Choose another --out.")
    if suffix_of(asked.name) not in ("", ".zip", *[".py"] * is_lone):
        forms = (
            "a .py file, a folder or a .zip"
            if is_lone
            else "a folder or a .zip, as the bot has several files"
        )
        raise UsageError(f"--out must be {forms}, not {asked.name}.")
    if name_key(name := name_of(asked) or asked.name) in HOUSE:
        raise UsageError(f"The name {name!r} belongs to a house bot. Choose another --out.")
    return asked


def write_bot(entry: Entry, source: Source, path: Path) -> None:
    """Write it as a module, a zip or a folder, by the path's suffix."""
    # Its helpers and pickles may know the main module by the name that its author gave it.
    main = entry.main if entry.main.endswith(".py") and len(source.files) > 1 else MAIN
    folder = main.rpartition("/")[0]
    files = {
        main if name == MAIN else f"{folder}/{name}".lstrip("/"): source.files[name] for name in source.files
    }
    if suffix_of(path.name) == ".py":
        with path.open("xb") as file:
            file.write(source.files[MAIN])
    elif suffix_of(path.name) == ".zip":
        with ZipFile(path, "x", ZIP_DEFLATED) as archive:
            for name, data in files.items():
                archive.writestr(name, data)
    else:
        Source(files).write_to(path)
