"""Plugins that pip has installed, in an environment of their own that also sees this one's packages."""

import json
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser import chromium, problems_of
from tests.desk import FIRST_LEGAL, ROOT, Desk
from tests.docs import blocks, page

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("plugins")]

KUHN = ROOT / "examples/kuhn-poker"
PAGE = page("games")
NOSY = """
    import sys
    from pathlib import Path

    import high_card

    GAMES = ["high-card"]
    module = Path(high_card.__file__)
    for name, look in {
        "module": module.read_text,
        "project": lambda: list(module.parent.iterdir()),
        "beside": module.with_name("pyproject.toml").read_text,
    }.items():
        try:
            print(name, bool(look()))
        except PermissionError:
            print(name, "refused")
    print("on the path", str(module.parent) in sys.path)

    def choose(view):
        return view.legal[0]
"""


class PluginDesk(Desk):
    """Kuhn poker is installed from a wheel, and the game of the docs as an editable project."""

    def __init__(self, root):
        super().__init__(root)
        self.project, self.python = root / "high-card", root / "env/bin/python"
        self.project.mkdir()
        files = zip(
            ("high_card.py", "pyproject.toml", "test_high_card.py"),
            blocks(PAGE, "python", "toml"),
            strict=True,
        )
        for name, (_, text) in files:
            (self.project / name).write_text(text)
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", root / "env"], check=True)
        (packages,) = root.glob("env/lib/*/site-packages")
        (packages / "outer.pth").write_text(
            f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})"
        )
        self.shell(
            f"python -m pip install --no-deps --no-build-isolation --no-index {KUHN} -e {self.project}"
        )

    def arena(self, line, status=0, **options):
        return self.spawn(line, status, command=(self.python, "-P", "-m", "arena"), **options)

    def shell(self, script, folder=None):
        names = f'python() {{ "{self.python}" "$@"; }}; arena() {{ python -P -m arena "$@"; }}'
        ran = subprocess.run(
            ["sh", "-ec", f"{names}\n{script}"], cwd=folder or self.folder, text=True, capture_output=True
        )
        assert ran.returncode == 0, ran.stdout + ran.stderr
        return ran.stdout


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return PluginDesk(tmp_path_factory.mktemp("plugins"))


@pytest.fixture(scope="module")
def kuhn(home):
    """After a published tournament of Kuhn poker, in which the house bot and the plain one take no part."""
    home.write("plain.py", FIRST_LEGAL)
    bots = f"{KUHN}/bots/bluffer.py {KUHN}/bots/honest.py plain.py greedy"
    ran = home.arena(
        f"run {bots} --game kuhn-poker --option hands=8 --deals 3 --name cup --seed 1 --workers 1"
    )
    assert "Leaving out plain" in ran.err and "Leaving out greedy" in ran.err
    return home


def test_the_page_takes_a_new_game_from_its_tests_to_a_browser(home):
    ((_, script),) = blocks(PAGE, "sh")
    assert re.search(r"\b17 passed", home.shell(script, home.project))
    record = json.loads(home.shell("arena export --id 1", home.project))
    assert not record["faults"]
    with chromium() as browser:
        tab = browser.new_page()
        problems = problems_of(tab, home.project.as_uri())
        tab.goto((home.project / "game.html").as_uri() + "#move=0&seat=1")
        expect(tab.locator("#words")).to_contain_text(f"play (card {record['moves'][0]['move']})")
        assert [tab.locator(f".card{kind}").count() for kind in (".back", ":not(.back)")] == [4, 5]
        tab.keyboard.press("End")
        assert tab.locator(".seat .counts b").all_inner_texts() == list(map(str, record["scores"]))
    assert not problems


def test_kuhn_poker_passes_its_own_tests(home):
    assert "passed" in home.shell(f"python -m pytest -p no:cacheprovider {KUHN}/tests")


def test_kuhn_poker_is_played_verified_and_published(kuhn):
    games = [json.loads(line) for line in kuhn.arena("export cup").out.splitlines()]
    assert {len(game["seats"]) for game in games} == {2, 3} and any(None in game["seats"] for game in games)
    assert all(sum(game["scores"]) == 0 and not game["faults"] for game in games)
    kuhn.arena("verify cup")
    site = kuhn.folder / "results/site"
    assert "Kuhn poker: betting" in (site / "cup/bots/bluffer.html").read_text()
    assert "poker cut down to one card" in (site / "rules.html").read_text()
    assert "takes the pot" in next(site.glob("cup/games/*.html")).read_text()


def test_a_bot_is_checked_and_a_person_plays(home):
    assert "plays Kuhn poker for 3" in home.arena(f"check {KUHN}/bots/honest.py").out
    out = home.arena("play kuhn-poker --option hands=2", typed="hint\ncheck\nfold\n" * 9).out
    assert "The stand-in would choose" in out and "Place" in out


def test_without_a_game_run_means_the_built_in_ones(home):
    plan = home.arena("run greedy random --players 2 --dry-run --workers 1").out
    assert "Steal the Pile" in plan and "Pili Pili" in plan and "Kuhn" not in plan


def test_a_bot_reads_an_editable_plugin_but_not_its_project(home):
    for name in ("nosy", "other"):
        home.write(f"{name}.py", NOSY)
    home.arena(
        "run nosy.py other.py --game high-card --players 2 --deals 1 --workers 1 --no-site --db nosy.db"
    )
    lines = set(map(str.strip, home("logs nosy --db nosy.db").out.splitlines()))
    assert {"module True", "project refused", "beside refused", "on the path False"} <= lines


def test_results_outlive_the_plugin(kuhn, desk):
    db = kuhn.folder / "results/arena.db"
    assert desk(f"standings cup --json --db {db}").json == kuhn.arena("standings cup --json").json
    assert "bluffer" in desk(f"standings cup --db {db}").out
    shutil.copy(db, desk.folder)
    desk("publish --db arena.db --site site")
    assert not list(desk.folder.glob("site/cup/games/*"))
    assert "not installed" in Path("site/cup/index.html").read_text()
    for command in ("replay cup:1", "verify cup", "export cup"):
        assert "'kuhn-poker' is not installed" in desk(f"{command} --db arena.db", 2).err


def test_another_version_of_the_rules_is_refused(kuhn):
    shutil.copy(kuhn.folder / "results/arena.db", kuhn.folder / "old.db")
    kuhn.sql("UPDATE division SET rules_version = 2", db="old.db")
    kuhn.sql("UPDATE tournament SET finished_at = NULL", db="old.db")
    assert "needs version 2 of the rules of Kuhn poker" in kuhn.arena("resume cup --db old.db", 2).err
    assert kuhn.sql("SELECT finished_at FROM tournament", db="old.db") == [(None,)]


RIVALS = """
import arena, high_card, numpy

high_card.HighCardView.encode = lambda view: numpy.zeros(1, numpy.float32)
high_card.HighCardView.mask = lambda view: numpy.isin(range(21), view.legal)
env = arena.gymnasium_env("high-card", 3)
env.reset(seed=1, options={"seat": 2})
print(sum(env.unwrapped._episodes.state.view(2).hand_sizes))
for rival in ("stand-in", "random", "greedy"):
    print(arena.evaluate("stand-in", rival, game="kuhn-poker", deals=100, seed=1)["low"] > 0.5)
"""


def test_the_stand_in_and_random_are_rivals_in_any_game_and_bots_that_share_one_get_it(home):
    honest = f"{KUHN}/bots/honest.py"
    ran = home.arena(f"duel {honest} random --option hands=4 --players 2 --max-deals 2 --workers 1 --json")
    assert "Playing Kuhn poker" in ran.err and ran.json["faults"] == [0, 0]
    ran = home.arena(f"run {honest} --against stand-in --deals 1 --workers 1 --db grades.db --dry-run")
    assert "Kuhn poker" in ran.out and "Pili Pili" not in ran.out
    assert (
        "no game in common: honest enters kuhn-poker"
        in home.arena(f"duel {honest} greedy --workers 1", 2).err
    )
    ran = subprocess.run([home.python, "-c", RIVALS], cwd=home.folder, text=True, capture_output=True)
    assert ran.stdout.split() == ["13", "False", "True"], ran.stderr
    assert "greedy does not play Kuhn poker. `stand-in` and `random` do." in ran.stderr


def test_in_a_built_in_game_the_stand_in_is_greedy_unless_a_bot_has_its_name(desk):
    duel = "duel stand-in greedy --players 2 --max-deals 3 --seed 1 --workers 1 --json"
    assert [division["share"] for division in desk(duel).json["divisions"]] == [0.5, 0.5]
    desk.write("bots/stand-in.py", "def choose(view):\n    return None\n")
    assert desk(duel).json["share"] == 0
