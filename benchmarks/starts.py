"""What it costs to start bots: with a heavy library, with large files, and to start and close a run.

python -m benchmarks.starts [--only library|large|run] [--arena COMMAND]

It needs Linux, scikit-learn and an idle machine. `--arena` measures another installation.
"""

import argparse
import os
import random
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from statistics import median

import psutil

from benchmarks.cost import Cost, cost_of

RANDOM = "import random\n\ndef choose(view):\n    return random.choice(view.legal)\n"
SWISS = "--format swiss --rounds 4 --deals 60 --players 2-3 --workers 1"
LARGE_MB = 45


def run(arena: str, folder: Path, options: str) -> Cost:
    """The bots of `folder`, with a new database."""
    with tempfile.TemporaryDirectory(dir=folder.parent) as results:
        return cost_of(
            arena, "run", folder, "--db", f"{results}/a.db", "--no-site", "--seed", 1, *options.split()
        )


def field(folder: Path, count: int, code: str) -> Path:
    for number in range(count):
        (folder / f"b{number}").mkdir(parents=True)
        (folder / f"b{number}" / "bot.py").write_text(f"# {number}\n{code}")
    return folder


def library(arena: str, scratch: Path) -> None:
    heavy = "from sklearn.ensemble import RandomForestClassifier\n"
    fields = field(scratch / "plain", 6, RANDOM), field(scratch / "heavy", 6, heavy + RANDOM)
    turns = [[run(arena, folder, SWISS) for folder in fields] for _ in range(2)]
    for clock in ("seconds", "cpu_seconds"):
        without, with_it = (min(getattr(cost, clock) for cost in costs) for costs in zip(*turns, strict=True))
        print(
            f"Six bots in Swiss, {clock}: {without:.1f}, and {with_it:.1f} with scikit-learn."
            f" Ratio {with_it / without:.2f} (target: at most 2)"
        )


def large(arena: str, scratch: Path) -> None:
    folder = field(scratch / "large", 10, RANDOM)
    for bot in folder.iterdir():
        (bot / "weights.bin").write_bytes(random.Random(bot.name).randbytes(LARGE_MB * 10**6))
    temp = scratch / "temp"
    temp.mkdir()
    os.environ["TMPDIR"] = str(temp)
    for workers in (1, 2):
        peaks, done = [(0, 0)], threading.Event()
        watcher = threading.Thread(target=sample, args=(temp, peaks, done), daemon=True)
        watcher.start()
        cost = run(arena, folder, f"--players 2 --deals 2 --workers {workers}")
        done.set()
        watcher.join()
        memory, files = (max(column) / 1e6 for column in zip(*peaks, strict=True))
        print(
            f"Ten bots of {LARGE_MB} MB, --workers {workers}: {cost.seconds:.1f} s, largest process"
            f" {cost.peak_bytes / 1e6:.0f} MB, all processes {memory:.0f} MB, temporary files {files:.0f} MB"
        )
    del os.environ["TMPDIR"]


def sample(temp: Path, peaks: list[tuple[int, int]], done: threading.Event) -> None:
    """Our children's memory, with shared pages counted once, and the bytes under `temp`."""
    while not done.wait(0.1):
        with suppress(OSError, psutil.Error):  # things come and go as we look
            memory = sum(child.memory_full_info().pss for child in psutil.Process().children(recursive=True))
            peaks.append((memory, sum(path.stat().st_size for path in temp.rglob("*") if path.is_file())))


def start_and_close(arena: str, scratch: Path) -> None:
    folder = field(scratch / "two", 2, RANDOM)
    costs = [run(arena, folder, "--game steal-the-pile --players 2 --deals 1 --workers 1") for _ in range(7)]
    wall, cpu = median(cost.seconds for cost in costs), median(cost.cpu_seconds for cost in costs)
    print(f"A run of two games: {wall:.2f} s, and {cpu:.2f} s of CPU time")


def main() -> None:
    parts = {"library": library, "large": large, "run": start_and_close}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--arena", default=str(Path(sys.executable).with_name("arena")))
    arguments = parser.parse_args()
    for name, part in parts.items():
        if arguments.only in (None, name):
            with tempfile.TemporaryDirectory() as scratch:
                part(arguments.arena, Path(scratch))


if __name__ == "__main__":
    main()
