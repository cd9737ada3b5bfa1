"""`competition.toml`, `about.md`, and the commands that are no longer silent."""

import re
import tomllib

import pytest

import arena
from tests.desk import SMALL
from tests.site.season import Page

RULES = """\
game = ["pili-pili"]
players = "3"
option = { missions = "none", limit = 2 }
title = "Spring cup"

[run]
deals = 1

[serve]
deadline = "2099-05-01 18:00 Europe/Rome"
join-code = "quiet otter 71"
"""
ONLY_THREE = (
    "def choose(view):\n    assert (view.players, view.mission) == (3, None)\n    return view.legal[0]\n"
)


def divisions(desk, name=""):
    return [(it["game"], it["players"]) for it in desk(f"standings {name} --json").json["divisions"]]


def test_init_overwrites_nothing_and_each_of_its_lines_works(desk):
    desk.write("spring/about.md", "Mine.")
    assert desk("init spring").out.split() == ["Wrote", "spring/competition.toml", "Wrote", "spring/bots"]
    assert (desk.folder / "spring/about.md").read_text() == "Mine." and desk("init spring").out == ""
    text = (desk.folder / "spring/competition.toml").read_text()
    desk.write("competition.toml", re.sub(r"(?m)^# (?=[\w-]+ = )", "", text))
    assert "missions=none" in desk("duel random greedy --max-deals 1 --players 2").err


@pytest.mark.slow
def test_every_command_takes_its_rules_and_says_so(desk):
    desk.write("competition.toml", RULES)
    desk.write("inbox/bo.py", ONLY_THREE + "# bo")
    desk.write("ada.py", ONLY_THREE)
    lines = ["check ada.py", "submit ada.py", "import inbox", "duel ada greedy --max-deals 1"]
    for line in (*lines, "run --name cup", "ladder --precision 500"):
        assert "Rules from competition.toml: Pili Pili; players 3; missions=none; limit=2." in desk(line).err
    assert divisions(desk, "cup") == divisions(desk, "ladder") == [("pili-pili", 3)]
    assert not any(game["faults"] for game in desk.games("cup"))
    assert arena.run_tournament(["random", "greedy"])["games"] == 3

    desk.write("other.toml", "players = 4\nmove-time = 2")
    ran = desk("run random greedy --game steal-the-pile --config other.toml --players 2 --no-site")
    assert divisions(desk) == [("steal-the-pile", 2)]
    assert "The ladder 'ladder' has other rules: Pili Pili; players 3" in ran.err
    for line in ("logs greedy", "replay 1", "disqualify greedy"):
        assert re.search(
            r"this is the latest, '20.*The ladder is another: arena \w+ .*ladder", desk(line).err
        )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        *(
            (f"{key} = 'x'", f"may not hold {key}")
            for key in ("no-sandbox", "preload", "cluster", "db", "seed")
        ),
        ("[run]\nNo_Sandbox = true", "may not hold no-sandbox"),
        ("[duel]\nsave = 'ada.py'", "may not hold save"),
        ("site = '../public'", "outside"),
        ("runtime = '/etc'", "outside"),
        ("[run]\nagainst = ['~/solution.py']", "outside"),
        ("[serve]\nwheel = 'link/x.whl'", "outside"),
        ("[serve]\nplayers = 3", "at the top"),
        ("deadline = 'soon'", "under [serve]"),
        ("[server]\nport = 1", "'serve'"),
        ("[serve]\ndeadline = '2027-05-01 18:00'", "needs its time zone"),
        ("memory = 1", "memory must be"),
    ],
)
def test_it_can_weaken_nothing_and_a_mistake_is_named(desk, text, words):
    (desk.folder / "link").symlink_to(desk.temp)
    desk.write("competition.toml", text)
    desk.refuses("check greedy", 2, "competition.toml", words)


@pytest.mark.slow
def test_the_site_speaks_for_the_competition(desk):
    desk.write("competition.toml", RULES)
    about = "<!-- to do -->\n# Prizes\nA **café** voucher <script>alert(1)</script>"
    desk.write("about.md", about.encode("utf-16"))
    desk("run random greedy --name cup")
    site = desk.folder / "results/site"
    front = (site / "index.html").read_text()
    assert "<h2>Prizes</h2>" in front and "<strong>café</strong> voucher &lt;script&gt;" in front
    assert "Entries close on 1 May 2099, 18:00 (Europe/Rome)" in front and "Spring cup" in front
    assert "to do" not in front and "Prizes" not in (site / "cup/index.html").read_text()
    assert "Pili Pili, for 3 players" in Page.at(site / "enter.html").text

    offered = (site / "competition.toml").read_text()
    assert set(tomllib.loads(offered)) == {
        *("game", "players", "option", "move-time", "time-bank", "import-time", "memory")
    }
    desk.write("competition.toml", RULES.replace("2099", "2001"))
    desk("publish")
    assert "Entries closed on 1 May 2001" in (site / "index.html").read_text()
    desk.write("competition.toml", offered)
    desk.write("ada.py", ONLY_THREE)
    desk("check ada.py")


@pytest.mark.slow
def test_private_means_every_site_and_a_private_run_says_what_it_ignores(desk):
    desk(f"run random greedy {SMALL} --name cup")
    for site in ("one", "two"):
        desk(f"publish --site {site}")
    desk("publish --site one --private cup")
    assert not any(desk.folder.glob("*/cup"))
    ran = desk("run random greedy --players 2 --deals 1 --private --title Cup --withdraw cup")
    assert "Ignoring --title and --withdraw, as a private tournament writes no site" in ran.err
