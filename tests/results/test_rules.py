"""Which rule ranks a tournament, what it gives a season, and what a disqualification leaves."""

import csv

import pytest

from arena.store.database import writing
from tests.results.drawn import STEAL, drawn_tournament, pages_without_games, read_page

pytestmark = pytest.mark.slow


@pytest.fixture
def database(desk):
    with writing(desk.folder / "results/arena.db", create=True) as database:
        yield database


def in_order(*names):
    return {name: [-600 * place] * 2 for place, name in enumerate(names)}


@pytest.mark.parametrize("settle", [None, 1])
def test_a_tournament_that_a_release_started_keeps_its_rule_and_says_so(desk, database, settle):
    tournament = drawn_tournament(database, in_order("ada", "bo", "cy"), deals=20, settle=settle, season="s")
    standings = desk("standings --json").json
    assert standings["ranked_by"] == "rating" and 0.5 < standings["overall"][0]["points"] < 1
    assert "earlier release" not in desk("standings").out

    with database.transaction():
        tournament.by_places = True
    standings = desk("standings --json").json
    assert standings["ranked_by"] == "places"
    assert [(row["points"], row["rating"]) for row in standings["overall"]] == [
        (1, None),
        (0.5, None),
        (0, None),
    ]
    front = read_page(pages_without_games(database, tournament).at("index.html"))
    assert "An earlier release started" in front.text and "An earlier release" in desk("standings").out
    assert front.column("Overall table", "Points") == ["1.00", "0.50", "0.00"]


def test_one_division_has_one_table(desk, database):
    drawn_tournament(database, in_order("ada", "bo"), games=[STEAL])
    assert desk("standings").out.count("95% interval") == 1


@pytest.mark.parametrize("by_places", [False, True])
def test_a_season_adds_thirds_exactly(desk, database, by_places):
    """`bo` has 2/3 three times, and `ada` has 1 twice."""
    for seed, order in enumerate(("ada bo cy di", "ada bo cy di", "di bo cy ada")):
        week = in_order(*order.split())
        drawn_tournament(database, week, deals=20, seed=seed, season="s", by_places=by_places)
    rows = desk("standings --season s --json").json["rows"]
    assert [(row["bot"], row["rank"], row["points"]) for row in rows] == [
        ("ada", 1, 2),
        ("bo", 1, 2),
        ("cy", 3, 1),
        ("di", 3, 1),
    ]


def test_a_week_s_range_counts_close_rivals_as_lost_and_as_won(desk, database):
    drawn_tournament(database, {"ada": [0, 0], "bo": [0, 0], "cy": [-900, -900]}, deals=9, seed=1, season="s")
    rows = desk("standings --season s --json").json["rows"]
    assert [(row["low"], row["points"], row["high"]) for row in rows] == [
        (0.5, 1, 1),
        (0.5, 0.5, 1),
        (0, 0, 0),
    ]


def test_a_season_marks_a_change_of_version(desk, database):
    for seed, version in enumerate((1, 1, 2)):
        own = {"ada": {"version": version, "sha256": str(version) * 64}}
        drawn_tournament(database, in_order("ada", "bo"), seed=seed, season="s", bots=own)
    ada, bo = desk("standings --season s --json").json["rows"]
    assert [(it["version"], it["new_version"]) for it in ada["results"]] == [
        (1, False),
        (1, False),
        (2, True),
    ]
    assert not any(it["new_version"] for it in bo["results"])
    assert desk("standings --season s").out.count("* 1.00") == 1


def test_disqualifying_one_of_two_finalists_leaves_a_winner_and_shows_why(desk):
    desk("run greedy random --players 2 --deals 1 --name final --season s --no-site --workers 1")
    reason = "=copied <b>it</b>"
    desk(f"disqualify greedy --reason '{reason}'")
    desk("publish --replays 0")
    site, won = desk.folder / "results/site", "random wins, as every other bot was disqualified."
    index, front, season = (
        read_page((site / path).read_text()).text
        for path in ("index.html", "final/index.html", "season-s.html")
    )
    assert all(won in text and reason in text for text in (index, front, desk("standings").out))
    assert "No results yet" not in index and "random has the most points" in season and reason in season
    assert desk("standings --overall --json").json["rows"][0]["status"] == "ranked"

    lines = list(csv.DictReader(desk("standings --csv").out.splitlines()))
    assert {(it["bot"], it["disqualified"], it["reason"]) for it in lines} == {
        ("random", "no", ""),
        ("greedy", "yes", f"'{reason}"),
    }
    lines = list(csv.DictReader((site / "season-s.csv").read_text("utf-8-sig").splitlines()))
    assert [(it["bot"], it["points"], it["disqualified"]) for it in lines] == [
        ("random", "1.0", ""),
        ("greedy", "", f"final: {reason}"),
    ]
