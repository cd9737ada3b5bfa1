"""`arena review` gives advice that holds, and names the flaws that are planted in `counter`."""

import json
import random
import re
from functools import cache
from html import unescape

import pytest

import arena
from arena.analysis.review import costs
from arena.analysis.review.costs import review_games
from arena.analysis.review.decisions import judge
from arena.analysis.review.text import review_lines
from arena.engine.registry import find_game
from arena.observer import Observer
from arena.plugin import Coach
from arena.site.review_page import review_section
from benchmarks.review import PILI, STEAL, flawed, games_of, real_gain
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


@pytest.mark.slow
@pytest.mark.parametrize(("flaw", "habits"), [("bid", ["high-bids"]), ("none", [])])
def test_a_planted_habit_is_named_with_its_counts(flaw, habits):
    review = review_of(flaw)
    assert [row["habit"] for row in review["habits"]] == habits
    for row in review["habits"]:
        assert row["chances"] == cost(review, "bid")["decisions"] and row["decisions"] > 10 * row["opposite"]
        assert (
            f"bids too high. It did so at a cost in {row['decisions']} of {row['chances']}"
            in review["summary"][1]
        )
        assert "Here it bids too high." in review_section(review)


@pytest.mark.long
@pytest.mark.parametrize(("flaw", "habits"), [("open", ["open-pile"]), ("none", [])])
def test_a_pile_left_open_is_named(flaw, habits):
    review = review_games(games_of(flawed(flaw), 30, 4, {}, STEAL), "choose")
    assert [row["habit"] for row in review["habits"]] == habits


def lead_after(state, move, seat):
    """By a plain search of every line."""
    after = state.copy()
    after.apply(move)
    if after.over or after.round > state.round:
        return (after.scores[seat] - after.scores[1 - seat]) * (-1 if state.game == PILI else 1)
    return (max if after.seat == seat else min)(lead_after(after, each, seat) for each in after.legal)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "options", "games"), [(STEAL, {}, 45), (PILI, {"missions": "5,6,12,15", "limit": 4}, 16)]
)
def test_with_nothing_hidden_every_move_gets_its_exact_cost(game, options, games):
    rules, rng, positions, mistakes = find_game(game), random.Random(0), 0, 0
    for seed in range(games):
        state = arena.new_game(game, 2, seed, options)
        while not state.over:
            if len(state.legal) > 1 and (state.round == 5 if game == STEAL else state.phase != "bid"):
                leads = {move: lead_after(state, move, state.seat) for move in state.legal}
                best, positions = max(leads.values()), positions + 1
                for move, lead in leads.items():
                    found = judge(rules, 0, state.view(state.seat), move, rng)
                    assert found.gain.interval == ((best - lead) / 2,) * 2
                    assert found.better is None if lead == best else leads[found.better] == best
                    mistakes += found.exact
            state.apply(rng.choice(state.legal))
    assert positions >= 200 and mistakes >= 40


@pytest.mark.long
@pytest.mark.parametrize(("game", "players"), [(STEAL, 2), (PILI, 4)])
def test_the_better_moves_pay_with_the_real_bots_and_only_exact_costs_are_certain(game, players):
    greedy = arena.house_bot("greedy")
    records = games_of(greedy, 12, players, {}, game, greedy)
    review = review_games(records, "choose")
    gains = [real_gain(records[row["id"] - 1], row, greedy, greedy, 30) for row in review["worst"]]
    assert sum(gains) > sum(row["cost"] for row in review["worst"]) / 2 > 0
    assert all((row["low"] == row["high"]) == row["exact"] for row in review["worst"])
    assert any(row["exact"] for row in review["worst"]) == (players == 2)
    assert all(row["low"] < row["high"] for row in review["phases"] + review["missions"])


class Listener(Observer):
    def __init__(self):
        self.heard = []

    def progressed(self, done, total):
        self.heard.append((done, total))


@pytest.mark.slow
def test_a_slow_plugin_is_bounded_unless_games_are_asked_for_and_progress_ends_with_the_work(monkeypatch):
    records = games_of(arena.house_bot("random"), 3, 2, {"limit": 2})
    monkeypatch.setattr(find_game(PILI), "built_in", False)
    monkeypatch.setattr(find_game(PILI), "coach", Coach())
    monkeypatch.setattr(costs, "_MOST_SECONDS", 1e-6)
    for games, reviewed in ((None, 1), (3, 3)):
        review = review_games(records, "choose", games=games, observer=(listener := Listener()))
        assert (review["games"][0]["reviewed"], review["habits"]) == (reviewed, [])
        assert ("--games N" in review["summary"][-1]) == (games is None)
        assert listener.heard == sorted(listener.heard) and {total for _, total in listener.heard} == {
            reviewed
        }
        assert listener.heard.index((reviewed, reviewed)) == len(listener.heard) - 1


def test_a_review_that_a_server_stored_without_habits_still_shows():
    review = review_games([arena.play_game(PILI, ["random", "greedy"], 2, {"limit": 2})], "random")
    del review["habits"]
    for row in review["worst"]:
        del row["habits"], row["exact"], row["debug"]
    assert review["worst"][0]["watch"] in review_section(review)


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
    opened = desk.spawn(worst["debug"].removeprefix("arena ")).out
    assert f"Move {worst['at']} ({worst['phase']}" in opened and opened.count("as in the game") == 1
    assert json.dumps(from_file).replace(" --from 'my games.jsonl'", "") == json.dumps(review)

    (game,) = desk.games(f"--id {worst['id']}")
    state = arena.state_at(game, worst["at"])
    assert game["seats"][state.seat] == "ada" and game["moves"][worst["at"]]["move"] == worst["move"]
    assert worst["better"] in set(state.legal) - {worst["move"]} and 0 < worst["low"] <= worst["cost"]
    text = "\n".join(review_lines(review))
    assert f"Game {worst['id']}, move {worst['at']}" in text and review["worst"][0]["debug"] in text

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
