"""Our speed beside a bare pipe and RLCard, as ratios in one run. It needs Linux and an idle machine.

python -m benchmarks.speed [--only rates|wide|growth|playouts|help]
"""

import argparse
import compileall
import sqlite3
import sys
import tempfile
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from benchmarks.cost import Cost, cost_of
from benchmarks.playouts import playout_rate
from benchmarks.rivals import bare_pipe, rlcard_bridge, rlcard_stepped

ARENA = Path(sys.executable).with_name("arena")
ROUNDS = 3
# Deals that make a little over a million moves at one table of four random bots.
MILLION = {"steal-the-pile": 5300, "pili-pili": 3700}
BOTS = {
    "plain": "import random\n\ndef choose(view):\n    return random.choice(view.legal)\n",
    "NumPy": "import numpy, random\n\ndef choose(view):\n    return random.choice(view.legal)\n",
}


@dataclass(frozen=True, order=True)
class Run:
    cost: Cost
    db: Path
    moves: int

    @property
    def rate(self) -> float:
        return self.moves / self.cost.seconds


def run(home: Path, game: str, deals: int, workers: int = 1, field: int = 4, kind: str = "plain") -> Run:
    """A whole `arena run` at four players, with the sandbox on."""
    folder = Path(tempfile.mkdtemp(dir=home))
    (folder / "bots").mkdir()
    for number in range(field):
        (folder / f"bots/bot-{number}.py").write_text(f"# Bot {number}\n{BOTS[kind]}")
    db = folder / "arena.db"
    options = f"--game {game} --players 4 --deals {deals} --workers {workers} --seed bench --no-site"
    cost = cost_of(ARENA, "run", folder / "bots", "--db", db, *options.split())
    with closing(sqlite3.connect(db)) as sql:
        counts = "SELECT (SELECT count(*) FROM move), (SELECT count(*) FROM fault), sandbox FROM tournament"
        moves, faults, sandbox = sql.execute(counts).fetchone()
    assert sandbox and not faults
    return Run(cost, db, moves)


def show(label: str, figure: str, target: str = "") -> None:
    print(f"  {label:44}{figure:>30}  {target}".rstrip(), flush=True)


def rates(home: Path) -> None:
    for game, deals in MILLION.items():
        # A shared machine's speed drifts, so they take turns, and each counts with its median.
        rounds = [
            (
                bare_pipe(),
                run(home, game, deals, 1),
                rlcard_bridge(),
                rlcard_stepped(),
                run(home, game, deals, 2),
            )
            for _ in range(ROUNDS)
        ]
        pipe, one, bridge, stepped, two = (sorted(each)[ROUNDS // 2] for each in zip(*rounds, strict=True))
        assert one.moves >= 10**6
        print(f"{game}, {one.moves:,} moves")
        show("bare pipe", f"{pipe:,.0f} a second")
        show("RLCard bridge", f"{bridge:,.0f} a second")
        show("RLCard bridge, stepped by hand", f"{stepped:,.0f} a second")
        show("one worker", f"{one.rate:,.0f} a second")
        show("two workers", f"{two.rate:,.0f} a second")
        show("one worker / bare pipe", f"{one.rate / pipe:.2f}", "at least 0.3")
        show("one worker / RLCard", f"{one.rate / bridge:.2f}", "at least 1.5")
        show("one worker / RLCard stepped by hand", f"{one.rate / stepped:.2f}")
        show("two workers / one", f"{two.rate / one.rate:.2f}", "at least 1.6")
        show("bytes a move", f"{one.db.stat().st_size / one.moves:.1f}", "at most 50")


def wide(home: Path) -> None:
    for game, deals in MILLION.items():
        narrow = run(home, game, deals)
        print(f"{game}, 40 bots and 16 deals a table, over 4 bots ({narrow.rate:,.0f} a second)")
        for kind in BOTS:
            broad = run(home, game, 16, field=40, kind=kind)
            target = "at least 0.5" * (kind == "plain")
            show(f"{kind} bots, {broad.moves:,} moves", f"{broad.rate / narrow.rate:.2f}", target)


def growth(home: Path) -> None:
    for game, deals in MILLION.items():
        small, large = (run(home, game, deals * times, workers=2) for times in (1, 10))
        print(f"{game}, {large.moves:,} moves over {small.moves:,}")
        costs = {"run": (small.cost, large.cost)}
        for command in ("standings", "export", "verify"):
            costs[command] = (
                cost_of(ARENA, command, "--db", small.db),
                cost_of(ARENA, command, "--db", large.db),
            )
        for command, (less, more) in costs.items():
            time, memory = more.seconds / less.seconds, more.peak_bytes / less.peak_bytes
            label = f"{command} ({more.seconds:.1f} s, {more.peak_bytes / 2**20:.0f} MB)"
            show(label, f"time {time:.1f}, memory {memory:.2f}", "at most 11 and 1.5")


def playouts(home: Path) -> None:
    print("Playouts from view.sample(), at four players")
    for game in MILLION:
        show(game, f"{playout_rate(game, 4):,.0f} a second", "at least 300,000")


def start_up(home: Path) -> None:
    pairs = [(cost_of(sys.executable, "-c", "").seconds, cost_of(ARENA, "--help").seconds) for _ in range(30)]
    bare, ours = map(median, zip(*pairs, strict=True))
    print("Start-up")
    show(
        f"arena --help / python ({ours * 1e3:.0f} and {bare * 1e3:.0f} ms)", f"{ours / bare:.1f}", "at most 5"
    )


PARTS = {"rates": rates, "wide": wide, "growth": growth, "playouts": playouts, "help": start_up}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--only", choices=PARTS, action="append")
    # As pip does on installing. A checkout may never have been compiled.
    compileall.compile_dir(Path(__file__).parents[1] / "arena", quiet=1)
    for part in parser.parse_args().only or PARTS:
        with tempfile.TemporaryDirectory() as folder:
            PARTS[part](Path(folder))
