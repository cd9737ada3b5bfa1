"""The time and memory that reading the standings of 1,000 bots takes.

python -m benchmarks.standings [--format swiss|round-robin] [--bots N] [--beside PROGRAM]

Only the reading is measured, so the places are drawn from ratings and every game has the same moves.
--beside names an earlier release's `arena`, to measure on the same tournament and to compare its JSON.
"""

import argparse
import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from itertools import combinations
from pathlib import Path

from benchmarks.cost import cost_of

ARENA = [sys.executable, "-m", "arena"]
SWISS_ROUNDS = 10


def make(program: list[str], folder: Path, bots: int, swiss: bool) -> None:
    """Play a tournament of two, and then widen it."""
    seed = "run greedy random --game steal-the-pile --players 2 --deals 1 --seed 0 --no-site"
    subprocess.run([*program, *seed.split()], cwd=folder, check=True, capture_output=True)
    random.seed(0)
    ratings, field = [random.gauss(0, 100) for _ in range(bots)], list(range(bots))
    shuffled = [random.sample(field, bots) for _ in range(SWISS_ROUNDS)]
    rounds = (
        [list(zip(each[::2], each[1::2], strict=False)) for each in shuffled]
        if swiss
        else [list(combinations(field, 2))]
    )

    def games():
        for swiss_round, tables in enumerate(rounds, 1):
            for table, pair in enumerate(tables, 1):
                for first, second in (pair, pair[::-1]):
                    wins = random.random() < 1 / (1 + 10 ** ((ratings[second] - ratings[first]) / 400))
                    yield swiss_round, table, f"[{first},{second}]", "[1,2]" if wins else "[2,1]"

    with closing(sqlite3.connect(folder / "results/arena.db")) as sql, sql:
        for table in ("entrant", "game", "move"):
            sql.execute(f"CREATE TEMP TABLE old_{table} AS SELECT * FROM {table}")
            sql.execute(f"DELETE FROM {table}")
        kept = "tournament_id, sha256, main, games, benched, hears_game_over, output_kept, output_dropped"
        sql.executemany(
            f"INSERT INTO entrant (number, name, {kept}) SELECT ?, ?, {kept} FROM old_entrant LIMIT 1",
            ((bot, f"bot-{bot}") for bot in field),
        )
        kept = "tournament_id, deal, rules_version, shuffles, scores, digest"
        sql.executemany(
            f"INSERT INTO game (number, swiss_round, table_number, seats, places, {kept})"
            f" SELECT ?, ?, ?, ?, ?, {kept} FROM old_game LIMIT 1",
            ((number, *game) for number, game in enumerate(games(), 1)),
        )
        if swiss:  # a round robin would have 48 million moves, so its site is not measured
            sql.execute(
                "INSERT INTO move SELECT game.id, old.number, seat, phase, move, cpu_us"
                " FROM game, old_move AS old WHERE old.game_id = (SELECT id FROM old_game LIMIT 1)"
            )
        size = 2 * len(rounds[0])
        if sql.execute("SELECT 1 FROM sqlite_master WHERE name = 'pairing'").fetchone():  # an older release's
            table, columns, values = "pairing", "", ""
        else:
            table, columns = "batch", ", first_game, games, deals, same_deals, finished"
            values = f", 1 + (?1 - 1) * {size}, {size}, 1, 0, 1"
        sql.execute(f"DELETE FROM {table}")
        sql.executemany(
            f"INSERT INTO {table} (division_id, swiss_round, tables{columns})"
            f" SELECT id, ?1, ?2{values} FROM division",
            ((number, json.dumps(tables)) for number, tables in enumerate(rounds, 1)),
        )
        design = "Swiss" if swiss else "every group"
        shape = design, json.dumps(field), len(rounds), len(rounds[0])
        sql.execute("UPDATE division SET design = ?, bots = ?, rounds = ?, tables = ?", shape)
        sql.execute("UPDATE tournament SET games_played = (SELECT count(*) FROM game)")
        sql.execute("UPDATE tournament SET format = ?", ["swiss" if swiss else "round-robin"])


def holds(new: object, old: object) -> bool:
    """Whether `new` is `old`, but for keys that it adds."""
    if isinstance(new, dict) and isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(new, list) and isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def measure(scratch: Path, bots: int, swiss: bool, beside: str | None, commands: list[str]) -> None:
    programs = ({"earlier": [beside]} if beside else {}) | {"this": ARENA}
    first, *others = (scratch / name for name in programs)
    first.mkdir()
    # In a process of its own, as a child's peak memory starts from its parent's.
    if not os.fork():
        make(programs[first.name], first, bots, swiss)
        os._exit(0)
    os.wait()
    for folder in others:
        shutil.copytree(first, folder)
    for name, program in programs.items():
        cost_of(*program, "list", folder=scratch / name)  # which migrates
        for command in commands:
            cost = cost_of(*program, *command.split(), folder=scratch / name)
            print(
                f"{name:<8} {command:<28} {cost.cpu_seconds:5.1f} s CPU, {cost.peak_bytes / 1e6:5.0f} MB",
                flush=True,
            )
    texts = [
        subprocess.check_output([*it, "standings", "--json"], cwd=scratch / name)
        for name, it in programs.items()
    ]
    print(f"{len(texts[-1]) / 1e6:.0f} MB of JSON")
    if beside:
        print(f"The same, but for new keys: {'yes' if holds(*map(json.loads, texts[::-1])) else 'NO'}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--format", choices=("swiss", "round-robin"), default="swiss")
    parser.add_argument("--bots", type=int, default=1000)
    parser.add_argument("--beside", metavar="PROGRAM")
    parser.add_argument(
        "commands", nargs="*", default=["standings --json", "standings"], help="such as 'publish'"
    )
    given = parser.parse_args()
    os.environ.pop("ARENA_DB", None)
    with tempfile.TemporaryDirectory() as folder:
        measure(Path(folder), given.bots, given.format == "swiss", given.beside, given.commands)
