"""`arena tune`."""

import json
import signal
import sys
from types import SimpleNamespace
from zipfile import ZipFile

import numpy as np
import pytest

from arena.api.tuning import tune_bot
from arena.errors import ArenaError
from arena.referee.job import Job
from arena.runner.duel import play_duel
from arena.runner.tuning import session
from arena.runner.tuning.candidates import Candidate
from arena.runner.tuning.params import Param
from arena.runner.tuning.surface import Surface
from arena.sources.constants import Constant, find_constant, with_values
from arena.sources.intake import read_upload
from arena.workers.base import Workers
from benchmarks.tuning import PLANTED
from tests.desk import wait_for
from tests.games.positions import PILI, STEAL

QUICK = "--game steal-the-pile --players 2 --workers 1 --seed 1"
CHOOSE = "def choose(view):\n    return view.legal[0]\n"
# It makes an illegal move, and so loses, unless both of its constants are right.
LOCK = "A = {}\nB: int = {}\n\ndef choose(view):\n    return view.legal[0] if (A, B) == (2, 1) else None\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("A = 1  # 1\nB = 1\n", "A = -2.5  # 1\nB = 7\n"),
        (
            "\ufeffA: float = -1\r\nB: 'int' = (\r\n    +1_0\r\n)\r\n",
            "\ufeffA: float = -2.5\r\nB: 'int' = (\r\n    7\r\n)\r\n",
        ),
        (
            "é = 'é\x0c\u2028'; A, (B, C) = 1 / 3, (2**3, 4)\r",
            "é = 'é\x0c\u2028'; A, (B, C) = -2.5, (7, 4)\r",
        ),
        ("B = 0x07\ndef f():\n    A = 3\nA = 0\n", "B = 0x07\ndef f():\n    A = 3\nA = -2.5\n"),
        ("# coding: latin-1\né = 0; A = 1; B = 2\n", "# coding: latin-1\né = 0; A = -2.5; B = 7\n"),
    ],
)
def test_only_the_constants_change_however_the_file_was_saved(before, after):
    encoding = "latin-1" if "latin-1" in before else "utf-8"
    entry = read_upload("ada.py", (before + CHOOSE).encode(encoding))
    changed = with_values(entry.source, {find_constant(entry, "A"): -2.5, find_constant(entry, "B"): 7})
    assert changed.files["bot.py"] == (after + CHOOSE).encode(encoding)


@pytest.fixture
def patient(monkeypatch):
    """The duel plays on until it is clear, however busy the machine is."""
    monkeypatch.setattr(session, "play_duel", lambda *given: play_duel(*given[:-1]))


@pytest.mark.slow
def test_it_finds_the_best_values_and_proves_them_on_deals_of_their_own(desk, monkeypatch, patient):
    keys, submit = {}, Workers.submit

    def watched(workers, task):
        if isinstance(task, Job):
            keys.setdefault(workers, []).extend(task.keys)
        submit(workers, task)

    monkeypatch.setattr(Workers, "submit", watched)
    desk.write("ada.py", LOCK.format(0, 0))
    result = desk(f"tune ada.py --param A=1:2 --param B=0:1 --against greedy --for 8s {QUICK} --json").json
    assert [(each["was"], each["value"]) for each in result["constants"]] == [(0, 2), (0, 1)]
    assert (result["verdict"], result["duel"]["share"], result["faulted"]) == ("better", 1, 3)
    assert (desk.folder / result["out"]).read_text() == LOCK.format(2, 1) and result["out"] == "ada-tuned.py"
    search, duel = keys.values()
    assert not set(search) & set(duel) and len(search) > 2 * len(set(search))  # two seats each


@pytest.mark.slow
def test_it_says_when_its_choice_is_worse(desk, patient):
    desk.write("ada.py", PLANTED.replace("abs(A - 0.7) + abs(B - 3) / 10 + abs(C - 6) / 10", "A"))
    out = desk(f"tune ada.py --param A=5.0:6.0 --for 0.1s {QUICK.replace(STEAL, PILI)}").out
    assert "ada-tuned.py is worse than ada. Keep the original." in out


@pytest.mark.slow
def test_it_says_when_the_constants_do_nothing_and_overwrites_no_earlier_choice(desk):
    desk.write("ada.py", "B = 9.0\n" + CHOOSE)
    desk.write("ada-tuned.py", "mine")
    ran = desk(f"tune ada.py --param B=0:1 --for 1s {QUICK}")
    assert "No value changed" in ran.out and "is better" not in ran.out and "ada-tuned-2.py" in ran.out
    assert "write B=0.0:1.0" in ran.err and (desk.folder / "ada-tuned.py").read_text() == "mine"


@pytest.mark.slow
def test_a_folder_keeps_its_files_and_a_constant_may_be_in_a_helper(desk):
    files = {
        "ada.py": "import weights\n" + CHOOSE,
        "weights.py": "RISK = 0.5\r\n",
        "data/a.txt": "RISK = 0.5",
    }
    for name, text in files.items():
        desk.write(f"ada/{name}", text)
    result = tune_bot(
        "ada", {"RISK": (1, 2)}, duration=0.1, out="bo.zip", game="steal-the-pile", players=2, workers=1
    )
    with ZipFile("bo.zip") as archive:
        written = {name: archive.read(name).decode() for name in archive.namelist()}
    assert written == files | {"weights.py": f"RISK = {result['constants'][0]['value']}\r\n"}
    assert result["duel"]["faults"] == [0, 0]
    desk.refuses("tune ada --param RISK=1:2 --out bo.py", 2, "several files")
    desk.refuses("tune ada --param RISK=1:2 --out ada/new", 2, "inside the bot")


# The command, made to tell when it has a best so far. Its count of games includes those of the bot as it is.
TELLING = """
import sys
from arena.cli import main
from arena.runner.tuning.candidates import Candidates

def play(self, *args, play=Candidates.play):
    play(self, *args)
    if self.choices:
        print("a candidate has played", file=sys.stderr, flush=True)

Candidates.play = play
main()
"""


@pytest.mark.slow
def test_ctrl_c_keeps_the_best_so_far(desk):
    desk.write("ada.py", PLANTED)
    with desk.started(
        f"tune ada.py --param A=0.0:1.0 --for 40s {QUICK} --json", command=(sys.executable, "-c", TELLING)
    ) as process:
        wait_for(lambda: process.stderr.readline() == "a candidate has played\n")
        process.send_signal(signal.SIGINT)
        result = json.loads(process.communicate(timeout=60)[0])
    assert (process.returncode, result["interrupted"], result["verdict"]) == (130, True, "undecided")
    value = result["constants"][0]["value"]
    assert (desk.folder / "ada-tuned.py").read_text() == PLANTED.replace("A = 0.1", f"A = {value}")
    wait_for(lambda: not desk.leftovers())


@pytest.mark.slow
def test_nothing_is_written_if_every_candidate_faults(desk):
    desk.write("ada.py", "DEPTH = 2\nSTEPS = range(DEPTH)\n" + CHOOSE)
    desk.refuses(
        f"tune ada.py --param DEPTH=1.0:3.0 --for 0.1s {QUICK}", 1, "faulted", "DEPTH = ", "TypeError"
    )


def test_mistakes_are_refused(desk, monkeypatch):
    desk.write("ada.py", "RISK = 0.5\nON = True\nA = B = 1\nTWICE = 1\nTWICE += 1\n" + CHOOSE)
    desk.write("typo.py", "RISK = = 1\n" + CHOOSE)
    for line, words in {
        "": "--param",
        "--param RISK": "RISK=0.0:1.0",
        "--param RISK=0:nan": "must look like",
        "--param RISK=1:0": "from low to high",
        "--param RISC=0:1": "Did you mean 'RISK'",
        "--param ON=0:1": "line 2 of ada.py",
        "--param A=0:1": "of its own",
        "--param TWICE=0:1": "again on line 5",
        "--param RISK=0.0:1 --param ada.RISK=0:2": "two ranges",
        "--param RISK=0.0:1 --out ada.py": "already exists",
        "--param RISK=0.0:1 --out none/bo.py": "no such folder",
        "--param RISK=0.0:1 --out greedy.py": "house bot",
        "--param RISK=0.0:1 --for soon": "length of time",
    }.items():
        desk.refuses(f"tune ada.py {line}", 2, words)
    desk.refuses("tune typo.py --param RISK=0:1", 2, "line 1")
    with pytest.raises(ArenaError, match="must be a pair"):
        tune_bot("ada.py", {"RISK": 1})
    monkeypatch.delitem(sys.modules, "arena.runner.tuning.search", raising=False)
    monkeypatch.setitem(sys.modules, "optuna", None)
    desk.refuses("tune ada.py --param RISK=0.0:1", 1, "the extra 'tune'")


def test_the_choice_rests_on_all_the_games_and_not_on_one_lucky_candidate():
    rng, param = np.random.default_rng(0), Param("A", Constant("bot.py", 0, 1, 0), 0.0, 1.0)
    played = [
        Candidate((value,), list(rng.normal(0.6 - abs(value - 0.7) / 3, 0.3, 100)))
        for value in np.linspace(0, 1, 41)
    ]
    played.append(Candidate((0.11,), [1.0, 0.5, 1.0]))
    surface = Surface(SimpleNamespace(params=[param], played=played, choices=played))
    assert surface.ranked[0].values == pytest.approx((0.7,), abs=0.08)
    assert surface.peak(rng) == pytest.approx((0.7,), abs=0.08)
