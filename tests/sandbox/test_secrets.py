import sys
from pathlib import Path

import pytest

from arena.engine.registry import GAMES
from arena.schedule.fixtures import deal_key, division_key
from tests.desk import SMALL
from tests.sandbox.exhibition import halves
from tests.sandbox.gallery import DOWSING, in_a_move

pytestmark = pytest.mark.slow


def test_a_bot_finds_neither_deck_nor_key_nor_rival_in_its_memory(desk):
    seed, rival = "a well kept seed", "the rival's secret sauce"
    key = deal_key(division_key(seed, "steal-the-pile", 2), (1, 1, 1))
    deck = GAMES["steal-the-pile"].deal(key, 2, {})(0)
    needles = {"control": b"PYTHONHASHSEED=0", "seed": seed.encode(), "rival": rival.encode()}
    needles = {name: halves(needle) for name, needle in (needles | {"key": key, "deck": deck}).items()}
    look = in_a_move(f"if view.round == 1 and len(view.hand) == 4: print(found({needles!r}))")
    desk.write("dowser.py", DOWSING + look)
    desk.write("rival.py", f"# {rival}\n{in_a_move('pass')}")
    desk.spawn(f"run rival.py dowser.py {SMALL} --deals 1 --seed '{seed}' --workers 1")
    assert desk.sql("SELECT DISTINCT shuffles FROM game") == [(deck,)]
    assert [line.strip() for line in desk("logs dowser").out.splitlines() if "[" in line] == [
        "['control']"
    ] * 4


def test_no_process_plays_a_deal_twice(desk):
    for name in "abc":
        desk.write(
            f"{name}.py",
            """
            seen = set()

            def choose(view):
                return view.legal[0]

            def game_over(result):
                opening = tuple(event.cards for event in result.history if event.kind == "open")
                print("again" if opening in seen else "new")
                seen.add(opening)
            """,
        )
    desk(f"run a.py b.py c.py {SMALL} --players 2-3 --deals 4 --workers 1 --seed 1")
    log = desk("logs a").out
    assert (log.count("again"), log.count("new")) == (0, 2 + 16 + 12)


def test_the_checkout_is_closed_to_bots(desk):
    desk.write("nosy.py", in_a_move(f"open({__file__!r})"))
    desk(f"run nosy.py greedy {SMALL}")
    assert "PermissionError" in desk("logs nosy").out


def test_results_may_not_lie_where_bots_can_read(desk):
    db = Path(sys.prefix, "lib", "arena.db")
    desk.refuses(f"run random greedy {SMALL} --db {db}", 2, str(db), "every bot can read")
    assert not db.exists()


def test_doctor_tries_each_protection(desk):
    report = desk("doctor").out
    assert report.count(" yes") >= 12
    assert "The sandbox works" in report
