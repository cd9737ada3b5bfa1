"""A pool that stays open while tasks and sources come and go."""

import gc
import inspect
import os
import pickle
import threading
from dataclasses import dataclass
from pathlib import Path

import pytest

from arena.sources.snapshot import Snapshot
from arena.sources.source import Source
from arena.workers import base, pool, runlog
from arena.workers.base import GaveUp
from arena.workers.pool import Pool
from arena.workers.runlog import open_run_log
from tests.desk import wait_for


@dataclass(frozen=True)
class Errand:
    """It waits for a file, dies, or reads its sources."""

    hashes: tuple = ()
    waits_for: Path | None = None
    dies: bool = False

    def run(self, context, played):
        if self.dies:
            os._exit(1)
        wait_for(lambda: not self.waits_for or self.waits_for.exists(), 60)
        return [(source.files.folder, source.files["bot.py"]) for source in context.sources.values()]


def next_finished(workers):
    return wait_for(workers.poll)


def test_a_slow_task_holds_up_no_other(tmp_path):
    slow = Errand(waits_for=tmp_path / "go")
    with Pool(2, False, {}) as workers:
        workers.submit(slow)
        for _ in range(3):
            workers.submit(Errand())
            assert next_finished(workers) == [(Errand(), [])]
        assert workers.pending == 1
        slow.waits_for.touch()
        assert next_finished(workers) == [(slow, [])]
        assert (workers.pending, workers.poll(0)) == (0, [])


def test_sources_join_later_and_their_files_go(monkeypatch):
    monkeypatch.setattr(base, "_CACHED_SOURCES", 1)
    sources, folders = {}, []
    with Pool(1, False, sources) as workers:
        for code in (b"first", b"second"):
            sources[code] = Source({"bot.py": code})
            ((_, ((folder, read),)),) = workers.run([Errand((code,))])
            assert read == code
            folders.append(folder)
        assert [folder.exists() for folder in folders] == [False, True]
    assert not folders[1].exists()


def test_it_goes_on_after_giving_a_task_up():
    with Pool(1, False, {}) as workers:
        workers.submit(Errand(dies=True))
        workers.submit(Errand())
        with pytest.raises(GaveUp, match="its worker died") as raised:
            next_finished(workers)
        assert raised.value.task.dies
        assert next_finished(workers) == [(Errand(), [])] and not workers.pending


def test_more_workers_than_windows_can_wait_for(monkeypatch, tmp_path):
    wait, sizes = pool.wait, set()
    monkeypatch.setattr(pool, "_MOST_AWAITED", 2)
    monkeypatch.setattr(pool, "wait", lambda pipes, timeout: (sizes.add(len(pipes)), wait(pipes, timeout))[1])
    with Pool(5, False, {}) as workers:
        for _ in range(4):
            workers.submit(Errand(waits_for=tmp_path / "never"))
        workers.submit(Errand())
        assert next_finished(workers) == [(Errand(), [])]
    assert max(sizes) == 2


class KilledInMidRecord(Errand):
    """Its worker dies holding the lock of its log's queue, with a record counted but not sent."""

    def run(self, context, played):
        channel = inspect.currentframe().f_back.f_locals["channel"]
        if channel != "pipe":
            channel.queue._wlock.acquire(timeout=5)
            channel.queue.put(None)
        os._exit(1)


@pytest.mark.parametrize("method", ["fork", "spawn"])
@pytest.mark.parametrize("deaths", [False, True])
def test_the_log_loses_nothing_that_the_workers_write(monkeypatch, tmp_path, method, deaths):
    for module in (pool, runlog):
        monkeypatch.setattr(module, "start_method", lambda: method)
    before = set(threading.enumerate())
    with open_run_log(tmp_path / "log") as log, Pool(3, False, {}, log) as workers:
        assert len(list(workers.run([Errand()] * 9))) == 9
        if deaths:
            with pytest.raises(GaveUp, match="its worker died"):
                list(workers.run([KilledInMidRecord()]))
        assert len(list(workers.run([Errand(waits_for=tmp_path)] * 9))) == 9
    wait_for(lambda: "run-log" not in {thread.name for thread in set(threading.enumerate()) - before})
    finished = [line for line in (tmp_path / "log").read_text().splitlines() if " INFO finished " in line]
    assert sum(str(tmp_path) in line for line in finished) == 9
    assert deaths or len(finished) == 18  # a killed worker may take its own last line with it


def test_a_large_source_is_on_disk_and_is_sent_as_a_pointer():
    files = {"bot.py": b"pass", "data/weights.bin": os.urandom(2 << 20)}
    source = Source(files)
    assert isinstance(source.files, Snapshot) and dict(source.files) == files and "absent" not in source.files
    sent = pickle.dumps(source)
    assert len(sent) < 1000 and pickle.loads(sent).sha256 == source.sha256
    folder = source.files.folder
    assert folder.exists()
    del source
    gc.collect()
    assert not folder.exists()
