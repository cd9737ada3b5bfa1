"""On a machine that lacks what the sandbox needs, as laptops do."""

import sys

import pytest

from arena.sandbox.probe import PortableProbe
from tests.desk import ANY_LEGAL, SMALL, wait_for
from tests.sandbox.gallery import PRELUDE, in_a_move

pytestmark = pytest.mark.slow

# The kernel itself refuses the calls, in the command and in every process that it starts.
WITHOUT_CALLS = """
import errno, sys, pyseccomp
from pyseccomp import EQ, ERRNO, Arg

rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
if "landlock" in LACKS:
    rules.add_rule(ERRNO(errno.ENOSYS), "landlock_create_ruleset")
if "seccomp" in LACKS:
    rules.add_rule(ERRNO(errno.ENOSYS), "seccomp")
    rules.add_rule(ERRNO(errno.EINVAL), "prctl", Arg(0, EQ, 22))
rules.load()
from arena.cli import main
main(prog_name="arena")
"""
WITHOUT_FORK = "import os, sys\ndel os.fork\nsys.modules['py_landlock'] = None\n"


def lacking(desk, *lacks):
    site = desk.write("../site/sitecustomize.py", WITHOUT_FORK if "fork" in lacks else "").parent
    command = (sys.executable, "-c", f"LACKS = {lacks!r}\n{WITHOUT_CALLS}")
    return {"command": command, "env": {"PYTHONPATH": str(site)}}


def enter_faulty_bots(desk):
    desk.write("entries/honest.py", ANY_LEGAL)
    for name, code in {"error": "1 / 0", "crash": "os._exit(3)", "illegal": "return None"}.items():
        desk.write(f"entries/{name}.py", PRELUDE + in_a_move(code))
    desk.write("entries/timeout-loop.py", PRELUDE + in_a_move("spin()"))
    desk.write("entries/timeout-sleep.py", PRELUDE + in_a_move("time.sleep(30)"))
    return "run entries --game steal-the-pile --players 6 --deals 1 --move-time 0.1 --time-bank 0 --no-site"


def assert_each_bot_has_the_fault_of_its_name(desk):
    faults = {(game["seats"][f["seat"]], f["kind"]) for game in desk.games() for f in game["faults"]}
    names = ("error", "crash", "illegal", "timeout-loop", "timeout-sleep")
    assert faults == {(name, name.partition("-")[0]) for name in names}
    assert desk("standings --json").json["sandbox"] is False


@pytest.mark.parametrize("lack", ["landlock", "seccomp", "fork"])
def test_strangers_are_refused(desk, lack):
    desk.write("ada.py")
    ran = desk.spawn(f"run ada.py greedy {SMALL}", 1, **lacking(desk, lack))
    assert "cannot sandbox" in ran.err and "--no-sandbox" in ran.err and "Traceback" not in ran.err
    assert not (desk.folder / "results").exists()


def test_doctor_gives_a_remedy(desk):
    assert "Remedy:" in desk.spawn("doctor", 1, **lacking(desk, "landlock")).out


def test_house_bots_still_play(desk):
    ran = desk.spawn(f"run random greedy {SMALL}", **lacking(desk, "landlock", "seccomp"))
    assert "played without the sandbox" in ran.out


def test_no_sandbox_keeps_processes_limits_and_the_run_log(desk):
    desk.spawn(f"{enter_faulty_bots(desk)} --no-sandbox", **lacking(desk, "landlock", "seccomp", "fork"))
    assert_each_bot_has_the_fault_of_its_name(desk)
    assert "worker-1" in (desk.folder / "results/arena.log").read_text()
    wait_for(lambda: desk.leftovers() == [], 10)


def test_limits_hold_with_the_clock_of_other_systems(desk, monkeypatch):
    monkeypatch.setattr("arena.sandbox.process.probe", PortableProbe)
    monkeypatch.setenv("ARENA_NO_SANDBOX", "1")
    desk(enter_faulty_bots(desk))
    assert_each_bot_has_the_fault_of_its_name(desk)


def test_the_games_are_those_of_the_sandbox(desk):
    desk.write("ada.py", ANY_LEGAL)
    for flags in ("--db in.db", "--db out.db --no-sandbox"):
        desk(f"run ada.py greedy --players 3 --deals 2 --seed 1 --no-site --name a {flags}")
    assert desk.games("--db in.db") == desk.games("--db out.db")
