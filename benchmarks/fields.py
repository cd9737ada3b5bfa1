"""What real fields cost: thinking, heavy, wide and flaky. It needs Linux and scikit-learn.

python -m benchmarks.fields [--only class|imports|wide|estimate|hangs]
"""

import argparse
import compileall
import json
import re
import sqlite3
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from benchmarks.bare_referee import cpu_a_move
from benchmarks.cost import Cost, cost_of
from benchmarks.speed import ARENA, BOTS, show

PLAIN = BOTS["plain"]
HEAVY = "from sklearn.ensemble import RandomForestClassifier\n"
# The choice is made within the 1 ms, so that none of `choose` is counted as the referee's time.
THINKER = """\
import random
from time import process_time

def choose(view):
    end = process_time() + {seconds}
    move = random.choice(view.legal)
    while process_time() < end:
        pass
    return move
"""
HANGER = """\
import random, time

moved = False

def game_over(result):
    global moved
    moved = False

def choose(view):
    global moved
    if not moved and random.random() < {rate}:
        end = time.time() + 30
        while time.time() < end:
            {wait}
    moved = True
    return random.choice(view.legal)
"""
TWO_SEATS = "--game steal-the-pile --players 2"


class Field:
    """A folder of bots, and runs of them."""

    def __init__(self, home: Path, sources: Sequence[str]) -> None:
        self.folder = Path(tempfile.mkdtemp(dir=home))
        (self.folder / "bots").mkdir()
        for number, source in enumerate(sources):
            (self.folder / f"bots/bot-{number:04}.py").write_text(f"# Bot {number}\n{source}")

    def run(self, options: str = "") -> Cost:
        self.db = Path(tempfile.mkdtemp(dir=self.folder)) / "arena.db"
        return cost_of(ARENA, "run", "--db", self.db, *options.split(), folder=self.folder)

    def printed(self, *command: object) -> str:
        line = [ARENA, *map(str, command)]
        return subprocess.run(line, cwd=self.folder, capture_output=True, text=True, check=True).stdout

    def count(self, table: str) -> int:
        with closing(sqlite3.connect(self.db)) as sql:
            return int(sql.execute(f"SELECT count(*) FROM {table}").fetchone()[0])


def a_class(home: Path) -> None:
    print("30 bots that think for 1 ms a move, ten of them with scikit-learn, at the default settings")
    thinker = THINKER.format(seconds=0.001)
    field = Field(home, [HEAVY * (number % 3 == 0) + thinker for number in range(30)])
    for format, games_a_sitting in (("round-robin", 60), ("swiss", 9)):
        cost = field.run(f"--format {format}")
        assert not field.count("fault")
        with closing(sqlite3.connect(field.db)) as sql:
            own = "SELECT count(*) FROM move JOIN game ON game_id = id WHERE seats ->> seat IS NOT NULL"
            thinking = 0.001 * sql.execute(own).fetchone()[0]
        label = f"{format}: {thinking:.0f} of {cost.cpu_seconds:.0f} CPU s in choose"
        show(label, f"{thinking / cost.cpu_seconds:.1%}", "at least 85%")
        bare = sum(cpu_a_move(head + thinker, games_a_sitting) for head in ("", HEAVY, "")) / 3
        show("a bare referee: no sandbox, store or site", f"{0.001 / bare:.1%}")


def imports(home: Path) -> None:
    print("Six bots, Swiss, 4 rounds of 60 deals at 2 and 3 seats, on one worker")
    options = "--format swiss --rounds 4 --deals 60 --players 2,3 --workers 1 --no-site"
    light, heavy = (Field(home, [head + PLAIN] * 6).run(options).seconds for head in ("", HEAVY))
    show(f"scikit-learn / none ({heavy:.1f} and {light:.1f} s)", f"{heavy / light:.2f}", "at most 2")


def wide(home: Path) -> None:
    print("Round robins of random bots at two seats, on one worker")
    per_game = {}
    for size, deals in ((45, 5), (100, 1), (200, 1)):
        field = Field(home, [PLAIN] * size)
        cost = field.run(f"{TWO_SEATS} --deals {deals} --workers 1 --no-site")
        per_game[size] = cost.seconds / field.count("game")
        show(f"{size} bots, {field.count('game'):,} games", f"{cost.seconds:.1f} s")
    show("a game among 100 / among 45", f"{per_game[100] / per_game[45]:.2f}", "at most 1.5")
    show("a game among 200 / among 100", f"{per_game[200] / per_game[100]:.2f}", "at most 1.3")


def estimate(home: Path) -> None:
    print("The time that a dry run gives / the time taken, for Steal the Pile at two seats, with the site")
    for size in (48, 100, 200):
        for kind, head in (("plain", ""), ("scikit-learn", HEAVY)):
            field = Field(home, [head + PLAIN] * size)
            said = re.search(r"time (\d+) (s|min)", field.printed("run", "--dry-run", *TWO_SEATS.split()))
            assert said
            expected, taken = int(said[1]) * (60 if said[2] == "min" else 1), field.run(TWO_SEATS).seconds
            show(
                f"{size} {kind} bots ({expected} and {taken:.0f} s)", f"{expected / taken:.2f}", "0.67 to 1.5"
            )


def hangs(home: Path) -> None:
    print("One bot that hangs and four identical rivals, 1,200 games each, at 0.02 s a move and no bank")
    for rate in (0.01, 0.05, 0.1):
        field = Field(home, [HANGER.format(rate=rate, wait="pass"), *[PLAIN] * 4])
        field.run(f"{TWO_SEATS} --deals 150 --seed 1 --move-time 0.02 --time-bank 0 --no-site")
        rows = json.loads(field.printed("standings", "--json", "--db", field.db))["divisions"][0]["rows"]
        flaky, *rivals = sorted(rows, key=lambda row: row["bot"])
        ratings = [row["rating"] for row in rivals]
        lost = f"{flaky['faults'] / flaky['games']:.1%} lost"
        show(
            f"hangs in {rate:.0%} of its games",
            f"{lost}, rivals within {max(ratings) - min(ratings):.0f} Elo",
        )
    print("What a bot that always hangs adds, at the default settings")
    without = Field(home, [PLAIN] * 4).run().seconds
    for how, wait in (("spinning", "pass"), ("sleeping", "time.sleep(1)")):
        seconds = Field(home, [HANGER.format(rate=1, wait=wait), *[PLAIN] * 3]).run().seconds
        show(how, f"{seconds - without:.0f} s", "under 60")


PARTS = {"class": a_class, "imports": imports, "wide": wide, "estimate": estimate, "hangs": hangs}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--only", choices=PARTS, action="append")
    compileall.compile_dir(Path(__file__).parents[1] / "arena", quiet=1)  # as pip does on installing
    for part in parser.parse_args().only or PARTS:
        with tempfile.TemporaryDirectory() as folder:
            PARTS[part](Path(folder))
