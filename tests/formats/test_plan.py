"""How a field is cut into jobs, and what a dry run says it will cost."""

import ast
import inspect
import re
from datetime import timedelta

import pytest

import arena
from arena.cli import main
from arena.errors import UsageError
from arena.runner.trials import try_out
from arena.sandbox.limits import Limits
from arena.settings.groups import Settle
from arena.settings.setting import Group
from tests.desk import ANY_LEGAL, FIRST_LEGAL, ROOT, SMALL


@pytest.mark.slow
def test_a_large_field_is_tiled_with_the_same_games_and_resumes_as_it_was_cut(desk, monkeypatch):
    def run(name, most_bots):
        for module in ("planning", "round_robin"):
            monkeypatch.setattr(f"arena.formats.{module}.JOB_BOTS", most_bots)
        desk(f"run {SMALL} --deals 1 --seed 1 --name {name}")

    def games(name):
        return [game | {"tournament": ""} for game in desk.games(name)]

    def resume_after(stored):
        gone = f"SELECT id FROM game WHERE tournament_id = 2 AND NOT ({stored})"
        desk.sql(f"DELETE FROM move WHERE game_id IN ({gone})")
        desk.sql(f"DELETE FROM game WHERE id IN ({gone})")
        desk.sql("DELETE FROM output")
        desk.sql("UPDATE batch SET finished = 0 WHERE division_id = 2")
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
    def dear_trials(*arguments, **more):
        draft = try_out(*arguments, **more)
        assert getattr(draft.tried[0], cost) > 0
        setattr(draft.tried[0], cost, 1000)
        return draft

    monkeypatch.setattr("arena.runner.tournament.try_out", dear_trials)
    desk.write("heavy.py", f"import numpy\n{FIRST_LEGAL}")
    plan = arena.run_tournament(
        ["heavy.py", "random"], game="steal-the-pile", players=2, deals=5, workers=1, dry_run=True
    )
    assert plan["seconds"] // 1000 == times


@pytest.mark.parametrize(
    ("command", "function"),
    [("run", "run_tournament"), ("ladder", "run_ladder"), ("serve", "serve"), ("duel", "run_duel")],
)
def test_a_function_takes_and_documents_every_flag_of_its_command(command, function):
    parameters = set(inspect.signature(getattr(arena, function)).parameters) - {"_observer"}
    assert parameters == {param.name for param in main.commands[command].params} - {
        "no_site",
        "config",
        "as_json",
    }
    assert [name for name in parameters if f" {name}: " not in getattr(arena, function).__doc__] == []


def test_a_group_s_settings_are_passed_in_their_order():
    """The public functions pass them by position, under the same names."""
    sources = [*(ROOT / "arena/api").glob("*.py"), ROOT / "arena/server/__init__.py"]
    calls = [
        node
        for path in sources
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Call)
    ]
    known = {group.__name__: group for group in Group.__subclasses__()}
    made = [(known[call.func.id], call.args) for call in calls if getattr(call.func, "id", "") in known]
    assert len(made) > 15
    for group, arguments in made:
        assert [argument.id for argument in arguments] == [it.name for it in group.settings()][
            : len(arguments)
        ]


def test_long_help_is_grouped_and_gives_the_real_defaults(desk):
    shown = " ".join(desk("run --help").out.split())
    assert re.search(
        "The tournament: --name.*Settling: --settle .*Rules of play: --game.*Other options: --config", shown
    )
    assert f"Memory for each bot. [default: {Limits().memory}]" in shown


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
    assert Settle(duration=duration).duration == seconds


@pytest.mark.parametrize(
    "duration", ["10", "", "0s", "-1m", "1ms", "999d", "nan", True, float("inf"), "9" * 99]
)
def test_what_is_no_duration_is_refused(duration):
    with pytest.raises(UsageError, match=r"^for must be .* 90s, 10m or 2h, not .{1,60}$"):
        Settle(duration=duration)
