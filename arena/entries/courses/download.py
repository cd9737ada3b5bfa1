"""A course's download, or any folder of entries, as one submission for each hand-in that counts."""

import re
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from arena.entries.courses.systems import SYSTEMS, canvas, classroom, gradescope, names_a_sender
from arena.entries.courses.systems.base import HandInFiles, Listing, System, readable
from arena.entries.courses.unzip import unzip
from arena.entries.people import Person
from arena.errors import UsageError
from arena.observer import Note
from arena.sources import inbox
from arena.sources.house import HOUSE
from arena.sources.intake import Refused, make_entry, name_of, suffix_of
from arena.sources.layout import Files, Layout, arrange
from arena.sources.names import is_clutter, name_key
from arena.sources.source import Entry
from arena.sources.unpack import ARCHIVES, OTHER_ARCHIVES, Budget, read_folder


@dataclass(frozen=True)
class Submission:
    """What one person or group sent: a bot, or else the reason why it is none."""

    sender: Person
    label: str  # a name for its author, if no roster has a better one
    entry: Entry | None = None
    reason: str | None = None
    late: bool | None = None  # None if the download does not say
    is_spare: bool = False  # its name is another's, so it has no author of its own
    stamp: int | None = None  # the system's own id or time for the hand-in, of which a later has a greater
    partners: Sequence[Person] = ()  # who handed it in with the sender
    system: str | None = None  # None for an inbox


def read_download(path: Path, note: Note) -> list[Submission]:
    """Read a folder, a zip, or one student's file or folder from a download."""
    if not path.exists():
        raise UsageError(f"There is no file or folder {path}.")
    suffix = "" if path.is_dir() else suffix_of(path.name)
    if _is_one_students(path):
        found = _submissions(Listing(path.parent, [path], {}), lambda _: None)
    elif suffix == ".zip":
        with tempfile.TemporaryDirectory(prefix="arena-") as folder:
            listing = unzip(path, Path(folder))
            _refuse_one_bot(listing.folder, path)
            found = _submissions(listing, lambda text: note(text.replace(str(listing.folder), str(path))))
    elif suffix in (*ARCHIVES, *OTHER_ARCHIVES):
        raise UsageError(f"Unpack {path}, and import the folder. Only a .zip is read as it is.")
    else:
        _refuse_one_bot(path, path)
        found = _submissions(_listing(path), note)
    if not found:
        raise UsageError(f"There are no entries in {path}.")
    return found


def _is_one_students(path: Path) -> bool:
    """`week_1_2_all.zip` may be named like a file from Canvas, but what it holds gives it away."""
    if names_a_sender(path.name):
        return True
    if not (canvas.parse(path.name) and path.is_file()):
        return False
    try:
        with zipfile.ZipFile(path) as archive:
            parts = {part for name in archive.namelist() for part in name.split("/")}
    except Exception:  # no zip, or a broken one, which its student's line will say
        return True
    is_dated = re.search(r"20\d\d_[01]\d_[0-3]\d(?!\d)", path.name)
    return not (is_dated or any(canvas.parse(part) or _marks_a_download(part) for part in parts))


def _marks_a_download(name: str) -> bool:
    return names_a_sender(name) or name == gradescope.METADATA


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


def _listing(folder: Path) -> Listing:
    """Unzipping often puts a folder in a folder."""
    paths = sorted(path for path in folder.iterdir() if not is_clutter(path.name))
    if len(paths) == 1 and paths[0].is_dir() and not paths[0].is_symlink():
        name, inside = paths[0].name, [path.name for path in paths[0].iterdir()]
        is_download = name.endswith("submissions") or classroom.FOLDER.fullmatch(name)
        if not names_a_sender(name) and (is_download or any(map(_marks_a_download, inside))):
            return _listing(paths[0])
    return Listing(folder, paths, {})


def _submissions(listing: Listing, note: Note) -> list[Submission]:
    """Let each system take what is its own. The rest are entries that were put there by hand."""
    found = []
    for system in SYSTEMS:
        if hand_ins := list(system.find(listing)):
            found += [_submission(each, system, listing.refused) for each in _latest(hand_ins)]
            taken = {*system.own_files, *(path.name for each in hand_ins for path in each.paths)}
            listing = listing._replace(paths=[path for path in listing.paths if path.name not in taken])
    is_entry = {path: path.name in listing.refused or inbox.is_entry(path) for path in listing.paths}
    if loose := [path.name for path in listing.paths if not is_entry[path]]:
        note(inbox.loose_note(listing.folder, loose))
    return [*found, *_plain(listing._replace(paths=list(filter(is_entry.get, listing.paths))), note)]


def _latest(hand_ins: Sequence[HandInFiles]) -> Iterable[HandInFiles]:
    """Drop each attempt that is known to be followed by another, so that it is never read."""

    def senders(hand_in: HandInFiles) -> str:
        return repr([person.ids or person.real_name for person in (hand_in.sender, *hand_in.partners)])

    last: dict[str, int] = defaultdict(int)
    for each in hand_ins:
        last[senders(each)] = max(last[senders(each)], each.stamp or 0)
    return (each for each in hand_ins if each.stamp in (None, last[senders(each)]))


def _submission(hand_in: HandInFiles, system: System, refused: dict[str, str]) -> Submission:
    def read() -> Layout:
        budget = Budget()
        files: Files = {}
        for path, name in hand_in.paths.items():
            if name is not None:
                if path.name in refused:
                    raise UsageError(refused[path.name])
                files |= _files(path, name, budget)
        if not files:
            raise UsageError("no file was handed in, only a text or a link")
        return arrange(system.restore(files))

    try:
        entry, reason = make_entry("entry", next(iter(hand_in.paths)), read), None
    except Refused as refusal:
        entry, reason = None, refusal.reason
    sender, label = hand_in.sender, hand_in.label or hand_in.sender.real_name
    return Submission(
        sender, label, entry, reason, hand_in.late, False, hand_in.stamp, hand_in.partners, system.name
    )


def _files(path: Path, name: str, budget: Budget) -> Files:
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


def _plain(listing: Listing, note: Note) -> list[Submission]:
    folder, paths, unread = listing
    entries, refused = inbox.read_entries(path for path in paths if path.name not in unread)
    refused |= {path: unread[path.name] for path in paths if path.name in unread}
    for text in inbox.split_notes(folder, entries):
        note(text)
    if house := [entry.name for entry in entries if name_key(entry.name) in HOUSE]:
        note(f"Skipping the house bots: {', '.join(house)}.")
    prefix = classroom.assignment_in(folder, paths)

    def sent_as(name: str, entry: Entry | None, reason: str | None) -> Submission:
        user = name.removeprefix(prefix)
        kind, system = ("file", None) if user == name else ("github", "GitHub Classroom")
        return Submission(Person("", {kind: user}, name), user, entry, reason, system=system)

    found = [sent_as(entry.name, entry, None) for entry in entries if name_key(entry.name) not in HOUSE]
    taken = {*HOUSE, *(name_key(entry.name) for entry in entries)}
    for path, reason in sorted(refused.items()):
        name = readable(name_of(path))
        if name_key(name) in taken:
            label = readable(path.name) + "/" * path.is_dir()
            found.append(Submission(Person(), label, reason=reason, is_spare=True))
        else:
            found.append(sent_as(name, None, reason))
            taken.add(name_key(name))
    return sorted(found, key=lambda submission: name_key(submission.label))
