"""`debug` imports the bot, so it always gets a process of its own here."""

from tests.desk import ANY_LEGAL, SMALL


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


def test_an_edited_bot_stops_at_a_breakpoint(desk):
    desk.write("ada.py", ANY_LEGAL)
    desk(f"run ada.py greedy {SMALL}")
    desk.write("ada.py", "def choose(view):\n    breakpoint()\n    return view.legal[0]\n")
    out = desk.spawn("debug 1 ada.py", typed="p view.stock * 1000\nquit\ny\n").out
    assert "This is not the source that played" in out and "(Pdb) 40000" in out


def test_a_bot_that_did_not_play_needs_a_seat(desk):
    desk.write("ada.py")
    desk(f"run random greedy {SMALL}")
    desk.refuses("debug 1 ada.py", 2, "--seat")
    assert "but the game has" in desk.spawn("debug 1 ada.py --seat 1").out
