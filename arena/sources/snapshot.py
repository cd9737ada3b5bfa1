"""A bot's files in a temporary folder: out of memory, and where its processes can read them."""

import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import threading
import time
import weakref
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

# A source larger than this is kept on disk from the start.
LARGE_BYTES = 1 << 20

# Linux notes a read only if the access time is old, unless the disk is mounted with `strictatime`.
_ACCESS_TIME_AHEAD = 5 * 365 * 24 * 3600


class Snapshot(Mapping[str, bytes]):
    """Contents by relative path, read on demand. The folder lasts as long as the object that wrote it.

    A pickled snapshot only points at the folder, so it serves other processes on this machine alone.
    """

    def __init__(self, folder: Path, sizes: dict[str, int], hides_reads: bool) -> None:
        self.folder, self.sizes = folder, sizes
        self.hides_reads = hides_reads  # whether reading its files leaves their access times alone

    def __getitem__(self, path: str) -> bytes:
        if path not in self.sizes:
            raise KeyError(path)
        return (self.folder / path).read_bytes()

    def __contains__(self, path: object) -> bool:
        return path in self.sizes

    def __iter__(self) -> Iterator[str]:
        return iter(self.sizes)

    def __len__(self) -> int:
        return len(self.sizes)

    def __reduce__(self) -> tuple[Any, ...]:
        return Snapshot, (self.folder, self.sizes, self.hides_reads)


def sizes_of(files: Mapping[str, bytes]) -> Mapping[str, int]:
    """In bytes, by path, without reading a snapshot."""
    return files.sizes if isinstance(files, Snapshot) else {path: len(data) for path, data in files.items()}


def write_snapshot(files: Mapping[str, bytes], *, exact: bool = False) -> Snapshot:
    """A new copy. With `exact`, raise FileExistsError if the disk takes two of the names for one."""
    home = _Home.current()
    snapshot = Snapshot(home.folder / secrets.token_hex(16), dict(sizes_of(files)), home.hides_reads)
    weakref.finalize(snapshot, home.remove, snapshot.folder)
    snapshot.folder.mkdir()
    for path, data in files.items():
        if "/" in path:
            (snapshot.folder / path).parent.mkdir(parents=True, exist_ok=True)
        with (snapshot.folder / path).open("xb" if exact else "wb") as file:
            file.write(data)
    if home.hides_reads:
        for written in (snapshot.folder, *snapshot.folder.rglob("*")):
            _postdate(written)
    return snapshot


def on_disk(files: Mapping[str, bytes]) -> Mapping[str, bytes]:
    """The same files as a snapshot, or as they are if the disk cannot hold them."""
    if not isinstance(files, Snapshot):
        with suppress(OSError, UnicodeError):
            return write_snapshot(files, exact=True)
    return files


def on_disk_if_large(files: Mapping[str, bytes]) -> Mapping[str, bytes]:
    return on_disk(files) if sum(sizes_of(files).values()) > LARGE_BYTES else files


def _postdate(path: Path) -> None:
    now = time.time()
    os.utime(path, (now + _ACCESS_TIME_AHEAD, now))


class _Home:
    """The folder of one process's snapshots. It goes with the last of them, or when the process is killed."""

    _homes: ClassVar["weakref.WeakValueDictionary[int, _Home]"] = weakref.WeakValueDictionary()
    _lock = threading.Lock()

    @classmethod
    def current(cls) -> "_Home":
        with cls._lock:
            if (home := cls._homes.get(os.getpid())) is None:
                home = cls._homes[os.getpid()] = _Home()
            return home

    def __init__(self) -> None:
        self._owner = os.getpid()
        self.folder = Path(tempfile.gettempdir()).resolve() / f"arena-{secrets.token_hex(8)}"
        weakref.finalize(self, _close_home, self._owner, self.folder, _start_janitor(self.folder))
        self.folder.mkdir(0o700)  # only now, or a kill could leave it without its janitor
        test = self.folder / "read-me"
        test.write_bytes(b"once")
        _postdate(test)
        before = test.stat().st_atime_ns
        test.read_bytes()
        self.hides_reads = test.stat().st_atime_ns == before

    def remove(self, folder: Path) -> None:
        if os.getpid() == self._owner:  # and not a fork of it
            shutil.rmtree(folder, ignore_errors=True)


def _start_janitor(folder: Path) -> "subprocess.Popen[bytes] | None":
    """A shell that removes the folder once its input closes. Its own session outlives a kill of our group."""
    if sys.platform != "win32":
        with suppress(OSError):
            return subprocess.Popen(
                ["/bin/sh", "-c", 'read -r _; rm -rf -- "$0"', folder],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd="/",
                start_new_session=True,
            )
    return None


def _close_home(owner: int, folder: Path, janitor: "subprocess.Popen[bytes] | None") -> None:
    if os.getpid() == owner:
        shutil.rmtree(folder, ignore_errors=True)
        if janitor:
            janitor.kill()
            janitor.communicate()
