"""`arena run --settle`."""

import numpy as np
import pytest

from arena.formats.contenders import Podium
from arena.runner.loop import Runner
from arena.scoring.podium import settling_board
from arena.scoring.sums import Pair
from benchmarks import settling as simulation
from tests.formats.fields import STEAL, slipping
from tests.site.season import Page


def board(shares, games=10_000, game="cards", benched=()):
    """`shares` gives each pair's result."""
    found = settling_board(game, 2)
    found.set_field(sorted({*benched, *(bot for pair in shares for bot in pair)}), benched)
    found.add(Pair(*pair, games, round(2 * games * share), 1, games / 4) for pair, share in shares.items())
    found.rate()
    return found


def verdicts(boards, places=1):
    return [(place.bot, place.verdict, place.rivals) for place in Podium(boards, places, 0.02).places[None]]


def test_a_place_is_clear_level_or_open():
    shares = {(0, 1): 0.502, (0, 2): 0.7, (1, 2): 0.7}
    assert verdicts([board(shares)], 3) == [(0, "level", [1]), (1, "level", [0]), (2, "clear", [])]
    assert verdicts([board(shares, 500)]) == [(0, "open", [1])]


def test_a_lead_that_one_look_would_accept_is_not_yet_clear():
    assert verdicts([board({(0, 1): 0.5 + 2.2 * 0.025}, 400)]) == [(0, "open", [1])]
    assert verdicts([board({(0, 1): 0.5 + 3.0 * 0.025}, 400)]) == [(0, "clear", [])]


def test_bots_that_each_clearly_win_a_division_are_parted_by_their_overall_gap():
    def split(share, games=10_000):
        return [board({(0, 1): 0.7}, games), board({(0, 1): share}, games, "dice")]

    assert verdicts(split(0.36)) == [(0, "clear", [])]
    assert verdicts(split(0.302)) == [(0, "level", [1])]
    assert list(Podium(split(0.302), 1, 0.02).next_round(1000)) == []
    assert [part.board for part in Podium(split(0.302, 500), 1, 0.02).next_round(1000)] == [0, 1]


@pytest.mark.parametrize("divisions", [1, 2])
def test_a_benched_bot_is_clearly_last(divisions):
    boards = [board({(0, 1): 0.8}, benched=[2])] * divisions
    assert verdicts(boards, 3) == [(bot, "clear", []) for bot in range(3)]


def test_games_go_to_the_contenders_and_keep_to_the_cap():
    shares = {(0, 1): 0.5, (2, 3): 0.5} | {(top, low): 0.8 for top in (0, 1) for low in (2, 3)}
    (chosen,) = Podium([board(shares, 400)], 1, 0.02).next_round(50)
    assert {tuple(table) for table in chosen.tables} == {(0, 1)}
    assert 40 <= len(chosen.tables) * chosen.deals * 2 <= 50


@pytest.mark.long
@pytest.mark.parametrize("seats", [2, 4])
def test_in_simulation_it_finds_the_champion_as_a_far_larger_round_robin_does(seats):
    totals = simulation.simulate(seats, places=1, fields=range(10))
    assert totals["right"] >= totals["rival"] - 1
    assert totals["wrong"] <= 1 < 5 < totals["clear"]
    assert totals["inside"] / (10 * simulation.BOTS) >= 0.93


@pytest.mark.slow
def test_settling_among_the_contenders_can_overturn_the_schedule():
    """0 crushes the weak bots, but loses narrowly to 1."""
    shares = {(0, 1): 0.45, (0, 2): 0.9, (0, 3): 0.9, (1, 2): 0.85, (1, 3): 0.85, (2, 3): 0.5}
    field = board(shares, 100)
    assert verdicts([field])[0][:2] == (0, "open")
    while rounds := list(Podium([field], 1, 0.02).next_round(10**6)):
        games = 2 * rounds[0].deals
        field.add(Pair(*t, games, round(2 * games * shares[*t]), 1, games / 4) for t in rounds[0].tables)
        field.rate()
    assert verdicts([field]) == [(1, "clear", [])]


@pytest.fixture
def field(desk):
    for name, share in (("ada", 0), ("bo", 0.5), ("cy", 1)):
        desk.write(f"bots/{name}.py", slipping(share))
    return desk


@pytest.mark.slow
def test_real_bots_are_settled_and_an_interrupted_run_gives_the_same_games(field, monkeypatch):
    line = f"run {STEAL} --deals 3 --seed 1 --settle 1 --name cup"
    ran = field(f"{line} --workers 3 --replays 0")
    standings = field("standings --json").json
    settling = standings["settling"]
    assert [(each["bot"], each["verdict"]) for each in settling["places"]] == [("ada", "clear")]
    assert (settling["stopped"], settling["games"] + 18) == ("settled", standings["games_played"])
    assert standings["overall"][0]["close_to"] == []
    words = f"Settling first place took {settling['games']:,} more games."
    assert words in ran.out and words in (field.folder / "results/site/cup/index.html").read_text()
    field("verify")

    field(f"run {STEAL} --deals 3 --seed 1 --no-site --db plain.db")
    plain = field("standings --json --db plain.db").json
    ranks = {row["bot"]: row["rank"] for row in plain["overall"]}
    assert all(each["rank_before"] == ranks[each["bot"]] for each in settling["places"])
    moved = {row["bot"] for row in standings["overall"] if row["rank"] != ranks[row["bot"]]}
    assert {each["bot"] for each in settling["moved"]} == moved
    for row in standings["divisions"][0]["rows"]:
        assert row["points"] == pytest.approx(row["wins"] / row["games"], abs=1e-6)
    page = Page.at(field.folder / "results/site/cup/index.html")
    assert page.column("Schedule", "Games") == ["18"]
    assert all("known to differ by less than 13.9" in " ".join(text.split()) for text in (page.text, ran.out))

    def stop_with_a_round_stored(self, batches, calls=iter(range(9))):  # noqa: B008
        if next(calls) == 1:
            raise OSError("the power is cut")
        queue(self, batches)

    queue = Runner._open
    with monkeypatch.context() as patch:
        patch.setattr(Runner, "_open", stop_with_a_round_stored)
        field(f"{line} --workers 1 --db broken.db --no-site", 1)
    assert "Settling first place is unfinished" in field("standings --db broken.db").out
    field("resume --db broken.db")
    assert field.games("--db broken.db") == field.games()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("limit", "stopped", "words"),
    [("--settle-cap 30", "cap", "its cap of 30 games"), ("--for 0.05s", "time", "its time limit")],
)
def test_a_swiss_that_cannot_be_settled_says_what_ran_out(desk, limit, stopped, words):
    for name in "abcd":
        desk.write(f"bots/{name}.py", slipping(0.5) + f"# {name}\n")
    ran = desk(f"run {STEAL} --format swiss --deals 2 --seed 1 --settle 1 {limit} --replays 0")
    settling = desk("standings --json").json["settling"]
    assert (settling["stopped"], settling["places"][0]["verdict"]) == (stopped, "open")
    assert settling["games"] <= (30 if stopped == "cap" else 200)
    assert words in ran.out and "undecided against" in ran.out
    assert np.isclose(sum(row["points"] for row in desk("standings --json").json["divisions"][0]["rows"]), 6)


@pytest.mark.parametrize("limit", ["--for 10m", "--margin 0.1", "--settle-cap 30"])
def test_its_limits_mean_nothing_without_it(desk, limit):
    desk.refuses(f"run greedy random {STEAL} {limit}", 2, limit.split()[0], "--settle N")
