"""How a field is cut into jobs, and what a dry run says it will cost."""

import inspect
from datetime import timedelta

import pytest

import arena
from arena.errors import UsageError
from arena.sandbox.limits import Limits
from arena.settings import declared
from arena.tournaments.trials import run_trials
from tests.desk import ANY_LEGAL, FIRST_LEGAL, SMALL


@pytest.mark.slow
def test_a_large_field_is_tiled_with_the_same_games_and_resumes_as_it_was_cut(desk, monkeypatch):
    def run(name, most_bots):
        monkeypatch.setattr("arena.tournaments.plan._JOB_BOTS", most_bots)
        desk(f"run {SMALL} --deals 1 --seed 1 --name {name}")

    def games(name):
        return [game | {"tournament": ""} for game in desk.games(name)]

    def resume_after(stored):
        gone = f"SELECT id FROM game WHERE tournament_id = 2 AND NOT ({stored})"
        desk.sql(f"DELETE FROM move WHERE game_id IN ({gone})")
        desk.sql(f"DELETE FROM game WHERE id IN ({gone})")
        desk.sql("DELETE FROM output")
        desk.sql("UPDATE tournament SET finished_at = NULL, games_played = 6 WHERE id = 2")
        desk("resume")
        assert games("tiled") == games("whole")

    for number in range(6):
        desk.write(f"bots/{number}.py", f"print('started')\n{ANY_LEGAL}")
    run("whole", 6)
    run("tiled", 4)
    assert desk.sql("SELECT tiled FROM division") == [(0,), (1,)]
    # Two blocks of three: each among itself, and the one against the other, in both rotations.
    sittings = "SELECT count(*) FROM output WHERE first_game > 0 AND tournament_id = 2"
    assert desk.sql(sittings) == [(2 * (3 + 3 + 6),)]
    resume_after("table_number IN (1, 2, 6)")
    desk.sql("UPDATE division SET tiled = 0")  # as a release without tiles left it
    resume_after("table_number <= 3")


@pytest.mark.slow
def test_a_dry_run_counts_sleep_and_names_the_sleeper(desk):
    desk.write("dozy.py", "import time\n" + FIRST_LEGAL.replace("return", "time.sleep(0.02); return"))
    line = "dozy.py random greedy --game steal-the-pile --players 2 --deals 2000 --workers 1"
    assert "spent waiting for dozy" in desk(f"run {line} --dry-run").out
    plan = arena.run_tournament(
        ["dozy.py", "random"], game="steal-the-pile", players=2, deals=2000, workers=1, dry_run=True
    )
    assert plan["seconds"] >= 0.02 * plan["moves"] / 2
    assert [each["bot"] for each in plan["dominant"]] == ["dozy"]


@pytest.mark.slow
@pytest.mark.parametrize(("cost", "times"), [("survey_seconds", 1), ("sitting_seconds", 2)])
def test_a_dry_run_counts_what_a_worker_pays_once_and_at_each_sitting(desk, monkeypatch, cost, times):
    def dear_trials(*arguments):
        tried = run_trials(*arguments)
        assert getattr(tried[0], cost) > 0
        setattr(tried[0], cost, 1000)
        return tried

    monkeypatch.setattr("arena.tournaments.tournament.run_trials", dear_trials)
    desk.write("heavy.py", f"import numpy\n{FIRST_LEGAL}")
    plan = arena.run_tournament(
        ["heavy.py", "random"], game="steal-the-pile", players=2, deals=5, workers=1, dry_run=True
    )
    assert plan["seconds"] // 1000 == times


def test_the_function_takes_and_documents_every_declared_setting():
    parameters = set(inspect.signature(arena.run_tournament).parameters) - {"_observer"}
    assert parameters == {setting.name for setting in declared.RUN} - {"no_site"}
    assert [name for name in parameters if f" {name}: " not in arena.run_tournament.__doc__] == []


def test_the_help_gives_the_real_default_limits():
    assert [float(limit.default) for limit in declared.LIMITS] == [
        getattr(Limits, limit.name) for limit in declared.LIMITS
    ]


@pytest.mark.parametrize(
    ("duration", "seconds"),
    [
        ("90s", 90),
        ("10m", 600),
        (" 2H ", 7200),
        ("1h 30min", 5400),
        ("0.5s", 0.5),
        (7, 7),
        (timedelta(1), 86400),
    ],
)
def test_durations(duration, seconds):
    assert declared.DURATION.seconds(duration) == seconds


@pytest.mark.parametrize(
    "duration", ["10", "", "0s", "-1m", "1ms", "999d", "nan", True, float("inf"), "9" * 99]
)
def test_what_is_no_duration_is_refused(duration):
    with pytest.raises(UsageError, match=r"^for must be .* 90s, 10m or 2h, not .{1,60}$"):
        declared.DURATION.seconds(duration)
