"""Taking a zipped download apart, so that one student's excess harms no other."""

import errno
import zipfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from arena.entries.courses.systems import names_a_sender
from arena.entries.courses.systems.base import Listing
from arena.errors import UsageError
from arena.sandbox.failures import writing_temp
from arena.sources.names import is_clutter
from arena.sources.source import MAIN
from arena.sources.unpack import Member, inner_path, read_members, zip_members

_MAX_GIGABYTES = 8  # unpacked


def unzip(path: Path, folder: Path) -> Listing:
    """Unpack it into `folder`. The limits of a bot hold for each item at the top."""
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
        folder /= path.stem.strip(".") or "download"  # its name may say what it is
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
    return Listing(folder, [folder / top for top in sorted(items)], refused)


def _wrapper(names: Sequence[str]) -> str | None:
    """The one folder that holds everything, unless it is one student's."""
    tops = {name.partition("/")[0] for name in names}
    if len(tops) != 1 or not all("/" in name for name in names):
        return None
    (top,) = tops
    return None if names_a_sender(top) or f"{top}/{MAIN}" in names else top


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
