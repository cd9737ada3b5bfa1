"""Telling Linux that a worker and its bots take turns. None of it changes a result, so any of it may fail."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress


@contextmanager
def taking_turns(core: int | None = None) -> Iterator[None]:
    """Keep this thread, and the bots that it starts, on one core: by default, the one that it is on.

    Waking a process on another core makes a move several times dearer.
    """
    if sys.platform != "linux":
        yield
        return
    import ctypes

    before = os.sched_getaffinity(0)
    with suppress(OSError):
        os.sched_setaffinity(0, {ctypes.CDLL(None).sched_getcpu() if core is None else core})
    is_changed = wait_for_turns()
    try:
        yield
    finally:
        with suppress(OSError):
            os.sched_setaffinity(0, before)
        if is_changed:
            _change_policy(os.SCHED_BATCH, os.SCHED_OTHER)


def wait_for_turns() -> bool:
    """On Linux: when this thread or a later fork is woken, it lets the waker run on. Is that a change?

    Whoever sends a request or a reply is about to wait anyway. Cutting in costs a third context switch.
    """
    return _change_policy(os.SCHED_OTHER, os.SCHED_BATCH)


def _change_policy(old: int, new: int) -> bool:
    """Any other policy was the organiser's choice, and stays."""
    with suppress(OSError):
        if os.sched_getscheduler(0) == old:
            os.sched_setscheduler(0, new, os.sched_param(0))
            return True
    return False
