"""The process that plays the ladder."""

import os
from contextlib import suppress
from typing import Any

from arena.api.ladder import open_ladder
from arena.observer import Observer
from arena.server.log import log
from arena.server.supervisor import Beat


def step_aside() -> None:
    """Leave the cores to pages and checks, for which people are waiting. A bot is not charged for that."""
    with suppress(AttributeError, OSError):
        os.nice(5)


class _Logged(Observer):
    def note(self, text: str) -> None:
        log.info("%s", text)


def run_ladder(flags: dict[str, Any], beat: Beat) -> None:
    step_aside()
    with open_ladder(**flags, _observer=_Logged()) as ladder:
        while True:
            ladder.step(0.25)
            beat()
