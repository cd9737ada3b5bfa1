"""A plugin's game gets the whole competition, and nothing on the way names a built-in game."""

import html
import re

import pytest

from tests.desk import FIRST_LEGAL, wait_for
from tests.games.test_plugins import PluginDesk
from tests.server.hosted import CODE, Server, crawl

pytestmark = pytest.mark.slow

BUILT_IN = re.compile(r"(?i)\bpili|steal.the.pile|\bgreedy|\bmission|both games")
RULES = f"""\
game = "kuhn-poker"
option = {{ hands = 4 }}

[serve]
join-code = "{CODE}"
precision = 200
workers = 1
no-site = true
"""


def test_kuhn_poker_from_init_to_a_ceremony(tmp_path):
    home, said = PluginDesk(tmp_path), []

    def arena(line, status=0):
        ran = home.arena(line, status)
        said.append(ran.out + ran.err)
        return ran

    arena("init")
    home.write("competition.toml", RULES)
    with Server(home, ladder="", command=(home.python, "-P", "-m", "arena")) as server:
        ada, bo = server.invite("ada"), server.invite("bo")
        editor = server.http.get("/me", headers=ada.sign_in()).text
        starter = html.unescape(re.search(r"(?s)<textarea[^>]*>\n?(.*?)</textarea>", editor)[1])
        assert ada.upload(starter)["status"] == "accepted"
        wait_for(lambda: ada.rating(1))
        assert set(server.standings()["ladder"]["anchors"]) == {"stand-in"}

        assert 'GAMES = ["kuhn-poker"]' in bo.upload(FIRST_LEGAL)["report"]["steps"][-1]["detail"]
        shown = re.search(r"(?s)<pre[^>]*>(import random.*?)</pre>", server.http.get("/enter.html").text)[1]
        assert bo.upload(html.unescape(shown))["status"] == "accepted"
        arena("new mine")
        assert arena(f"duel mine.py stand-in --on {ada.link} --json").json["faults"] == [0, 0]
        match, cookie = ada.play("random", starter), ada.sign_in()
        assert (match["status"], match["faults"], match["rival_faults"]) == ("finished", 0, 0)
        assert ada.ask_match("greedy", starter).status_code == 404
        assert "the pot" in server.http.get(f"/me/matches/2/{match['replays'][0]['id']}", headers=cookie).text
        wait_for(lambda: bo.rating(1) and server.standings()["ladder"]["at_rest"])

        arena("run bots --against stand-in --against random --deals 2 --name marks --workers 1")
        arena("feedback marks --out zips --review 1 --replays 1 --workers 1")
        arena("review ada marks --games 2 --workers 1")
        arena("final --deals 2 --settle-cap 10 --workers 1 --public")
        arena("ceremony final --out ceremony.html")
        pages = crawl(server.http, ["/", "/me"], ada.sign_in())
    reference = pages["/reference.html"]
    assert all(f'id="{anchor}"' in reference for anchor in re.findall(r'href="#([^"]+)', reference))
    assert 'value="stand-in"' in pages["/me"]
    assert all(
        word in pages["/reference.html"] for word in ("put in this pot", "takes the pot", "view.sample()")
    )
    texts = {path: text for path, text in pages.items() if "/assets/" not in path} | dict(enumerate(said))
    texts |= {path: path.read_text() for path in home.folder.rglob("*.html")}
    texts = {where: re.sub(r"(?s)<(style|script)>.*?</\1>", "", text) for where, text in texts.items()}
    assert {where: found[0] for where, text in texts.items() if (found := BUILT_IN.search(text))} == {}
    assert not any("skipping" in text for text in said)
