"""What one command costs in time and memory."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_bytes: int  # of the largest process


def cost_of(*command: object, folder: Path | None = None) -> Cost:
    """If the command fails, the benchmark ends with its message."""
    started = time.perf_counter()
    with tempfile.TemporaryFile() as notes:
        process = subprocess.Popen(
            list(map(str, command)), cwd=folder, stdout=subprocess.DEVNULL, stderr=notes
        )
        _, process.returncode, usage = os.wait4(process.pid, 0)
        if process.returncode:
            notes.seek(0)
            sys.exit(notes.read().decode())
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, peak)
