"""A course's download, or any folder of entries, as one submission for each sender."""

import errno
import os
import re
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from arena.entries.people import Person
from arena.errors import UsageError
from arena.sandbox.failures import writing_temp
from arena.sources import inbox
from arena.sources.house import HOUSE
from arena.sources.intake import Refused, make_entry, name_of, suffix_of
from arena.sources.layout import Files, Layout, arrange
from arena.sources.names import is_clutter, name_key
from arena.sources.source import MAIN, Entry
from arena.sources.unpack import (
    ARCHIVES,
    OTHER_ARCHIVES,
    Budget,
    Member,
    inner_path,
    read_folder,
    read_members,
    zip_members,
)

_MAX_GIGABYTES = 8  # of a zipped download, unpacked

# The name is missing under anonymous grading. A text or a link is handed over as a page, with no file id.
_CANVAS = re.compile(
    r"(?:(?P<name>.+?)_)??(?P<late>(?i:late)_)?(?P<id>\d+)_(?:(?P<order>\d+)_(?P<file>.+)|(?:text|link)\.html)"
)
_MOODLE = re.compile(r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_(?P<kind>[a-z]+)(?:_(?P<file>.*))?")
# Canvas numbers a file whose name the student has used before, and browsers do the same.
_COPY_NUMBER = re.compile(r"(?<=.)(?:-\d{1,3}| \(\d{1,3}\))+(?=\.[^.]+$)")


@dataclass(frozen=True)
class Submission:
    """What one person sent: a bot, or else the reason why it is none."""

    sender: Person
    label: str  # a name for its author, if no roster has a better one
    entry: Entry | None = None
    reason: str | None = None
    late: bool = False
    is_spare: bool = False  # its name is another's, so it has no author of its own
    stamp: int | None = None  # the system's own id or time for the hand-in, of which a later has a greater


def read_download(path: Path, note: Callable[[str], None]) -> list[Submission]:
    """`path` is a folder, a zip, or one student's file or folder from a download."""
    if not path.exists():
        raise UsageError(f"There is no file or folder {path}.")
    suffix = "" if path.is_dir() else suffix_of(path.name)
    if _is_one_students(path):
        found = _Download(path.parent, [path], {}).submissions(lambda _: None)
    elif suffix == ".zip":
        with tempfile.TemporaryDirectory(prefix="arena-") as folder:
            download = _unzip(path, Path(folder))
            _refuse_one_bot(download.folder, path)
            found = download.submissions(lambda text: note(text.replace(folder, str(path))))
    elif suffix in (*ARCHIVES, *OTHER_ARCHIVES):
        raise UsageError(f"Unpack {path}, and import the folder. Only a .zip is read as it is.")
    else:
        _refuse_one_bot(path, path)
        found = _Download(*_listing(path), {}).submissions(note)
    if not found:
        raise UsageError(f"There are no entries in {path}.")
    return found


def _is_one_students(path: Path) -> bool:
    """`week_1_2_all.zip` may be named like a file from Canvas, but what it holds gives it away."""
    if not (_CANVAS.fullmatch(path.name) and path.is_file()):
        return bool(_MOODLE.fullmatch(path.name))
    try:
        with zipfile.ZipFile(path) as archive:
            parts = {part for name in archive.namelist() for part in name.split("/")}
    except Exception:  # no zip, or a broken one, which its student's line will say
        return True
    is_dated = re.search(r"20\d\d_[01]\d_[0-3]\d\b", path.name)
    return not (is_dated or any(_CANVAS.fullmatch(part) or _MOODLE.fullmatch(part) for part in parts))


def _refuse_one_bot(found: Path, path: Path) -> None:
    if not (found.is_dir() and (inbox.is_inbox(found) or _holds_several(found))):
        raise UsageError(
            f"{path} is not a folder or a zip of several entries. `arena submit` enters one bot."
        )


def _holds_several(folder: Path) -> bool:
    """Although one of them is called `bot.py`."""
    try:
        return bool(inbox.one_bot_notes(inbox.read_entry(folder.resolve())))
    except Refused:
        return True


def _listing(folder: Path) -> tuple[Path, list[Path]]:
    """Unzipping often puts a folder in a folder."""
    paths = sorted(path for path in folder.iterdir() if not is_clutter(path.name))
    if len(paths) == 1 and paths[0].is_dir() and not paths[0].is_symlink():
        inside = [path.name for path in paths[0].iterdir()]
        if paths[0].name.endswith("submissions") or any(map(_MOODLE.fullmatch, inside)):
            return _listing(paths[0])
    return folder, paths


def _unzip(path: Path, folder: Path) -> "_Download":
    """The limits of a bot hold for each item at the top, so one student's excess harms no other."""
    items: dict[str, list[Member]] = defaultdict(list)
    refused: dict[str, str] = {}
    try:
        archive = zipfile.ZipFile(path)
    except Exception as error:  # it has many ways to fail
        raise UsageError(f"{path} is not a readable zip ({error}).") from None
    with archive:
        try:
            members = [replace(member, name=inner_path(member.name)) for member in zip_members(archive)]
        except UsageError as error:
            raise UsageError(f"{path} cannot be imported: {error}.") from None
        members = [
            m for m in members if m.name and m.kind != "folder" and not is_clutter(m.name.split("/")[0])
        ]
        while wrapper := _wrapper([member.name for member in members]):
            folder /= wrapper
            members = [replace(member, name=member.name.partition("/")[2]) for member in members]
        for member in members:
            items[member.name.split("/")[0]].append(member)
        folder.mkdir(parents=True, exist_ok=True)
        written = 0
        for top, inside in items.items():
            try:
                written += _write_item(folder / top, inside)
            except (UsageError, OSError) as error:
                if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                    with writing_temp():  # it is no fault of the student's
                        raise
                refused[top] = str(getattr(error, "strerror", None) or error)
            if written > _MAX_GIGABYTES << 30:
                raise UsageError(
                    f"{path} is over {_MAX_GIGABYTES} GB, unpacked. Unzip it, and import the folder."
                )
    return _Download(folder, [folder / top for top in sorted(items)], refused)


def _wrapper(names: Sequence[str]) -> str | None:
    """The one folder that holds everything, unless it is one student's."""
    tops = {name.partition("/")[0] for name in names}
    if len(tops) != 1 or not all("/" in name for name in names):
        return None
    (top,) = tops
    return None if _MOODLE.fullmatch(top) or f"{top}/{MAIN}" in names else top


def _write_item(target: Path, members: Sequence[Member]) -> int:
    if all("/" not in member.name for member in members):
        (data,) = read_members(
            [replace(member, name=member.name[-40:].lstrip(".")) for member in members]
        ).values()
        return target.write_bytes(data)
    target.mkdir()
    files = read_members([replace(member, name=member.name.partition("/")[2]) for member in members])
    for inner, data in files.items():
        (target / inner).parent.mkdir(parents=True, exist_ok=True)
        (target / inner).write_bytes(data)
    if any(member.name.split("/")[1:2] == [".git"] for member in members):
        (target / ".git").mkdir()
    return sum(map(len, files.values()))


@dataclass(frozen=True)
class _Download:
    folder: Path
    paths: list[Path]
    refused: dict[str, str]  # by file name: what could not be taken out of the zip

    def submissions(self, note: Callable[[str], None]) -> list[Submission]:
        moodle = {path: match for path in self.paths if (match := _MOODLE.fullmatch(path.name))}
        rest = [path for path in self.paths if path not in moodle]
        canvas = {path: match for path in rest if (match := _CANVAS.fullmatch(path.name))}
        entries = {path for path in rest if path.name in self.refused or inbox.is_entry(path)}
        # `ada_2026_03_final.py` may be only a name. From Canvas, most files match, and no id is shared.
        senders = {(match["id"], match["name"]) for match in canvas.values()}
        if len(canvas) <= len(entries - canvas.keys()) or len(dict(senders)) < len(senders):
            canvas = {}
        rest = [path for path in rest if path not in canvas]
        if loose := [path.name for path in rest if path not in entries]:
            note(inbox.loose_note(self.folder, loose))
        plain = self._plain([path for path in rest if path in entries], note)
        return [*self._course("canvas", canvas), *self._course("moodle", moodle), *plain]

    def _course(self, kind: str, matches: dict[Path, re.Match[str]]) -> Iterable[Submission]:
        senders: dict[str, dict[Path, re.Match[str]]] = defaultdict(dict)
        for path, match in matches.items():
            senders[match["id"] or match["name"]][path] = match
        for items in senders.values():
            first = next(iter(items.values()))
            name = (first["name"] or "").strip().encode(errors="replace").decode()
            name = "" if kind == "moodle" and name in ("Participant", "Participante") else name
            sender = Person(name, {kind: first["id"]} if first["id"] else {})
            late = any(match.groupdict().get("late") for match in items.values())
            stamp = max(int(match.groupdict().get("order") or 0) for match in items.values()) or None
            try:
                yield Submission(sender, name, self._entry(items), late=late, stamp=stamp)
            except Refused as refusal:
                yield Submission(sender, name, reason=refusal.reason, late=late, stamp=stamp)

    def _entry(self, items: dict[Path, re.Match[str]]) -> Entry:
        def read() -> Layout:
            budget = Budget()
            files: Files = {}
            for path, match in sorted(
                items.items(), key=lambda item: int(item[1].groupdict().get("order") or 0)
            ):
                if match.groupdict().get("kind", "file") == "file" and (match["file"] or match.re is _MOODLE):
                    files |= self._files(path, match["file"] or "", budget)
            if not files:
                raise UsageError("no file was handed in, only a text or a link")
            return arrange(_first_names(files) if next(iter(items.values())).re is _CANVAS else files)

        return make_entry("entry", next(iter(items)), read)

    def _files(self, path: Path, name: str, budget: Budget) -> Files:
        if path.name in self.refused:
            raise UsageError(self.refused[path.name])
        inbox.refuse_link_out(path)
        if path.is_dir():
            files = {f"{name}/{inner}".lstrip("/"): data for inner, data in read_folder(path).items()}
            for inner, data in files.items():
                budget.spend(inner, len(data))
            return files
        if not (name and path.is_file()) or is_clutter(name):
            return {}
        budget.spend(name, path.stat().st_size)
        return {name: path.read_bytes()}

    def _plain(self, paths: list[Path], note: Callable[[str], None]) -> Iterable[Submission]:
        entries, refused = inbox.read_entries(path for path in paths if path.name not in self.refused)
        refused |= {path: self.refused[path.name] for path in paths if path.name in self.refused}
        for text in inbox.split_notes(self.folder, entries):
            note(text)
        if house := [entry.name for entry in entries if name_key(entry.name) in HOUSE]:
            note(f"Skipping the house bots: {', '.join(house)}.")
        prefix = self._assignment(paths)

        def sent_as(name: str) -> tuple[Person, str]:
            user = name.removeprefix(prefix)
            return Person("", {"github" if user != name else "file": user}, name), user

        found = [Submission(*sent_as(e.name), e) for e in entries if name_key(e.name) not in HOUSE]
        taken = {*HOUSE, *(name_key(entry.name) for entry in entries)}
        for path, reason in sorted(refused.items()):
            name = name_of(path).encode(errors="replace").decode()
            if name_key(name) in taken:
                label = path.name.encode(errors="replace").decode() + "/" * path.is_dir()
                found.append(Submission(Person(), label, reason=reason, is_spare=True))
            else:
                found.append(Submission(*sent_as(name), reason=reason))
                taken.add(name_key(name))
        return sorted(found, key=lambda submission: name_key(submission.label))

    def _assignment(self, paths: Sequence[Path]) -> str:
        """What GitHub Classroom puts before each username, if these are its repositories."""
        folders = [path for path in paths if path.is_dir()]
        slug = self.folder.resolve().name.removesuffix("submissions")
        if slug.endswith("-") and any(folder.name.startswith(slug) for folder in folders):
            return slug
        repositories = [folder.name for folder in folders if os.path.lexists(folder / ".git")]
        shared = os.path.commonprefix(repositories) if len(repositories) > 1 else ""  # noqa: RUF071
        return shared[: shared.rfind("-") + 1]


def _first_names(files: Files) -> Files:
    """`bot-2.py` is `bot.py` again. Of two copies the later counts, but numbered data files all stay."""
    code = b"\n".join(data for name, data in files.items() if suffix_of(name) in (".py", ".ipynb", ".py.txt"))
    firsts = {name: name if "/" in name else _COPY_NUMBER.sub("", name) for name in files}
    named = {}
    for name, first in firsts.items():
        is_one_of_several = not suffix_of(first) and list(firsts.values()).count(first) > 1
        keeps_name = is_one_of_several or (
            suffix_of(first) != ".py" and name.encode(errors="replace") in code
        )
        named[name if keeps_name else first] = files[name]
    return named
