"""What holds for every argument of every public function. The cases come from the signatures."""

import inspect
import io
import os
import shutil
import sys
import typing
import zipfile
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path
from types import SimpleNamespace

import pytest

import arena
from arena.settings.groups import Players
from arena.site.runtime import CORE, LOCK
from tests.desk import SMALL, Desk, wait_for
from tests.entries.files import bot, zipped

pytestmark = pytest.mark.xdist_group("signatures")  # so that `season` is made once

STEAL = {"game": "steal-the-pile"}
TABLE = STEAL | {"players": 2}
PLAY = TABLE | {"seed": 1, "workers": 1}


def stop(_):
    raise KeyboardInterrupt


# The other arguments of each call. `ada@1` makes a function open its database.
CALLS = {
    "audit_tournament": {"workers": 1},
    "backup_database": {"file": "copy.db"},
    "check_bots": {"bots": ["ada@1", "typo.py"]} | STEAL,
    "debug_bot": {"id": 1, "bot": "ada@1", "seat": 0},
    "delete_tournament": {"name": "spring"},
    "disqualify": {"bot": "ada"},
    "evaluate": {"bot": "ada@1", "rivals": "greedy", "deals": 1} | PLAY,
    "gymnasium_env": TABLE,
    "import_bots": {"path": "inbox"} | STEAL,
    "invite": {"roster": "roster.csv"},
    "load_bot": {"path_or_name": "ada@1"},
    "new_bot": {"name": "cy"},
    "play_game": {"bots": ["random", "greedy"], "seed": 1} | STEAL,
    "play_table": {"against": "ada@1", "seed": 1} | TABLE,
    "read_logs": {"bot": "ada"},
    "read_season": {"season": "year"},
    "replay_game": {"id": 1},
    "review_bot": {"bot": "ada", "games": 1, "workers": 1},
    "extend_deadline": {"who": "ada", "until": "2027-05-01 18:00 UTC"},
    "read_author": {"who": "ada"},
    "remove_author": {"who": "ada"},
    "rename_author": {"who": "ada", "new": "otter"},
    "run_duel": {"first": "ada@1", "second": "greedy", "max_deals": 1} | PLAY,
    "run_final": {"deals": 1, "settle_cap": 1, "workers": 1, "public": True},
    "write_ceremony": {"name": "spring", "out": "ceremony.html"},
    "run_ladder": {"precision": 1000, "duration": 0.01} | PLAY,
    "run_tournament": {"bots": ["ada@1", "greedy"], "deals": 1, "name": "autumn"} | PLAY,
    "serve": {"port": 0, "workers": 1, "_observer": SimpleNamespace(say=stop, note=print)} | TABLE,
    "submit_bot": {"path": "bo.py"} | STEAL,
    "tune_bot": {"bot": "ada@1", "param": "RISK=2:3", "duration": 0.01} | PLAY,
    "upload_bot": {"path": "bo.py"},
    "write_feedback": {"out": "zips", "workers": 1},
    "write_grades": {"into": "export.csv", "out": "upload.csv", "out_of": 10},
}
# A value for each path, by its argument, or by its function and argument.
PATHS = {
    **dict.fromkeys(("against", "bot", "first", "second", "path", "path_or_name", "rivals"), "bo.py"),
    "bots": ["bo.py", "bots/ada.py"],
    "db": "results/arena.db",
    "file": "games.jsonl",
    "name": "cy",
    **dict.fromkeys(("html", "out", "save", "site"), "written"),
    "folder": "written",
    "into": "export.csv",
    "roster": "roster.csv",
    "runtime": "pyodide",
    "wheel": "card_arena-1-py3-none-any.whl",
    ("backup_database", "file"): "written",
    ("check_bots", "bots"): "bo.py",
    ("import_bots", "path"): "inbox",
}
WITHOUT = {}  # what each call does without the argument, as several cases share that


def arguments(is_wanted):
    cases = []
    for name in arena.__all__:
        if inspect.isfunction(function := getattr(arena, name)):
            for argument in inspect.signature(function).parameters.values():
                if not argument.name.startswith("_") and is_wanted(argument, hint_of(function, argument)):
                    cases.append((name, argument.name))
    return pytest.mark.parametrize(("name", "argument"), cases)


def hint_of(function, argument):
    hint = argument.annotation
    return eval(hint, function.__globals__, {"Players": Players}) if isinstance(hint, str) else hint


def has_another_default(argument, _):
    return argument.default not in (None, argument.empty)


@pytest.fixture(scope="module")
def season(tmp_path_factory):
    """A folder with something in it for every function."""
    desk = Desk(tmp_path_factory.mktemp("season"))
    for path in ("bo.py", "inbox/bo.py", "inbox/cy.py", "ada.py"):
        desk.write(path, f"{bot(path)}\nRISK = 1\n")
    desk.write("typo.py", "def choose(view):\n    return None\n")
    desk.write("roster.csv", "name\nbo\n")
    desk.write("export.csv", "name,Bot (1)\nada,\n")
    desk.write(PATHS["wheel"], zipped({"a": ""}))
    for name in (*CORE, "msgspec.whl"):
        desk.write(f"pyodide/{name}", "")
    desk.write(f"pyodide/{LOCK}", '{"packages": {"msgspec": {"file_name": "msgspec.whl"}}}')
    desk("submit ada.py")
    desk.write("bots/di.py", bot("di"))
    desk(f"run ada greedy {SMALL} --deals 1 --seed 1 --name spring --season year")
    desk.write("games.jsonl", desk("export").out)
    return desk.folder


@pytest.fixture
def call(season, monkeypatch):
    """Calls a function in a fresh copy of that folder, which is also the home. Returns all that it did."""
    monkeypatch.setattr("arena.entries.check._STRENGTH_DEALS", 1)
    # An upload goes as far as the request, which is then its result.
    monkeypatch.setattr("arena.entries.client.Client.__init__", lambda *_: None)
    monkeypatch.setattr("arena.entries.client.Client._ask", lambda _, *sent, **more: {"sent": (sent, more)})
    monkeypatch.setattr("arena.entries.client.Client.wait", lambda _, sent, watch: sent | {"report": None})
    monkeypatch.delenv("ARENA_LINK", raising=False)
    home = season.with_name("home")
    monkeypatch.setenv("HOME", str(home))

    def call(name, given):
        monkeypatch.chdir(season)
        shutil.rmtree(home, ignore_errors=True)
        os.chdir(shutil.copytree(season, home))
        monkeypatch.setattr(sys, "stdin", io.StringIO("quit\n"))
        if name == "run_final":
            arena.run_ladder(**CALLS["run_ladder"])
        with redirect_stdout(io.StringIO()) as printed:
            result = getattr(arena, name)(**given)
            if name == "gymnasium_env":
                result = result.reset(seed=1, options={"seat": 1})[0].tolist()
            result = list(result) if isinstance(result, Iterator) else result
        return steady(result), printed.getvalue(), files(home)

    return call


def steady(value):
    """Without what depends on the clock, or is secret and random."""
    if isinstance(value, dict):
        return {key: steady(item) for key, item in value.items() if key not in ("steps", "link")}
    return list(map(steady, value)) if isinstance(value, list) else value


def files(folder):
    found = {str(path.relative_to(folder)) for path in folder.rglob("*")}
    for path in folder.glob("zips/*.zip"):
        with zipfile.ZipFile(path) as archive:
            found.update(archive.namelist())
    return found


@arguments(has_another_default)
def test_the_type_hint_allows_none(name, argument):
    function = getattr(arena, name)
    assert type(None) in typing.get_args(hint_of(function, inspect.signature(function).parameters[argument]))


@pytest.mark.slow
@arguments(has_another_default)
def test_none_means_the_default(call, name, argument):
    others = {key: value for key, value in CALLS.get(name, {}).items() if key != argument}
    if (key := (name, *others)) not in WITHOUT:
        WITHOUT[key] = call(name, others)
    with_none, without = call(name, others | {argument: None}), WITHOUT[key]
    if name == "run_ladder":  # how far it gets depends on the clock
        with_none, without = with_none[1:], without[1:]
    assert with_none == without


@pytest.mark.slow
@arguments(lambda _, hint: "PathLike" in str(hint))
def test_a_path_may_start_with_a_tilde(call, name, argument):
    path = PATHS.get((name, argument)) or PATHS[argument]
    given = [f"~/{each}" for each in path] if isinstance(path, list) else f"~/{path}"
    others = CALLS.get(name, {})
    if (name, argument) == ("serve", "site"):  # which is written once the ladder rests

        def stop_once_written(_):
            stop(wait_for(lambda: Path(path).exists() or Path("~").exists()))

        observer = SimpleNamespace(note=print, say=stop_once_written)
        others = others | {"precision": 1000, "_observer": observer}
    *_, written = call(name, others | {argument: given})
    assert "~" not in written
    assert path != "written" or path in written


@pytest.mark.slow
def test_a_name_that_only_starts_with_a_tilde_is_taken_as_it_is(call):
    assert "~draft.html" in call("replay_game", {"id": 1, "html": "~draft.html"})[-1]
