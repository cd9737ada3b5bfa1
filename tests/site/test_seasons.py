"""Seasons, in the terminal and on the site."""

import csv

import pytest

from arena.server.renderer import Edition, PageRenderer
from arena.site.choices import SiteOptions
from tests.site.league import interrupt
from tests.site.season import Page

pytestmark = pytest.mark.slow

WEEKS = ("week-1", "week-2", "week-3")


def weekly_points(desk):
    points = {}
    for week in WEEKS:
        rows = desk(f"standings {week} --json").json["overall"]
        for row in rows:
            beaten = sum((row["rank"] < it["rank"]) + (row["rank"] <= it["rank"]) for it in rows) - 1
            points.setdefault(row["bot"], []).append(beaten / 2 / (len(rows) - 1))
    return points


@pytest.mark.parametrize("best", [None, 2])
def test_a_season_adds_up_the_fractions_of_the_field_that_a_bot_out_ranked(league, best):
    season = league(f"standings --season autumn --json {f'--best {best}' if best else ''}").json
    expected = {bot: sum(sorted(each, reverse=True)[:best]) for bot, each in weekly_points(league).items()}
    assert {row["bot"]: row["points"] for row in season["rows"]} == pytest.approx(
        expected | {"lazy": 0}, abs=1e-4
    )
    assert (season["season"], season["tournaments"]) == ("Autumn", list(WEEKS))
    for row in season["rows"]:
        ahead = sum(other["points"] > row["points"] for other in season["rows"])
        assert row["rank"] == (None if row["bot"] == "lazy" else ahead + 1)
        assert row["low"] <= row["points"] <= row["high"]
        assert sum(each["points"] for each in row["results"] if each["counted"]) == pytest.approx(
            row["points"], abs=2e-4
        )


def test_the_terminal_the_csv_and_the_site_agree(course):
    course("publish --best 2")
    rows = course("standings --season Autumn --best 2 --json").json["rows"]
    text = course("standings --season Autumn --best 2 --csv").out
    assert [(line["bot"], float(line["points"])) for line in csv.DictReader(text.splitlines())] == [
        (row["bot"], row["points"]) for row in rows
    ]
    site = course.folder / "results/site"
    assert (site / "season-autumn.csv").read_text("utf-8-sig") == text
    page = Page.at(site / "season-autumn.html")
    assert page.column("Season table", "Points") == [f"{row['points']:.2f}" for row in rows]
    trends = dict(
        zip(page.column("Season table", "Bot"), (at for tag, at in page.tags if tag == "svg"), strict=True)
    )
    first, last = weekly_points(course)["heron"]
    assert trends["heron"]["aria-label"] == f"Points: {first:.2f}, \N{EN DASH}, {last:.2f}"
    assert all((site / link).exists() for link in page.links if link != "#main")
    assert "../../season-autumn.html" in Page.at(site / "week-1/bots/heron.html").links
    assert "Only its best 2 count" in course("standings --season Autumn --best 2").out


def test_latest_leads_to_a_bot_s_last_page_if_it_missed_the_newest_tournament(course):
    course("publish week-1 week-2")
    latest = course.folder / "results/site/latest/bots"
    assert "../../week-1/bots/heron.html" in Page.at(latest / "heron.html").links
    assert "../../week-2/bots/otter.html" in Page.at(latest / "otter.html").links
    assert not (latest / "lazy.html").exists()

    served = PageRenderer(course.folder / "results/arena.db", ladder=0)
    heron, lazy = (
        served(Edition(0, SiteOptions()), (1, 2), None, f"latest/bots/{bot}.html")[1]
        for bot in ("heron", "lazy")
    )
    assert b"../../week-1/bots/heron.html" in heron and lazy is None


def test_unfinished_and_private_tournaments_are_not_counted_on_the_site(course):
    interrupt(course, "week-3", keep="number < 9")
    course("publish --private week-2")
    page = Page.at(course.folder / "results/site/season-autumn.html")
    assert "week-3 will count once finished" in page.text and "week-2" not in page.text
    assert set(page.column("Season table", "Bot")) == {"otter", "heron", "greedy"}
    assert course("standings --season Autumn --json").json["tournaments"] == ["week-1", "week-2"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--season Autum", "Did you mean 'Autumn'"),
        ("week-1 --season Autumn", "not both"),
        ("--best 2", "needs --season"),
        ("--season Autumn --best 0", "from 1"),
    ],
)
def test_mistakes(league, arguments, message):
    league.refuses(f"standings {arguments}", 2, message)
