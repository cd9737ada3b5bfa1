"""`new` and `debug`."""

import re

import pytest

import arena
from tests.desk import ANY_LEGAL, ROOT, SMALL


@pytest.mark.slow
def test_a_seeded_bot_repeats_its_moves_from_the_database_or_an_export(desk):
    desk.write("ada.py", ANY_LEGAL)
    desk(f"run ada.py greedy {SMALL}")
    desk.write("games.jsonl", desk("export").out)
    out = desk.spawn("debug 3 ada.py").out
    assert out.count("as in the game") == 24 and "This is the source that played" in out
    assert desk.spawn("debug 3 ada.py --from games.jsonl --db none.db").out.count("as in the game") == 24

    (desk.folder / "ada.py").unlink()
    out = desk.spawn("debug 3 ada").out
    assert out.count("as in the game") == 24 and "that is stored in" in out


@pytest.mark.slow
def test_an_edited_bot_stops_at_a_breakpoint(desk):
    desk.write("ada.py", ANY_LEGAL)
    desk(f"run ada.py greedy {SMALL}")
    desk.write("ada.py", "def choose(view):\n    breakpoint()\n    return view.legal[0]\n")
    out = desk.spawn("debug 1 ada.py", typed="p view.stock * 1000\nquit\ny\n").out
    assert "This is not the source that played" in out and "(Pdb) 40000" in out


@pytest.mark.slow
def test_a_bot_that_did_not_play_needs_a_seat(desk):
    desk.write("ada.py")
    desk(f"run random greedy {SMALL}")
    desk.refuses("debug 1 ada.py", 2, "--seat")
    assert "but the game has" in desk.spawn("debug 1 ada.py --seat 1").out


@pytest.mark.slow
def test_a_renamed_and_edited_bot_finds_its_seat_and_shows_what_differs(desk):
    arena.new_bot("ada", from_bot="greedy")
    desk("run ada.py random --game steal-the-pile --players 2 --deals 1 --seed 1 --no-site")
    code = (desk.folder / "ada.py").read_text()
    desk.write(
        "mine.py",
        code.replace(
            "        return max(view.legal,", "        print('<mine>')\n        return max(view.legal[::-1],"
        ),
    )
    out = desk("debug 1 mine.py --differences --html game.html").out
    result = arena.debug_bot(1, "mine.py", differences=True)
    (game,) = desk.games("--id 1")
    assert result["ok"] and game["seats"][result["seat"]] == "ada" and "(ada)" in out
    assert 0 < len(result["moves"]) == out.count("but the game has") and "as in the game" not in out
    assert f"It would change {len(result['moves'])} of its 24 moves" in out
    assert re.search("chose [JQK],", out) and not re.search("chose 1[123]", out)
    page = (desk.folder / "game.html").read_text()
    assert "mine>" in page and "<mine>" not in page and "but the game has" in page


def test_new_copies_a_house_bot_or_a_starter_in_another_language(desk):
    desk("new bo --from counter")
    assert (desk.folder / "bo.py").read_text().endswith((ROOT / "bots/counter.py").read_text())
    out = desk("new 'my bot' --lang c").out
    assert (
        "'my bot.c' -o 'my bot.wasm'" in out and out.splitlines()[1] in (desk.folder / "my bot.c").read_text()
    )
    desk.refuses("new cy --from countr", 2, "'counter'")
    desk.refuses("new cy --from counter --lang rust", 2, "--lang")
    desk.refuses("new cy --lang go", 2, "rust")


COUNTS_ITS_TURNS = """
    turns = 0

    def choose(view):
        global turns
        turns += 1
        print("turn", turns)
        if __import__("os").environ.get("STOP"):
            breakpoint()
        return view.legal[0]
"""


@pytest.mark.slow
def test_it_goes_straight_to_a_move(desk):
    desk.write("ada.py", COUNTS_ITS_TURNS)
    desk(f"run ada.py greedy {SMALL} --deals 1")
    (game,) = desk.games("--id 1")
    at = [at for at, move in enumerate(game["moves"]) if game["seats"][move["seat"]] == "ada"][9]
    out = desk.spawn(
        f"debug 1 ada.py --move {at} --html at.html", typed="p turns * 11\nc\n", env={"STOP": "1"}
    ).out
    assert re.findall(r"^turn \d+", out, re.MULTILINE) == ["turn 10"] and "(Pdb) 110" in out
    assert f"At move {at} it is given this view:\nStealView(" in out and out.count("as in the game") == 1
    assert f"before={at}" in (desk.folder / "at.html").read_text()
    assert [move["at"] for move in arena.debug_bot(1, "ada.py", move=at)["moves"]] == [at]
    desk.refuses("debug 1 ada.py --move 48", 2, "not asked for move 48", "nearest")
