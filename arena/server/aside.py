"""A function that runs in a process of its own, because every request would wait while it ran in ours.

Arguments and results are pickled. The process ends when its input does, and so with the web process.
"""

import gc
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from arena.errors import ArenaError


class Aside:
    """The web process's end, for one thread at a time. `module`, when run, must call `answer_calls`.

    Its last argument is a name, for whoever lists the processes.
    """

    def __init__(self, module: str, *arguments: str) -> None:
        self._command = [sys.executable, "-P", "-m", module, *arguments]
        self._process: subprocess.Popen[bytes] | None = None
        self._starting = threading.Lock()

    def start(self) -> subprocess.Popen[bytes]:
        """The first call would do this too. Any thread may."""
        pipe = subprocess.PIPE
        with self._starting:
            if not self._process:
                self._process = subprocess.Popen(self._command, stdin=pipe, stdout=pipe, process_group=0)
            return self._process

    def call(self, *arguments: object) -> Any:
        for _ in range(2):
            process = self.start()
            assert process.stdin and process.stdout
            try:
                process.stdin.write(pickle.dumps(arguments))
                process.stdin.flush()
                result, problem = pickle.load(process.stdout)
            except (OSError, EOFError, pickle.UnpicklingError):
                self.close()
                continue
            if problem:
                raise ArenaError(problem)
            return result
        raise ArenaError(f"The process called {self._command[-1]} died twice.")

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()


def answer_calls(function: Callable[..., object]) -> None:
    gc.set_threshold(100_000)  # a page is made of many small objects, and few of them are in cycles
    with suppress(EOFError, BrokenPipeError), os.fdopen(os.dup(1), "wb") as answers:
        os.dup2(2, 1)
        while True:
            arguments = pickle.load(sys.stdin.buffer)
            try:
                answer = function(*arguments), ""
            except ArenaError as error:
                answer = None, str(error)
            pickle.dump(answer, answers)
            answers.flush()
