"""Writing a bot into ./bots, and keeping what it replaces."""

import logging
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Collection, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from arena.errors import ArenaError, UsageError
from arena.observer import Note
from arena.sources.inbox import BOTS_FOLDER, entered_path, paths_of, read_entry
from arena.sources.intake import MAIN_NOTE, Refused, suffix_of
from arena.sources.source import Source
from arena.store.database import Database
from arena.store.versions import current_versions
from arena.text import counted

_STAGING, _RENAMING = ".submit-", ".renaming-"
_PLAIN = (".py", ".zip", ".wasm")
# Its dot keeps it from being an entry, and it is on the same disk, so a move there is whole or not at all.
_REPLACED = BOTS_FOLDER / ".replaced"
_KEPT = "{} held something that no version stores, so it is kept as {}."

to_log: Note = logging.getLogger(__name__).warning


def refuse_lost_folder(database: Database) -> None:
    """Raise ArenaError if ./bots has gone with authors' bots in it. A new one would leave them all out."""
    if not BOTS_FOLDER.is_dir() and (current := current_versions(database)):
        raise ArenaError(
            f"There is no folder {BOTS_FOLDER.absolute()}, but {database.path} has"
            f" {counted(len(current), 'bot')} entered in it. Put it back, or work in the folder that holds"
            " it. If it is lost, run `mkdir bots`, and `arena submit NAME@N` for each bot that is to play."
        )


def target_of(name: str, source: Source) -> Path:
    """Where a bot goes. Raises UsageError if something other than that bot is in the way."""
    is_one_file = list(source.files) == [source.main_file]
    target = BOTS_FOLDER / (name + Path(source.main_file).suffix if is_one_file else name)
    if os.path.lexists(target) and not any(_is_same(target, path) for path in paths_of(name)):
        raise UsageError(f"{target} is in the way of the bot {name}. Move it elsewhere.")
    return target


def write_bot(
    name: str, source: Source, main: str, stored: Collection[str] = (), note: Note = to_log
) -> Path:
    """Put a bot in place of all that has its name. What is more than a `stored` source, by hash, is kept.

    The new bot is on disk in full before the old one is moved, and a failure puts the old one back.
    """
    target, entered = target_of(name, source), entered_path(name)
    # A notebook or a tar that has already lost its name to a plainer form is somebody's own file.
    old = [
        path for path in paths_of(name) if path == entered or suffix_of(path.name) in _PLAIN or path.is_dir()
    ]
    with suppress(Refused):
        if old == [target] and ((there := read_entry(target)).source.sha256, there.main) == (
            source.sha256,
            main,
        ):
            return target  # such as a working copy that is submitted where it lies
    kept = {}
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
            if not _is_only(stored, path):
                kept[path] = _keep(path)
                undo.callback(kept[path].rename, path)
            elif path != target or path.is_dir():  # one file replaces another with no gap between
                undo.callback(path.rename(Path(folder, f"old-{number}")).rename, path)
        new.replace(target)
        undo.pop_all()
    _flush(BOTS_FOLDER)
    for path, place in kept.items():
        note(_KEPT.format(path, place))
    return target


def rename_bots(names: Mapping[str, str], note: Note) -> None:
    """Give bots new names, by their old ones. They may swap, and a failure puts them all back."""
    paths = {path: new for old, new in names.items() if (path := entered_path(old))}
    with ExitStack() as undo:
        aside = {path: path.rename(path.with_name(f"{_RENAMING}{path.name}")) for path in paths}
        for path, moved in aside.items():
            undo.callback(moved.rename, path)
        for path, new in paths.items():
            target = path.with_name(new if aside[path].is_dir() else new + suffix_of(path.name))
            if os.path.lexists(target):
                note(_KEPT.format(target, _keep(target)))
            undo.callback(aside[path].rename(target).rename, aside[path])
        undo.pop_all()


def remove_bot(name: str, stored: Collection[str], note: Note) -> None:
    """Take all that has this name out of the field. What is more than a `stored` source is kept."""
    for path in paths_of(name):
        if not _is_only(stored, path):
            note(_KEPT.format(path, _keep(path)))
        elif path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()


def _is_only(stored: Collection[str], path: Path) -> bool:
    """Is it one of the stored sources, byte for byte, with nothing more?"""
    try:
        source = read_entry(path).source
    except Refused:
        return False
    if source.sha256 not in stored or path.is_symlink():
        return False
    if not path.is_dir():
        return dict(source.files) == {source.main_file: path.read_bytes()}
    folders = {folder for name in source.files for folder in Path(name).parents}
    for found in path.rglob("*"):
        inner = found.relative_to(path)
        if found.is_symlink() or not (
            inner in folders
            or (inner == Path(MAIN_NOTE) and found.is_file())
            or (inner.as_posix() in source.files and source.files[inner.as_posix()] == found.read_bytes())
        ):
            return False
    return True


def _keep(path: Path) -> Path:
    """Move it out of the field, and return its new place."""
    _REPLACED.mkdir(0o700, exist_ok=True)
    (_REPLACED / ".gitignore").write_text("*\n")  # ./bots may be published, and this may hold a `.env`
    folder = Path(tempfile.mkdtemp(prefix=time.strftime("%Y-%m-%d-%H%M%S-"), dir=_REPLACED))
    return path.rename(_REPLACED / folder.name / path.name)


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
