"""What `tune` finds: for planted values, for a seed that changes no strength, and for `counter`.

python -m benchmarks.tuning planted|counter [SECONDS]
python -m benchmarks.tuning seed [RUNS]
"""

import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from arena.api.tuning import tune_bot
from arena.cli.tuning import print_tuning
from arena.files import resource

# The further its constants are from 0.7, 3 and 6, the more of its moves are random. In Pili Pili each
# tenth of them costs about 0.04 of its share. In Steal the Pile a few cost nothing, so no values are best.
PLANTED = f"""\
{resource("bots/greedy.py").read_text()}
import random

A = 0.1
B: float = 9.0
C = 1
greedy = choose


def choose(view):
    miss = abs(A - 0.7) + abs(B - 3) / 10 + abs(C - 6) / 10
    return random.choice(view.legal) if random.random() < miss else greedy(view)
"""
# Every seed plays differently, and none plays better.
SEEDED = """\
import random

SEED = 0
dice = random.Random(SEED)


def choose(view):
    return dice.choice(view.legal)
"""
STEAL: dict[str, Any] = {"game": "steal-the-pile", "players": 2}


def planted(folder: Path, seconds: int = 120) -> None:
    (bot := folder / "planted.py").write_text(PLANTED)
    ranges = {"A": (0.0, 1.0), "B": (0.0, 10.0), "C": (0, 10)}
    rules: dict[str, Any] = {"game": "pili-pili", "players": 2}
    print_tuning(tune_bot(bot, ranges, against="greedy", duration=seconds, out=folder / "tuned.py", **rules))


def seed(folder: Path, runs: int = 200) -> None:
    (bot := folder / "seeded.py").write_text(SEEDED)
    results = (
        tune_bot(bot, "SEED=1:1000000", duration=1, out=folder / f"{run}.py", seed=run, workers=1, **STEAL)
        for run in range(runs)
    )
    print(dict(Counter(result["verdict"] for result in results)))


def counter(folder: Path, seconds: int = 120) -> None:
    for game, ranges in {
        "steal-the-pile": {"TAKEN_LATER": (0.0, 1.0), "TAKEN_BACK": (0.0, 1.0)},
        "pili-pili": {"CONTROL": (0.5, 4.0), "PURPOSE": (0.0, 1.0)},
    }.items():
        print_tuning(
            tune_bot("counter", ranges, duration=seconds, out=folder / f"{game}.py", game=game, players=2)
        )


if __name__ == "__main__":
    with TemporaryDirectory() as temp:
        {"planted": planted, "seed": seed, "counter": counter}[sys.argv[1]](
            Path(temp), *map(int, sys.argv[2:])
        )
