import subprocess
import sys

import pytest

from tests.desk import ANY_LEGAL, SMALL

MISTAKES = {
    "run absent.py greedy": "no file or folder absent.py",
    "run gredy random": "Did you mean 'greedy'",
    "run ada.py": "at least two bots",
    "run ada.py other/ADA.py": "Two bots are called",
    "run greedy greedy": "Two bots are called",
    "run other/Greedy.py ada.py": "belongs to a house bot",
    "run notes.txt greedy": "a bot is a .py file",
    "run empty greedy": "no bots in empty",
    "run broken.py greedy": "two usable bots",
    "run --game poker": "poker",
    "run --players 13": "13",
    "run --players 1": "1 players",
    "run --players 4-2": "'4-2'",
    "run --players 2-999999999": "999999999",
    "run --game pili-pili --players 9": "2 to 8",
    "run --format swis": "Did you mean 'swiss'",
    "run --rounds 3": "--format swiss",
    "run --deals 0": "deals",
    "run --workers 0": "workers",
    "run --move-time nan": "move-time",
    "run --time-bank -1": "time-bank",
    "run --memory 1": "memory",
    "run --option mission=none": "Did you mean 'missions'",
    "run --option limit=51": "1 to 50",
    "run --option limit": "KEY=VALUE",
    "run --name ''": "1 to 64 characters",
    "run --seed ''": "seed",
    "run --site x --no-site": "cannot go together",
    "run --config absent.toml": "absent.toml",
    "standings --json --csv": "cannot go together",
    "replay seven": "17 or spring:17",
    "play poker": "poker",
    "play pili-pili --seat 4": "no seat 4",
    "new greedy": "house bot",
    "new ada": "already exists",
    "submit absent.zip": "absent.zip",
}


@pytest.mark.slow
@pytest.mark.parametrize("line", MISTAKES)
def test_a_mistake_gets_one_clear_message_and_changes_nothing(desk, line):
    for path in ("ada.py", "other/ADA.py", "other/Greedy.py", "notes.txt"):
        desk.write(path, ANY_LEGAL)
    desk.write("broken.py", "def choose(")
    (desk.folder / "empty").mkdir()
    desk.refuses(line, 2, MISTAKES[line])


@pytest.mark.parametrize(
    "line", ["standings", "export", "verify", "resume", "replay 1", "logs a", "delete a"]
)
def test_a_missing_database_is_named_and_not_made(desk, line):
    desk.refuses(line, 1, "no database at results/arena.db")


@pytest.mark.slow
def test_a_taken_name_is_refused_and_dates_are_numbered(desk):
    desk(f"run random greedy {SMALL} --name Spring")
    desk.refuses(f"run random greedy {SMALL} --name spring", 2, "already a tournament")
    desk.refuses("standings sprung", 2, "Did you mean 'Spring'")
    for _ in range(2):
        desk(f"run random greedy {SMALL}")
    assert len({name for (name,) in desk.sql("SELECT name FROM tournament")}) == 3


def test_help_loads_no_heavy_library():
    code = "import sys, arena.cli; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.split()
    assert "click" in loaded
    assert not {"numpy", "sqlalchemy", "rich", "jinja2", "msgspec", "networkx", "alembic"} & set(loaded)
