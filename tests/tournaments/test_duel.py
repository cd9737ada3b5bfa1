from tests.desk import ANY_LEGAL

HEADS_UP = "--game pili-pili --players 2 --seed 1"


def test_a_clear_winner_is_named_whatever_the_workers(desk):
    duel = desk(f"duel random greedy {HEADS_UP} --json --workers 1").json
    assert duel == desk(f"duel random greedy {HEADS_UP} --json --workers 2").json
    assert (duel["verdict"], duel["winner"], duel["games"]) == ("better", "greedy", 2 * duel["deals"])
    assert duel["low"] <= duel["edge"] <= duel["high"] < 0
    assert desk.contents() == {}


def test_two_versions_of_one_bot_are_level(desk):
    desk.write("old/ada.py")
    desk.write("ada.py")
    out = desk(f"duel ada.py old/ada.py {HEADS_UP} --margin 0.1").out
    assert "ada.py and old/ada.py are level: any edge is below 0.1." in out
    assert "an edge of +0.000 over 0.5 (95% interval" in out


def test_the_cap_leaves_it_undecided(desk):
    desk.write("ada.py", ANY_LEGAL)
    duel = desk("duel ada.py random --max-deals 2 --json").json
    assert (duel["verdict"], duel["winner"], duel["games"]) == ("undecided", None, 2 * 2 * (2 + 3 + 4))


def test_faults_are_shown(desk):
    desk.write("ada.py", "def choose(view):\n    return 1 / 0\n")
    out = desk(f"duel ada.py random {HEADS_UP}").out
    assert "random is better than ada" in out and "ZeroDivisionError" in out


def test_a_duel_that_cannot_be_played_says_why(desk):
    desk.write("broken.py", "def choose(")
    desk.write("pili.py", f"GAMES = ['pili-pili']\n{ANY_LEGAL}")
    desk.refuses("duel broken.py greedy", 1, "broken could not be loaded", "SyntaxError")
    desk.refuses("duel pili.py greedy --game steal-the-pile", 2, "no game in common")
    desk.refuses("duel random greedy --margin 0.7", 2, "margin")
