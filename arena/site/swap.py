"""Changing a folder that people are reading, all or nothing."""

import ctypes
import os
import shutil
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

Step = tuple[Path | None, Path]  # a new file, or None to remove; and its target

_AT_FDCWD, _RENAME_EXCHANGE = -100, 2


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Wait for other holders. The lock leaves no file, and ends with its process however that ends."""
    if sys.platform == "win32":
        while True:
            try:
                descriptor = os.open(f"{folder}.lock", os.O_CREAT | os.O_EXCL | os.O_TEMPORARY)
                break
            except FileExistsError:
                time.sleep(0.1)
    else:
        import fcntl

        descriptor = os.open(folder.parent, os.O_RDONLY)  # the folder itself is about to be replaced
    try:
        if sys.platform != "win32":
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def exchange(new: Path, old: Path) -> bool:
    """Put one folder in another's place in a single step, if that can be done here."""
    if not old.exists():
        new.rename(old)
        return True
    if sys.platform != "linux" or new.parent != old.parent:
        return False
    if Path.cwd().is_relative_to(old):  # the user's shell would be left in a deleted folder
        return False
    ours, theirs = new.stat(), old.stat()
    if (ours.st_uid, ours.st_gid) != (theirs.st_uid, theirs.st_gid):  # a web server may rely on these
        return False
    shutil.copymode(old, new)
    renameat2 = getattr(ctypes.CDLL(None), "renameat2", None)
    return bool(renameat2 and renameat2(_AT_FDCWD, bytes(new), _AT_FDCWD, bytes(old), _RENAME_EXCHANGE) == 0)


def replace_all(steps: Sequence[Step], within: Path, backups: Path) -> None:
    """Take the steps in order, and undo them all if one fails."""
    backups.mkdir()
    undo: list[Step] = []
    try:
        for number, (new, target) in enumerate(steps):
            backup = backups / str(number) if target.is_file() else None
            if backup:
                link_or_copy(target, backup)
            undo.append((backup, target))
            _take(new, target, within)
    except BaseException:
        for backup, target in reversed(undo):
            with suppress(OSError):
                _take(backup, target, within)
        raise


def link_or_copy(source: Path, target: Path) -> None:
    try:
        os.link(source, target)
    except OSError:  # not every disk has hard links
        shutil.copy2(source, target)


def _take(new: Path | None, target: Path, within: Path) -> None:
    if new:
        target.parent.mkdir(parents=True, exist_ok=True)
        new.replace(target)
        return
    target.unlink(missing_ok=True)
    with suppress(OSError):  # at the first folder that is not empty
        for folder in target.relative_to(within).parents[:-1]:
            (within / folder).rmdir()
