"""Every accepted source is kept, and the database follows ./bots."""

import shutil
import sys

import pytest

import arena
from arena.entries import field
from arena.entries.watch import FieldWatch, update_field
from arena.errors import ArenaError
from arena.store.database import writing
from tests.desk import read_settings
from tests.entries.files import BROKEN, bot, zipped

pytestmark = pytest.mark.slow

SMALL = "--game steal-the-pile --players 2 --deals 1 --no-site"


@pytest.fixture(autouse=True)
def _short_checks(monkeypatch):
    monkeypatch.setattr("arena.entries.check._STRENGTH_DEALS", 1)


def history(desk):
    return [(row["author"], row["version"], row["current"]) for row in desk("versions --json").json]


def update(**flags):
    with writing(create=True) as database:
        found = update_field(database, read_settings(**flags), lambda _: None)
        return {author.name: version.number for author, version in found.current}, found.left_out


def test_a_version_plays_duels_and_comes_back(desk):
    desk.write("bots/ada.py", bot("by hand"))
    desk.write("new.zip", zipped({"bot.py": bot("new"), "data": ""}))
    assert "version 2" in desk("submit new.zip --name ada --replace").out
    assert history(desk) == [("ada", 1, False), ("ada", 2, True)]

    desk(f"run ada ada@1 greedy {SMALL} --name both")
    assert desk.sql("SELECT name, version FROM entrant") == [("ada", 2), ("ada@1", 1), ("greedy", None)]
    desk("delete both --yes")
    assert "ada@1" in desk("duel ada@1 ADA@2 --players 2 --max-deals 1").out
    assert desk("check ada@1 --json").json[0]["ok"]

    desk.refuses("submit ada@1", 2, "--replace")
    desk.refuses("submit ada@3 --replace", 2, "no version 3", "latest is 2")
    desk.refuses("check adda@1", 2, "Did you mean 'ada'")
    assert "Checking" not in desk("submit ada@1 --replace").out
    assert {path.name: path.read_text() for path in (desk.folder / "bots").iterdir()} == {
        "ada.py": bot("by hand")
    }
    assert arena.submit_bot("new.zip", name="ada", replace=True)["version"] == 2
    assert "ada@2" in desk("versions ada").out


def test_a_bot_that_is_really_called_so_comes_first(desk):
    desk.write("bots/ada@1.py", bot(1))
    assert [report["bot"] for report in arena.check_bots("ada@1")] == ["ada@1"]
    desk.refuses("check ada@2", 2, "there are no versions")


def test_edits_by_hand_become_versions_and_a_failed_one_is_checked_once(desk):
    with pytest.raises(ArenaError, match="There is no folder"):
        update()
    ada = desk.write("bots/ada.py", bot(1))
    desk.write("bots/bo/bot.py", bot(2))
    assert update() == ({"ada": 1, "bo": 1}, {})

    ada.write_text(BROKEN)
    shutil.rmtree("bots/bo")
    current, left_out = update()
    assert current == {"ada": 1} and "SyntaxError" in left_out["ada"]
    with writing() as database:
        assert FieldWatch(database, read_settings(), print).look() == []
        assert len(FieldWatch(database, read_settings(memory=2048), print).look()) == 1

    ada.write_text(bot(3))
    assert update() == ({"ada": 2}, {})
    ada.write_text(bot(1))
    assert update() == ({"ada": 1}, {})


def test_an_edit_that_is_overtaken_during_its_check_is_not_recorded(desk):
    desk.write("bots/ada.py", bot(1))
    with writing(create=True) as database:
        watch = FieldWatch(database, read_settings(), print)
        ((check, _),) = watch.look()
        assert watch.look() == []
        desk.write("bots/ada.py", bot(2))
        watch.checked(check, field.Report("ada", []))
        assert watch.field().current == [] and len(watch.look()) == 1


KILLED = """
import os, pathlib, sys
from arena.entries import check
from arena.cli import main
check._STRENGTH_DEALS = 1
real = pathlib.Path.replace
def replace(path, target):
    if sys.argv[1] == "after":
        real(path, target)
    os._exit(9)
pathlib.Path.replace = replace
main(sys.argv[2:])
"""


@pytest.mark.parametrize("moment", ["before", "after"])
def test_a_submit_that_is_killed_as_it_writes_loses_nothing(desk, moment):
    desk.write("bots/ada/bot.py", bot(1))
    desk.write("new.py", bot(2))
    desk.spawn(f"{moment} submit new.py --name ada --replace", 9, command=(sys.executable, "-c", KILLED))
    assert update() == ({"ada": 2}, {})
    assert {path.name: path.read_text() for path in (desk.folder / "bots").iterdir()} == {"ada.py": bot(2)}
    assert history(desk) == [("ada", 1, False), ("ada", 2, True)]


def test_a_submit_that_is_killed_as_it_writes_still_keeps_what_no_version_stores(desk):
    desk.write("bots/ada/bot.py", bot(1))
    desk.write("bots/ada/.env", "secret")
    desk.write("new.py", bot(2))
    desk.spawn("before submit new.py --name ada --replace", 9, command=(sys.executable, "-c", KILLED))
    assert update() == ({"ada": 2}, {})
    assert [path.read_text() for path in desk.folder.glob("bots/.replaced/*/ada/.env")] == ["secret"]


def test_a_folder_that_is_no_bot_is_never_replaced(desk):
    desk.write("bots/ada/thesis.txt", "mine")
    desk.write("new.zip", zipped({"bot.py": bot(1), "data": ""}))
    desk.refuses("submit new.zip --name ada --replace", 2, "in the way")
