"""Marks that must give their reason."""

import pytest


def stall_can_fail(reason):
    """Give a test one more try, as a shared host's stall counts as a bot's CPU time.

    `reason` names the tight limit that an innocent bot must meet. It is no cover for a race.
    """
    if not (isinstance(reason, str) and reason.strip()):
        raise TypeError("say which limit a stall can make an innocent bot overrun")
    return pytest.mark.flaky(reruns=1, reason=reason)
