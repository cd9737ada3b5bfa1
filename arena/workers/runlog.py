"""The run log: one file for the coordinator and all its workers."""

import logging
import multiprocessing
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from logging.handlers import QueueHandler
from pathlib import Path
from typing import Literal, TypeAlias

from multiprocessing_logging import MultiProcessingHandler

_DRAIN_SECONDS = 5

# How a worker's records reach the file. The library's handler can only be forked, so a spawned worker sends
# them down the pipe that brings its results. None is for a run without a log.
Channel: TypeAlias = MultiProcessingHandler | Literal["pipe"] | None


def start_method() -> str:
    """How to start a process: forking is unsafe on macOS, and missing on Windows."""
    return "fork" if sys.platform == "linux" and hasattr(os, "fork") else "spawn"


class _File(logging.FileHandler):
    def __init__(self, path: str | Path) -> None:
        super().__init__(path, encoding="utf-8", errors="backslashreplace")
        self.setFormatter(
            logging.Formatter("%(asctime)s %(processName)s[%(process)d] %(levelname)s %(message)s")
        )

    def handleError(self, record: logging.LogRecord) -> None:
        """A full disk is reported once, by the database."""

    def close(self) -> None:
        with suppress(OSError):
            super().close()


class RunLog:
    """`logger` is the coordinator's. A worker makes its own from a channel."""

    def __init__(self, file: logging.FileHandler | None = None) -> None:
        self.logger = _logger(file or logging.NullHandler())
        self._file = file

    def open_channel(self) -> Channel:
        """A channel for one worker. A shared one would stay locked if a worker were killed in mid-record."""
        if not self._file:
            return None
        if start_method() != "fork":
            return "pipe"
        return MultiProcessingHandler("run-log", _File(self._file.baseFilename))


def close_channel(channel: Channel) -> None:
    """Write out what an ended worker has left, and stop listening to it."""
    if not isinstance(channel, MultiProcessingHandler):
        return
    deadline = time.monotonic() + _DRAIN_SECONDS
    while not channel.queue.empty() and time.monotonic() < deadline:
        time.sleep(0.005)
    # The listener ends once its queue counts no record, and a killed worker's may count one for ever.
    channel.queue = multiprocessing.Queue()
    # It looks for the end only now and then, so nobody waits for it.
    threading.Thread(target=channel.close, daemon=True).start()


class _Sender(QueueHandler):
    def __init__(self, send: Callable[[logging.LogRecord], None]) -> None:
        logging.Handler.__init__(self)
        self._send = send

    def enqueue(self, record: logging.LogRecord) -> None:
        with suppress(OSError):  # the coordinator has gone, and the worker's next read will tell
            self._send(record)


def worker_logger(channel: Channel, send: Callable[[logging.LogRecord], None]) -> logging.Logger:
    """A worker's logger. `send` puts a record into its pipe."""
    return _logger(_Sender(send) if channel == "pipe" else channel or logging.NullHandler())


def _logger(handler: logging.Handler) -> logging.Logger:
    # Not from `getLogger`: two runs in one program must not share handlers.
    logger = logging.Logger("arena", logging.INFO)
    logger.addHandler(handler)
    return logger


def log_path(database: Path) -> Path:
    return database.with_name(database.name.removesuffix(".db") + ".log")


@contextmanager
def open_run_log(path: Path) -> Iterator[RunLog]:
    with closing(_File(path)) as file:
        yield RunLog(file)
