"""`arena ladder`, with real bots."""

import json
import random
import re
import shutil
import time

import pytest

from arena.formats.ladder import choosing
from arena.referee.job import Job
from arena.runner.ladder import open_ladder
from arena.scoring import board
from arena.server.renderer import places_on_ladder
from arena.settings.groups import Climbing, Machine, Rules
from arena.site.choices import SiteOptions
from arena.site.ladder import LadderPages
from arena.sources.intake import read_bot
from arena.store import ladder as stored
from arena.store.database import reading
from arena.store.tournaments import find_tournament
from arena.workers import queue as lanes
from benchmarks.ladder import drawn_rest
from tests.desk import FIRST_LEGAL, Desk, wait_for
from tests.formats.fields import STEAL, enter_unchecked, slipping
from tests.results.drawn import read_page
from tests.workers.test_cluster import dask  # noqa: F401

pytestmark = pytest.mark.slow

PRECISION = 100
FLAKY = "assert random.random() > 0.003, 'SECRET'"


@pytest.fixture(scope="module")
def at_rest(tmp_path_factory):
    desk = Desk(tmp_path_factory.mktemp("ladder"))
    desk.write("bots/ada.py", slipping(0.1))
    enter_unchecked(desk, "bo", slipping(0.6, FLAKY))
    desk.write("bots/broken.py", "raise ValueError('SECRET')")
    desk(f"ladder {STEAL} --precision {PRECISION} --replays 6")
    return desk.folder


@pytest.fixture
def ladder(desk, at_rest):
    shutil.copytree(at_rest, desk.folder, dirs_exist_ok=True)
    return desk


def rows(desk):
    return {row["bot"]: row for row in desk("standings --json").json["divisions"][0]["rows"]}


def stored_page(path):
    """As a server gives it."""
    with reading() as database:
        return LadderPages.as_stored(database, find_tournament(database, "ladder"), SiteOptions()).at(path)


def stored_rows():
    standings = json.loads(stored_page("standings.json"))
    return {row["bot"]: row for row in standings["divisions"][0]["rows"]}


def step_until(ladder, condition):
    wait_for(lambda: ladder.step(0.05) or condition())


def test_it_rests_at_its_precision_and_then_plays_nothing(ladder):
    found = rows(ladder)
    assert found.keys() == {"ada", "bo", "random", "greedy", "counter"}
    assert found["greedy"]["rating"] == 1500 and found["counter"]["rating"] > found["random"]["rating"]
    assert all(
        row["high"] - row["low"] <= 2 * PRECISION + 0.1 for row in found.values() if not row["provisional"]
    )
    assert not (found["ada"]["provisional"] or found["bo"]["provisional"])
    assert stored_rows() == found

    games, page = ladder.stored_games(), ladder.folder / "results/site/ladder/index.html"
    written = page.read_bytes(), ladder.sql("SELECT revision FROM ladder_standings")
    ran = ladder("ladder")
    assert ladder.stored_games() == games
    assert (page.read_bytes(), ladder.sql("SELECT revision FROM ladder_standings")) == written
    assert "at rest at a precision of 100 Elo" in ran.out and "Left out: broken" in ran.out

    ladder("ladder --precision 70 --no-site")
    assert ladder.stored_games() > games and rows(ladder)["ada"]["high"] - rows(ladder)["ada"]["low"] <= 140.1


@pytest.mark.parametrize("players", [2, 4])
def test_a_new_version_costs_at_most_a_fifth_of_a_field_of_thirty(tmp_path, players):
    field, (version,), _ = drawn_rest(tmp_path / "arena.db", players, newcomers=[0])
    assert 0 < version <= field / 5


@pytest.mark.parametrize("players", [2, 4])
def test_no_new_version_costs_three_times_what_one_in_mid_field_does(tmp_path, players):
    """They are strong, stronger still, beside that one, and hopeless twice over."""
    newcomers = [0, 0, 250, 400, 900, 900, -400, -5000, -5000]
    _, games, part = drawn_rest(tmp_path / "arena.db", players, newcomers, bots=12)
    assert max(games) <= 3 * min(games[:2])
    order = [row.bot - 15 for row in part.board.score().rows]
    assert {*order[:2]} == {4, 5} and order[2] == 3 and {*order[-2:]} == {7, 8}
    because = part.provisional()
    assert [because.get(15 + number) for number in (0, 1, 4, 8)] == [None, None, "distance", "distance"]


def test_a_field_too_large_to_weigh_at_once_comes_to_rest_at_its_precision(tmp_path, monkeypatch):
    monkeypatch.setattr(choosing, "_NEAREST", 4)
    monkeypatch.setattr(choosing, "_SPREAD", 4)
    monkeypatch.setattr(board, "MOST_EXACT", 10)
    _, _, part = drawn_rest(tmp_path / "arena.db", 3, newcomers=[], bots=60)
    assert len(part.provisional()) <= 3


def test_versions_come_and_go_and_an_identical_source_keeps_its_games(ladder):
    before = rows(ladder)
    ladder.write("bots/ada.py", slipping(0.9))
    (ladder.folder / "bots/bo.py").unlink()
    ladder("ladder")
    after = rows(ladder)
    assert "bo" not in after and after["ada"]["version"] == 2
    first, *_ = own = ladder.games("--bot ada@2")
    placing = [game for game in own if game["swiss_round"] == first["swiss_round"]]
    assert first["versions"][first["seats"].index("ada")] == 2
    assert {bot for game in placing for bot in game["seats"]} == after.keys()
    assert len(ladder.games("--bot ada@1")) == before["ada"]["games"]
    assert len(ladder.games("--bot ada")) == after["ada"]["games"]
    page = (ladder.folder / "results/site/ladder/bots/ada.html").read_text()
    assert "with version 1" in page and "with version 2" in page and page.count("<polyline") == 2

    ladder.write("bots/ada.py", slipping(0.1))
    ladder.write("bots/bo.py", slipping(0.6, FLAKY))
    with open_ladder(Climbing(), Rules(), Machine()):
        back = stored_rows()
    assert [(back[bot]["version"], back[bot]["games"]) for bot in ("ada", "bo")] == [
        (1, before[bot]["games"]) for bot in ("ada", "bo")
    ]
    ladder("verify")


def test_house_bots_are_marked_and_take_no_medal(ladder):
    html = stored_page("index.html")
    lines = re.findall(r'<span class="place( medal-\d)?">.*?data-bot>(\w+)</a>(.*?)</th>', html)
    assert {bot for _, bot, marks in lines if "house bot" in marks} == {"random", "greedy", "counter"}
    assert [(medal, bot) for medal, bot, _ in lines if medal] == [
        (f" medal-{number}", bot)
        for number, bot in enumerate((it for it in rows(ladder) if it in "ada bo"), 1)
    ]
    best = next(bot for medal, bot, _ in lines if medal)
    assert (f"Among the authors, {best} is first" in read_page(html).text) == (not lines[0][0])
    assert "counter@1 (house)" in ladder("standings").out


def test_a_far_bot_that_plays_one_card_game_has_a_clear_place_in_it(desk):
    enter_unchecked(desk, "dud", "GAMES = ['steal-the-pile']\ndef choose(view):\n    pass\n")
    ran = desk("ladder --players 2 --precision 120 --no-site")
    assert rows(desk)["dud"]["provisional_because"] == "distance" and "dud@1 ?" not in ran.out
    page = read_page(stored_page("bots/dud.html")).text
    assert "4th of 4 in Steal the Pile" in page and "too large to be luck" in page
    assert "provisional" not in (page + read_page(stored_page("index.html")).text).lower()
    with reading() as database:
        pages = LadderPages.as_stored(database, find_tournament(database, "ladder"), SiteOptions())
        assert places_on_ladder(pages)["dud"] == {
            "version": 1,
            "provisional": False,
            "rank": 4,
            "of": 4,
            "game": "steal-the-pile",
            "verdict": "That place is clear.",
        }


def test_a_bot_is_disqualified_while_it_plays_and_a_new_version_does_not_escape(ladder):
    with open_ladder(Climbing(), Rules(), Machine()) as playing:
        ladder("disqualify bo --reason copied")
        step_until(playing, lambda: "bo" not in stored_rows())
        ladder.write("bots/bo.py", slipping(0.5))
        step_until(playing, lambda: ladder.sql("SELECT 1 FROM entrant WHERE name = 'bo' AND version = 2"))
        step_until(playing, lambda: playing.format.is_over())
        assert "bo" not in rows(ladder) and not ladder.games("--bot bo@2")
        assert "Another process is running" in ladder("ladder", 1).err
        ladder("disqualify bo --undo")
        step_until(playing, lambda: stored_rows().get("bo", {}).get("rating"))
    assert rows(ladder)["bo"]["version"] == 2


def test_a_job_that_keeps_failing_does_not_end_the_ladder(ladder, monkeypatch):
    enter_unchecked(ladder, "cursed", slipping(0.3))
    cursed, run = read_bot(ladder.folder / "cursed.py").source.sha256, Job.run

    with monkeypatch.context() as patch:  # the workers are forked, so they have it too
        patch.setattr(Job, "run", lambda job, *rest: 1 / 0 if cursed in job.hashes else run(job, *rest))
        for _ in range(2):
            assert "No more games are sought for cursed@1" in ladder("ladder --no-site").err
    assert rows(ladder)["cursed"]["games"] == 0
    ladder("ladder --no-site")
    assert rows(ladder)["cursed"]["rating"]
    ladder("verify")


@pytest.mark.long
def test_a_bot_that_falls_asleep_delays_nobody_s_placing(ladder, monkeypatch):
    """It is quick in its trial. Its first jobs would then take minutes, on the only worker."""
    monkeypatch.setattr(lanes, "OVERDUE_SECONDS", 0.5)
    sleeper = slipping(0.5, "MOVES.append(0); time.sleep(0.5 * (len(MOVES) > 60))") + "MOVES = []\n"
    enter_unchecked(ladder, "sleeper", sleeper)
    with open_ladder(Climbing(), Rules(), Machine(workers=1)) as playing:
        long = "SELECT first_game FROM batch WHERE NOT finished AND games >= 16"
        stuck, *_ = wait_for(lambda: playing.step(0.05) or ladder.sql(long))
        ladder.write("bots/cy.py", FIRST_LEGAL)
        step_until(playing, lambda: stored_rows().get("cy", {}).get("rating"))
        assert stuck in ladder.sql(long) and not playing.format.is_over()
    ladder("verify")


def test_a_slow_bot_stops_at_its_budget_with_a_wider_interval(ladder):
    enter_unchecked(ladder, "slow", slipping(0.3, "time.sleep(0.02)"))
    ran = ladder("ladder --budget 1s --no-site")
    found = rows(ladder)
    assert found["slow"]["provisional_because"] == "time" and "used up the time budget" in ran.out
    assert 0 < found["slow"]["games"] < found["ada"]["games"]
    assert found["slow"]["high"] - found["slow"]["low"] > found["ada"]["high"] - found["ada"]["low"]


def test_an_anchor_that_seemed_slow_still_plays(ladder):
    before = rows(ladder)["greedy"]["games"]
    ladder.sql(
        "UPDATE ladder_totals SET pace = 1 WHERE entrant = (SELECT number FROM entrant WHERE name = 'greedy')"
    )
    ladder("ladder --precision 70 --no-site")
    assert rows(ladder)["greedy"]["games"] > before and not rows(ladder)["ada"]["provisional"]


def test_a_lone_quick_bot_plays_its_slow_rivals_a_batch_at_a_time(ladder):
    ladder.sql(
        "UPDATE ladder_totals SET pace = 1 WHERE entrant != (SELECT number FROM entrant WHERE name = 'ada')"
    )
    with open_ladder(Climbing(precision=10), Rules(), Machine(workers=1)):
        assert ladder.sql("SELECT count(*) FROM batch WHERE NOT finished") == [(1,)]


def test_it_goes_on_after_any_kill(ladder):
    rng, seen = random.Random(1), set()
    for kill in range(4):
        with ladder.started("ladder --precision 20 --no-site --workers 2") as runner:
            log = ladder.folder / "results/arena.log"
            wait_for(lambda kill=kill, log=log: log.read_text().count("games to go") > kill + 1)
            if kill % 2:
                wait_for(lambda: ladder.stored_games() > max(seen))
            time.sleep(rng.uniform(0, 0.5))
            runner.kill()
        seen.add(ladder.stored_games())
    wait_for(lambda: not ladder.leftovers(), 20)
    ladder("verify")
    assert not ladder("standings --json").json["ladder"]["at_rest"]
    ladder(f"ladder --precision {PRECISION} --no-site")
    standings = ladder("standings --json").json
    assert standings["ladder"]["at_rest"] and standings["games"] == standings["games_played"] > min(seen)
    ladder("verify")
    deals = [str(game["shuffles"]) for game in ladder.games()]
    assert len(set(deals)) * 2 == len(deals)


def test_it_goes_on_on_a_cluster(ladder, dask):  # noqa: F811
    dask.add_worker()
    ladder.write("bots/cy.py", FIRST_LEGAL)
    ladder(f"ladder --cluster {dask.address} --no-site")
    assert rows(ladder)["cy"]["games"] > 0
    assert "on tcp://127.0.0.1" in (ladder.folder / "results/arena.log").read_text()
    ladder("verify")


def test_for_stops_it_short_of_rest(ladder):
    ran = ladder("ladder --precision 1 --for 1s --no-site")
    assert "still playing" in ran.out and rows(ladder)["ada"]["provisional_because"] == "playing"


def test_verify_notices_sums_that_are_not_those_of_the_games(ladder):
    ladder.sql("UPDATE ladder_pair SET halves = halves + 2 WHERE one = 0")
    assert "are not those of its games" in ladder("verify", 1).out


def test_mistakes_change_nothing(ladder):
    ladder.refuses("ladder --move-time 5", 2, "--move-time 1", "--name")
    ladder.refuses("ladder --players 2-4", 2, "--players 2", "--name")
    ladder.refuses("ladder --precision 0", 2, "precision", "1 to 1000")
    ladder.refuses("ladder --for soon", 2, "90s")
    assert "arena ladder" in ladder("resume", 2).err
    shutil.rmtree(ladder.folder / "bots")
    ladder.refuses("ladder", 1, "There is no folder")


def test_pages_hold_neither_the_seed_nor_an_error_text(ladder):
    ((seed,),) = ladder.sql("SELECT seed FROM tournament")
    site = ladder.folder / "results/site"
    texts = [path.read_text() for path in site.rglob("*") if path.is_file()]
    texts.append(stored_page("standings.json"))
    assert not [text for text in texts if seed in text or "SECRET" in text]
    assert len(list(site.glob("ladder/games/*.html"))) == 6
    assert seed not in ladder("standings --json").out + ladder("export").out


def test_a_server_reads_by_page_what_the_export_holds(ladder):
    games = ladder.games("--bot bo")[::-1]
    with reading() as database:
        paged = stored.games_of(database, "ladder", "bo", limit=7)
        while more := stored.games_of(database, "ladder", "bo", before=paged[-1].id, limit=7):
            paged += more
        assert [(game.id, game.seats, game.places) for game in paged] == [
            (game["id"], game["seats"], game["places"]) for game in games
        ]
        faults = stored.faults_of(database, "ladder", "bo", limit=1000)
        assert [id for id, _, _ in faults] == [game["id"] for game in games if game["faults"]]
        (version,) = stored.versions_of(database, "ladder", "bo")
        assert (version.games, version.faults) == (len(games), len(faults))
        assert version.ratings["Steal the Pile for 2"][0] == pytest.approx(
            rows(ladder)["bo"]["rating"], abs=0.1
        )

        pages = LadderPages.as_stored(database, find_tournament(database, "ladder"), SiteOptions())
        assert pages.at("steal-the-pile-2.html").count("<tr>") == (
            (ladder.folder / "results/site/ladder/steal-the-pile-2.html").read_text().count("<tr>")
        )
        assert "Rating over time" in pages.at("bots/bo.html") and pages.at("bots/nobody.html") is None
        assert 'href="there/bots/ada.html"' in pages.at("index.html", up="there/")
