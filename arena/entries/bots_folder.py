"""Writing a bot into ./bots."""

import os
import shutil
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from arena.errors import UsageError
from arena.sources.inbox import BOTS_FOLDER, entered_path, paths_of
from arena.sources.intake import MAIN_NOTE, suffix_of
from arena.sources.source import Source

_STAGING = ".submit-"
_PLAIN = (".py", ".zip", ".wasm")


def target_of(name: str, source: Source) -> Path:
    """Where a bot goes. Raises UsageError if something other than that bot is in the way."""
    is_one_file = list(source.files) == [source.main_file]
    target = BOTS_FOLDER / (name + Path(source.main_file).suffix if is_one_file else name)
    if os.path.lexists(target) and not any(_is_same(target, path) for path in paths_of(name)):
        raise UsageError(f"{target} is in the way of the bot {name}. Move it elsewhere.")
    return target


def write_bot(name: str, source: Source, main: str) -> Path:
    """The new bot is on disk in full before the old one is moved, and a failure puts the old one back."""
    target, entered = target_of(name, source), entered_path(name)
    # A notebook or a tar that has already lost its name to a plainer form is somebody's own file.
    old = [
        path for path in paths_of(name) if path == entered or suffix_of(path.name) in _PLAIN or path.is_dir()
    ]
    with tempfile.TemporaryDirectory(prefix=_STAGING, dir=BOTS_FOLDER) as folder, ExitStack() as undo:
        new = Path(folder, "new")
        source.write_to(new)
        if target.name != name:
            new /= source.main_file
        elif main != source.main_file:
            (new / MAIN_NOTE).write_bytes(main.encode(errors="replace"))
        for path in (*new.rglob("*"), new) if new.is_dir() else (new,):
            _flush(path)
        for number, path in enumerate(old):
            if path != target or path.is_dir():  # one file replaces another with no gap between
                undo.callback(path.rename(Path(folder, f"old-{number}")).rename, path)
        new.replace(target)
        undo.pop_all()
    _flush(BOTS_FOLDER)
    return target


def rename_bot(old: str, new: str) -> None:
    if path := entered_path(old):
        path.rename(path.with_name(new if path.is_dir() else new + suffix_of(path.name)))


def clear_staging() -> None:
    """Remove what a killed `write_bot` left."""
    for path in BOTS_FOLDER.glob(f"{_STAGING}*"):
        shutil.rmtree(path, ignore_errors=True)


def _is_same(first: Path, second: Path) -> bool:
    return first == second or os.path.samestat(first.lstat(), second.lstat())


def _flush(path: Path) -> None:
    if sys.platform == "win32" and path.is_dir():
        return
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
