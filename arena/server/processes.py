"""The server's children. There is one way to start one, one way to keep it running, and one way to call it.

Work in a child can be slow, large or fatal without harm to its parent, and ends when its parent does.
"""

import asyncio
import gc
import multiprocessing
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from multiprocessing.connection import Connection
from queue import LifoQueue, SimpleQueue
from typing import Any, Literal, NamedTuple, NoReturn, Self

from arena.errors import ArenaError, UsageError
from arena.server.log import log, logging_to_stderr
from arena.workers.base import describe
from arena.workers.pool import follow_parent

Tell = Callable[[Any], None]

_GRACE_SECONDS = 3  # for a child to unwind in
_SILENT_SECONDS = 60  # without a beat, before a supervised child counts as unwell
_STUCK_SECONDS = 900  # and before it is replaced
_LONGEST_PAUSE = 10.0

_calls: SimpleQueue[Any] = SimpleQueue()  # in a child: what its parent has sent


class News(NamedTuple):
    kind: Literal["told", "done", "failed"]
    value: Any  # what it told, its result, or an ArenaError


class ChildTask:
    """Runs `function(tell, *arguments)` in a new interpreter. `name` is for whoever lists the processes.

    A fork starts at once and shares the sandbox's helpers, but must not touch the database.
    """

    def __init__(self, name: str, function: Callable[..., Any], *arguments: Any, fork: bool = False) -> None:
        ours, theirs = socket.socketpair()
        self.pipe = Connection(ours.detach())
        self._process: Any
        with theirs:
            if fork:
                self._process = multiprocessing.get_context("fork").Process(
                    target=_run_forked, args=(theirs, function, arguments)
                )
                self._process.start()
            else:
                self._process = _start_interpreter(name, theirs)
                self.send((function, arguments))
        self._started = time.monotonic()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def send(self, value: object) -> None:
        with suppress(OSError):  # if it has died, its news will tell
            self.pipe.send(value)

    def news(self, timeout: float = 0) -> Iterator[News]:
        """Yield all that has come, waiting so long for the first. After `done` or `failed`, it is gone."""
        # Its own children may hold the pipe open, so the process is watched too.
        while (has_ended := self._status(0) is not None) | self.pipe.poll(0 if has_ended else timeout):
            news, timeout = None, 0
            if self.pipe.poll():
                with suppress(EOFError, OSError):
                    news = self.pipe.recv()
            if news and news.kind == "told":
                yield news
            else:
                self.stop()
                yield news or News("failed", ArenaError(f"its process died with status {self._status(0)}"))
                return

    def stop(self) -> None:
        self.terminate()
        self.pipe.close()

    def terminate(self) -> None:
        """End it, but leave the pipe to the thread that may be reading it."""
        self._process.terminate()
        if self._status(_GRACE_SECONDS) is None:
            self._process.kill()
            self._status(None)

    def _status(self, timeout: float | None) -> int | None:
        """Wait for its end, and return its exit status if it has one."""
        if isinstance(self._process, subprocess.Popen):
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(timeout)
            return self._process.returncode
        self._process.join(timeout)
        status: int | None = self._process.exitcode
        return status


class Supervisor:
    """Keeps a task running until the `with` block ends.

    Every few seconds it must tell a *beat*: a list of its standing problems. Anybody may read those at
    /healthz, so each is a sentence that names no person or path.
    """

    def __init__(self, name: str, function: Callable[..., Any], *arguments: Any) -> None:
        self.name, self._work = name, (function, *arguments)
        self.problems: list[str] = []
        self._last_beat: float | None = None
        self._failure = ArenaError(f"The {name} could not be started.")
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
            if not (self._thread.is_alive() or self._has_been_well):
                raise self._failure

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
                self._run_once()
            except OSError as error:
                self._failure = ArenaError(f"The {self.name} could not be started: {describe(error)}.")
            except ArenaError as error:
                self._failure = error
            self._last_beat = None
            pause = 0.2 if time.monotonic() - started > 5 else min(_LONGEST_PAUSE, 2 * pause + 0.2)
            if self._stopping.is_set() or not self._has_been_well:
                return
            log.error("The %s has ended, and will be started again: %s", self.name, self._failure)

    def _run_once(self) -> None:
        task, started = ChildTask(self.name, *self._work), time.monotonic()
        try:
            while not self._stopping.is_set():
                for news in task.news(0.05):
                    if news.kind != "told":
                        raise news.value or ArenaError("its work came to an end")
                    self._last_beat, self._has_been_well, self.problems = time.monotonic(), True, news.value
                if time.monotonic() - (self._last_beat or started) > _STUCK_SECONDS:
                    raise ArenaError("it was stuck")
        finally:
            task.stop()


class Executor:
    """Children that answer calls. `make(*arguments)` gives each the function that answers.

    Each starts only once those before it are busy, and again after dying.
    """

    def __init__(
        self, size: int, name: str, make: Callable[..., Callable[..., Any]], *arguments: Any
    ) -> None:
        self._processes = [_RpcProcess(name, make, *arguments) for _ in range(size)]
        self.calls = 0  # under way
        self._threads, self._idle = ThreadPoolExecutor(size), LifoQueue[_RpcProcess]()
        for process in self._processes:
            self._idle.put(process)

    def start(self) -> None:
        """Start them all, ahead of any call."""
        for process in self._processes:
            process.start()

    async def call(self, *arguments: object) -> Any:
        def work() -> Any:
            process = self._idle.get()
            try:
                return process.call(*arguments)
            finally:
                self._idle.put(process)

        self.calls += 1
        try:
            return await asyncio.wrap_future(self._threads.submit(work))
        finally:
            self.calls -= 1

    def stop(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for process in self._processes:
            process.stop()


class _RpcProcess:
    """For one thread at a time, but that any may start or stop it."""

    def __init__(self, name: str, make: Callable[..., Callable[..., Any]], *arguments: Any) -> None:
        self._name, self._work = name, (make, *arguments)
        self._task: ChildTask | None = None
        self._starting, self._is_stopped = threading.Lock(), False

    def start(self) -> ChildTask:
        with self._starting:
            if self._is_stopped:
                raise ArenaError("The server is stopping.")
            self._task = self._task or ChildTask(self._name, _answer_calls, *self._work)
            return self._task

    def call(self, *arguments: object) -> Any:
        for _ in range(2):
            task = self.start()
            task.send(arguments)
            news = next(news for _ in count() for news in task.news(1))
            if news.kind == "told":
                if isinstance(news.value, ArenaError):
                    raise news.value
                return news.value
            self._task = None
        raise ArenaError(f"The {self._name} failed twice: {news.value}")

    def stop(self) -> None:
        with self._starting:
            self._is_stopped = True
            if self._task:
                self._task.terminate()


def beating(tell: Tell) -> Callable[..., None]:
    """Make a function that tells a beat with its problems, of which None is none, at most once a second."""
    due = 0.0

    def beat(*problems: str | None) -> None:
        nonlocal due
        if time.monotonic() > due:
            due = time.monotonic() + 1
            tell([problem for problem in problems if problem])

    return beat


def step_aside(niceness: int = 5) -> None:
    """Leave the cores to pages and checks, for which people are waiting. A bot is not charged for that."""
    with suppress(AttributeError, OSError):
        os.nice(niceness)


def _start_interpreter(name: str, pipe: socket.socket) -> "subprocess.Popen[bytes]":
    # Not multiprocessing's spawn, which would run the caller's script again. -P keeps the working folder off
    # the path. A group of its own leaves Ctrl-C to us. A session would too, but Linux may share the cores by
    # session, and then `nice` would count for nothing.
    command = [sys.executable, "-P", "-c", f"from {__name__} import _main; _main()", name]
    if sys.platform != "win32":
        return subprocess.Popen(command, stdin=pipe.fileno(), stdout=2, process_group=0)
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=2)
    assert process.stdin
    with process.stdin:
        process.stdin.write(pipe.share(process.pid))
    return process


# What follows runs in the child.


def _main() -> None:
    if sys.platform == "win32":
        pipe = Connection(socket.fromshare(sys.stdin.buffer.read()).detach())
    else:
        pipe = Connection(os.dup(0))
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    with logging_to_stderr(), suppress(KeyboardInterrupt, EOFError):
        signal.signal(signal.SIGTERM, _interrupt)
        function, arguments = pipe.recv()
        threading.Thread(target=_listen, args=(pipe,), daemon=True).start()
        _run(pipe, function, arguments)


def _listen(pipe: Connection) -> None:
    """Pass on the parent's calls, and stop once it has gone."""
    with suppress(EOFError, OSError):
        while True:
            _calls.put(pipe.recv())
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(_GRACE_SECONDS)
    os._exit(1)


def _interrupt(*_: object) -> NoReturn:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise KeyboardInterrupt


def _run_forked(pipe: socket.socket, function: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
    follow_parent()
    _run(Connection(pipe.detach()), function, arguments)


def _run(pipe: Connection, function: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
    try:
        news = News("done", function(lambda value: pipe.send(News("told", value)), *arguments))
    except Exception as error:
        if not isinstance(error, (ArenaError, OSError)):
            log.exception("A fault in Card Arena:")
        news = News("failed", _plain(error))
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    with suppress(OSError):
        pipe.send(news)


def _answer_calls(tell: Tell, make: Callable[..., Callable[..., Any]], *arguments: Any) -> None:
    gc.set_threshold(100_000)  # a page is made of many small objects, and few of them are in cycles
    answer = make(*arguments)
    while True:
        try:
            tell(answer(*_calls.get()))
        except ArenaError as error:
            tell(_plain(error))


def _plain(error: Exception) -> ArenaError:
    """The error as one that can be sent."""
    kind = UsageError if isinstance(error, UsageError) else ArenaError
    return kind(str(error) if isinstance(error, ArenaError) else describe(error))
