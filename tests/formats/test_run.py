from collections import Counter

import pytest

from tests.desk import ANY_LEGAL, SMALL

NUMPY = "import numpy as np\n\ndef choose(view):\n    return np.random.choice(view.legal)\n"
LATE_NUMPY = "def choose(view):\n    return __import__('numpy').random.choice(view.legal)\n"
BY_HASH = "def choose(view):\n    return int(next(iter({str(move) for move in view.legal})))\n"
FLAKY = "import random\n\ndef choose(view):\n    return view.legal[0] if random.random() < 0.97 else object()"


@pytest.mark.slow
@pytest.mark.parametrize("format", ["round-robin", pytest.param("swiss", marks=pytest.mark.long)])
def test_a_seed_gives_the_same_games_with_any_number_of_workers(desk, format):
    for name, code in {"a": ANY_LEGAL, "b": NUMPY, "c": BY_HASH, "d": FLAKY, "e": LATE_NUMPY}.items():
        desk.write(f"bots/{name}.py", code)
    line = f"run --players 2,4 --deals 2 --format {format} --name spring --no-site"
    desk(f"{line} --seed one --workers 1 --db 1.db")
    desk(f"{line} --seed one --workers 2 --db 2.db")
    games = desk.games("--db 1.db")
    assert games == desk.games("--db 2.db")
    assert [game["id"] for game in games] == list(range(1, len(games) + 1))
    assert {game["seats"][fault["seat"]] for game in games for fault in game["faults"]} == {"d"}


@pytest.mark.slow
def test_deals_differ_without_a_seed_and_the_run_is_not_practice(desk):
    for name in "ab":
        desk(f"run random greedy {SMALL} --name {name}")
    assert desk.games("a")[0]["shuffles"] != desk.games("b")[0]["shuffles"]
    assert desk("standings --json").json["practice"] is False


@pytest.mark.slow
def test_every_bot_holds_every_seat_of_each_deal(desk):
    desk(f"run random greedy {SMALL} --players 4")
    games = desk.games()
    held = Counter((str(game["shuffles"]), *seated) for game in games for seated in enumerate(game["seats"]))
    assert len({shuffles for shuffles, _, _ in held}) == 3
    assert {count for (_, _, bot), count in held.items() if bot} == {1}
    assert {count for (_, _, bot), count in held.items() if bot is None} == {2}
    assert len(held) == 3 * 4 * 3


@pytest.mark.slow
def test_greedy_finishes_above_random_and_the_page_is_named(desk):
    ran = desk("run random greedy --deals 30 --seed 1")
    assert [row["bot"] for row in desk("standings --json").json["overall"]] == ["greedy", "random"]
    assert "estimated time" in ran.err and "Overall" in ran.out
    assert (desk.folder / ran.err.rpartition("Open ")[2].strip()).is_file()


@pytest.mark.slow
def test_copies_of_a_deterministic_bot_finish_exactly_level(desk):
    desk.write("bots/a.py")
    desk.write("bots/b.py")
    assert "≈ 1" in desk("run --players 2 --deals 7 --no-site").out
    for division in desk("standings --json").json["divisions"]:
        assert [(row["rank"], row["points"], row["rating"]) for row in division["rows"]] == [
            (1, 0.5, 1500)
        ] * 2


@pytest.mark.slow
def test_a_faulted_seat_is_played_out_and_placed_last(desk):
    desk.write("late.py", "def choose(view):\n    return view.legal[0] if view.round < 5 else None\n")
    desk(f"run late.py random {SMALL} --deals 10")
    for game in desk.games():
        (fault,) = game["faults"]
        assert game["seats"][fault["seat"]] == "late"
        assert (game["places"][fault["seat"]], len(game["moves"]), fault["at"] // 8) == (2, 48, 5)


def test_game_over_hears_the_result_and_the_whole_history(desk):
    desk.write(
        "ada.py",
        """
        def choose(view):
            return view.legal[0]

        def game_over(r):
            plays = sum(event.kind == "play" for event in r.history)
            print(r.game, r.players, r.seat, list(r.scores), list(r.places), r.faulted, plays)
        """,
    )
    desk(f"run ada.py random {SMALL}")
    log = desk("logs ada").out
    for game in desk.games():
        assert f"steal-the-pile 2 {game['seats'].index('ada')} {game['scores']} {game['places']} () 48" in log


@pytest.mark.slow
def test_bots_enter_only_their_own_games(desk):
    desk.write("bots/a.py", f"GAMES = ['Pili Pili']\n{ANY_LEGAL}")
    desk.write("bots/b.py")
    desk.write("bots/broken.py", "def choose(")
    ran = desk("run --players 2,9 --deals 1 --no-site")
    for note in ("Leaving out broken", "Skipping Steal the Pile", "skipping 9"):
        assert note in ran.err
    standings = desk("standings --json").json
    assert [(division["game"], division["players"]) for division in standings["divisions"]] == [
        ("pili-pili", 2)
    ]
    assert [row["bot"] for row in standings["excluded"]] == ["broken"]


@pytest.mark.slow
def test_swiss_gives_byes_and_stand_ins(desk):
    for name in "abcde":
        desk.write(f"bots/{name}.py", ANY_LEGAL)
    desk(f"run {SMALL} --players 2,3,5 --format swiss --rounds 3 --deals 1")
    tables = {(len(g["seats"]), g["swiss_round"], frozenset(filter(None, g["seats"]))) for g in desk.games()}
    assert len({bots for seats, _, bots in tables if seats == 2}) == 6
    assert sorted(len(bots) for seats, _, bots in tables if seats == 3) == [2, 2, 2, 3, 3, 3]
    divisions = desk("standings --json").json["divisions"]
    assert [division["design"] for division in divisions] == ["Swiss", "Swiss", "every group"]
    assert sum(row["points"] for row in divisions[0]["rows"]) == 3 * (2 + 1)


@pytest.mark.slow
def test_workers_records_reach_the_run_log(desk):
    desk(f"run random greedy {SMALL} --workers 2 --seed very-secret")
    log = (desk.folder / "results/arena.log").read_text()
    for source in ("MainProcess", "worker-1", "worker-2"):
        assert source in log
    assert "very-secret" not in log


@pytest.mark.slow
def test_a_dry_run_writes_nothing_and_foretells_the_games(desk):
    line = "run random greedy --players 2-3 --deals 4"
    plan = desk(f"{line} --dry-run").out
    assert desk.contents() == {}
    assert "2 bots, 40 games: estimated time" in plan and "Pili Pili for 3" in plan
    assert "2 bots, 40 games: estimated time" in desk(f"{line} --no-site").err
    assert len(desk.games()) == 40
