"""A bot's process under `--no-sandbox`: a new interpreter that uses nothing Linux-only."""

import os
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from arena.sandbox import child


def main(referee: str) -> NoReturn:
    # The wire moves off the standard streams, which the bot will print to.
    requests, replies = os.dup(0), os.dup(1)
    if sys.platform == "win32":
        import msvcrt

        msvcrt.setmode(requests, os.O_BINARY)
        msvcrt.setmode(replies, os.O_BINARY)
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    threading.Thread(target=_exit_with, args=(int(referee),), daemon=True).start()
    try:
        child.Server().serve(requests, replies, str(Path.cwd()))
    finally:
        os._exit(1)


def _exit_with(referee: int) -> None:
    if sys.platform == "win32":
        import psutil

        with suppress(psutil.Error):
            psutil.Process(referee).wait()
    else:
        while os.getppid() == referee:
            time.sleep(0.2)
        with suppress(OSError):
            os.killpg(0, 9)  # its own session, with any processes that the bot started
    os._exit(1)
