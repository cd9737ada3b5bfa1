"""A reader that leaves early, as `head` does."""

import os

import pytest

from tests.desk import SMALL

pytestmark = pytest.mark.slow


def unread(desk, line):
    """Run a command whose output nobody reads, and return its exit status."""
    reader, writer = os.pipe()
    os.close(reader)
    with desk.started(line, stdout=writer, stderr=writer) as process:
        os.close(writer)
        return process.wait(120)


def test_a_run_finishes_and_writes_its_site(desk):
    assert unread(desk, "run random greedy --game steal-the-pile --players 2 --deals 2 --name unread") == 0
    assert desk("standings --json").json["status"] == "finished"
    assert (desk.folder / "results/site/unread/index.html").exists()


def test_a_failure_is_still_a_failure_and_an_export_just_stops(desk):
    desk(f"run random greedy {SMALL}")
    assert unread(desk, "export") == 0
    desk.sql("UPDATE game SET scores = '[0,0]'")
    assert unread(desk, "verify") == 1


def test_a_broken_pipe_of_our_own_is_an_error(desk, monkeypatch):
    def broken(*_, **__):
        raise BrokenPipeError(32, "Broken pipe")

    monkeypatch.setattr("arena.api.running.resume_tournament", broken)
    assert "Broken pipe" in desk("resume", 1).err
