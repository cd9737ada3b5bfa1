"""Grading against reference bots, as a teacher types it."""

import csv
import io

import pytest

from tests.desk import ANY_LEGAL, FIRST_LEGAL

pytestmark = pytest.mark.slow

SMALL = "--game steal-the-pile --players 2,4 --deals 2 --seed s"
# Its moves depend on all that its process has seen, so any change in a sitting changes its games.
REMEMBERS = """\
import random
moves = random.randrange(99)

def choose(view):
    global moves
    moves += view.legal[0]
    return view.legal[(moves + random.randrange(2)) % len(view.legal)]
"""
FIGURES = ("points", "low", "high", "rating", "against")


def grade(desk, tournament, bot):
    standings = desk(f"standings {tournament} --json").json
    tables = [standings["overall"], *(division["rows"] for division in standings["divisions"])]
    return [[row[figure] for figure in FIGURES] for rows in tables for row in rows if row["bot"] == bot]


def test_one_file_gets_one_grade_under_any_name_with_any_classmates_early_or_late(desk):
    for path in ("ada.py", "class/zed.py", "late/mo.py"):
        desk.write(path, REMEMBERS)
    desk.write("class/bo.py", ANY_LEGAL)
    desk.write("class/broken.py", "def (")
    desk.write("own.py", REMEMBERS + "# the organiser's")
    desk(f"run ada.py --against own.py --against greedy {SMALL} --name alone --workers 1")
    desk(f"run class --against greedy --against own.py {SMALL} --name class")
    before = desk.games("class")
    desk("run late class --extend class")

    expected = grade(desk, "alone", "ada")
    assert len(expected) == 3
    assert grade(desk, "class", "zed") == grade(desk, "class", "mo") == expected != grade(desk, "class", "bo")
    games = desk.games("class")
    assert len(games) == len(before) * 3 // 2
    assert {len(set(game["seats"]) - {"own", "greedy"}) for game in games} == {1}
    assert not (desk.folder / "results/site").exists()
    desk("verify class")


def test_no_process_of_a_reference_sees_a_deal_twice(desk):
    code = "seen = []\ndef game_over(result):\n    seen.append(result.history[0])\n"
    desk.write("own.py", code + FIRST_LEGAL.replace("return", "assert view.history[0] not in seen; return"))
    desk.write("bots/ada.py")
    desk.write("bots/bo.py")
    desk(f"run --against own.py {SMALL}")
    games = desk.games()
    assert {game["seats"].count("own") for game in games} == {1, 3}
    assert [game["faults"] for game in games] == [[]] * 24


def test_a_new_version_replaces_a_grade_unless_it_is_broken(desk):
    desk.write("bots/ada.py")
    desk.write("bots/bo.py", ANY_LEGAL)
    desk.write("bots/cy.py", "def (")
    desk(f"run --against greedy {SMALL} --name hw --public")
    of_bo = grade(desk, "hw", "bo")
    desk.sql("UPDATE tournament SET feedback_at = created_at")
    desk.write("bots/ada.py", ANY_LEGAL)
    desk.write("bots/bo.py", "def (")
    desk.write("bots/cy.py")

    assert "3 bots, 24 games" in desk("run --extend hw --dry-run").out
    assert desk.stored_games() == 24
    ran = desk("run --extend hw")
    assert "Keeping the grade of the earlier version of bo" in ran.err
    assert "ada (after feedback)" in ran.out
    assert grade(desk, "hw", "ada") == grade(desk, "hw", "bo") == of_bo
    book = csv.DictReader(io.StringIO(desk("standings --csv --overall").out))
    assert sorted((row["bot"], row["status"], row["after_feedback"]) for row in book) == [
        ("ada", "ranked", "yes"),
        ("bo", "ranked", "no"),
        ("cy", "ranked", "yes"),
    ]
    assert "already holds" in desk("run bots/ada.py --extend hw").err
    assert desk.stored_games() == 48

    site = desk.folder / "results/site/hw"
    front = (site / "index.html").read_text()
    assert "added after feedback" in front
    assert "Against each reference" in front + (site / "bots/ada.html").read_text()
    assert "<code>s</code>" not in front
    assert not (site / "games").exists()


def test_a_card_game_that_a_bot_skips_counts_as_nothing_and_a_namesake_keeps_its_name(desk):
    desk.write("bots/own.py", "GAMES = ['pili-pili']\n" + FIRST_LEGAL)
    desk.write("teacher/own.py")
    ran = desk("run --against teacher/own.py --players 2 --deals 2 --option limit=2")
    assert "own does not play Steal the Pile" in ran.err
    standings = desk("standings --json").json
    (row,) = standings["overall"]
    assert (row["bot"], row["points"], row["points_in_pili-pili"]) == ("own", 0.25, 0.5)
    assert [each["bot"] for each in standings["references"]] == ["own (reference)"]


def test_mistakes_are_refused_and_change_nothing(desk):
    desk.write("ada.py")
    desk.write("broken.py", "def (")
    desk.refuses("run ada.py --against broken.py", 2, "broken cannot be a reference bot", "SyntaxError")
    desk.refuses("run greedy --against greedy", 2, "needs a bot to grade")
    desk.refuses("run ada.py --against greedy --format swiss", 2, "takes no --format")
    desk.refuses("run ada.py --against greedy --settle 1", 2, "takes no --settle")
    desk(f"run ada.py greedy {SMALL} --name league --no-site")
    desk(f"run ada.py --against greedy {SMALL} --name hw")
    desk.refuses("run random --extend league", 2, "Only a gauntlet")
    desk.refuses(
        "run random --extend hw --deals 3 --players 2 --against counter", 2, "players, deals, against"
    )
    desk(f"run random --extend hw --against greedy {SMALL} --name hw")
