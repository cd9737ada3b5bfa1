import os
import pty
from contextlib import suppress

import pytest

from tests.desk import FIRST_LEGAL


@pytest.mark.slow
def test_a_terminal_gets_a_bar_with_the_time_remaining(desk):
    desk.write("slow.py", f"import time\ntime.sleep(0.2)\n{FIRST_LEGAL}")
    screen, terminal = pty.openpty()
    line = "run slow.py greedy --players 2-3 --deals 1 --workers 1 --no-site"
    with desk.started(line, stderr=terminal, env={"TERM": "xterm", "NO_COLOR": "1"}) as process:
        os.close(terminal)
        shown = b""
        with suppress(OSError), os.fdopen(screen, "rb", buffering=0) as file:
            while data := file.read(4096):
                shown += data
        assert "Overall" in process.stdout.read()
    assert b" of 10 games" in shown and b"remaining" in shown
