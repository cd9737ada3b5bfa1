"""Unrated matches, by the API and by `arena duel --on`, and forms that are sent twice."""

import json
import re

import pytest

from arena.runner.match import MATCH_GAMES, play_match
from arena.server.match_queue import narrowed
from arena.sources.intake import read_upload
from tests.desk import wait_for
from tests.server.hosted import CODE, marked_bot

FAULTY = """\
def choose(view):
    print("thinking in round", view.round)
    if view.round == 2:
        return nothing
    return view.legal[0]
"""
MENDED = FAULTY.replace("nothing", "view.legal[-1]")
LADDER = "SELECT name, version FROM entrant", "SELECT * FROM version", "SELECT id, current FROM author"
ON_THEIR_WAY = (
    "SELECT author_id FROM upload WHERE status IN ('waiting', 'checking') UNION SELECT id FROM author WHERE"
    " current AND (id, current) NOT IN (SELECT author_id, version FROM entrant WHERE author_id)"
)


def hidden(page, name):
    return re.search(rf'name="{name}" value="(\w*)"', page.text)[1]


def link_in(page):
    return re.search(r"http://\S+/join/\w+", page.text)[0]


def test_a_draft_plays_changes_nothing_and_plays_again_on_the_same_deals(hosted):
    tess = hosted.server.invite("tess")
    wait_for(lambda: not hosted.desk.sql(ON_THEIR_WAY))  # other tests' uploads
    before = [hosted.desk.sql(query) for query in LADDER]
    faulty = tess.play("greedy", FAULTY, players=2)
    assert (faulty["status"], faulty["share"], faulty["faults"]) == ("finished", 0, faulty["games"])
    assert faulty["low"] == 0 < faulty["high"] and 'File "draft.py", line 4' in faulty["traceback"]
    assert "<mark>  4" in hosted.http.get("/me/matches/1", headers=tess.sign_in()).text

    mended = tess.play("greedy", MENDED, players=2, seed=faulty["seed"])
    assert mended["low"] < mended["share"] < mended["high"] and mended["faults"] == 0
    assert mended["change"]["since"] == 1 and 0 < mended["change"]["low"] < mended["change"]["gain"]
    fresh = tess.play("greedy", MENDED, players=2)
    assert fresh["change"] is None

    def games(number):
        lines = hosted.http.get(f"/api/matches/{number}/games", headers=tess.bearer).text.splitlines()
        return {game["id"]: game for game in map(json.loads, lines)}

    first, second, third = games(1), games(2), games(3)
    assert first[1]["seeds"] == second[1]["seeds"]
    assert not {seed for game in third.values() for seed in game["seeds"]} & set(first[1]["seeds"])
    assert sorted(second[1]["seats"]) == ["greedy", "tess (draft)"] and "thinking" in str(second[1]["output"])
    assert [hosted.desk.sql(query) for query in LADDER] == before and tess.uploads() == []


def played(own, rival, seconds=60):
    rules = {"game": ["steal-the-pile"], "players": [2], "move_time": 0.2, "time_bank": 0}
    entries = (read_upload("bot.py", code.encode()) for code in (own, rival))
    return play_match(*entries, narrowed(rules, None, None), seconds).result


@pytest.mark.slow
def test_a_match_stops_at_its_time_with_the_deals_that_are_whole():
    result = played(MENDED, MENDED, seconds=0)
    assert result["cut_short"] and 0 < result["games"] == 2 * result["deals"] < MATCH_GAMES


@pytest.mark.slow
def test_a_bot_that_cannot_play_is_explained_only_to_its_author():
    hanging = "import time\ndef choose(view):\n    while time.process_time() < 5: pass\n"
    result = played(hanging, MENDED)
    assert "timed out" in result["problem"] and 'File "bot.py", line 3' in result["traceback"]
    result = played(MENDED, "print('SECRET')\nraise ValueError('SECRET')\n" + MENDED)
    assert "rival could not be loaded" in result["problem"] and "SECRET" not in str(result)


def test_a_rival_is_never_a_path_nor_anothers_old_version(hosted):
    old, asker = hosted.server.invite("old"), hosted.server.invite("asker")
    for mark in ("one", "two"):
        old.upload(marked_bot(mark))
    refused = {
        "old@1": 403,
        "bots/ada.py": 404,
        str(hosted.desk.folder / "bots" / "ada.py"): 404,
        "ada.py": 404,
        "@1": 404,
        "asker": 404,
        "": 400,
    }
    assert {name: asker.ask_match(name, MENDED).status_code for name in refused} == refused
    for fields in ({"players": 3}, {"players": "x"}, {"game": "pili-pili"}, {"game": "?"}, {"seed": "\n"}):
        assert asker.ask_match("greedy", MENDED, **fields).status_code == 400, fields
    assert "no version yet" in asker.ask_match("greedy").text

    match = old.play("old@1", players=2)
    assert (match["bot"], match["rival"], match["status"]) == ("old@2", "old@1", "finished")
    assert asker.play("OLD", MENDED, players=2)["rival"] == "old@2"
    hosted.desk("authors rename old elder")
    assert asker.match(1)["rival"] == "elder@2"
    hosted.desk("authors remove elder")
    assert asker.ask_match("elder", MENDED).status_code == 404
    assert "old@" not in hosted.http.get("/me", headers=asker.sign_in()).text


def test_matches_have_their_own_quota_and_only_the_latest_are_kept(hosted):
    keen = hosted.server.invite("keen")
    for _ in range(7):
        failed = keen.play("random", "print('hello')\ndef choose(view:\n")
    assert failed["status"] == "failed" and "could not be loaded" in failed["problem"]
    assert failed["share"] is None and "line 2" in failed["traceback"]
    refused = keen.ask_match("random", MENDED)
    assert refused.status_code == 429 and 0 < int(refused.headers["retry-after"]) <= 86401
    kept = [hosted.http.get(f"/api/matches/{n}", headers=keen.bearer).status_code for n in range(1, 8)]
    assert kept == [404] * 2 + [200] * 5
    files = "SELECT count(*) FROM match_file JOIN match ON match.id = match_id JOIN author"
    assert hosted.desk.sql(f"{files} ON author.id = author_id WHERE name = 'keen'") == [(5,)]
    typed = {"code": (None, marked_bot("typed")), "try": (None, ""), "rival": (None, "random")}
    page = hosted.http.post("/me", headers=keen.sign_in(), files=typed)
    assert page.status_code == 429 and "# typed" in page.text and "4 uploads left" in page.text


def test_a_match_outlives_its_process_and_holds_up_no_check(hosted):
    patient = hosted.server.invite("patient")
    player = hosted.server.background("matches")
    assert player.nice() > hosted.server.background("checker").nice()
    player.suspend()
    try:
        statuses = [patient.ask_match("random", "oops(").status_code for _ in range(4)]
        assert patient.upload(marked_bot("patient"))["status"] == "accepted"
    finally:
        player.kill()
    assert statuses == [202, 202, 202, 429] and patient.match(3)["status"] == "failed"
    wait_for(hosted.server.is_well)


def test_duel_and_export_work_from_a_terminal(hosted, desk):
    link = hosted.server.invite("typist").link
    desk.write("mine.py", FAULTY)
    out = desk(f"duel mine.py bo --players 2 --seed 5 --save games.jsonl --on {link}").out
    assert "typist (draft) is behind bo@1" in out and "line 4" in out and "BO-" not in out
    assert "thinking" in desk("replay 1 --from games.jsonl --logs 'typist (draft)'").out
    desk.write("mine.py", MENDED)
    duel = json.loads(desk(f"duel mine.py bo --players 2 --seed 5 --json --on {link}").out)
    assert duel["low"] < duel["edge"] < duel["high"] and duel["change"]["gain"] > 0
    desk.write("mine.py", "import nowhere\n" + MENDED)
    assert 'File "mine.py", line 1' in desk(f"duel mine.py bo --on {link}", 1).err
    desk.refuses(f"duel mine.py boo --on {link}", 1, "no rival called 'boo'")
    desk.refuses(f"duel mine.py bo --move-time 9 --on {link}", 2, "leave out --move-time")
    assert not (desk.folder / "results").exists()

    games = desk(f"export --on {hosted.ada.link}").out
    assert "ADA-ERROR" in games and "BO-" not in games
    oldest = json.loads(games.splitlines()[-1])
    assert json.loads(desk(f"export --id {oldest['id']} --on {hosted.ada.link}").out) == oldest
    desk.refuses(f"export --bot bo --on {link}", 2, "your own games")


def test_joining_twice_makes_one_author_and_one_link(hosted):
    form = {"name": "twice", "code": CODE, "ticket": hidden(hosted.http.get("/join"), "ticket")}
    answers = []
    for ticket in (form["ticket"], form["ticket"], hidden(hosted.http.get("/join"), "ticket")):
        hosted.http.cookies.clear()  # the first answer never arrived
        answers.append(hosted.http.post("/join", data=form | {"ticket": ticket}))
    assert [each.status_code for each in answers] == [200, 200, 409]
    assert link_in(answers[0]) == link_in(answers[1])
    cookie = {"Cookie": answers[1].headers["set-cookie"].partition(";")[0]}
    assert link_in(hosted.http.get("/join?link", headers=cookie)) == link_in(answers[0])
    hosted.http.post("/me/sign-out", headers=cookie)
    assert hosted.http.post("/join", data=form).status_code == 409  # for the next person at that browser


def test_a_form_replaces_a_link_only_once(hosted):
    cookie = hosted.server.invite("renewer").sign_in()
    page, other_copy = (hosted.http.get("/me", headers=cookie) for _ in range(2))
    form = {name: hidden(page, name) for name in ("ticket", "replaces")}
    first, second = (hosted.http.post("/me/link", headers=cookie, data=form) for _ in range(2))
    assert link_in(first) == link_in(second)
    stolen = form | {"ticket": hidden(other_copy, "ticket")}
    assert hosted.http.post("/me/link", headers=cookie, data=stolen).status_code == 401
    hosted.http.cookies.clear()
    hosted.http.post(link_in(first))
    assert "still works" in hosted.http.post("/me/link", data=stolen).text  # as after a restart
    hosted.http.cookies.clear()
    assert hosted.http.get(link_in(first)).status_code == 200


@pytest.mark.parametrize("code", [marked_bot("once"), "def choose(view):\n    return `x`\n"])
def test_sending_twice_spends_one_upload(hosted, code):
    author = hosted.server.invite(f"sender{len(code)}")
    cookie = author.sign_in()
    for _ in range(3):
        assert hosted.http.post("/me", headers=cookie, files={"code": (None, code)}).status_code == 303
        assert len(author.checked()) == 1


def test_code_that_is_sent_after_the_session_has_ended_comes_back(hosted):
    answer = hosted.http.post("/me", files={"code": (None, "if a < b: pass")})
    assert answer.status_code == 401 and "if a &lt; b: pass" in answer.text


def test_a_game_opens_by_its_id_and_names_its_versions(hosted):
    id = next(game["id"] for game in hosted.desk.games("ladder") if "ada" in game["seats"])
    public = hosted.http.get(f"/game.html?id={id}", follow_redirects=True)
    assert public.url.path == f"/ladder/games/{id}.html" and "version 1" in public.text
    own = hosted.http.get(f"/game.html?id=Game {id}", headers=hosted.ada.sign_in())
    assert own.headers["location"] == f"me/replays/{id}"
    assert [hosted.http.get(f"/game.html?id={id}").status_code for id in (10**9, "x", 10**30)] == [
        404,
        400,
        400,
    ]
