"""No crash loses a tournament, or changes it."""

import os
import random
import re
import resource
import shutil
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tests.desk import ANY_LEGAL, SMALL, wait_for

pytestmark = pytest.mark.slow

HELPER = "arena.sandbox.zygote"
KILLS = 10  # of each format
UNBROKEN = {}  # the games of each command, which need playing only once

MANY_JOBS = {
    "round robin": "--players all --deals 1",
    "swiss": "--format swiss --rounds 7 --deals 1",
}


def long_run(desk, options="--players 2-5 --deals 2"):
    """The command for a tournament of slow jobs, and the games of an unbroken run."""
    for name in "abcd":
        desk.write(f"bots/{name}.py", ANY_LEGAL)
    desk.write("bots/e.py", f"import time\ntime.sleep(0.15)\n{ANY_LEGAL}")
    line = f"run {options} --seed 1 --name spring --no-site"
    if line not in UNBROKEN:
        desk(f"{line} --db whole.db --workers 8")
        UNBROKEN[line] = desk.games("--db whole.db")
    return f"{line} --workers 2", UNBROKEN[line]


def run_log(desk):
    with suppress(FileNotFoundError):
        return (desk.folder / "results/arena.log").read_text()
    return ""


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.mark.parametrize("format", ["round robin", pytest.param("swiss", marks=pytest.mark.long)])
def test_kills_leave_no_process_and_change_no_game(desk, format):
    line, unbroken = long_run(desk, MANY_JOBS[format])
    rng, progress = random.Random(1), set()
    for kill in range(KILLS):
        with desk.started("resume --workers 2" if kill else line) as runner:
            wait_for(lambda kill=kill: run_log(desk).count("games to go") > kill)
            if kill % 2:
                wait_for(lambda: desk.stored_games() > max(progress))
            time.sleep(rng.uniform(0, 0.3))
            family = psutil.Process(runner.pid).children(recursive=True)
            runner.kill()
            assert runner.wait() == -signal.SIGKILL
        wait_for(lambda family=family: all(map(is_gone, family)) and not desk.leftovers(), 20)
        progress.add(desk.stored_games())
        if kill == 3:
            desk.write("bots/a.py", "raise SystemExit")
        if kill == 6:
            shutil.rmtree(desk.folder / "bots")
    assert len(progress) >= 5 and max(progress) < len(unbroken)
    desk("resume --workers 8")
    assert desk.games() == unbroken
    assert {path.name for path in (desk.folder / "results").iterdir()} == {"arena.db", "arena.log"}


KILLED_AS_A_FOLDER_IS_MADE = """
import os, signal
from arena.sources.snapshot import write_snapshot

mkdir = os.mkdir
os.mkdir = lambda *given: (mkdir(*given), os.kill(os.getpid(), signal.SIGKILL))
write_snapshot({"bot.py": b""})
"""


def test_a_kill_just_as_the_temporary_folder_is_made_leaves_nothing(desk):
    desk.spawn("", -signal.SIGKILL, command=(sys.executable, "-c", KILLED_AS_A_FOLDER_IS_MADE))
    wait_for(lambda: desk.leftovers() == [], 20)


def test_ctrl_c_says_how_to_go_on(desk):
    line, unbroken = long_run(desk)
    with desk.started(line, start_new_session=True) as runner:
        wait_for(desk.stored_games)
        os.killpg(runner.pid, signal.SIGINT)
        _, err = runner.communicate()
    assert runner.returncode == 130
    assert "To go on: arena resume spring" in err and "Traceback" not in err
    assert desk.leftovers() == []
    assert "unfinished" in desk("list").out
    assert desk("standings --json").json["status"] == "unfinished"
    desk("verify")
    desk("resume --workers 8")
    assert desk.games() == unbroken
    assert "already finished" in desk("resume").err


def kind_of(process, runner):
    """What a descendant of the runner is, if it is one of these."""
    parent = process.parent()
    if HELPER not in process.cmdline():
        return "worker" if process.cmdline() == runner.cmdline() else None
    if parent == runner:
        return "first helper"
    if filters_of(process) > filters_of(parent):
        return "bot"
    return "zygote" if parent.parent() == runner else None


def filters_of(process):
    return int(re.search(r"Seccomp_filters:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1])


def kill_one(kind, runner):
    """Kill a process of that kind, and return it. It is stopped first, to be sure that it was alive."""
    for victim in runner.children(recursive=True):
        with suppress(psutil.NoSuchProcess, FileNotFoundError, ProcessLookupError):
            if kind_of(victim, runner) == kind:
                victim.suspend()
                wait_for(lambda victim=victim: is_gone(victim) or victim.status() == psutil.STATUS_STOPPED)
                if not is_gone(victim):
                    victim.kill()
                    wait_for(lambda victim=victim: is_gone(victim))
                    return victim
    return None


@pytest.mark.parametrize("kind", ["worker", "first helper", "zygote", "bot"])
def test_a_killed_process_s_job_is_done_again_and_nobody_is_blamed(desk, kind):
    line, unbroken = long_run(desk)

    def has_killed():
        if not kill_one(kind, psutil.Process(runner.pid)):
            return False
        if kind == "first helper":  # its zygotes outlive it, so no job fails
            return True
        time.sleep(0.4)
        return "attempt 1" in run_log(desk)  # or else the victim was between jobs

    with desk.started(line) as runner:
        wait_for(desk.stored_games)
        wait_for(has_killed, 20)
        assert desk.stored_games() < len(unbroken)
        assert runner.wait() == 0
    assert desk.games() == unbroken
    wait_for(lambda: desk.leftovers() == [], 10)


def test_a_full_disk_stops_the_run_and_it_resumes(desk):
    line, unbroken = long_run(desk)

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))

    ran = desk.spawn(line, 1, preexec_fn=little_room)
    assert "the disk is full" in ran.err and "arena resume spring" in ran.err and "Traceback" not in ran.err
    assert 0 < desk.stored_games() < len(unbroken)
    desk("resume --workers 8")
    assert desk.games() == unbroken


@pytest.mark.long
def test_runs_share_a_database_but_not_a_tournament(desk):
    line, unbroken = long_run(desk)
    desk.write("bots/e.py", f"import time\ntime.sleep(0.5)\n{ANY_LEGAL}")
    with desk.started(line) as runner:
        wait_for(desk.stored_games)
        assert "Another process is running" in desk("resume spring", 1).err
        assert "Another process is running" in desk("delete spring --yes", 1).err
        assert desk("standings spring --json").json["status"] == "unfinished"
        desk(f"run random greedy {SMALL} --name other")
        assert runner.wait() == 0
    assert desk.games("spring") == unbroken
    assert len(desk.games("other")) == 6
