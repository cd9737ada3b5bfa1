"""Checking the stored uploads, and entering those that pass.

An author has one place, which goes to their newest upload, so a fix never waits behind what it mends. If it
passes, it supersedes the earlier ones, and if not they have their turn: the last good upload wins. Every step
can be done twice, so after a crash the checker just starts again.
"""

import math
import time
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from arena.entries.check import Report, Step, check_entry
from arena.entries.field import enter, go_back, reject
from arena.errors import ArenaError
from arena.observer import Observer
from arena.sandbox.helpers import shared_helpers
from arena.server.log import LOGGED, log
from arena.server.policy import Policy
from arena.server.processes import ChildTask, News, Tell
from arena.settings.play import Settings, read_workers
from arena.sources.intake import Refused, read_upload
from arena.store.database import Database
from arena.store.uploads import MOST_DRAFT_BYTES, Upload, close_upload, open_uploads, read_file
from arena.store.versions import Author, find_version, versions_of
from arena.workers.base import MAX_ATTEMPTS, describe

_SLOW_SECONDS = 2  # after which a check no longer keeps others from starting
_MOST_FOR_A_CORE, _MOST_ANYWAY = 4, 10  # checks at once
_STUCK_SECONDS, _STUCK_IMPORTS = 300, 10  # together, far longer than any bot can make its check last


class Retries(dict[Hashable, tuple[int, float]]):
    """Work that a fault of ours has stopped: by key, how often it has failed and when it is due again."""

    def is_due(self, key: Hashable) -> bool:
        return key not in self or time.monotonic() >= self[key][1]

    def failed(self, key: Hashable, what: str, reason: object) -> bool:
        """Log a failure, and return whether it was the last attempt."""
        count = self[key][0] + 1 if key in self else 1
        reason = str(reason).rstrip(".")
        pause = 2 ** (count - 1) if count < MAX_ATTEMPTS else math.inf
        self[key] = count, time.monotonic() + pause
        if pause == math.inf:
            log.error("%s is held back: %s. Mend that, and start the server again.", what, reason)
        else:
            log.error("%s must wait %d s: %s.", what, pause, reason)
        return pause == math.inf


@dataclass
class _Check:
    upload: Upload
    task: ChildTask


class Checks:
    problem = "A fault of the server holds uploads back. The log says why."

    def __init__(self, database: Database, settings: Settings, policy: Policy) -> None:
        self._database, self._settings, self._policy = database, settings, policy
        self._cores = read_workers(None)
        self._running: dict[int, _Check] = {}  # by author
        self._last_turn: dict[int, float] = {}  # by author
        self._passed: dict[int, Report] = {}  # by upload, until it is entered
        self.retries = Retries()  # by upload

    @property
    def tasks(self) -> list[ChildTask]:
        return [check.task for check in self._running.values()]

    def step(self) -> None:
        patience = _STUCK_SECONDS + _STUCK_IMPORTS * self._settings.limits.import_time
        for check in list(self._running.values()):
            with self._attempt(check.upload):
                for news in check.task.news():
                    self._hear(check.upload, news)
                if check.upload.author_id in self._running and check.task.seconds > patience:
                    raise ArenaError("its check did not end")
        newest: dict[int, int] = {}  # by author
        for id, author_id, is_superseded in open_uploads(self._database):
            if is_superseded:
                if author_id in self._running and self._running[author_id].upload.id == id:
                    self._running.pop(author_id).task.stop()
                self._close(self._upload(id), "superseded")
            elif self.retries.is_due(id):
                newest[author_id] = id
        # In turns, or a few authors with many slow uploads would keep every place.
        for author_id in sorted(newest, key=lambda author_id: self._last_turn.get(author_id, 0)):
            running = self._running.get(author_id)
            if running and running.upload.id < newest[author_id]:
                self._stop(running.upload, "waiting")
            elif running or not self._has_room():
                continue
            with self._attempt(upload := self._upload(newest[author_id])):
                self._start(upload)

    def _has_room(self) -> bool:
        if len(self._running) >= max(_MOST_ANYWAY, _MOST_FOR_A_CORE * self._cores):
            return False
        return sum(task.seconds < _SLOW_SECONDS for task in self.tasks) < self._cores

    def _upload(self, id: int) -> Upload:
        return self._database.session.get_one(Upload, id, populate_existing=True)

    def _author(self, upload: Upload) -> Author:
        """As they are now: the organiser may rename them at any time."""
        return self._database.session.get_one(Author, upload.author_id, populate_existing=True)

    def _start(self, upload: Upload) -> None:
        database, author = self._database, self._author(upload)
        self._last_turn[author.id] = time.monotonic()
        has_passed = upload.file is None or (upload.report and upload.report["ok"])
        if has_passed and self._enter(upload):
            return
        with database.transaction():
            upload.status, upload.report = "checking", {"bot": author.name, "ok": None, "steps": []}
        sizes = {version.sha256: version.size for version in versions_of(database, author)}
        arguments = upload.file, read_file(database, upload), author.name, self._settings, self._policy, sizes
        with shared_helpers() as helpers:
            helpers.start()  # before the fork, so that a heavy library is imported once for all checks
        self._running[author.id] = _Check(upload, ChildTask("check", _check, *arguments, fork=True))

    def _hear(self, upload: Upload, news: News) -> None:
        if news.kind == "told":
            assert upload.report
            with self._database.transaction():
                upload.report = upload.report | {"steps": [*upload.report["steps"], news.value]}
            return
        del self._running[upload.author_id]
        if news.kind == "failed":
            raise news.value
        report: Report = news.value
        with self._database.transaction():
            upload.report = report.to_dict()
            if report.reason:
                reject(self._author(upload), report.reason)
        if report.ok:
            self._passed[upload.id] = report
            self._enter(upload)
        else:
            self._close(upload, "failed")
            log.info("%s failed its check.", self._title(upload))

    def _enter(self, upload: Upload) -> bool:
        """Make an upload that has passed the current version. False if a crash has lost its check."""
        database, author = self._database, self._author(upload)
        if upload.file is None:
            assert upload.version
            version = go_back(
                database, author, upload.version, LOGGED.note, _stays_late(author, upload.version)
            )
        else:
            entry = read_upload(upload.file, read_file(database, upload) or b"", author.name)
            known = find_version(database, author, entry.source.sha256)
            late = known is not None and _stays_late(author, known.number)
            if report := self._passed.get(upload.id):
                version = enter(database, entry, report, late, LOGGED.note, author.id)
            elif known:
                # A second check must not say otherwise.
                version = go_back(database, author, known.number, LOGGED.note, late)
            else:
                return False
        self._close(upload, "accepted", version.number)
        fate = "plays" if author.disqualified is None else "is kept, but its author is disqualified"
        log.info("%s is accepted: version %d %s.", self._title(upload), version.number, fate)
        return True

    def _close(self, upload: Upload, status: str, version: int | None = None) -> None:
        is_draft = status == "failed" and upload.size <= MOST_DRAFT_BYTES
        with self._database.transaction():
            upload.version = version or upload.version
            close_upload(self._database, upload, status, keep_file=is_draft)
        self._passed.pop(upload.id, None)
        self.retries.pop(upload.id, None)

    def _stop(self, upload: Upload, status: str) -> None:
        """End its check, if that is under way, and leave it open."""
        if check := self._running.pop(upload.author_id, None):
            check.task.stop()
        with self._database.transaction():
            upload.status = status
            upload.report = upload.report if upload.report and upload.report["ok"] else None

    @contextmanager
    def _attempt(self, upload: Upload) -> Iterator[None]:
        """Any error is ours, so it is no verdict on the bot, and must not stop the other uploads."""
        try:
            yield
        except Exception as error:
            # SQLAlchemy's own message would quote the statement's values.
            reason = describe(getattr(error, "orig", error))
            is_last = self.retries.failed(upload.id, self._title(upload), reason)
            self._stop(upload, "held" if is_last else "waiting")

    def _title(self, upload: Upload) -> str:
        return f"Upload {upload.number} of {self._author(upload).name}"


def _stays_late(author: Author, version: int) -> bool:
    """Sending the current bot again makes it no less late."""
    return author.late and author.current == version


class _Telling(Observer):
    def __init__(self, tell: Tell) -> None:
        self._tell = tell

    def stepped(self, step: dict[str, Any]) -> None:
        self._tell(step)


def _check(
    tell: Tell,
    file: str,
    content: bytes,
    name: str,
    settings: Settings,
    policy: Policy,
    sizes: dict[str, int],
) -> Report:
    """`sizes` are those of the author's versions, by hash. A large entry's files end with this process."""
    try:
        entry = read_upload(file, content, name)
    except Refused as refusal:
        return Report(name, [Step("loads", "fail", refusal.reason)])
    if entry.source.sha256 not in sizes:
        # An archive is larger once it is unpacked.
        size = sum(map(len, entry.source.files.values()))
        if problem := policy.why_no_room(sum(sizes.values()), size):
            return Report(name, [Step("fits", "fail", problem)])
    games = [contest.game.name for contest in settings.contests]
    return check_entry(entry, settings, _Telling(tell), games)
