"""The server's log, on standard error. No request's address is in it, as an address may hold a token."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from arena.observer import Observer
from arena.text import escape_controls

log = logging.getLogger("arena.server")


class _Logged(Observer):
    def note(self, text: str) -> None:
        log.info("%s", text)

    say = note


LOGGED = _Logged()


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return escape_controls(super().format(record))


@contextmanager
def logging_to_stderr() -> Iterator[None]:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
