"""This version beside another: do they play the same games, and as fast? It needs Linux.

python -m benchmarks.versions /path/to/another/bin/arena
"""

import compileall
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.cost import Cost, cost_of

OURS = Path(sys.executable).with_name("arena")
ROUNDS = 3
DEALS = {"steal-the-pile": 1300, "pili-pili": 900}  # about 250,000 moves
PLAIN = "import random\n\ndef choose(view):\n    return random.choice(view.legal)\n"
CLUMSY = PLAIN.replace("return", "view.sample()\n    return -1 if random.random() < 0.01 else")


def run(arena: Path, home: Path, arguments: str) -> tuple[Cost, Path]:
    """What a whole tournament cost, and its database."""
    db = Path(tempfile.mkdtemp(dir=home), "arena.db")
    flags = f"{arguments} --seed same --name same --workers 1 --no-site".split()
    return cost_of(arena, "run", *flags, "--db", db, folder=home), db


def export(arena: Path, db: Path) -> list[dict[str, Any]]:
    """Without the timings."""
    lines = subprocess.run([arena, "export", "--db", db], check=True, capture_output=True).stdout
    games = [json.loads(line) for line in lines.splitlines()]
    for move in (move for game in games for move in game["moves"]):
        del move["cpu_us"]
    return games


def main(other: Path, home: Path) -> None:
    (home / "clumsy.py").write_text(CLUMSY)
    field = "clumsy.py random greedy counter --players all --deals 2"
    ours, theirs = (export(arena, run(arena, home, field)[1]) for arena in (OURS, other))
    same = sum(one == another for one, another in zip(ours, theirs, strict=True))
    print(
        f"{same} of {len(ours)} games are the same; {sum(bool(game['faults']) for game in ours)} have faults"
    )

    for number in range(4):
        (home / f"bot{number}.py").write_text(f"# Bot {number}\n{PLAIN}")
    for game, deals in DEALS.items():
        table = f"bot0.py bot1.py bot2.py bot3.py --game {game} --players 4 --deals {deals}"
        # A shared machine's speed drifts, so they take turns.
        pairs = [(run(OURS, home, table)[0], run(other, home, table)[0]) for _ in range(ROUNDS)]
        for clock in ("seconds", "cpu_seconds"):
            ratios = [getattr(its, clock) / getattr(our, clock) for our, its in pairs]
            spread = f"{min(ratios):.2f} to {max(ratios):.2f}"
            print(f"{game}, by {clock}: {median(ratios):.2f} times its rate ({spread})", flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    compileall.compile_dir(Path(__file__).parents[1] / "arena", quiet=1)  # as pip does on installing
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]).absolute(), Path(folder))
