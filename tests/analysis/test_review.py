"""`arena review` names the flaws that are planted in `counter`."""

import json
import re
from functools import cache
from html import unescape

import pytest

import arena
from arena.analysis.review.costs import review_games
from arena.analysis.review.text import review_lines
from arena.engine.registry import find_game
from arena.site.review_page import review_section
from benchmarks.review import flawed, games_of
from tests.desk import ANY_LEGAL

OPTIONS = {"missions": "inverted,no-zero,first-last,no-repeat", "limit": 3}
QUICK = "--game pili-pili --players 2 --option limit=2 --deals 3 --seed 1 --no-site"


@cache
def review_of(flaw):
    return review_games(games_of(flawed(flaw), 24, 3, OPTIONS), "choose")


def cost(review, phase):
    return next(row for row in review["phases"] if row["phase"] == phase)


@pytest.mark.slow
@pytest.mark.parametrize("phase", [pytest.param("bid", marks=pytest.mark.long), "play"])
def test_a_flawed_phase_is_named(phase):
    review, sound = review_of(phase), review_of("none")
    assert review["phases"][0]["phase"] == phase and f"costliest phase is {phase}" in review["summary"][0]
    assert cost(review, phase)["low"] > cost(sound, phase)["high"]
    assert cost(review, phase)["cost"] > 3 * cost(sound, phase)["cost"]
    assert review["worst"][0]["phase"] == phase


@pytest.mark.long
def test_a_flawed_mission_is_named_and_none_of_the_sound_bot_s():
    review = review_of("inverted")
    assert [row["effect"] for row in review["missions"] if row["stands_out"]] == ["inverted"]
    assert review["missions"][0]["effect"] == "inverted"
    assert not any(row["stands_out"] for row in review_of("none")["missions"])
    for key in ("phases", "missions"):
        assert sum(row["cost"] for row in review[key]) == pytest.approx(review["games"][0]["cost"])


def test_it_judges_by_what_the_bot_could_know():
    """Cards that the seat never saw make no difference: here, the rest of the deck."""
    game = arena.play_game("steal-the-pile", ["random", "greedy"], 3)
    game["faults"] = [{"seat": 0, "at": 5, "kind": "error", "message": ""}]  # so three moves are reviewed
    cards = game["shuffles"][0]["cards"]
    other = game | {"shuffles": [{"cards": cards[:12] + cards[:11:-1]}], "moves": game["moves"][:8]}
    rules = find_game(game["game"])
    state = rules.start(2, rules.read_options({}), lambda _: rules.import_shuffle(other["shuffles"][0]))
    for made in other["moves"]:
        state.apply(made["move"])
    while not state.over:
        other["moves"].append({"seat": state.seat, "phase": "play", "move": state.legal[0]})
        state.apply(state.legal[0])
    review = review_games([game], "random")
    assert review == review_games([other], "random")
    assert review["phases"][0]["decisions"] in (2, 3) and review["phases"][0]["low"] is None
    assert "it faulted in 1 of 1 game" in review["summary"][0]


@pytest.mark.slow
def test_the_database_an_export_and_any_workers_give_one_review(desk):
    desk.write("ada.py", ANY_LEGAL)
    desk(f"run ada.py greedy {QUICK} --name spring")
    review = desk("review ada --json --workers 1 --html review.html").json
    desk.write("my games.jsonl", desk("export --bot ada").out)
    from_file = desk("review ada.py --from 'my games.jsonl' --json --workers 2").json
    worst = from_file["worst"][0]
    assert "ada" in desk(worst["watch"].removeprefix("arena ")).out
    assert json.dumps(from_file).replace(" --from 'my games.jsonl'", "") == json.dumps(review)

    (game,) = desk.games(f"--id {worst['id']}")
    state = arena.state_at(game, worst["at"])
    assert game["seats"][state.seat] == "ada" and game["moves"][worst["at"]]["move"] == worst["move"]
    assert worst["better"] in set(state.legal) - {worst["move"]} and 0 < worst["low"] <= worst["cost"]
    text = "\n".join(review_lines(review))
    assert f"Game {worst['id']}, move {worst['at']}" in text and "house bot searcher" in text

    page = (desk.folder / "review.html").read_text()
    replays = [unescape(replay) for replay in re.findall('srcdoc="([^"]*)"', page)]
    assert len(replays) == len(review["worst"]) and f"before={worst['at']}" in replays[0]
    assert desk("review ada --games 2 --json --workers 1").json["games"][0]["reviewed"] == 2


@pytest.mark.slow
def test_the_first_deals_of_different_batches_are_different_deals(desk):
    desk.write("ada.py", ANY_LEGAL)
    desk(f"run ada.py greedy counter random {QUICK} --format swiss --rounds 3 --deals 1")
    games = desk.games("--bot ada")
    as_deals = [game | {"swiss_round": 1, "table": 1, "deal": game["swiss_round"]} for game in games]
    first_table = [game | {"table": 1} for game in games]
    (found,), (expected,) = (review_games(each, "ada")["games"] for each in (first_table, as_deals))
    assert found == expected and found["low"] < found["high"]


def test_a_name_stays_text_and_a_page_may_link_its_own_replays():
    record = arena.play_game("pili-pili", ["random", "greedy"], 2, {"limit": 2}) | {"tournament": "<i>"}
    review = review_games([record], "random")
    assert review["worst"] and "<i>" not in review_section(review)
    assert 'href="games/1.html"' in review_section(review, lambda row: f"games/{row['id']}.html")
    assert "no games" in review_section(review_games([record], "nobody"))


def test_mistakes_are_refused(desk):
    game = arena.play_game("pili-pili", ["random", "greedy"], 1)
    desk.write("games.jsonl", json.dumps(game))
    desk.write("cut.jsonl", json.dumps(game | {"moves": game["moves"][:5]}))
    desk.refuses("review randm --from games.jsonl", 2, "no game of 'randm'", "'random'")
    desk.refuses("review random --from cut.jsonl", 1, "cannot be replayed")
    desk.refuses("review random --from games.jsonl --games 0", 2, "games")
    desk.refuses("review random --from games.jsonl --html none/review.html", 2, "no such folder")
    desk.refuses("review random --from games.jsonl --html games.jsonl", 2, "being read")
    desk.refuses("review random", 1, "no database")
