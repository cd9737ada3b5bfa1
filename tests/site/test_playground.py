"""The playground's Python in this process, and how a site comes to hold it."""

import json
import random
import re
import shutil
import sys
from urllib.parse import parse_qsl

import pytest

from arena import new_game, play_game
from arena.files import resource
from arena.games.pili.missions import MISSIONS
from arena.scoring.share import Share
from arena.site.play_page import playable_games
from arena.site.playground.deal import deal_query
from arena.site.playground.requests import Playground
from arena.site.runtime import CDN, CORE, LOCK
from arena.site.viewer import standalone_page
from tests.desk import ANY_LEGAL

STARTER = resource("templates/starter.py").read_text("utf-8")
RUN = "run random greedy --game pili-pili --players 3 --option limit=2 --deals 1"


@pytest.fixture
def ask():
    playground = Playground()

    def ask(type, game="pili-pili", players=3, rival="greedy", code=STARTER, options=None, **fields):
        clock = {"move_time": 0.5, "time_bank": 4, "patience": 9}
        setup = {"game": game, "options": options or {}, "players": players, "rival": rival, "code": code}
        request = {"type": type, "setup": setup | {"seed": "1", "clock": clock}, **fields}
        return json.loads(playground.answer(json.dumps(request)))

    yield ask
    # In a browser the interpreter is the playground's own, so it leaves the last bot imported.
    for name in ("bot", "bot.bot"):
        sys.modules.pop(name, None)


def offered(answer):
    prompt = answer["prompt"]
    return [move for move, _ in prompt.get("choices") or filter(None, prompt["cards"])]


def play_by_hand(ask, choose, seat=1, deal=None, **setup):
    """Yields the answer to each move."""
    moves = []
    while "prompt" in (answer := ask("hand", seat=seat, deal=deal, moves=moves, **setup)):
        yield answer
        moves = [*answer["moves"], choose(offered(answer))]
    yield answer


def run(ask, **setup):
    answers = [ask("run", **setup)]
    while not answers[-1].get("isOver", True):
        answers.append(ask("more"))
    return answers[-1] | {"replays": [replay for it in answers for replay in it.get("replays", ())]}


@pytest.mark.parametrize("mission", [None, *{it.effect: it.number for it in MISSIONS.values()}.values()])
def test_the_reader_is_offered_the_legal_moves_and_shown_no_more_than_the_view(ask, mission):
    game, options = ("pili-pili", {"missions": mission, "limit": 3}) if mission else ("steal-the-pile", {})
    *turns, end = play_by_hand(ask, random.Random(0).choice, game=game, options=options, rival="random")
    state, turns = new_game(game, 3, "1", options), iter(turns)
    for made in end["record"]["moves"]:
        if state.seat == 1:
            turn, view = next(turns), state.view(1)
            assert sorted(set(offered(turn))) == sorted(view.legal)
            table = turn["table"]
            hands = [table["parts"][part][0] for part in table["frames"][-1][4]]
            others = view.visible_hands if mission else [None] * 3
            known = [view.hand if seat == 1 else others[seat] or () for seat in range(3)]
            assert [sum(bool(face) for face, *_ in hand) for hand in hands] == list(map(len, known))
            for choice, (face, *_) in zip(turn["prompt"].get("cards", ()), hands[1], strict=False):
                assert not choice or face.rstrip("♠♥♦♣") == choice[1].replace("Joker", "★")
        state.apply(made["move"])
    assert state.over and next(turns, None) is None


def test_a_game_is_the_same_after_a_hint_and_in_a_new_interpreter(ask):
    *_, plain = play_by_hand(ask, min, rival="random")
    ask("hand", seat=0, deal=None, moves=[])  # another game, so that the first is forgotten
    for turn in play_by_hand(ask, min, rival="random"):
        if len(turn["moves"]) < 3:
            hinted = ask("hand", rival="random", seat=1, deal=None, moves=turn["moves"], hint=True)
            assert hinted["hint"]["move"] in offered(turn)
    ask("hand", seat=0, deal=None, moves=[])
    assert turn == plain == ask("hand", rival="random", seat=1, deal=None, moves=plain["moves"])
    assert ask("hand", seat=1, deal=None, moves=[99])["moves"] == []


def test_a_draft_that_faults_against_the_reader_comes_last_and_the_game_goes_on(ask):
    code = "def choose(view):\n    print('at', view.round)\n    return view.legal[view.round * 99]\n"
    *_, end = play_by_hand(ask, min, players=2, rival=None, code=code, options={"limit": 12})
    assert (end["fault"]["line"], end["record"]["places"]) == (3, [2, 1])
    assert end["notes"][str(end["record"]["faults"][0]["at"])] == "at 1\n"


@pytest.mark.parametrize("game", ["pili-pili", "steal-the-pile"])
def test_a_replays_deal_is_dealt_again(ask, game):
    record = play_game(game, ["greedy"] * 3, "another seed")
    deal, own = dict(parse_qsl(deal_query(record)))["deal"], iter(record["moves"])
    again = (made["move"] for made in own if made["seat"] == 1)
    *_, end = play_by_hand(ask, lambda _: next(again), game=game, deal=deal)
    assert (end["record"]["shuffles"], end["record"]["scores"]) == (record["shuffles"], record["scores"])
    for damaged in ("", deal[:-7], "_" * len(deal), "é"):
        assert "damaged" in ask("hand", game=game, seat=0, deal=damaged, moves=[])["refused"]
    assert "play.html" not in standalone_page(record)


def test_a_runs_share_and_interval_are_those_of_its_deals(ask, desk):
    desk.write("mine.py", ANY_LEGAL)
    desk("duel mine.py greedy --game pili-pili --players 3 --seed 1 --max-deals 7 --save duel.jsonl")
    shares = [0.0] * 7
    for game in map(json.loads, (desk.folder / "duel.jsonl").read_text().splitlines()):
        mine, other = (game["places"][game["seats"].index(name)] for name in ("mine", "greedy"))
        shares[game["deal"] - 1] += ((mine < other) + (mine <= other)) / 6
    share, result = Share.of_deals(shares, 3), run(ask, code=ANY_LEGAL, games=20)
    assert result["share"] == pytest.approx([share.mean, *share.interval])
    assert result["games"] == sum(result["outcomes"].values()) == 21


def test_a_draft_gets_the_competitions_clock_and_never_a_deal_twice(ask):
    code = """
print("loaded")
seen = set()

def choose(view):
    if len(view.history) < 6:
        print("x" * 10**5)
    return view.legal[0]

def game_over(result):
    print(id(seen))
"""
    replays = run(ask, game="steal-the-pile", code=code, games=3)["replays"]
    words = [list(replay["notes"].values()) for replay in replays]
    assert all(first.startswith("loaded\n[...]") and len(first) < 5000 for first, *_ in words)
    assert len({last.split()[-1] for *_, last in words}) == 3
    timed = run(ask, code="def choose(view):\n    assert view.time_left == 4.5\n    return 'x'\n", games=3)
    assert timed["fault"]["message"].startswith("returned 'x' (str), but the legal moves were")


@pytest.mark.parametrize(
    ("code", "line", "words"),
    [
        ("x = 1\ndef choose(view:\n", 2, "SyntaxError"),
        ("\nimport nowhere\n", 2, "only the standard library"),
        ("import sys\nsys.exit(3)\n", 2, "called sys.exit(3)"),
        ("", None, "no function choose(view)"),
    ],
)
def test_a_draft_that_cannot_be_loaded_says_why(ask, code, line, words):
    fault = run(ask, code=code, games=3)["unloaded"]
    assert fault["line"] == line and words in fault["message"]


def test_a_draft_is_not_run_in_a_game_that_it_leaves_out(ask):
    assert (
        "does not play Pili Pili"
        in run(ask, code=f"GAMES = ['steal-the-pile']\n{ANY_LEGAL}", games=3)["refused"]
    )


def settings(site):
    return json.loads(re.search(r'id="playground"[^>]*>(.*)</script>', (site / "play.html").read_text())[1])


def linking(site):
    return {
        path.relative_to(site).as_posix() for path in site.rglob("*.html") if "play.html" in path.read_text()
    }


def size(site):
    return sum(path.stat().st_size for path in site.rglob("*") if path.is_file())


@pytest.mark.slow
def test_a_site_offers_its_own_rules_or_no_playground_at_all(desk):
    site = desk.folder / "results/site"
    desk(f"{RUN} --name cup --move-time 2")
    page, whole = settings(site), size(site)
    (name, game), *others = page["games"].items()
    assert (name, game["options"]["limit"], game["played"], others) == ("pili-pili", 2, [3], [])
    assert (page["runtime"]["address"], page["clock"]["move_time"]) == (CDN, 2)
    assert (
        game["about"].startswith("Pili Pili is a trick-taking") and "face up" in game["topics"]["open-hands"]
    )
    assert set(game["topics"]) == {mission.effect for mission in MISSIONS.values()}
    assert {"index.html", "rules.html", "enter.html", "cup/index.html"} <= linking(site)

    desk("publish --runtime none")
    assert not linking(site) and not (site / "play.html").exists()
    assert whole - size(site) < 900_000
    assert playable_games({"game": ["kuhn-poker"]}, None) == ()


@pytest.mark.slow
def test_a_runtime_is_checked_copied_and_remembered(desk):
    site, lock = desk.folder / "results/site", {"packages": {"msgspec": {"file_name": "msgspec.whl"}}}
    for name in (*CORE, "private.txt"):
        desk.write(f"python/{name}", name)
    desk.refuses(f"{RUN} --runtime python", 2, "python", LOCK)
    desk.write(f"python/{LOCK}", json.dumps(lock))
    desk.refuses(f"{RUN} --runtime python", 2, "has no msgspec.whl", "make runtime")
    desk.refuses(f"{RUN} --runtime nowhere", 2, "no such folder")
    for address in (
        "ftp://example.org/",
        "https://example.org/; script-src *",
        "https://example.org/pyodide.js",
    ):
        desk.refuses(f"{RUN} --runtime '{address}'", 2, "address")

    desk.write("python/msgspec.whl", "wheel")
    desk(f"{RUN} --runtime python")
    shutil.rmtree(desk.folder / "python")
    desk("publish")
    assert {path.name for path in site.glob("assets/runtime/*")} == {*CORE, LOCK, "msgspec.whl"}
    assert settings(site)["runtime"]["address"] == "assets/runtime/"
    shutil.rmtree(site)
    assert "The playground will not start" in desk("publish").err

    desk("publish --runtime https://example.org/python")
    assert settings(site)["runtime"]["address"] == "https://example.org/python/"
    desk("publish --runtime ''")
    assert settings(site)["runtime"]["address"] == CDN
