"""The run log: one file for the coordinator and all its workers."""

import logging
import multiprocessing
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from logging.handlers import QueueHandler, QueueListener
from pathlib import Path
from typing import Any

from multiprocessing_logging import MultiProcessingHandler

_STOP_SECONDS = 0.4


def start_method() -> str:
    """How to start a process: forking is unsafe on macOS, and missing on Windows."""
    return "fork" if sys.platform == "linux" and hasattr(os, "fork") else "spawn"


class _File(logging.FileHandler):
    def handleError(self, record: logging.LogRecord) -> None:
        """A full disk is reported once, by the database."""

    def close(self) -> None:
        with suppress(OSError):
            super().close()


class RunLog:
    """`logger` is the coordinator's. A worker makes its own from `channel`."""

    def __init__(self, handler: logging.Handler | None = None, channel: Any = None) -> None:
        self.logger = _logger(handler or logging.NullHandler())
        self.channel = channel


def worker_logger(channel: Any) -> logging.Logger:
    if channel is None:
        return _logger(logging.NullHandler())
    return _logger(channel if isinstance(channel, logging.Handler) else QueueHandler(channel))


def _logger(handler: logging.Handler) -> logging.Logger:
    # Not from `getLogger`: two runs in one program must not share handlers.
    logger = logging.Logger("arena", logging.INFO)
    logger.addHandler(handler)
    return logger


def log_path(database: Path) -> Path:
    return database.with_name(database.name.removesuffix(".db") + ".log")


@contextmanager
def open_run_log(path: Path) -> Iterator[RunLog]:
    file = _File(path, encoding="utf-8", errors="backslashreplace")
    file.setFormatter(logging.Formatter("%(asctime)s %(processName)s[%(process)d] %(levelname)s %(message)s"))
    if start_method() == "fork":
        channel: Any = MultiProcessingHandler("run-log", file)
        queue, stop = channel.queue, channel.close
    else:
        channel = queue = multiprocessing.get_context("spawn").Queue()
        listener = QueueListener(queue, file)
        listener.start()
        stop = listener.stop

    def close() -> None:
        stop()
        file.close()

    try:
        yield RunLog(file, channel)
    finally:
        # A worker killed in mid-record can leave the queue stuck, so the wait for it is bounded. The
        # listener looks for the end only now and then, so it is left to stop by itself.
        queue.cancel_join_thread()
        deadline = time.monotonic() + _STOP_SECONDS
        while not queue.empty() and time.monotonic() < deadline:
            time.sleep(0.005)
        threading.Thread(target=close, daemon=True).start()
