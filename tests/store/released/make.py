"""Write the sample of the current format version: `python tests/store/released/make.py`.

Run it once, when a version is released. A released sample must never change.
"""

import json
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import chdir, closing
from pathlib import Path

import arena
from arena.store.migrations import VERSION

BOTS = {
    "ada/bot.py": "import helper\nprint('hello from ada')\nchoose = helper.choose\n",
    "ada/helper.py": "def choose(view):\n    return view.legal[-1]\n",
    "bo.py": "def choose(view):\n    return view.legal[0]\n",
    "flaky.py": "def choose(view):\n    1 / (2 - view.round)\n    return view.legal[0]\n",
    "broken.py": "def choose(",
}
# What a run leaves when it is stopped after the first round.
STOP_HALF = """
PRAGMA foreign_keys = ON;
DELETE FROM game WHERE tournament_id = 2 AND swiss_round = 2;
DELETE FROM batch WHERE swiss_round = 2 AND division_id IN (SELECT id FROM division WHERE tournament_id = 2);
DELETE FROM output WHERE tournament_id = 2 AND first_game > 0;
UPDATE tournament SET finished_at = NULL, games_played = games_played / 2 WHERE id = 2;
VACUUM;
"""

# Whose output must hold in every later release.
COMMANDS = ("versions", "standings graded", "standings ladder", "standings --season autumn")


def add_a_course(db):
    """Authors with versions, a link, a gauntlet, a season and a ladder."""
    small = {"game": "steal-the-pile", "players": 2, "db": db}
    for index in (0, -1):
        Path("cy.py").write_text(f"def choose(view):\n    return view.legal[{index}]\n")
        arena.submit_bot("cy.py", replace=True, db=db)
    arena.invite(["cy"], url="https://example.org", db=db)
    arena.run_tournament("cy", against="greedy", name="graded", season="autumn", deals=2, **small)
    arena.run_ladder(precision=200, **small)
    command = [sys.executable, "-m", "arena"]
    lines = [f"{line} --json" for line in COMMANDS]
    return {
        line: json.loads(subprocess.check_output([*command, *line.split(), "--db", db])) for line in lines
    }


if __name__ == "__main__":
    sample = Path(__file__).resolve().with_name(f"v{VERSION}.db")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        bots, db = Path("inbox"), Path("arena.db")
        for name, code in BOTS.items():
            (bots / name).parent.mkdir(parents=True, exist_ok=True)
            (bots / name).write_text(code)
        small = {"deals": 1, "option": {"limit": 3}, "db": db}
        standings = arena.run_tournament(bots, name="whole", players=4, **small)
        arena.run_tournament(bots, name="half", players=2, format="swiss", rounds=2, **small)
        export, resumed = (list(arena.read_games(name, db=db)) for name in ("whole", "half"))
        for move in (move for game in resumed for move in game["moves"]):
            del move["cpu_us"]
        commands = add_a_course(db)
        with closing(sqlite3.connect(db)) as sql:
            sql.executescript(STOP_HALF)
        with sample.open("xb") as file:
            file.write(db.read_bytes())
    expected = {"standings": standings, "export": export, "resumed": resumed, "commands": commands}
    sample.with_suffix(".json").write_text(json.dumps(expected, separators=(",", ":")) + "\n")
