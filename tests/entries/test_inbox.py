"""A folder of entries as people send them: each is ranked or left out, once."""

import html
import pickle
import struct
import tarfile
import zipfile
import zlib

import pytest

from arena.sources.find import find_bot, find_bots
from arena.sources.intake import read_upload
from tests.desk import SMALL
from tests.entries.files import BROKEN, STEAL_ONLY, bot, notebook, tarred, zipped

PICK = "def pick(view):\n    return view.legal[0]\n"
USES_PICK = "GAMES = ['steal-the-pile']\ndef choose(view):\n    return pick(view)\n"
MODEL = "class Model:\n    pass\n"
WITH_VENV = {
    "bot.py": STEAL_ONLY,
    "venv/pyvenv.cfg": "",
    **{f"venv/lib/python3.11/site-packages/{number}.py": "" for number in range(1100)},
}


def pickling(module, prelude=MODEL):
    """A bot's code, and a pickle that was made where its class lived in `module`."""
    code = f"import pickle\n{prelude}with open('m.pkl', 'rb') as file:\n    pickle.load(file)\n{STEAL_ONLY}"
    return code, pickle.PROTO + b"\2" + pickle.GLOBAL + f"{module}\nModel\n".encode() + b")\x81."


RANKED = {
    "ada": {"ada.py": bot("the module")},
    "gz": {"gz.tar.gz": tarred({"./gz/bot.py": STEAL_ONLY, "./gz/._bot.py": "junk"})},
    "tgz": {"tgz.TGZ": tarred({"mine.py": STEAL_ONLY})},
    "tar": {"tar.tar": tarred({"bot.py": STEAL_ONLY}, "w")},
    "cells": {"cells.ipynb": notebook("!pip install x\n%matplotlib inline", "%%bash\nls -l", STEAL_ONLY)},
    "text": {"text.py.txt": STEAL_ONLY.encode("utf-16")},
    "holder": {"holder/final.zip": zipped({"final/bot.py": STEAL_ONLY})},
    "src": {"src/README.md": "", "src/src/bot.py": f"from src.tactics import pick\n{USES_PICK}"}
    | {"src/src/tactics.py": PICK, "src/setup.py": "raise SystemExit"},
    "readme": {
        "readme.zip": zipped({"README.txt": "", "entry/bot.py": f"open('d')\n{STEAL_ONLY}", "entry/d": ""})
    },
    "venv zip": {"venv zip.zip": zipped(WITH_VENV)},
    "venv tar": {
        "venv tar.tgz": tarred(WITH_VENV | {"venv/bin/python": (tarfile.SYMTYPE, "/usr/bin/python")})
    },
    "relative": {"relative/bot.py": f"from .tactics import pick\n{USES_PICK}", "relative/tactics.py": PICK}
    | {"relative/__init__.py": ""},
    "beside": {
        "beside.zip": zipped(
            {"bot.py": f"from bot import pick\n{USES_PICK}", "bot/__init__.py": "from bot.brain import pick"}
            | {"bot/brain.py": PICK}
        )
    },
    "package": {
        "package/bot/__init__.py": "from .brain import GAMES, choose",
        "package/bot/brain.py": STEAL_ONLY,
    },
    "script": dict(zip(("script/bot.py", "script/m.pkl"), pickling("__main__"), strict=True)),
    "trained": dict(
        zip(("trained/bot.py", "trained/m.pkl"), pickling("__main__", "import train\n"), strict=True)
    )
    | {"trained/train.py": MODEL},
    "renamed": {"renamed.zip": zipped(dict(zip(("agent.py", "m.pkl"), pickling("agent"), strict=True)))},
    "helped": {"helped/main.py": f"from agent import pick\n{USES_PICK}", "helped/agent.py": PICK},
    "msvcrt": {"msvcrt.py": f"import importlib.util as u\nassert not u.find_spec('msvcrt')\n{STEAL_ONLY}"},
    "con": {"con.py": STEAL_ONLY},
    "ada (2)": {"a\u200bda.py": STEAL_ONLY},
}
LEFT_OUT = {
    "Ada.py": ("its name is taken by ada.py", {"Ada.py": STEAL_ONLY}),
    "ada.ipynb": ("its name is taken by ada.py", {"ada.ipynb": notebook(STEAL_ONLY)}),
    "gz.zip": ("not a readable zip", {"gz.zip": "torn"}),
    "Random.py": ("belongs to a house bot", {"Random.py": STEAL_ONLY}),
    "rar": ("send a .zip", {"rar.rar": "Rar!"}),
    "essay": ("no bot.py, only essay.pdf", {"essay/essay.pdf": ""}),
    "prose": ("has no code", {"prose.ipynb": notebook()}),
    "cut": ("not a readable tar", {"cut.tar.gz": tarred({"bot.py": STEAL_ONLY})[:-30]}),
    "typo": ("SyntaxError", {"typo.py": BROKEN}),
}


@pytest.mark.slow
def test_thirty_entries_in_every_form_each_appear_once(desk):
    for files in (*RANKED.values(), *(files for _, files in LEFT_OUT.values()), {"notes.pdf": ""}):
        for path, content in files.items():
            desk.write(f"inbox/{path}", content)
    ran = desk("run inbox --game steal-the-pile --players 2 --deals 1 --format swiss --rounds 2 --name all")
    assert "these are not entries: notes.pdf" in ran.err
    standings = desk("standings --json").json
    excluded = {row["bot"]: row["reason"] for row in standings["excluded"]}
    assert excluded.keys() == LEFT_OUT.keys(), excluded
    assert [name for name, (reason, _) in LEFT_OUT.items() if reason not in excluded[name]] == []
    assert sorted(row["bot"] for row in standings["overall"]) == sorted(RANKED)
    assert len(RANKED) + len(LEFT_OUT) == 30 and not any(game["faults"] for game in desk.games())
    page = html.unescape((desk.folder / "results/site/all/index.html").read_text())
    assert [name for name in (*RANKED, *LEFT_OUT) if f">{name}<" not in page] == []


@pytest.mark.slow
def test_a_pickle_still_finds_its_module_after_submit(desk):
    desk.write("entry.zip", RANKED["renamed"]["renamed.zip"])
    desk("submit entry.zip --name bo")
    desk(f"run bo bo@1 {SMALL}")
    assert desk("standings --json").json["excluded"] == []


def test_a_plain_form_wins_a_clash_wherever_it_lies(desk):
    desk.write("inbox/ada/src/bot.py", bot("nested"))
    desk.write("inbox/ada/README.md", "")
    desk.write("inbox/ada.zip", zipped({"bot.py": bot("zip")}))
    desk.write("inbox/bo.tar", tarred({"bot.py": bot("tar")}))
    desk.write("bo.py", bot("module"))
    roster = find_bots(["inbox", "bo.py"])
    assert [entry.path.name for entry in roster.entries] == ["ada.zip", "bo.py"]
    assert list(roster.refused) == ["ada/", "bo.tar"]


def test_a_look_alike_cannot_pass_for_a_house_bot(desk):
    for name in ("gr\u0435edy", "\u200b", "Zo\u200de"):
        desk.write(f"inbox/{name}.py")
    names = {entry.name for entry in find_bots(["inbox", "greedy"]).entries}
    assert names == {"greedy", "gr\u0435edy (2)", "unnamed (2)", "Zo\u200de"}
    desk.refuses("submit inbox/gr\u0435edy.py", 2, "house bot")
    desk.refuses("submit inbox/\u200b.py --name NUL", 2, "Windows")


def test_a_folder_that_was_taken_the_wrong_way_gets_a_warning(desk):
    desk.write("split/main.py", f"from agent import pick\n{USES_PICK}")
    desk.write("split/agent.py", PICK)
    desk.write("split/ada.py")
    assert "main.py imports agent.py" in find_bots(["split"]).notes[0]
    for name in ("bot", "ada", "bo"):
        desk.write(f"inbox/{name}.py")
    assert "2 other bots (ada.py, bo.py)" in find_bots(["inbox"]).notes[0]
    desk.write("one/bot.py", "from tactics import choose\n")
    desk.write("one/tactics.py")
    assert find_bots(["one"]).notes == []


AGENT = """class Agent:
    # It will choose the first card.
    def choose(self, view):
        return view.legal[0]
"""
KITS = {
    "helper": {"main.py": f"from agent import pick\n{USES_PICK}", "agent.py": PICK},
    "class": {"main.py": "from agent import Agent\nchoose = Agent().choose\n", "agent.py": AGENT},
    "package": {"main.py": f"from lib.agent import pick\n{USES_PICK}", "lib/agent.py": PICK},
    "data": {"main.py": f"open('./data/weights.json')\n{STEAL_ONLY}", "data/weights.json": ""},
    "cells": {"main.ipynb": notebook("from agent import pick", USES_PICK), "agent.py": PICK},
}


@pytest.mark.parametrize("kit", KITS)
def test_a_folder_whose_entries_cannot_play_alone_is_one_bot(desk, kit):
    for path, content in KITS[kit].items():
        desk.write(f"kit/{path}", content)
    roster = find_bots(["kit"])
    assert (roster.entries, roster.refused, roster.notes) == ([find_bot("kit")], {}, [])
    desk.refuses("import kit", 2, "`arena submit` enters one bot")


@pytest.mark.parametrize(
    "files",
    [
        {"ada.py": "def chose(view): pass", "notes.txt": ""},
        {"ada.py": f"import random\n{STEAL_ONLY}", "random.py": ""},
        {"ada.py": f"# see notes.txt\n{STEAL_ONLY}", "notes.txt": ""},
        {"ada.py": f"import agent\n{STEAL_ONLY}", "bo.py": f"import agent\n{STEAL_ONLY}", "agent.py": PICK},
        {"ada.py": f"import agent\n{STEAL_ONLY}", "bo.wasm": "", "agent.py": PICK},
        {"ada/bot.py": f"import agent\n{STEAL_ONLY}", "ada/agent.py": PICK, "agent.py": PICK},
    ],
)
def test_a_folder_of_entries_is_not_taken_for_one_bot(desk, files):
    for path, content in files.items():
        desk.write(f"inbox/{path}", content)
    assert "ada" in [entry.name for entry in find_bots(["inbox"]).entries]


@pytest.mark.slow
def test_every_command_plays_such_a_folder_as_one_bot(desk):
    for path, content in KITS["helper"].items():
        desk.write(f"kit/{path}", content)
    assert [(report["bot"], report["ok"]) for report in desk("check kit --json").json] == [("kit", True)]
    desk(f"run greedy random --against kit {SMALL} --deals 1")
    desk(f"run kit greedy {SMALL}")
    assert {(*sorted(game["seats"]), *game["faults"]) for game in desk.games()} == {("greedy", "kit")}
    assert "kit" in desk("duel kit greedy --players 2 --max-deals 1").out


def test_a_project_is_one_bot_under_its_folder_s_name(desk):
    for path in ("ada/src/bot.py", "ada/tests/test_bot.py", "bo/bot.wasm", "bo/bot.c"):
        desk.write(path)
    desk.write("bo/build.py", "print('building')")
    ada, bo = find_bots(["ada", "bo"]).entries
    assert (ada.name, ada.source.is_wasm, bo.name, list(bo.source.files)) == (
        "ada",
        False,
        "bo",
        ["bot.wasm"],
    )
    assert read_upload("x.wasm", bo.source.files["bot.wasm"]).source == bo.source
    assert not read_upload("both.zip", zipped({"bot.py": "", "bot.wasm": ""})).source.is_wasm


def code_of(*cells):
    return read_upload("a.ipynb", notebook(*cells).encode()).source.files["bot.py"].decode()


def test_a_notebook_loses_its_magics_and_nothing_else():
    python = 'x = (7\n% 4\n!= 2)\ntext = """\n%s\n!"""  # (\ny = 7 \\\n% 4\n'
    magics = "%load_ext x\nfiles = !ls\nif x:\n    !echo it's \\\n  long\nlen?\n%time z = 1\n"
    code = code_of(python, magics, "%%time\nfrom __future__ import annotations\nw = 2")
    assert code == f"from __future__ import annotations\n{python}\nif x:\n    pass\nz = 1\n\nw = 2\n"
    assert code_of(f"%%writefile mine.py\n{STEAL_ONLY}", "import mine\nwhile True: pass") == STEAL_ONLY


@pytest.mark.slow
def test_jupyter_s_own_names_work_in_a_notebook(desk):
    cells = (
        "from __future__ import annotations\ndisplay('shown', 2, clear=True)",
        "get_ipython().run_line_magic('matplotlib', 'inline')\nget_ipython().config.Completer.greedy = True",
        "def report(display=False): return len(In), len(Out), __IPYTHON__\nreport()",
        "GAMES = ['steal-the-pile']\ndef choose(view):\n    display(view.seat)\n    return view.legal[0]",
    )
    desk.write("ada.ipynb", notebook(*cells))
    desk(f"run ada.ipynb greedy {SMALL}")
    assert not any(game["faults"] for game in desk.games())
    assert "shown\n    2\n" in desk("logs ada").out


@pytest.mark.parametrize(
    "cells",
    [
        ["# display the hand\nprint('In or Out?')\nboard.display()"],
        ["def show(display): return lambda: display"],
        ["def show(): display(1)", "def display(x): pass"],
        ["from mine import display", "display(1)"],
        ["try:\n    get_ipython()\nexcept NameError:\n    pass\nelse:\n    train()"],
        ["here = 'get_ipython' in globals()", "if here: get_ipython().system('ls')"],
        ["display(("],
    ],
)
def test_a_notebook_that_needs_none_of_jupyter_s_names_gets_none(cells):
    """Or else its hash would change, and it would become a new version."""
    assert code_of(*cells) == "\n\n".join(cells) + "\n"


def test_a_zip_s_names_are_read_alike_however_they_were_written():
    def archive(raw, extra=b""):
        member = zipfile.ZipInfo("?" * len(raw))
        member.extra = extra
        return zipped({"bot.py": "", member: ""}).replace(b"?" * len(raw), raw)

    def unicode_path(raw, name):
        return struct.pack("<HHBL", 0x7075, 5 + len(name.encode()), 1, zlib.crc32(raw)) + name.encode()

    russian = "данные.txt".encode("cp866")
    for name, data in (
        ("données.txt", zipped({"bot.py": "", "donne\u0301es.txt": ""})),
        ("données.txt", archive("données.txt".encode())),
        ("données.txt", archive("données.txt".encode("cp437"))),
        ("données.txt", archive("données.txt".encode("cp437"), unicode_path(b"since renamed", "old.txt"))),
        ("данные.txt", archive(russian, unicode_path(russian, "данные.txt"))),
    ):
        assert set(read_upload("a.zip", data).source.files) == {"bot.py", name}
