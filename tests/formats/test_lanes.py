"""How a ladder shares its workers."""

from arena.workers import queue as lanes
from arena.workers.queue import Lanes, Priority, Work


class Started(list):
    """Workers that finish nothing."""

    slots = 8
    submit = list.append

    def poll(self, timeout):
        return []


def start(shared, names, priority=Priority.GAMES, slow=False):
    shared.add(Work(names.split(), print, priority, slow))


def test_slow_work_takes_idle_workers_but_never_those_of_quick_work():
    shared = Lanes(started := Started(), 2)
    start(shared, "s1 s2 s3", slow=True)
    start(shared, "q1 q2 q3")
    assert started == ["s1", "s2", "q1", "q2"]


def test_slow_work_always_has_one_worker_and_a_slow_newcomer_another():
    shared = Lanes(started := Started(), 2)
    start(shared, "q1 q2")
    start(shared, "s1 s2", slow=True)
    start(shared, "new1 new2", Priority.PLACING, slow=True)
    assert started == ["q1", "q2", "s1", "new1"]


def test_an_overdue_job_frees_its_place_for_a_newcomer(monkeypatch):
    monkeypatch.setattr(lanes, "OVERDUE_SECONDS", -1)
    shared = Lanes(started := Started(), 1)
    start(shared, "asleep1 asleep2")
    start(shared, "old")
    start(shared, "new", Priority.PLACING)
    shared.poll(0)
    shared.start()
    assert started == ["asleep1", "new"]
