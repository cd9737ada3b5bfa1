"""The run log: one file for the coordinator and all its workers."""

import logging
import multiprocessing
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from logging.handlers import QueueHandler, QueueListener
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any

from multiprocessing_logging import MultiProcessingHandler

_STOP_SECONDS = 0.4


def start_method() -> str:
    """Forking is unsafe on macOS and missing on Windows."""
    return "fork" if sys.platform == "linux" and hasattr(os, "fork") else "spawn"


class _File(logging.FileHandler):
    def handleError(self, record: logging.LogRecord) -> None:
        """A full disk is reported once, by the database."""

    def close(self) -> None:
        with suppress(OSError):
            super().close()


class _Channel(MultiProcessingHandler):  # type: ignore[misc]
    """Its thread can be stopped for a moment, as forking is safe only in a process that has one thread."""

    _is_closed: bool
    _receive_thread: threading.Thread

    def __init__(self, file: logging.Handler) -> None:
        self._woken, self._wake = multiprocessing.Pipe(duplex=False)
        super().__init__("run-log", file)

    def _receive(self) -> None:
        records, woken = self.queue._reader, self._woken
        with suppress(EOFError, OSError):
            while records in wait([records, woken]):
                self.sub_handler.handle(self.queue.get())
            woken.recv_bytes()

    def stop(self) -> None:
        """Write what has come. A worker killed in mid-record can leave it stuck, so the wait is bounded."""
        self._wake.send_bytes(b"stop")
        self._receive_thread.join(_STOP_SECONDS)

    def start(self) -> None:
        if self._receive_thread.is_alive():
            self._woken, self._wake = multiprocessing.Pipe(
                duplex=False
            )  # the old pair is still that thread's
        self._receive_thread = threading.Thread(target=self._receive, name="run-log", daemon=True)
        self._receive_thread.start()

    def close(self) -> None:
        if not self._is_closed:
            self._is_closed = True
            self.stop()
            logging.Handler.close(self)


class RunLog:
    """`logger` is the coordinator's. A worker makes its own from `channel`."""

    def __init__(self, handler: logging.Handler | None = None, channel: Any = None) -> None:
        self.logger = _logger(handler or logging.NullHandler())
        self.channel = channel

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Fork inside this. The workers' records wait meanwhile."""
        if not isinstance(self.channel, _Channel):
            yield
            return
        self.channel.stop()
        try:
            yield
        finally:
            self.channel.start()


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
        channel: Any = _Channel(file)
        queue, stop = channel.queue, channel.close
    else:
        channel = queue = multiprocessing.get_context("spawn").Queue()
        listener = QueueListener(queue, file)
        listener.start()
        stop = listener.stop
    try:
        yield RunLog(file, channel)
    finally:
        # A worker killed in mid-record can leave the queue stuck, so the wait for it is bounded.
        queue.cancel_join_thread()
        stopping = threading.Thread(target=stop, daemon=True)
        stopping.start()
        stopping.join(_STOP_SECONDS)
        file.close()
