"""The inside of a `Supervised` process.

Its work arrives on standard input, whose end is the order to stop. On standard output, each line of JSON is
a beat or why it failed. The one argument is a name, for whoever lists the processes.
"""

import json
import os
import pickle
import signal
import sys
import threading
import time
from contextlib import suppress
from typing import NoReturn

from arena.errors import ArenaError, UsageError
from arena.server.log import logging_to_stderr

_GRACE_SECONDS = 3


def _stop_with_supervisor(orders: int) -> None:
    while os.read(orders, 1):
        pass
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(_GRACE_SECONDS)
    os._exit(1)


def _interrupt(*_: object) -> NoReturn:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise KeyboardInterrupt


def main() -> None:
    beats, orders, last_beat = os.dup(1), os.dup(0), 0.0
    os.dup2(2, 1)

    def say(kind: str, value: object) -> None:
        with suppress(OSError):
            os.write(beats, json.dumps([kind, value]).encode() + b"\n")

    def beat(*problems: str | None) -> None:
        nonlocal last_beat
        if time.monotonic() - last_beat > 1:
            last_beat = time.monotonic()
            say("beat", [problem for problem in problems if problem])

    with logging_to_stderr(), suppress(KeyboardInterrupt, EOFError):
        signal.signal(signal.SIGTERM, _interrupt)
        work = pickle.load(sys.stdin.buffer)
        threading.Thread(target=_stop_with_supervisor, args=(orders,), daemon=True).start()
        try:
            work(beat)
        except (ArenaError, OSError) as error:
            say("usage" if isinstance(error, UsageError) else "error", str(error))
            sys.exit(1)


if __name__ == "__main__":
    main()
