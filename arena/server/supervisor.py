"""Keeping a background process running, and knowing whether it works."""

import json
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Protocol, Self

from arena.errors import ArenaError, UsageError
from arena.server.log import log

_SILENT_SECONDS = 60  # without a beat, before a process counts as unwell
_STUCK_SECONDS = 900  # and before it is replaced
_LONGEST_PAUSE = 10.0
_STOP_SECONDS = 10


class Beat(Protocol):
    def __call__(self, *problems: str | None) -> None:
        """Say that the process is alive. /healthz fails, and shows the problems, until a beat without them.

        Anybody may read those, so each is a sentence that names no person or path. None is no problem.
        """


class Supervised:
    """Runs `work(beat)` in a new interpreter, again and again, until the `with` block ends.

    `work` is pickled. It calls `beat` every few seconds, and is stopped by KeyboardInterrupt.
    The process ends with ours, however ours ends.
    """

    def __init__(self, name: str, work: Callable[[Beat], None]) -> None:
        self.name, self._work = name, pickle.dumps(work)
        self.problems: list[str] = []  # as of its latest beat
        self._last_beat: float | None = None
        self._failure: ArenaError | None = None  # of the latest process
        self._has_been_well = False
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._keep_running, name=name, daemon=True)

    @property
    def is_well(self) -> bool:
        last = self._last_beat
        return last is not None and time.monotonic() - last < _SILENT_SECONDS

    def wait_until_well(self) -> None:
        """Raise the reason if the first process ends without a beat. It is not started again then."""
        while not self._has_been_well:
            self._thread.join(0.02)
            if not self._thread.is_alive():
                raise self._failure or ArenaError(f"The {self.name} could not be started.")

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stopping.set()
        self._thread.join()

    def _keep_running(self) -> None:
        pause = 0.0
        while not self._stopping.wait(pause):
            started = time.monotonic()
            try:
                outcome = f"ended with status {self._run_once()}"
            except OSError as error:
                outcome = f"could not be started ({error.strerror})"
            pause = 0.2 if time.monotonic() - started > 5 else min(_LONGEST_PAUSE, 2 * pause + 0.2)
            if self._stopping.is_set() or not self._has_been_well:
                return
            log.error("The %s %s, and will be started again. %s", self.name, outcome, self._failure or "")

    def _run_once(self) -> int:
        # -P keeps the working folder off the path. A group of its own leaves Ctrl-C to us. A session
        # would too, but Linux may share the cores by session, and then `nice` would count for nothing.
        command = [sys.executable, "-P", "-m", "arena.server.background", self.name]
        self._failure = None
        pipes = subprocess.PIPE
        with subprocess.Popen(command, 0, stdin=pipes, stdout=pipes, process_group=0) as process:
            assert process.stdin and process.stdout
            alive = threading.Event()
            alive.set()
            beats = os.dup(process.stdout.fileno())
            listener = threading.Thread(target=self._listen, args=(beats, alive), daemon=True)
            listener.start()
            try:
                with suppress(OSError):
                    process.stdin.write(self._work)
                started = time.monotonic()
                while process.poll() is None and not self._stopping.wait(0.05):
                    if time.monotonic() - (self._last_beat or started) > _STUCK_SECONDS:
                        break
            finally:
                alive.clear()
                self._last_beat = None
                process.stdin.close()  # which is its signal to stop
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_STOP_SECONDS)
                process.kill()
        listener.join(0.5)  # its workers may hold the pipe open for a moment more
        return process.returncode

    def _listen(self, beats: int, alive: threading.Event) -> None:
        with open(beats, "rb") as pipe:
            for line in pipe:
                kind, value = json.loads(line)
                if kind != "beat":
                    self._failure = (UsageError if kind == "usage" else ArenaError)(value)
                elif alive.is_set():
                    self.problems = value
                    self._last_beat, self._has_been_well = time.monotonic(), True
