"""A site stays as the organiser left it, and a link that was shared keeps working."""

import shutil

import pytest

import arena
from tests.site.league import interrupt
from tests.site.season import Page, files

pytestmark = pytest.mark.slow

RUN = "run greedy random --game steal-the-pile --players 2 --deals 1 --workers 1"


def shown(desk, site="results/site"):
    return sorted({path.parent.name for path in desk.folder.glob(f"{site}/*/standings.json")} - {"latest"})


def replays(desk, name):
    return {int(path.stem) for path in desk.folder.glob(f"results/site/{name}/games/*.html")}


def test_a_run_keeps_the_choices_and_withdrawals_but_not_the_secrets(course):
    course("publish --private week-2")
    choices = "--title 'Club cup' --repository https://example.test/club --replays 1"
    assert "Withdrawn: week-3" in course(f"publish week-1 week-2 {choices} --sources --logs").err
    assert shown(course) == ["week-1", "week-2"]

    said = course(f"{RUN} --name week-4").err
    assert "Removed from the site: week-2." in said and "bots' sources" in said and "bots' logs" in said
    assert shown(course) == ["week-1", "week-4"] and len(replays(course, "week-4")) == 1
    site = course.folder / "results/site"
    assert not any(b"OTTER_" in data for data in files(site).values())
    page = Page.at(site / "enter.html")
    assert "Club cup" in page.text and "https://example.test/club" in page.links


def test_the_memory_outlives_the_folder_and_is_that_folders_alone(course):
    course("publish --withdraw week-3 --title Cup")
    before = files(course.folder / "results/site")
    shutil.rmtree(course.folder / "results/site")
    shutil.move(course.folder / "results", course.folder / "moved")
    course("publish --db moved/arena.db --site moved/site")
    assert files(course.folder / "moved/site") == before
    course("publish --db moved/arena.db --site other --replays 0")
    assert (
        "week-3" in shown(course, "other") and "Cup" not in Page.at(course.folder / "other/index.html").text
    )


def test_withdrawn_and_private_tournaments_can_come_back(course):
    done = arena.publish_site(withdraw="week-2", private=["week-3"])
    assert (done["tournaments"], done["removed"], done["withdrawn"]) == (
        ["week-1"],
        ["week-2", "week-3"],
        ["week-2"],
    )
    assert [each["private"] for each in course("list --json").json] == [False, False, True]
    course("publish --all")
    assert shown(course) == ["week-1", "week-2"]
    course("publish --public week-3")
    assert shown(course) == ["week-1", "week-2", "week-3"]


def test_a_config_sets_the_site_for_run_and_publish(desk):
    desk.write("cup.toml", 'title = "Cup"\nreplays = 1\nplayers = 2\n')
    desk(f"{RUN} --config cup.toml --name first")
    assert "Cup" in Page.at(desk.folder / "results/site/index.html").text and len(replays(desk, "first")) == 1
    desk.write("cup.toml", 'title = "Plate"\nwithdraw = ["first"]\nplayers = 2\n')
    desk("publish --config cup.toml")
    assert "Plate" in Page.at(desk.folder / "results/site/index.html").text and shown(desk) == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--withdraw week-9", "no tournament called 'week-9'"),
        ("--private week-1 --public week-1", "both shown and kept off"),
        ("week-1 --withdraw week-1", "both shown and kept off"),
        ("week-1 --all", "not both"),
        ("--game week-1:999", "not among its 1 to 24"),
        ("--game first", "must look like 17"),
        ("--withdraw week-1 --game week-1:2", "private or withdrawn"),
        ("--best -1", "best must be a whole number from 0"),
    ],
)
def test_a_refusal_changes_neither_the_site_nor_its_memory(course, arguments, message):
    course.refuses(f"publish {arguments} --title Other", 2, message)


def test_replays_of_an_unfinished_tournament_stay_when_it_ends(course, league):
    course("publish --withdraw week-1")  # which forgets the finished tournament's replays
    interrupt(course, "week-1", keep="number <= 8 OR number = 9")
    course("publish --all")
    early = replays(course, "week-1")
    course.refuses("publish --game week-1:9", 2, "from every seat")
    shutil.rmtree(course.folder / "results/site")  # as on GitHub, where each job starts afresh
    remembered = course.sql("SELECT replays, tournament_id FROM listing")
    shutil.copy(league.folder / "results/arena.db", course.folder / "results")  # with the rest of its games
    for row in remembered:
        course.sql("UPDATE listing SET replays = ? WHERE tournament_id = ?", *row)
    course("publish")
    assert (
        early - replays(league, "week-1")
        and early < replays(course, "week-1")
        and len(replays(course, "week-1")) == 6
    )


def test_a_higher_cap_gives_more_and_a_bots_page_lists_them_all(course):
    before = replays(course, "week-1")
    course("publish week-1 --replays 15")
    assert before < replays(course, "week-1") and len(replays(course, "week-1")) == 15
    course("publish --replays 100000")
    assert replays(course, "week-1") == set(range(1, 25))
    page = Page.at(course.folder / "results/site/week-1/bots/otter.html")
    assert page.column("Published games", "Game") == [
        f"Game {g['id']}" for g in course.games("week-1 --bot otter")
    ]
    assert "Removed 22 replays of week-1" in course("publish --replays 2").err


def test_a_named_game_is_published_beyond_the_cap_and_stays(course):
    course("publish --replays 0 --game week-1:7 --game 11")
    course("publish --title Later")
    assert (replays(course, "week-1"), replays(course, "week-2"), replays(course, "week-3")) == (
        {7},
        set(),
        {11},
    )


def test_a_deleted_tournaments_default_name_is_not_given_again(desk):
    desk(f"{RUN} --no-site")
    (first,) = desk("list --json").json
    desk(f"delete {first['tournament']} --yes")
    desk(f"{RUN} --no-site")
    assert desk("list --json").json[0]["tournament"] != first["tournament"]


def test_latest_leads_to_the_newest_result_unless_a_tournament_has_the_name(course):
    site = course.folder / "results/site"

    def target(path):
        (content,) = (at["content"] for _, at in Page.at(site / "latest" / path).tags if "http-equiv" in at)
        return (
            (site / "latest" / path)
            .parent.joinpath(content.removeprefix("0; url="))
            .resolve()
            .relative_to(site)
        )

    assert [target(path).as_posix() for path in ("index.html", "bots/otter.html")] == [
        "week-3/index.html",
        "week-3/bots/otter.html",
    ]
    assert (site / "latest/standings.csv").read_bytes() == (site / "week-3/standings.csv").read_bytes()
    interrupt(course, "week-3", keep="number < 5")
    course("publish")
    assert target("index.html").as_posix() == "week-2/index.html"
    course.sql("UPDATE tournament SET name = 'Latest' WHERE name = 'week-1'")
    course("publish")
    assert "heron" in Page.at(site / "latest/index.html").column("Overall table", "Bot")


def test_without_its_plugin_a_tournament_publishes_with_a_note(course):
    before = replays(course, "week-1")
    course.sql("UPDATE division SET game = 'gone' WHERE game = 'pili-pili'")
    course.sql("UPDATE entrant SET games = replace(games, 'pili-pili', 'gone')")
    assert "week-1 has no replays of gone" in course("publish week-1").err
    for path in ("index.html", "gone-2.html", "bots/otter.html"):
        assert "There are no replays of gone" in Page.at(course.folder / "results/site/week-1" / path).text
    assert max(replays(course, "week-1")) <= 12 < max(before)
