"""Following edits by hand in ./bots."""

import os
import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path

from arena.entries.bots_folder import (
    refuse_lost_folder,
)
from arena.entries.check import Check, Report, check_as_completed
from arena.entries.field import author_called, hand_in, reject, set_current, write_pending
from arena.errors import ArenaError
from arena.observer import Note
from arena.settings.play import Settings
from arena.sources import inbox
from arena.sources.house import HOUSE
from arena.sources.inbox import BOTS_FOLDER
from arena.sources.intake import name_of
from arena.sources.names import name_key
from arena.sources.source import Entry
from arena.store import versions
from arena.store.database import Database
from arena.store.versions import Author, Version
from arena.workers.confinement import require_sandbox


@dataclass(frozen=True)
class Field:
    current: list[tuple[Author, Version]]
    house: list[str]  # the house bots that lie in ./bots. They have no author.
    left_out: dict[str, str]  # why, by name. An author among them plays on with the last good version.


def update_field(
    database: Database,
    settings: Settings,
    note: Note,
    games: Collection[str] | None = None,
    only: Collection[str] | None = None,
) -> Field:
    """Bring the database up to date with ./bots as `FieldWatch` does, and wait for the checks."""
    watch = FieldWatch(database, settings, note, games, only)
    if edits := watch.look():
        entries = [entry for _, entry in edits]
        sandbox = require_sandbox(settings.sandbox, entries, note, database.path)
        for index, report in check_as_completed(entries, replace(settings, sandbox=sandbox), games):
            watch.checked(edits[index][0], report)
    return watch.field()


@dataclass(frozen=True)
class _Held:
    """What ./bots holds under one name."""

    name: str
    path: Path | None  # None if nothing there is a bot
    sha256: str
    refused: dict[Path, str]


class FieldWatch:
    """Keeps the database up to date with ./bots, for every author or `only` those named.

    A version left pending by a crash is written. A file that differs from its author's current version is an
    edit by hand, and becomes a version if it passes the check. An author whose file is gone has no current
    version. The caller runs the checks, so that a slow one need hold nothing up.
    """

    def __init__(
        self,
        database: Database,
        settings: Settings,
        note: Note,
        games: Collection[str] | None = None,
        only: Collection[str] | None = None,
    ) -> None:
        self._database, self._settings, self._note, self._games = database, settings, note, games
        self._keys = None if only is None else set(map(name_key, only))
        self._conditions = repr((settings.stored(), sorted(games or ())))
        self._checking: dict[tuple[str, str], Entry] = {}  # by name key and hash
        self._held: dict[str, _Held] = {}
        self._authors: dict[str, Author] = {}
        self._current: list[tuple[Author, Version]] = []

    def look(self) -> list[tuple[Check, Entry]]:
        """Record what needs no check, and return the checks to start, each only once.

        Unchanged files are not read again, so this is cheap to call often.
        """
        self._read()
        if pending := [author.id for author in self._authors.values() if author.pending]:
            for author_id in pending:
                write_pending(self._database, author_id, self._note, after_crash=True)
            self._read()
        edits, is_behind = [], False
        for key in self._stale():
            held = self._held.get(key)
            if not (held and held.path) or self._known(key, held):
                is_behind = True
            elif (key, held.sha256) not in self._checking:
                edits += inbox.read_entries([held.path])[0]
        if is_behind:
            self._apply()
        self._checking |= {(name_key(entry.name), entry.source.sha256): entry for entry in edits}
        return [(Check.of(entry, self._settings, self._games), entry) for entry in edits]

    def checked(self, check: Check, report: Report) -> None:
        """Record the version or the failure, unless the file has changed again meanwhile."""
        self._apply((self._checking.pop((name_key(check.name), check.bot.sha256)), report))

    def _read(self) -> None:
        if not BOTS_FOLDER.is_dir():
            refuse_lost_folder(self._database)
            raise ArenaError(
                f"There is no folder {BOTS_FOLDER.absolute()}. `arena submit` enters a bot in it."
            )
        self._held = _scan(self._keys)
        self._authors = {author.key: author for author in versions.all_authors(self._database)}
        self._current = versions.current_versions(self._database)

    def _fingerprint(self, held: _Held) -> str:
        """Hash the file with the rules of play, as under other rules it deserves another check."""
        what = f"{held.sha256} {self._conditions}" if held.path else repr(sorted(held.refused.items()))
        return sha256(what.encode()).hexdigest()

    def _stale(self) -> list[str]:
        """The keys of the names about which the database is behind."""
        hashes = {author.key: version.sha256 for author, version in self._current}
        stale = []
        for key in sorted((self._held.keys() | self._authors.keys()) - HOUSE.keys()):
            held, author = self._held.get(key), self._authors.get(key)
            if (self._keys is not None and key not in self._keys) or (author and author.pending):
                continue
            if not author:
                is_stale = bool(held and held.path)
            elif not held:
                is_stale = bool(author.current or author.failed_edit)
            elif held.path and held.sha256 == hashes.get(key):
                is_stale = bool(author.failed_edit) or held.name != author.name
            else:
                is_stale = author.failed_edit != self._fingerprint(held)
            if is_stale:
                stale.append(key)
        return stale

    def _known(self, key: str, held: _Held) -> Version | None:
        author = self._authors.get(key)
        return versions.find_version(self._database, author, held.sha256) if author else None

    def _apply(self, checked: tuple[Entry, Report] | None = None) -> None:
        with self._database.transaction():
            self._read()  # again, now that nobody else can change anything
            notes = list(self._changes(checked))
            self._current = versions.current_versions(self._database)
        for text in notes:
            self._note(text)

    def _changes(self, checked: tuple[Entry, Report] | None) -> Iterator[str]:
        for key in self._stale():
            held = self._held.get(key)
            if not held:
                set_current(self._authors[key], None)
            elif not held.path:
                yield self._reject(self._authors[key], held, next(iter(held.refused.values())))
            elif version := self._known(key, held):
                author = author_called(self._database, held.name)
                (set_current if author.current == version.number else hand_in)(author, version)
            elif checked and (name_key(checked[0].name), checked[0].source.sha256) == (key, held.sha256):
                yield self._record(held, *checked)

    def _record(self, held: _Held, entry: Entry, report: Report) -> str:
        database = self._database
        author = self._authors[name_key(held.name)] = author_called(database, held.name)
        if report.reason:
            return self._reject(author, held, report.reason)
        version = versions.add_version(database, author, entry, report.games, report.hears_game_over, False)
        hand_in(author, version)
        return f"Recorded {held.path} as {author.name}@{version.number}."

    def _reject(self, author: Author, held: _Held, reason: str) -> str:
        reject(author, reason)
        author.failed_edit = self._fingerprint(held)
        stays = f" Version {author.current} stays." if author.current else ""
        return f"{held.path or next(iter(held.refused))} is not accepted: {reason}.{stays}"

    def field(self) -> Field:
        """As it stood at the last `look` or `checked`."""
        bots = {key: held for key, held in self._held.items() if held.path}
        refused = {path: why for held in self._held.values() for path, why in held.refused.items()}
        left_out = inbox.label_refused(refused, (held.name for held in bots.values()))
        for key in bots.keys() & self._authors.keys():
            if (author := self._authors[key]).failed_edit:
                left_out[author.name] = author.problem or ""
        return Field(self._current, sorted(bots.keys() & HOUSE.keys()), left_out)


_Stamp = tuple[tuple[str, int, int, int, int], ...]
_SETTLED_NS = 2 * 10**9  # a file this new could change again within one tick of the disk's clock
_seen: dict[str, tuple[_Stamp, _Held]] = {}


def _scan(keys: set[str] | None) -> dict[str, _Held]:
    namesakes: dict[str, list[Path]] = defaultdict(list)
    for path in inbox.entries_in(BOTS_FOLDER):
        namesakes[name_key(name_of(path))].append(path)
    found = {}
    for key, paths in namesakes.items():
        if keys is not None and key not in keys:
            continue
        stamp = _stamp(paths)
        if key in _seen and _seen[key][0] == stamp:
            found[key] = _seen[key][1]
            continue
        settled = time.time_ns() - _SETTLED_NS
        entries, refused = inbox.read_entries(paths)
        bots = (_Held(entry.name, entry.path, entry.source.sha256, refused) for entry in entries)
        found[key] = next(bots, _Held(key, None, "", refused))
        if stamp and all(changed < settled for *_, changed in stamp):
            _seen[key] = stamp, found[key]
    return found


def _stamp(paths: Sequence[Path]) -> _Stamp:
    """Something that changes whenever anything under these paths does."""
    inside = (
        os.path.join(folder, name)  # noqa: PTH118 - this runs for every file, every second
        for path in paths
        for folder, folders, files in os.walk(path)
        for name in (*folders, *files)
    )
    stamp = []
    for path in (*map(str, paths), *inside):
        with suppress(OSError):
            found = os.stat(path)  # noqa: PTH116
            stamp.append((path, found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns))
    return tuple(stamp)
