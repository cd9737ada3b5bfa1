"""Nothing that enters a bot destroys anybody's work."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import arena
from arena.entries.check import Report
from arena.entries.field import enter, go_back
from arena.sources.find import find_bots
from arena.sources.intake import read_upload
from arena.store.database import writing
from arena.store.versions import require_author
from tests.desk import SMALL
from tests.entries.files import BROKEN, bot, notebook, zipped


@pytest.fixture(autouse=True)
def _short_checks(monkeypatch):
    monkeypatch.setattr("arena.entries.check._STRENGTH_DEALS", 1)


def upload(name, files):
    """Enter a bot as the server does, once it has passed."""
    with writing(create=True) as database:
        enter(database, read_upload(f"{name}.zip", zipped(files)), Report(name, []))


def tree(path):
    """All that is at a path, links included."""
    if path.is_symlink():
        return str(path.readlink())
    return {child.name: tree(child) for child in path.iterdir()} if path.is_dir() else path.read_bytes()


def kept(said):
    return {Path(place).name: tree(Path(place)) for place in re.findall(r"is kept as (.*)\.\n", said)}


FOLDER = {"bot.py": bot(1), "lib/data": "", "other": ""}
# What was done by hand in ./bots, to a folder `ada` that was a version.
WORK = {
    "repository": "mkdir ada/.git && echo main > ada/.git/HEAD",
    "secret": "echo key > ada/lib/.env",
    "typo": "echo 'def (' >> ada/bot.py",
    "edit that was never checked": "echo 1 > ada/lib/data",
    "empty folder": "mkdir ada/plans",
    "environment": "mkdir ada/venv && touch ada/venv/pyvenv.cfg",
    "link inside": "ln -sf lib/data ada/other",
    "link": "mv ada ../mine && ln -s ../mine ada",
    "link to nothing": "rm -r ada && ln -s ../gone.py ada.py",
    "file with a typo": "rm -r ada && echo 'def (' > ada.py",
    "torn zip": "rm -r ada && echo PK > ada.zip",
}


@pytest.mark.parametrize("work", WORK)
def test_an_upload_keeps_what_no_version_stores(desk, caplog, work):
    upload("ada", FOLDER)
    subprocess.run(WORK[work], shell=True, cwd="bots", check=True)
    before = tree(Path("bots"))
    upload("ada", {"bot.py": bot(2)})
    assert kept(caplog.text) == before
    roster = find_bots([])
    assert ([entry.path.name for entry in roster.entries], roster.refused, roster.notes) == (
        ["ada.py"],
        {},
        [],
    )
    assert Path("bots/ada.py").read_text() == bot(2)


def test_namesakes_and_a_notebook_s_prose_are_kept(desk, caplog):
    upload("ada", {"bot.py": bot(1)})
    desk.write("bots/Ada.py", bot("another Ada"))
    upload("ada", {"bot.py": bot(2)})
    Path("bots/ada.py").unlink()
    desk.write("bots/ada.ipynb", notebook(bot(1)))
    upload("ada", {"bot.py": bot(3)})
    assert kept(caplog.text) == {
        "Ada.py": bot("another Ada").encode(),
        "ada.ipynb": notebook(bot(1)).encode(),
    }


def test_a_version_is_not_kept_twice(desk, caplog):
    for files in (FOLDER, {"bot.py": bot(2)}, {"mine.py": bot(3), "data": ""}, {"bot.wasm": "x"}, FOLDER):
        upload("ada", files)
    assert (os.listdir("bots"), caplog.text) == (["ada"], "")  # noqa: PTH208


@pytest.mark.slow
@pytest.mark.parametrize(
    "line", ["submit new/ada.py --replace", "submit ada@1 --replace", "import new", "import old"]
)
def test_each_command_says_where_it_has_kept_things(desk, line):
    upload("ada", {"bot.py": bot(0)})
    upload("ada", FOLDER)
    desk.write("old/ada.py", bot(0))
    desk.write("new/ada.py", bot(2))
    desk.write("bots/ada/bot.py", BROKEN)
    desk.write("bots/ada/.env", "secret")
    before = tree(Path("bots"))
    assert kept(desk(line).err) == before


@pytest.mark.slow
def test_a_working_copy_that_is_submitted_stays_where_it_is(desk):
    for path, content in (FOLDER | {".git/HEAD": "main"}).items():
        desk.write(f"bots/ada/{path}", content)
    before = tree(Path("bots"))
    assert arena.submit_bot("bots/ada", replace=True)["version"] == 1
    assert tree(Path("bots")) == before


@pytest.mark.slow
def test_what_is_kept_is_out_of_reach_of_bots_other_users_and_git(desk):
    upload("ada", FOLDER)
    desk.write("bots/ada/.env", "secret")
    upload("ada", {"bot.py": bot(2)})
    (secret,) = desk.folder.glob("bots/*/*/ada/.env")
    assert secret.parents[2].stat().st_mode & 0o077 == 0
    desk.write("bots/spy.py", f"open({str(secret)!r})\n{bot(3)}")
    desk(f"run bots greedy {SMALL}")
    (spy,) = desk("standings --json").json["excluded"]
    assert spy["bot"] == "spy" and "PermissionError" in spy["reason"]
    listed = subprocess.check_output("git init -q && git ls-files -o --exclude-standard bots", shell=True)
    assert listed.split() == [b"bots/ada.py", b"bots/spy.py"]


def test_a_failed_write_puts_everything_back(desk, monkeypatch):
    upload("ada", FOLDER)
    desk.write("bots/ada/.env", "secret")
    before = tree(Path("bots/ada"))
    monkeypatch.setattr(Path, "replace", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        upload("ada", {"bot.py": bot(2)})
    assert tree(Path("bots/ada")) == before


def test_a_rename_keeps_a_namesake_that_is_in_its_way(desk):
    desk.write("roster.csv", "name,id,alias\nJo Ng,1,Ada\n")
    desk("invite --roster roster.csv")
    upload("Ada", {"bot.py": bot(1)})
    desk.write("bots/ADA.py", bot("another"))
    desk.write("roster.csv", "name,id,alias\nJo Ng,1,ADA\n")
    assert kept(desk("invite --roster roster.csv").err) == {"ADA.py": bot("another").encode()}
    assert Path("bots/ADA.py").read_text() == bot(1)


def test_a_folder_that_has_gone_is_not_made_again(desk):
    upload("ada", {"bot.py": bot(1)})
    upload("bo", {"bot.py": bot(2)})
    desk.write("new/cy.py", bot(3))
    desk.write("roster.csv", "name,alias\nada,otter\n")
    shutil.move("bots", "moved")
    for line in ("submit new/cy.py", "submit ada@1 --replace", "import new", "import new --dry-run"):
        desk.refuses(line, 1, "There is no folder", "2 bots", "Put it back")
    assert "Put it back" in desk("invite --roster roster.csv", 1).err
    with pytest.raises(arena.ArenaError, match="Put it back"):
        upload("cy", {"bot.py": bot(3)})
    with writing() as database, pytest.raises(arena.ArenaError, match="Put it back"):
        go_back(database, require_author(database, "ada"), 1)
    assert not Path("bots").exists()
    assert desk.sql("SELECT name, current FROM author") == [("ada", 1), ("bo", 1)]

    Path("bots").mkdir()  # as the message says
    upload("cy", {"bot.py": bot(3)})
