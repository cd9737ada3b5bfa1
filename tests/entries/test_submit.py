"""Bots as people really send them."""

import pytest

from tests.desk import SMALL
from tests.entries.files import STEAL_ONLY, link, zipped

WITH_HELPER = f"from lib import helper\nassert open('lib/data.txt').read() == 'é'\n{STEAL_ONLY}"


FORMS = {
    "bom.py": {"bom.py": STEAL_ONLY.replace("\n", "\r\n").encode("utf-8-sig")},
    "latin.py": {"latin.py": f"# coding: latin-1\nassert 'é' == '\\xe9'\n{STEAL_ONLY}".encode("latin-1")},
    "wide.py": {"wide.py": STEAL_ONLY.encode("utf-16")},
    "Zoë's Big Bot.PY": {"Zoë's Big Bot.PY": STEAL_ONLY},
    "folder": {"folder/main.py": WITH_HELPER, "folder/lib/helper.py": "", "folder/lib/data.txt": "é"},
    "wrapped.zip": {
        "wrapped.zip": zipped(
            {"x\\Bot.PY": WITH_HELPER, "x\\lib\\helper.py": "", "x\\lib\\data.txt": "é"}
            | {"__MACOSX/x/._Bot.PY": "junk", "x/.DS_Store": "junk"}
        )
    },
}


def write_forms(desk, folder):
    for files in FORMS.values():
        for path, content in files.items():
            desk.write(f"{folder}/{path}", content)


def assert_every_form_plays(desk, arguments=""):
    desk(f"run {arguments} {SMALL} --players 6 --deals 1")
    for game in desk.games():
        assert set(game["seats"]) == {"bom", "latin", "wide", "Zoë's Big Bot", "folder", "wrapped"}
        assert game["faults"] == []


@pytest.mark.slow
def test_submit_takes_every_form(desk):
    write_forms(desk, "inbox")
    for path in FORMS:
        assert "Entered" in desk(f'submit "inbox/{path}"').out
    assert_every_form_plays(desk)


@pytest.mark.slow
def test_run_takes_every_form_and_leaves_out_what_it_cannot_read(desk):
    write_forms(desk, "inbox")
    desk.write("inbox/torn.zip", b"PK\x03\x04")
    assert_every_form_plays(desk, "inbox")
    assert [row["bot"] for row in desk("standings --json").json["excluded"]] == ["torn"]


REFUSED = {
    "'../up.py' leaves": lambda: zipped({"bot.py": "", "../up.py": ""}),
    "'/abs.py' leaves": lambda: zipped({"bot.py": "", "/abs.py": ""}),
    "'C:/abs.py' leaves": lambda: zipped({"bot.py": "", "C:\\abs.py": ""}),
    "link 'out' leaves": lambda: zipped({"bot.py": "", link("out"): "../../private.txt"}),
    "'big.bin' takes it past 50 MB": lambda: zipped({"bot.py": "", "big.bin": bytes(51 << 20)}),
    "more than 1,000 files": lambda: zipped({f"{number}.txt": "" for number in range(1001)}),
    "several modules": lambda: zipped({"a.py": "", "b.py": ""}),
    "no bot.py": lambda: zipped({"readme.txt": ""}),
    "not a readable zip": lambda: b"hello",
}


@pytest.mark.parametrize("reason", REFUSED)
def test_a_bad_zip_is_refused_by_name(desk, reason):
    desk.write("entry.zip", REFUSED[reason]())
    desk.refuses("submit entry.zip", 2, "entry.zip", reason)


def test_a_link_out_of_a_folder_is_refused(desk):
    desk.write("ada/bot.py").with_name("data").symlink_to(desk.write("private.txt"))
    desk.refuses("submit ada", 2, "'data' leaves")
    desk.refuses("run ada greedy", 2, "'data' leaves")


@pytest.mark.slow
def test_replacing_takes_a_flag_and_a_bot_that_passes(desk):
    desk.write("v1.py", STEAL_ONLY)
    desk.write("v2/bot.py", STEAL_ONLY)
    desk.write("v2/notes.txt", "")
    desk.write("v3.py", "def choose(view):\n    return None\n")
    desk("submit v1.py --name Ada")
    desk.refuses("submit v2 --name ada", 2, "--replace")
    desk.refuses("submit v2 --name RANDOM", 2, "house bot")
    desk.refuses("submit v2 --name ../ada", 2, "cannot name a bot")
    before = desk.contents()
    assert "nothing was entered" in desk("submit v3.py --name ada --replace", 1).err
    assert desk.contents() == before
    desk("submit v2 --name ada --replace")
    assert sorted(path.name for path in (desk.folder / "bots").rglob("*")) == ["ada", "bot.py", "notes.txt"]
