"""Whose upload is checked when, and at which tables."""

import pytest

from tests.desk import FIRST_LEGAL, wait_for
from tests.server.hosted import SMALL_LADDER, Server, marked_bot

pytestmark = pytest.mark.slow

PATIENT = "--import-time 280"
SLEEPS = f"import time\ntime.sleep(270)\n{FIRST_LEGAL}"  # for longer than any test waits
CRASHES_UNLESS = "import os\n\ndef choose(view):\n    return view.legal[0] if {} else os._exit(1)\n"


def test_a_fix_does_not_wait_for_the_check_of_what_it_mends(desk):
    with Server(desk, PATIENT) as server:
        ada = server.invite("ada")
        ada.post(SLEEPS)
        wait_for(lambda: ada.statuses() == ["checking"])
        ada.post("def choose(view)\n")
        wait_for(lambda: ada.statuses() == ["checking", "failed"])
        ada.upload(marked_bot("mended"))
        assert ada.statuses() == ["superseded", "failed", "accepted"]
        assert (desk.folder / "bots/ada.py").read_text() == marked_bot("mended")
    assert desk.leftovers() == [] and desk.sql("SELECT count(*) FROM upload_file") == [(0,)]


def test_eight_sleeping_uploads_do_not_block_another_author(desk):
    with Server(desk, PATIENT) as server:
        sleepers = [server.invite(f"sleeper {number}") for number in range(8)]
        for sleeper in sleepers * 2:
            sleeper.post(SLEEPS)
        wait_for(lambda: all(each.statuses() == ["waiting", "checking"] for each in sleepers))
        assert server.invite("ada").upload(marked_bot("ada"))["status"] == "accepted"
        assert all(each.statuses() == ["waiting", "checking"] for each in sleepers)


@pytest.mark.parametrize(
    ("players", "condition", "status"),
    [("4", "view.players == 4", "accepted"), ("2-4", "view.players != 3", "failed")],
)
def test_an_upload_is_checked_at_the_tables_of_the_ladder(desk, players, condition, status):
    with Server(desk, ladder=SMALL_LADDER.replace("--players 2", f"--players {players}")) as server:
        upload = server.invite("ada").upload(CRASHES_UNLESS.format(condition))
    assert upload["status"] == status
    assert status == "accepted" or upload["report"]["steps"][-1]["name"].endswith("for 3")
