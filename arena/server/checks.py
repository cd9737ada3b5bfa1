"""Checking the stored uploads, and entering those that pass.

An author's uploads are checked one at a time and in order, so the last good one wins, and nobody takes more
than one place. Every step can be done twice, so after a crash the checker just starts again.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from arena.entries.check import Report, Step, check_entry
from arena.entries.field import enter, go_back
from arena.errors import ArenaError
from arena.sandbox.helpers import shared_helpers
from arena.server.errands import Errand, News, Tell
from arena.server.log import log
from arena.server.policy import Policy
from arena.settings.play import Settings, read_workers
from arena.sources.intake import Refused, read_upload
from arena.sources.source import Entry
from arena.store.database import Database
from arena.store.uploads import (
    MOST_DRAFT_BYTES,
    Upload,
    close_upload,
    count_open,
    is_superseded,
    open_uploads,
    read_file,
)
from arena.store.versions import Author, Version, find_version, versions_of

_SLOW_SECONDS = 2  # after which a check no longer keeps others from starting
_MOST_FOR_A_CORE = 4
_LONGEST_PAUSE = 60


@dataclass
class _Check:
    upload: Upload
    author: Author
    errand: Errand


class Checks:
    def __init__(self, database: Database, settings: Settings, policy: Policy) -> None:
        self._database, self._settings, self._policy = database, settings, policy
        self._cores = read_workers(None)
        self._running: dict[int, _Check] = {}  # by author
        self._postponed: dict[int, tuple[float, float]] = {}  # by upload: for how long, and until when

    @property
    def errands(self) -> list[Errand]:
        return [check.errand for check in self._running.values()]

    def step(self) -> None:
        for check in list(self._running.values()):
            for news in check.errand.news():
                self._hear(check, news)
        if count_open(self._database) > len(self._running) and self._has_room():
            for upload in open_uploads(self._database):
                _, until = self._postponed.get(upload.id, (0, 0))
                if upload.author_id not in self._running and time.monotonic() >= until and self._has_room():
                    self._start(upload)

    def _has_room(self) -> bool:
        young = sum(errand.seconds < _SLOW_SECONDS for errand in self.errands)
        return young < self._cores and len(self._running) < _MOST_FOR_A_CORE * self._cores

    def _start(self, upload: Upload) -> None:
        database = self._database
        author = database.session.get_one(Author, upload.author_id, populate_existing=True)
        if upload.file is None:
            assert upload.version
            return self._accept(upload, author, partial(go_back, database, author, upload.version))
        content = read_file(database, upload) or b""
        if upload.report and upload.report["ok"]:
            # It passed before a crash. If it became a version too, a second check must not say otherwise.
            sha256 = read_upload(upload.file, content, author.name).source.sha256
            if version := find_version(database, author, sha256):
                return self._accept(upload, author, partial(go_back, database, author, version.number))
        with database.transaction():
            upload.status, upload.report = "checking", {"bot": author.name, "ok": None, "steps": []}
        sizes = {version.sha256: version.size for version in versions_of(database, author)}
        arguments = upload.file, content, author.name, self._settings, self._policy, sizes
        with shared_helpers() as helpers:
            helpers.start()  # before the fork, so that a heavy library is imported once for all checks
        self._running[author.id] = _Check(upload, author, Errand("fork", _check, *arguments))
        return None

    def _hear(self, check: _Check, news: News) -> None:
        database, upload, author = self._database, check.upload, check.author
        if news.kind == "told":
            assert upload.report
            with database.transaction():
                upload.report = upload.report | {"steps": [*upload.report["steps"], news.value]}
            return
        del self._running[author.id]
        if news.kind == "failed":
            self._postpone(upload, author, news.value)
            return
        entry, report = news.value
        with database.transaction():
            upload.report = report.to_dict()
            if not report.ok:
                close_upload(database, upload, "failed", keep_file=upload.size <= MOST_DRAFT_BYTES)
        if report.ok:
            database.session.refresh(author)  # the organiser may have renamed them meanwhile
            self._accept(upload, author, partial(enter, database, replace(entry, name=author.name), report))
        else:
            log.info("Upload %d of %s failed its check.", upload.number, author.name)

    def _accept(self, upload: Upload, author: Author, make_current: Callable[[], Version]) -> None:
        database = self._database
        try:
            # Only an upload that was postponed can have been overtaken.
            version = None if is_superseded(database, upload) else make_current()
        except (ArenaError, OSError) as error:
            self._postpone(upload, author, str(error).rstrip("."))
            return
        with database.transaction():
            upload.version = version.number if version else upload.version
            close_upload(database, upload, "accepted" if version else "superseded")
        if version:
            log.info(
                "Upload %d of %s is accepted: version %d plays.", upload.number, author.name, version.number
            )

    def _postpone(self, upload: Upload, author: Author, reason: str) -> None:
        """The fault is ours, such as a full disk, so it is no verdict on the bot."""
        pause = min(_LONGEST_PAUSE, 2 * self._postponed.get(upload.id, (0.5, 0))[0])
        self._postponed[upload.id] = pause, time.monotonic() + pause
        log.error("Upload %d of %s must wait %g s: %s.", upload.number, author.name, pause, reason)
        with self._database.transaction():
            upload.status = "waiting"


def _check(
    tell: Tell,
    file: str,
    content: bytes,
    name: str,
    settings: Settings,
    policy: Policy,
    sizes: dict[str, int],
) -> tuple[Entry | None, Report]:
    """`sizes` are those of the author's versions, by hash."""
    try:
        entry = read_upload(file, content, name)
    except Refused as refusal:
        return None, Report(name, [Step("loads", "fail", refusal.reason)])
    if entry.source.sha256 not in sizes:
        # An archive is larger once it is unpacked.
        size = sum(map(len, entry.source.files.values()))
        if problem := policy.why_no_room(sum(sizes.values()), size):
            return None, Report(name, [Step("fits", "fail", problem)])
    games = [contest.game.name for contest in settings.contests]
    return entry, check_entry(entry, settings, lambda step: tell(step.to_dict()), games)
