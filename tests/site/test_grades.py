"""The gradebook, disqualifying, and the private names that only the first may show."""

import csv

import pytest

import arena
from tests.site.league import LONG, PRIVATE
from tests.site.season import ODD, Page, files

pytestmark = pytest.mark.slow


def gradebook(desk, name=""):
    return {
        row["bot"]: row for row in csv.DictReader(desk(f"standings {name} --csv --overall").out.splitlines())
    }


def test_everybody_has_one_row(league):
    book, overall = gradebook(league), league("standings --json").json["overall"]
    assert [
        (bot, int(row["rank"]), float(row["points"]))
        for bot, row in book.items()
        if row["status"] == "ranked"
    ] == [(row["bot"], row["rank"], row["points"]) for row in overall]
    others = {bot: (row["status"], row["points"]) for bot, row in book.items() if row["status"] != "ranked"}
    assert others == {
        "lazy": ("unranked", ""),
        "broken": ("broken", ""),
        "wren": ("missing", ""),
        "Zoë 李": ("broken", ""),
    }
    assert (book["otter"]["name"], book["otter"]["id"], book["Zoë 李"]["id"]) == (
        "Ada Lovelace",
        "S0012345",
        "007",
    )
    assert book["wren"]["name"] == "'=Mary Somerville" and "ZOE_PROBLEM" in book["Zoë 李"]["reason"]
    assert "Ada Lovelace" in league("standings --overall").out


def test_out_writes_what_excel_reads(course):
    assert course("standings --overall --out marks/grades.csv").out == ""
    written = (course.folder / "marks/grades.csv").read_bytes()
    assert written == course("standings --overall --csv").out.encode("utf-8-sig")
    course("standings --out all.json")
    assert (course.folder / "all.json").read_text() == course("standings --json").out
    course.refuses("standings --out results/arena.db", 2, "is the database")
    course.refuses("standings --out grades.xlsx", 2, "grades.csv")
    course.refuses("standings --out marks", 2, "is a folder")
    course.refuses("standings --overall --out results/site/grades.csv", 2, "would be published")


def test_ids_and_real_names_never_reach_the_site(course):
    course("disqualify heron --reason 'Charles Babbage (S0067890) copied Lovelace, Ada'")
    course("publish --sources --logs --replays 24")
    everything = b"".join(files(course.folder / "results/site").values()).decode().lower()
    assert all(secret in everything for secret in ("otter_source", "otter_output", "otter_error [private]"))
    assert [word for word in PRIVATE if word.lower() in everything] == []


def test_disqualifying_refits_says_so_and_can_be_undone(course):
    before, games = course("standings week-1 --json").json, course.games("week-1")
    site = files(course.folder / "results/site")
    course("disqualify HERON week-1 --reason 'It <b>copies</b>.'")
    after = course("standings week-1 --json").json
    assert after["disqualified"] == [{"bot": "heron", "reason": "It <b>copies</b>."}]
    assert "heron" not in str({key: value for key, value in after.items() if key != "disqualified"})
    for division, earlier in zip(after["divisions"], before["divisions"], strict=True):
        assert sum(row["rating"] for row in division["rows"]) == pytest.approx(3000, abs=0.2)
        assert [row["games"] for row in division["rows"]] == [4, 4]
        assert division["head_to_head"] == [
            pair for pair in earlier["head_to_head"] if "heron" not in pair.values()
        ]
    assert "Disqualified: heron: It <b>copies</b>." in course("standings week-1").out
    assert gradebook(course, "week-1")["heron"]["status"] == "disqualified"
    assert course.games("week-1") == games and course("verify week-1")

    course("publish")
    for path in ("index.html", "bots/heron.html"):
        assert "It <b>copies</b>." in Page.at(course.folder / "results/site/week-1" / path).text
    assert "heron was disqualified" in Page.at(course.folder / "results/site/week-1/pili-pili-2.html").text

    course("disqualify heron week-1 --undo")
    course("publish")
    assert course("standings week-1 --json").json == before and files(course.folder / "results/site") == site
    assert "not disqualified" in course("disqualify heron week-1 --undo", status=2).err
    assert "Did you mean 'heron'" in course("disqualify herron", status=2).err


def test_at_a_larger_table_the_others_keep_their_order(copy):
    def pairs():
        return [each["head_to_head"] for each in copy("standings spring --json").json["divisions"]]

    expected = [[pair for pair in division if "clumsy" not in pair.values()] for division in pairs()]
    copy("disqualify clumsy spring")
    assert pairs() == expected != [[], []]


def test_swiss_byes_and_a_field_that_is_all_disqualified(copy):
    for bot in arena.read_standings(ODD)["bots"]:
        arena.disqualify(bot["bot"], ODD)
        assert bot["bot"] not in [row["bot"] for row in arena.read_standings(ODD)["divisions"][1]["rows"]]
    arena.publish_site(ODD)
    assert "No results yet." in Page.at(copy.folder / "results/site/index.html").text


def test_a_season_loses_one_week_of_a_bot_or_all(course):
    def season():
        result = course("standings --season Autumn --json").json
        return {row["bot"]: row["played"] for row in result["rows"]}.get("otter"), result["disqualified"]

    course("disqualify otter week-2")
    assert season() == (2, [])
    course("disqualify otter --season autumn")
    assert season() == (None, ["otter"])
    course("disqualify otter --season autumn --undo")
    assert season() == (3, [])
    assert "from week-3." in course(f"disqualify {LONG}-v1 --season autumn").err
