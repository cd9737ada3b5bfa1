"""Matches on a ladder of a game that is not built in."""

import pytest

from tests.games.test_plugins import KUHN, PluginDesk
from tests.server.hosted import Author, Server

pytestmark = pytest.mark.slow


def test_a_plugin_s_rivals_are_random_and_the_stand_in(tmp_path):
    desk, draft = PluginDesk(tmp_path), (KUHN / "bots/honest.py").read_text()
    ladder = "--game kuhn-poker --option hands=2 --players 2 --precision 1000 --workers 1 --no-site"
    with Server(desk, ladder=ladder, command=(desk.python, "-P", "-m", "arena")) as server:
        ada = Author(server, "ada", desk.arena("invite ada").out.split(",")[-1].strip())
        for rival in ("random", "stand-in"):
            match = ada.play(rival, draft)
            assert (match["status"], match["faults"], match["rival_faults"]) == ("finished", 0, 0)
        assert ada.ask_match("greedy", draft).status_code == 404
        cookie = ada.sign_in()
        page = server.http.get("/me", headers=cookie).text
        assert 'value="stand-in"' in page and 'value="greedy"' not in page
        assert "the pot" in server.http.get(f"/me/matches/2/{match['replays'][0]['id']}", headers=cookie).text
