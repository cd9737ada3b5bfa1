"""Standings that mislead nobody, in the terminal and on the site."""

from itertools import pairwise

import pytest

from arena.files import resource
from arena.site.paths import slugs
from tests.site.league import interrupt
from tests.site.season import ODD, Page

pytestmark = pytest.mark.slow


def test_who_is_outside_the_overall_table_and_each_games_winner(league):
    standings = league("standings --json").json
    assert standings["outside"] == [{"bot": "lazy", "reason": "it plays only Pili Pili"}]
    out, page = league("standings").out, Page.at(league.folder / "results/site/week-3/index.html")
    assert "Not in the overall table: lazy, as it plays only Pili Pili." in out
    assert "lazy it plays only Pili Pili" in page.text
    for text in (out, page.text, Page.at(league.folder / "results/site/index.html").text):
        assert "among the 7 of 8 bots that are in the overall table" in text
        assert " in Steal the Pile" in text and " in Pili Pili" in text
    for division, winner in zip(standings["divisions"], standings["winners"][1:], strict=True):
        assert winner["bots"] == [row["bot"] for row in division["rows"] if row["rank"] == 1]


def test_a_one_game_bot_is_named_as_its_games_winner(desk):
    source = resource("bots/greedy.py").read_text()
    desk.write("bots/ace.py", f"{source}\nGAMES = ['pili-pili']\n")
    for name in ("lazy", "idle"):
        desk.write(f"bots/{name}.py")
    out = desk("run --players 2 --deals 8 --seed 1 --workers 1 --no-site").out
    assert "ace wins in Pili Pili" in out and "idle and lazy share first place among the 2 of 3 bots" in out


def test_a_left_out_entry_is_on_the_site_once(league):
    folder = league.folder / "results/site/week-3"
    mentions = {path.name: Page.at(path).text.count("broken") for path in folder.rglob("*.html")}
    assert {name: count for name, count in mentions.items() if count} == {"index.html": 1}


@pytest.mark.parametrize("games", [0, 2])
def test_nobody_has_a_rank_before_playing(course, games):
    interrupt(course, "week-1", keep=f"number <= {games}")
    standings = course("standings week-1 --json").json
    ranks = [[row["rank"] is not None for row in division["rows"]] for division in standings["divisions"]]
    assert ranks == [[games > 0, games > 0, False], [False] * 3]
    assert len(standings["overall"]) == games and bool(standings["winners"]) == bool(games)
    assert [each["reason"] for each in standings["outside"]] == ["it has yet to play"] * (3 - games)
    course("publish week-1")
    page = Page.at(course.folder / "results/site/week-1/pili-pili-2.html")
    assert page.column("Standings table", "Rank") == ["\N{EN DASH}"] * 3
    assert games or "≈" not in course("standings week-1").out


def test_a_half_played_swiss_table_has_earned_no_points(copy):
    copy.sql("UPDATE tournament SET name = 'swiss' WHERE name = ?", ODD)
    interrupt(copy, "swiss", keep="number <= 3")
    copy.sql("DELETE FROM batch WHERE swiss_round = 2")
    copy("publish swiss")
    page = Page.at(copy.folder / "results/site/swiss/steal-the-pile-2.html")
    assert (
        "Table 1 " in page.text and "Table 1, not" not in page.text and "Table 2, not finished" in page.text
    )
    rows = copy("standings swiss --json").json["divisions"][0]["rows"]
    assert sum(row["points"] for row in rows) == 1 + page.text.count("(bye)")
    assert "Buchholz only orders bots with equal points for pairing" in page.text


def test_a_bots_page_first_says_whether_the_one_above_is_really_ahead(league, season):
    answers = set()
    for desk, name in ((league, "week-3"), (season, "spring")):
        rows = desk(f"standings {name} --json").json["overall"]
        for above, row in pairwise(rows):
            text = Page.at(desk.folder / f"results/site/{name}/bots/{slugs([row['bot']])[0]}.html").text
            answer = "Not clearly" if above["bot"] in row["close_to"] else "Yes"
            asked = f"Is {above['bot']}, just above, really ahead? {answer}"
            expected = f"It is level with {above['bot']}" if above["rank"] == row["rank"] else asked
            assert f"of {len(rows)} overall. {expected}" in text
            answers.add(answer)
    assert answers == {"Yes", "Not clearly"}


def test_how_to_enter_has_windows_commands(site):
    text = Page.at(site / "enter.html").text
    assert r"py -m venv .venv .venv\Scripts\activate" in text and "arena check mybot.py --no-sandbox" in text
