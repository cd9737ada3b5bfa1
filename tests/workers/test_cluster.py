"""A real Dask scheduler and workers, on loopback."""

import json
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from arena.workers.cluster import Needs, _Proof, _prove
from tests.desk import ANY_LEGAL, SMALL, wait_for
from tests.server.hosted import Server
from tests.wasm.modules import module

pytestmark = pytest.mark.slow

DASK = str(Path(sys.executable).with_name("dask"))
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
NO_LANDLOCK = """
import errno, os, sys, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "landlock_create_ruleset")
rules.load()
os.execv(sys.argv[1], sys.argv[1:])
"""
OTHER_RULES = """
import runpy, sys
from arena.engine.registry import GAMES
object.__setattr__(GAMES["steal-the-pile"], "rules_version", 99)
del sys.argv[0]
runpy.run_path(sys.argv[0], run_name="__main__")
"""


class Dask:
    """Its processes work in a folder of their own, so they share no file with the coordinator."""

    def __init__(self, stack, folder):
        self._stack, self._folder = stack, folder
        file = folder / "scheduler.json"
        self.scheduler = self._start(DASK, "scheduler", *LOOPBACK, "--port", "0", "--scheduler-file", file)
        wait_for(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def add_worker(self, *prefix):
        options = ("--nthreads", "1", "--no-nanny", "--local-directory", self._folder)
        return self._start(*prefix, DASK, "worker", self.address, *LOOPBACK, *options)

    def _start(self, *command):
        process = self._stack.enter_context(subprocess.Popen(command, cwd=self._folder))
        self._stack.callback(process.kill)
        return process


@pytest.fixture
def dask(tmp_path_factory):
    with ExitStack() as stack:
        yield Dask(stack, tmp_path_factory.mktemp("dask"))


def run_log(desk):
    path = desk.folder / "results/arena.log"
    return path.read_text() if path.exists() else ""


def test_a_cluster_plays_the_games_of_a_local_run_though_a_worker_dies(desk, dask):
    workers = [dask.add_worker(), dask.add_worker()]
    desk.write("bots/ada/bot.py", f"import time, helper\ntime.sleep(0.2)\n{ANY_LEGAL}")
    desk.write("bots/ada/helper.py", "")
    desk.write("bots/flaky.py", "def choose(view):\n    return view.legal[view.round // 4]\n")
    for name in "bcd":
        desk.write(f"bots/{name}.py", ANY_LEGAL)
    line = "run --format swiss --rounds 3 --players 2-3 --deals 2 --seed 1 --name spring --no-site"
    desk(f"{line} --db local.db --workers 6")
    with desk.started(f"{line} --cluster {dask.address}") as runner:
        wait_for(lambda: run_log(desk).count("is fit for jobs") == 2 and desk.stored_games())
        workers[0].kill()
        _, err = runner.communicate()
    assert runner.returncode == 0, err
    assert "attempt 1" in run_log(desk)
    assert desk.games() == desk.games("--db local.db")


@pytest.mark.long
def test_a_server_ranks_an_uploaded_webassembly_bot_on_a_cluster(desk, dask):
    dask.add_worker()
    ladder = f"--game steal-the-pile --players 2 --precision 150 --no-site --cluster {dask.address}"
    with Server(desk, ladder=ladder) as server:
        rusty = server.invite("rusty")
        assert rusty.upload(module(), "rusty.wasm")["status"] == "accepted"
        wait_for(lambda: rusty.rating(1))
    assert "is fit for jobs" in run_log(desk)
    assert desk.sql("SELECT count(*) FROM fault") == [(0,)]


def test_a_worker_without_a_sandbox_gets_no_job(desk, dask):
    dask.add_worker(sys.executable, "-c", NO_LANDLOCK)
    ran = desk.spawn(f"run random greedy {SMALL} --cluster {dask.address}", 1)
    assert "gets no jobs" in ran.err and "No worker" in ran.err
    assert desk.stored_games() == 0


def test_a_worker_with_other_rules_gets_no_job(desk, dask):
    dask.add_worker(sys.executable, "-c", OTHER_RULES)
    ran = desk(f"run random greedy {SMALL} --cluster {dask.address}", 1)
    assert "it has version 99 of the rules of steal-the-pile" in ran.err and "No worker" in ran.err
    assert desk.stored_games() == 0


@pytest.mark.parametrize(
    ("needs", "why"),
    [
        (Needs(rules=(("absent", 1),)), "lacks the game absent"),
        (Needs(preload=("absent",)), "lacks the library"),
    ],
)
def test_a_worker_must_have_the_plugins_and_libraries(needs, why):
    outcome, problem = _prove(_Proof(False, needs))
    assert outcome == "failed" and why in problem


@pytest.mark.long
def test_a_lost_scheduler_leaves_a_tournament_that_resumes(desk, dask):
    dask.add_worker()
    desk.write("slow.py", f"import time\ntime.sleep(0.3)\n{ANY_LEGAL}")
    with desk.started(f"run slow.py greedy --deals 1 --no-site --cluster {dask.address}") as runner:
        wait_for(desk.stored_games)
        dask.scheduler.kill()
        _, err = runner.communicate(timeout=120)
    assert runner.returncode == 1
    assert "Lost the Dask scheduler" in err and "arena resume" in err and "Traceback" not in err
    desk("resume --workers 8")
    assert len(desk.games()) == 18


def test_an_unreachable_scheduler_leaves_a_tournament_that_resumes(desk, monkeypatch):
    monkeypatch.setattr("arena.workers.cluster.CONNECT_SECONDS", 1)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        ran = desk(f"run random greedy {SMALL} --name spring --cluster {address}", 1)
    assert f"Cannot reach a Dask scheduler at {address}" in ran.err and "arena resume spring" in ran.err
    desk("resume")
    assert len(desk.games()) == 6


@pytest.mark.parametrize(
    ("scheme", "why"), [("tls", "no certificates"), ("nonsense", "unknown address scheme")]
)
def test_an_address_that_cannot_work_gets_one_message(desk, scheme, why):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        ran = desk.spawn(
            f"run random greedy {SMALL} --cluster {scheme}://127.0.0.1:{deaf.getsockname()[1]}", 1
        )
    assert why in ran.err and "Traceback" not in ran.err
