"""The house bots and the starter: known by content, never at fault, and as strong as they claim."""

import ast
import random
import re
import runpy
import shutil
import subprocess
import sys
import tomllib
from functools import cache
from hashlib import sha256

import pytest

import arena
from arena import ArenaError, house_bot, play_game
from arena.sources import house
from arena.sources.house import HOUSE, house_entry, house_name, trusted_choose
from arena.sources.source import Source
from tests.desk import ROOT
from tests.games.positions import DIVISIONS, PILI, STEAL, random_game, random_positions

FILES = {name: ROOT / f"bots/{name}.py" for name in HOUSE} | {"starter": ROOT / "templates/starter.py"}
every_bot = pytest.mark.parametrize("name", FILES)


@cache
def bot(name):
    return house_bot(name) if name in HOUSE else runpy.run_path(str(FILES[name]))["choose"]


@pytest.mark.parametrize("name", HOUSE)
def test_the_hash_is_that_of_the_file(name):
    digest = sha256(FILES[name].read_bytes().replace(b"\r\n", b"\n")).hexdigest()
    assert HOUSE[name] == digest, f"{name}.py has changed: put its new hash in arena/sources/house.py"


def test_the_wheel_ships_exactly_the_house_bots():
    build = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]
    shipped = {path for path in build["targets"]["wheel"]["force-include"] if path.startswith("bots")}
    assert shipped == {f"bots/{name}.py" for name in ("random", "greedy", "counter", "searcher")}
    assert shipped == {f"bots/{name}.py" for name in HOUSE}


def test_only_the_exact_code_passes_for_a_house_bot():
    code = FILES["greedy"].read_bytes().replace(b"\r\n", b"\n")
    assert house_name(Source({"bot.py": code.replace(b"\n", b"\r\n")})) == "greedy"
    for files in ({"bot.py": code + b"\n"}, {"bot.py": code, "helper.py": b""}):
        with pytest.raises(ArenaError, match="Only house bots"):
            trusted_choose(Source(files))


def test_a_changed_or_unknown_house_bot_is_refused(tmp_path, monkeypatch):
    with pytest.raises(ArenaError, match="Did you mean 'greedy'"):
        house_entry("gredy")
    (tmp_path / "greedy.py").write_text("def choose(view):\n    return 0\n")
    monkeypatch.setattr(house, "resource", lambda path: tmp_path / "greedy.py")
    with pytest.raises(ArenaError, match="missing or changed"):
        house_entry("greedy")


@every_bot
def test_it_explains_itself_and_keeps_to_the_public_interface(name):
    tree = ast.parse(FILES[name].read_text())
    assert ast.get_docstring(tree)
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute):
            assert node.attr.endswith("__") or not node.attr.startswith("_")
        elif isinstance(node, ast.ImportFrom) and node.module == "arena":
            assert {alias.name for alias in node.names} <= set(arena.__all__)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            module = node.module if isinstance(node, ast.ImportFrom) else node.names[0].name
            assert module.partition(".")[0] in sys.stdlib_module_names - {"time"}


@cache
def decisions():
    """Views from every division, and from every phase of every Mission at small and large tables."""
    rng, views = random.Random(0), []
    for game, players in DIVISIONS:
        states = [position.state() for position, _ in random_positions(game, players, seed=players, count=12)]
        views += [state.view(state.seat) for state in states if not state.over]
    for mission in range(1, 41):
        for players in (2, 3 + mission % 5, 8):
            whole = random_game(PILI, players, rng, mission)
            state = whole.after(0).state()
            for _, _, move in whole.moves:
                views.append(state.view(state.seat))
                state.apply(move)
    return views


def one_of_each_kind(views):
    kinds = {}
    for view in random.Random(0).sample(views, len(views)):
        if len(view.legal) > 1:
            situation = view.mission.effect if view.game == PILI else (view.players, view.stock > 0)
            kinds[situation, view.phase, view.players == 2] = view
    return list(kinds.values())


@pytest.mark.slow
@every_bot
def test_it_makes_a_legal_move_in_every_situation(name):
    views = one_of_each_kind(decisions()) if name == "searcher" else decisions()
    assert {view.phase for view in views} == {"play", "bid", "joker", "pass", "name"}
    random.seed(0)
    for view in views:
        move = bot(name)(view)
        assert type(move) is int and move in view.legal


@every_bot
@pytest.mark.parametrize(("game", "options"), [(STEAL, {}), (PILI, {"missions": "none", "limit": 2})])
def test_it_repeats_under_one_seed(name, game, options):
    first, second = (play_game(game, [bot(name), "greedy"], 1, options)["moves"] for _ in range(2))
    assert [move["move"] for move in first] == [move["move"] for move in second]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "rival", "game", "deals", "least"),
    [
        ("starter", "random", STEAL, 300, 0.55),
        ("starter", "random", PILI, 40, 0.7),
        ("greedy", "random", STEAL, 300, 0.55),
        ("greedy", "random", PILI, 40, 0.75),
        ("counter", "greedy", STEAL, 200, 0.62),
        ("counter", "greedy", PILI, 30, 0.75),
        ("searcher", "greedy", STEAL, 30, 0.58),
        ("searcher", "greedy", PILI, 4, 0.65),
    ],
)
def test_it_beats_the_bot_below_it(name, rival, game, deals, least):
    share = 0
    for seed in range(deals):
        for seat, pair in enumerate(((name, rival), (rival, name))):
            places = play_game(game, [bot(player) for player in pair], seed)["places"]
            share += (places[seat] == 1) / places.count(1) / (2 * deals)
    assert share > least


@pytest.mark.slow
def test_they_and_the_tutorial_pass_strict_mypy_without_any(tmp_path):
    files = [*FILES.values(), ROOT / "templates/tutorial.py"]
    assert [file for file in files if re.search(r"\bAny\b(?! legal)", file.read_text())] == []
    # Under other names, as random.py would hide the module that it imports.
    copies = [shutil.copy(file, tmp_path / f"bot_{file.name}") for file in files]
    checked = subprocess.run(
        [sys.executable, "-m", "mypy", *copies], cwd=ROOT, capture_output=True, text=True
    )
    assert checked.returncode == 0, checked.stdout + checked.stderr


def test_the_released_searcher_is_still_a_house_bot_and_moves_as_today_s():
    released = Source({"bot.py": (ROOT / "tests/bots/released-searcher.txt").read_bytes()})
    assert house_name(released) == "searcher"
    for game, options in ((STEAL, {}), (PILI, {"limit": 2})):
        old, new = (
            play_game(game, [choose, "greedy"], 1, options)["moves"]
            for choose in (trusted_choose(released), bot("searcher"))
        )
        assert [move["move"] for move in old] == [move["move"] for move in new]
