"""Reading another process's CPU time and state from the operating system."""

import ctypes
import os
import re
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Protocol, TypeVar

T = TypeVar("T")

_libc = ctypes.CDLL(None) if sys.platform == "linux" else None


class Probe(Protocol):
    """Each call raises OSError once the process is gone."""

    cpu_ns: Callable[[], int]  # all threads

    def threads(self) -> int: ...

    def memory_mb(self) -> float:
        """What is resident."""

    def is_asleep(self) -> bool:
        """Is it neither running nor waiting for a core?"""


def probe(pid: int) -> Probe:
    return LinuxProbe(pid) if sys.platform == "linux" else PortableProbe(pid)


def is_visible(pid: int) -> bool:
    return sys.platform != "linux" or os.access(f"/proc/{pid}/stat", os.R_OK)


def peak_address_space_mb(pid: int) -> float:
    """On Linux. It is 0 once the process has ended."""
    peak = re.search(rb"^VmPeak:\s*(\d+)", Path(f"/proc/{pid}/status").read_bytes(), re.MULTILINE)
    return int(peak[1]) / 1024 if peak else 0


def queued_seconds(pid: int) -> float:
    """How long that process and this thread have waited for a core so far. Only Linux tells."""
    total = 0
    with suppress(OSError):
        for task in (Path("/proc/thread-self"), *Path(f"/proc/{pid}/task").iterdir()):
            total += int(_fields(task / "schedstat")[1])
    return total / 1e9


class LinuxProbe:
    def __init__(self, pid: int) -> None:
        clock = ctypes.c_int()
        assert _libc is not None
        if error := _libc.clock_getcpuclockid(pid, ctypes.byref(clock)):
            raise OSError(error, os.strerror(error))
        self.cpu_ns: Callable[[], int] = partial(time.clock_gettime_ns, clock.value)
        self._stat, self._tasks = f"/proc/{pid}/stat", f"/proc/{pid}/task"

    def threads(self) -> int:
        # The folder has a link for each, beside its own two. That is far cheaper than reading a file.
        return os.stat(self._tasks).st_nlink - 2  # noqa: PTH116

    def memory_mb(self) -> float:
        return int(_fields(self._stat)[21]) * os.sysconf("SC_PAGESIZE") / 2**20

    def is_asleep(self) -> bool:
        return all(_fields(task / "stat")[0] != b"R" for task in Path(self._tasks).iterdir())


def _fields(stat: Path | str) -> list[bytes]:
    """The fields of a `stat` file that follow the program's name."""
    file = os.open(stat, os.O_RDONLY)
    try:
        return os.read(file, 1024).rpartition(b")")[2].split()
    finally:
        os.close(file)


class PortableProbe:
    def __init__(self, pid: int) -> None:
        import psutil

        self._gone = psutil.Error
        self._pid = pid
        self._seen_ns = 0
        self.cpu_ns: Callable[[], int] = self._cpu_ns
        try:
            self._process = psutil.Process(pid)
        except psutil.Error as error:
            raise ProcessLookupError(pid) from error

    def _cpu_ns(self) -> int:
        times = self._ask(self._process.cpu_times)
        return int((times.user + times.system) * 1e9)

    def threads(self) -> int:
        return self._ask(self._process.num_threads)

    def memory_mb(self) -> float:
        return self._ask(self._process.memory_info).rss / 2**20

    def _ask(self, question: Callable[[], T]) -> T:
        try:
            return question()
        except self._gone as error:
            raise ProcessLookupError(self._pid) from error

    def is_asleep(self) -> bool:
        # Not every system tells who waits for a core, so asleep means that its clock stood still.
        before, self._seen_ns = self._seen_ns, self._cpu_ns()
        return before == self._seen_ns
