"""A class that plays three weeks of a season, for the tests of grades, seasons and the site's memory."""

from arena.store.database import writing
from arena.store.versions import add_author
from tests.desk import ANY_LEGAL, FIRST_LEGAL

LONG = "a-team-with-a-rather-long-name"
PRIVATE = ("Lovelace", "S0012345", "Babbage", "S0067890", "Somerville", "S0099999")

# Each bot's secrets are spelt so that its source does not hold what it prints or raises.
NOISY = """
    # {private} OWNER_SOURCE
    import random

    def choose(view):
        print("OWNER" + "_OUTPUT", "{private}")
        if random.random() < 0.03:
            raise ValueError("OWNER" + "_ERROR {private}")
        return view.legal[-1]
"""


def play_league(desk):
    for name, private in (("otter", "ada_lovelace S0012345"), ("heron", "BabbageCharles S0067890")):
        desk.write(f"bots/{name}.py", NOISY.format(private=private).replace("OWNER", name.upper()))
    desk.write(f"bots/{LONG}-v1.py", ANY_LEGAL)
    desk.write(f"bots/{LONG}-v2.py", f"{ANY_LEGAL}# again")
    desk.write("bots/lazy.py", f"GAMES = ['pili-pili']\n{FIRST_LEGAL}")
    desk.write("bots/broken.py", "raise ValueError('BROKEN' + '_IMPORT')")
    with writing(desk.folder / "results/arena.db", create=True) as database, database.transaction():
        for name, real_name, id, problem in (
            ("otter", "Ada Lovelace", "S0012345", None),
            ("heron", "Charles H. Babbage", "S0067890", None),
            ("wren", "=Mary Somerville", "S0099999", None),
            ("Zoë 李", "Zoë 李", "007", "line 3: ZOE_PROBLEM"),
        ):
            author = add_author(database, name)
            author.real_name, author.student_id, author.on_roster = real_name, id, True
            author.problem, author.handed_in = problem, bool(problem)
    week = "--players 2 --deals 2 --season Autumn --no-site --workers 1"
    desk(f"run otter heron greedy --name week-1 --seed 1 {week}")
    desk(f"run otter greedy random --name week-2 --seed 2 {week}")
    desk(f"run bots greedy counter random --name week-3 --seed 3 {week}")
    desk("publish --replays 6")


def interrupt(desk, name, keep):
    """Put a tournament as it was when only the games for which `keep` holds had been stored."""
    id = f"(SELECT id FROM tournament WHERE name = '{name}')"
    desk.sql(f"DELETE FROM game WHERE tournament_id = {id} AND NOT ({keep})")
    played = f"(SELECT count(*) FROM game WHERE tournament_id = {id})"
    desk.sql(f"UPDATE tournament SET finished_at = NULL, games_played = {played} WHERE name = '{name}'")
