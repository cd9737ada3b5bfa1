"""A worker and its bots take turns on one core, and the watchdog can count a bot's threads."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from arena.sandbox.launch import LockedLauncher
from arena.sandbox.limits import Limits
from arena.sandbox.output import Output
from arena.sandbox.probe import LinuxProbe, PortableProbe
from arena.sandbox.process import BotProcess
from arena.sandbox.turns import taking_turns
from arena.sources.source import Source


def placing(pid=0):
    return os.sched_getscheduler(pid), os.sched_getaffinity(pid)


def test_a_worker_and_its_bot_share_a_core_and_do_not_cut_in():
    before = placing()
    core = max(before[1])
    source = Source({"bot.py": b"def choose(view): return view.legal[0]"})
    with LockedLauncher() as launcher:
        launcher.zygote()  # as in a pool, the helpers start before any worker takes turns
        with taking_turns(core), closing(BotProcess(launcher, source, Limits(), Output())) as bot:
            assert placing() == placing(bot._pid) == (os.SCHED_BATCH, {core})
    assert placing() == before


@pytest.mark.parametrize("name", ["SCHED_BATCH", "SCHED_IDLE"])
def test_the_organisers_own_policy_stays(name):
    def policies():
        os.sched_setscheduler(0, getattr(os, name), os.sched_param(0))
        with taking_turns():
            during = os.sched_getscheduler(0)
        return {during, os.sched_getscheduler(0)}

    with ThreadPoolExecutor(1) as thread:  # a policy is a thread's own, and ends with it
        assert thread.submit(policies).result() == {getattr(os, name)}


@pytest.mark.parametrize("probe", [LinuxProbe, PortableProbe])
def test_a_probe_counts_every_thread(probe):
    # In a process of its own, as ours has the threads of earlier tests, which may end at any moment.
    code = (
        "import threading\n"
        "for _ in range(20): threading.Thread(target=threading.Event().wait, daemon=True).start()\n"
        "input('ready\\n')"
    )
    with subprocess.Popen(
        [sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as child:
        child.stdout.readline()
        assert probe(child.pid).threads() == 21
        child.communicate(b"\n")
