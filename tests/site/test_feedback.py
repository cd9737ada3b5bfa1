"""What an author is handed, and what a gauntlet or a ladder keeps to itself."""

import json
import re
import shutil
from zipfile import ZipFile

import pytest

import arena
from tests.desk import Desk
from tests.site.league import LONG, NOISY, interrupt
from tests.site.season import Page, files

pytestmark = pytest.mark.slow

QUICK = "--review 0 --replays 2"


def unpacked(folder, name):
    with ZipFile(folder / f"{name}.zip") as archive:
        archive.extractall(folder / name)
    return folder / name


@pytest.fixture(scope="module")
def handed(league, tmp_path_factory):
    desk = Desk(tmp_path_factory.mktemp("handed"))
    shutil.copytree(league.folder / "results", desk.folder / "results")
    desk(f"feedback --out out {QUICK}")
    desk("feedback --out out --bot OTTER --review 1 --replays 6 --workers 1")
    return desk


def test_each_author_has_a_zip_and_no_house_bot_does(handed):
    names = {"otter", "heron", f"{LONG}-v1", f"{LONG}-v2", "lazy", "broken", "wren", "Zoë 李"}
    assert {path.stem for path in handed.folder.glob("out/*.zip")} == names
    assert handed.sql("SELECT name FROM tournament WHERE feedback_at NOT NULL") == [("week-3",)]
    for name, words in {
        "wren": "nothing was handed in",
        "Zoë 李": "ZOE_PROBLEM",
        "broken": "BROKEN_IMPORT",
    }.items():
        assert words in Page.at(unpacked(handed.folder / "out", name) / "index.html").text


def test_it_holds_the_authors_own_results_and_needs_nothing_else(handed):
    folder = unpacked(handed.folder / "out", "otter")
    page, overall = Page.at(folder / "index.html"), handed("standings --json").json["overall"]
    row = next(row for row in overall if row["bot"] == "otter")
    assert (
        f"th of {len(overall)}, with {row['points']:.3f} points" in page.text and "OTTER_ERROR" in page.text
    )
    games = [json.loads(line) for line in (folder / "games.jsonl").read_text().splitlines()]
    assert [game["moves"] for game in games] == [
        game["moves"] for game in handed.games("--bot otter", timings=True)
    ]
    log, _, hint = handed("logs otter --all").out.rpartition("\nTo see")
    assert (folder / "log.txt").read_text() == log and "arena replay" in hint
    assert "What the points mean" in page.text

    review = json.loads((folder / "review.json").read_text())
    assert review["phases"] and review["summary"][0] in page.text
    replays = list(folder.glob("replays/*.html"))
    assert len(replays) >= 6 and any("OTTER_OUTPUT" in path.read_text() for path in replays)
    for path in [folder / "index.html", *replays]:
        links = [link.partition("#")[0] for link in Page.at(path).links if not link.startswith("data:")]
        assert all((path.parent / link).exists() for link in links)
    assert "Seats: 0 " in handed(f"replay {games[0]['id']} --from {folder}/games.jsonl").out


def test_it_lists_or_counts_every_fault(desk):
    desk.write("bots/otter.py", "def choose(view):\n    raise ValueError('always')\n")
    desk("run bots --against random --game steal-the-pile --players 2 --deals 9 --no-site --workers 1")
    desk(f"feedback --out out {QUICK}")
    text = Page.at(unpacked(desk.folder / "out", "otter") / "index.html").text
    faults = text.partition("A fault puts")[2].partition("have a replay")[0]
    assert "It had 18 faults" in faults and faults.count("always") == 10 and "And 8 more" in faults


def test_every_command_that_it_suggests_works_with_no_database(handed, desk):
    folder = unpacked(handed.folder / "out", "otter")
    shutil.copy(folder / "games.jsonl", desk.folder)
    desk.write("bot.py")
    worst = json.loads((folder / "review.json").read_text())["worst"]
    texts = [Page.at(folder / "index.html").text, *(path.read_text() for path in folder.glob("*.[jt][sx]*"))]
    commands = [found for text in texts for found in re.findall(r"arena \w+ [^\"\n]*", text)]
    assert len(commands) > 2 * len(worst) > 0 and all("--from games.jsonl" in it for it in commands)
    for command in (worst[0]["watch"], worst[0]["debug"]):
        desk(command.removeprefix("arena "))


def test_it_holds_nothing_of_a_rivals(handed):
    folder = unpacked(handed.folder / "out", "otter")
    games = [json.loads(line) for line in (folder / "games.jsonl").read_text().splitlines()]
    assert any(game["seats"][fault["seat"]] == "heron" for game in games for fault in game["faults"])
    everything = b"".join(files(folder).values()).decode()
    assert [word for word in ("HERON_", "Babbage", "S0067890", "BROKEN_", "ZOE_") if word in everything] == []


def test_refusals(course):
    course.write("inbox/otter.zip", b"the entry itself")
    for arguments, message in {
        "--out inbox": "is not earlier feedback",
        "--out results/site/mail": "would be published",
        "--out bots": "taken for entries",
        "--out inbox/otter.zip": "is a file",
        "--out out --bot ottre": "Did you mean 'otter'",
        "--out out --review -1": "review must be a whole number",
    }.items():
        assert message in course(f"feedback {arguments}", status=2).err
    interrupt(course, "week-3", keep="number < 9")
    assert "is unfinished" in course("feedback --out out", status=2).err
    assert not (course.folder / "out").exists() and not course.sql(
        "SELECT 1 FROM tournament WHERE feedback_at"
    )


def test_a_gauntlet_is_graded_handed_back_and_published_without_its_deals(desk):
    for name in ("otter", "heron"):
        desk.write(f"bots/{name}.py", NOISY.format(private="").replace("OWNER", name.upper()))
    small = "--game pili-pili --players 2 --deals 2 --workers 1"
    desk(f"run bots --against greedy --against random --name grade --seed SECRET_SEED --public {small}")
    desk("publish --logs --replays 50")
    site = files(desk.folder / "results/site")
    assert "grade/bots/otter.html" in site and not any("games/" in path for path in site)
    assert not any(secret in data for data in site.values() for secret in (b"SECRET_SEED", b"OTTER_"))
    assert "deals stay secret" in desk("publish --game 1", status=2).err

    assert [each["bot"] for each in sorted(arena.write_feedback(out="out", review=0), key=str)] == [
        "heron",
        "otter",
    ]
    page = Page.at(unpacked(desk.folder / "out", "otter") / "index.html")
    assert sorted(page.column("Against the references", "Reference")) == ["greedy", "random"]
    desk.write("late.py")
    desk("run late.py --extend grade --workers 1")
    before = {row["bot"]: row for row in arena.read_gradebook()["rows"]}
    assert {bot: row["after_feedback"] for bot, row in before.items()} == {
        "otter": False,
        "heron": False,
        "late": True,
    }
    assert "share against greedy,beats greedy" in desk("standings --csv --overall").out

    desk("disqualify heron")
    after = {row["bot"]: row for row in arena.read_gradebook()["rows"]}
    assert (after["heron"]["status"], after["otter"]["points"]) == ("disqualified", before["otter"]["points"])
    assert "reference bot" in desk("disqualify greedy", status=2).err
    desk("publish")


def test_a_ladder_keeps_its_seed_and_loses_a_disqualified_author(desk):
    for name in ("otter", "heron"):
        desk.write(f"bots/{name}.py")
    desk("ladder --game steal-the-pile --players 2 --precision 200 --replays 2 --workers 1")
    ((seed,),) = desk.sql("SELECT seed FROM tournament")
    desk(f"feedback --out out {QUICK}")
    mine = files(unpacked(desk.folder / "out", "otter"))
    assert not any(seed.encode() in data for data in (files(desk.folder / "results/site") | mine).values())

    def ranked():
        return [row["bot"] for row in desk("standings --json").json["divisions"][0]["rows"]]

    desk("disqualify heron --reason Copied")
    desk("publish")
    assert (
        "heron" not in ranked()
        and "heron Copied" in Page.at(desk.folder / "results/site/ladder/index.html").text
    )
    desk("disqualify heron --undo")
    assert "heron" in ranked()
