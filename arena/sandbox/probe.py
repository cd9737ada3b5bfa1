"""Reading another process's CPU time and state from the operating system."""

import ctypes
import os
import re
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple, Protocol

_libc = ctypes.CDLL(None) if sys.platform == "linux" else None


class Usage(NamedTuple):
    threads: int
    memory_mb: float


class Probe(Protocol):
    """Each call raises OSError once the process is gone."""

    cpu_ns: Callable[[], int]  # all threads

    def usage(self) -> Usage: ...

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


class LinuxProbe:
    def __init__(self, pid: int) -> None:
        clock = ctypes.c_int()
        assert _libc is not None
        if error := _libc.clock_getcpuclockid(pid, ctypes.byref(clock)):
            raise OSError(error, os.strerror(error))
        self.cpu_ns: Callable[[], int] = partial(time.clock_gettime_ns, clock.value)
        self._folder = Path(f"/proc/{pid}")
        self._stat = self._folder / "stat"

    def usage(self) -> Usage:
        fields = _fields(self._stat)
        return Usage(int(fields[17]), int(fields[21]) * os.sysconf("SC_PAGESIZE") / 2**20)

    def is_asleep(self) -> bool:
        return all(_fields(task / "stat")[0] != b"R" for task in (self._folder / "task").iterdir())


def _fields(stat: Path) -> list[bytes]:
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
        try:
            times = self._process.cpu_times()
        except self._gone as error:
            raise ProcessLookupError(self._pid) from error
        return int((times.user + times.system) * 1e9)

    def usage(self) -> Usage:
        try:
            return Usage(self._process.num_threads(), self._process.memory_info().rss / 2**20)
        except self._gone as error:
            raise ProcessLookupError(self._pid) from error

    def is_asleep(self) -> bool:
        # Not every system tells who waits for a core, so asleep means that its clock stood still.
        before, self._seen_ns = self._seen_ns, self._cpu_ns()
        return before == self._seen_ns
