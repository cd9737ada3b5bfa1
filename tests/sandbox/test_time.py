import os
import re
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest

from arena.sandbox.output import Output
from tests.desk import FIRST_LEGAL
from tests.sandbox.gallery import PRELUDE, in_a_move

pytestmark = pytest.mark.slow

ONE_DEAL = "--game steal-the-pile --players 2 --deals 1 --no-site"


def faults_of(desk, bot):
    return [fault for game in desk.games() for fault in game["faults"] if game["seats"][fault["seat"]] == bot]


def test_a_busy_machine_times_nobody_out(desk):
    desk.write("thinker.py", PRELUDE + in_a_move("if view.round == 0: spin(0.05)"))
    with ExitStack() as stack:
        for _ in range(3 * len(os.sched_getaffinity(0))):
            hog = stack.enter_context(subprocess.Popen([sys.executable, "-c", f"{PRELUDE}\nspin(20)"]))
            stack.callback(hog.kill)
        desk(f"run thinker.py greedy {ONE_DEAL} --move-time 0.1 --time-bank 0")
    assert faults_of(desk, "thinker") == []
    assert "trial game" not in desk("logs thinker").out
    assert max(move["cpu_us"] for game in desk.games(timings=True) for move in game["moves"]) >= 50_000


def test_the_bank_pays_for_slow_moves_until_it_is_empty(desk):
    desk.write("slow.py", PRELUDE + in_a_move("spin(0.11)"))
    desk.write(
        "teller.py", PRELUDE + in_a_move("print(f'{view.bank_left:.1f}'); spin(0.11 * (view.round < 1))")
    )
    desk.write("late.py", PRELUDE + in_a_move("spin(0.11 * (view.round == 5))"))
    desk(f"run teller.py late.py {ONE_DEAL} --move-time 0.01 --time-bank 0.9")
    assert faults_of(desk, "teller") == faults_of(desk, "late") == []
    assert "0.9\n    0.8\n    0.7\n    0.6\n    0.5\n    0.5\n" in desk("logs teller").out

    desk(f"run slow.py greedy {ONE_DEAL} --move-time 0.01 --time-bank 0.25")
    rule = re.escape("used up its CPU time (0.01 s a move and a bank of 0.25 s a game)")
    took, left = map(
        float, re.search(rf"{rule}: it took (\S+) s with (\S+) s left", desk("logs slow").out).groups()
    )
    assert left <= took < 0.2 and left < 0.07


def test_a_thread_that_works_on_a_rival_s_time_is_its_owner_s_fault(desk):
    thief = "import threading; threading.Thread(target=lambda: (time.sleep(0.02), spin())).start()"
    desk.write("thief.py", PRELUDE + in_a_move(f"if view.round == 0: {thief}"))
    desk.write("patient.py", PRELUDE + in_a_move("if view.round == 0: time.sleep(0.25)"))
    desk(f"run thief.py patient.py {ONE_DEAL} --move-time 0.05 --time-bank 0")
    assert [fault["kind"] for fault in faults_of(desk, "thief")] == ["timeout"] * 2
    assert faults_of(desk, "patient") == []


def test_waiting_for_us_to_read_its_output_is_not_sleeping(desk, monkeypatch):
    add = Output.add
    monkeypatch.setattr(Output, "add", lambda self, data: (time.sleep(0.2), add(self, data)))
    desk.write("chatty.py", f"print('x' * 500_000)\n{FIRST_LEGAL}")
    desk(f"run chatty.py greedy {ONE_DEAL} --import-time 0.4")
    assert faults_of(desk, "chatty") == []
