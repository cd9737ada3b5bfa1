"""The files of a folder, a zip or a tar, under one set of limits and path rules."""

import gzip
import os
import posixpath
import re
import stat
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path
from typing import IO, Any, Literal

from arena.errors import UsageError
from arena.sources.names import is_clutter
from arena.sources.source import stays_inside

MAX_MEGABYTES = 50
MAX_FILES = MAX_FOLDERS = 1000
MAX_BYTES = MAX_MEGABYTES << 20
MAX_PACKED_BYTES = MAX_BYTES + (4 << 20)  # with room for a tar's headers for every file and folder
TOO_LARGE = f"it is larger than {MAX_MEGABYTES} MB"
_TOO_MANY_FOLDERS = f"it holds more than {MAX_FOLDERS:,} folders"
_MAX_PATH_BYTES = 200
_MOST_FOLDERS_WALKED = 10 * MAX_FOLDERS  # the empty ones too, which are no part of a bot

# A tar has no index, so what is ignored in it, such as a virtual environment, must still be gone through.
_TAR_MEGABYTES, _TAR_MEMBERS = 500, 30_000
_TAR_HEADER_BYTES, _TAR_HEADERS_BYTES = 32 << 10, 64 << 20

ARCHIVES = (".zip", ".tar.gz", ".tgz", ".tar")
OTHER_ARCHIVES = (
    *(".rar", ".7z", ".tar.bz2", ".tar.xz", ".tar.zst", ".tbz", ".tbz2", ".txz", ".zipx"),
    *(".gz", ".bz2", ".xz", ".zst"),
)
_OTHER_MARKS = {b"Rar!": "RAR", b"7z\xbc\xaf": "7z", b"\xfd7zX": "xz"}
_VENV_PARTS = re.compile(
    r"(pyvenv\.cfg|bin|Scripts|[Ii]nclude|share|lib64|lib/python[^/]*|Lib/site-packages)(/|$)"
)


class Budget:
    """Refuses files as soon as they are past a limit. By default, an archive of a bot may be among them."""

    def __init__(self, most_bytes: int = MAX_PACKED_BYTES) -> None:
        self._files_left, self._bytes_left = MAX_FILES, most_bytes
        self._largest = 0, ""

    def spend(self, path: str, size: int, files: int = 1) -> None:
        self._files_left -= files
        self._bytes_left -= size
        # The file to name, whatever their order and whatever folders wrap them.
        self._largest = max(self._largest, (size, posixpath.basename(path)[:_MAX_PATH_BYTES]))
        if self._files_left < 0:
            raise UsageError(f"it holds more than {MAX_FILES:,} files")
        if self._bytes_left < 0:
            raise UsageError(f"{self._largest[1]!r} takes it past {MAX_MEGABYTES} MB, unpacked")
        _check_path(path)


def check_limits(files: Mapping[str, bytes]) -> None:
    """Refuse a bot that is past a limit. `files` are as ./bots would hold them, so every way in agrees."""
    budget = Budget(MAX_BYTES)
    for path, data in files.items():
        budget.spend(path, len(data))
    if len({folder for path in files for folder in folders_of(path)}) > MAX_FOLDERS:
        raise UsageError(_TOO_MANY_FOLDERS)


def _check_path(path: str) -> None:
    if re.search(r"[\ud800-\udfff]", path) or len(path.encode()) > _MAX_PATH_BYTES:
        raise UsageError(f"the path {path[:60]!r} is broken text or over {_MAX_PATH_BYTES} bytes long")


@dataclass(frozen=True)
class Member:
    """One item of an archive. What a link reads is the path of its target."""

    name: str
    kind: Literal["file", "folder", "link", "other"]
    size: int
    read: Callable[[], bytes]


def is_venv(folder: Path) -> bool:
    """A folder that also holds modules is a project, with an environment made in it."""
    return (folder / "pyvenv.cfg").is_file() and not any(folder.glob("*.[pP][yY]"))


def read_folder(root: Path) -> dict[str, bytes]:
    budget, walked, real_root = Budget(), count(1), root.resolve()

    def walk(folder: Path, venv: Path | None) -> Iterator[tuple[str, Path]]:
        venv = folder if (folder / "pyvenv.cfg").is_file() else venv
        for path in sorted(path for path in folder.iterdir() if not is_clutter(path.name)):
            if venv and _VENV_PARTS.match(path.relative_to(venv).as_posix()):
                continue
            inner = path.relative_to(root).as_posix()
            if path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(real_root):
                raise UsageError(f"the link {inner!r} leaves the bot's folder")
            _check_path(inner)
            if path.is_file():
                budget.spend(inner, path.stat().st_size)
                yield inner, path
            elif not stat.S_ISDIR(path.stat().st_mode):
                raise UsageError(f"{inner!r} is neither a file nor a folder")
            elif next(walked) > _MOST_FOLDERS_WALKED:
                raise UsageError(_TOO_MANY_FOLDERS)
            elif not is_venv(path):
                yield from walk(path, venv)

    return {inner: path.read_bytes() for inner, path in list(walk(root, None))}


def read_archive(file: IO[bytes], name: str) -> dict[str, bytes]:
    """Its first bytes decide what it is, as browsers unpack and people rename."""
    start = file.read(512)
    file.seek(0)
    if other := _OTHER_MARKS.get(start[:4]):
        raise UsageError(f"it is really a {other} archive; send a .zip or a .tar.gz")
    is_gzip = start.startswith(b"\x1f\x8b")
    is_zip = start.startswith(b"PK\3\4") or (
        name.lower().endswith(".zip") and not is_gzip and start[257:262] != b"ustar"
    )
    try:
        if is_zip:
            with zipfile.ZipFile(file) as archive:
                return read_members(zip_members(archive))
        return _read_tar(gzip.GzipFile(fileobj=file, mode="rb") if is_gzip else file)
    except UsageError:
        raise
    except Exception as error:  # each decompressor has errors of its own
        raise UsageError(f"it is not a readable {'zip' if is_zip else 'tar'} ({str(error)[:200]})") from None


def read_members(members: Sequence[Member]) -> dict[str, bytes]:
    """Nothing is unpacked until all of it is known to fit."""
    found = [(inner_path(member.name), member) for member in members]
    found = [(inner, member) for inner, member in found if inner and member.kind != "folder"]
    found = [(inner, member) for inner, member in found if not any(map(is_clutter, inner.split("/")))]
    in_venv = _venv_test([inner for inner, _ in found])
    budget = Budget()
    kept: dict[str, Member] = {}
    for inner, member in found:
        if in_venv(inner):
            continue
        if inner in kept:
            raise UsageError(f"it holds {inner!r} twice")
        budget.spend(inner, member.size)
        if member.kind == "other":
            raise UsageError(f"{inner!r} is neither a file nor a folder")
        kept[inner] = member
    check_no_file_is_a_folder(kept)

    files = {inner: member.read() for inner, member in kept.items()}
    for inner in [inner for inner, member in kept.items() if member.kind == "link"]:
        target = inner
        for _ in range(8):
            points_to = files[target][: 2 * _MAX_PATH_BYTES].decode(errors="replace")
            target = posixpath.normpath(posixpath.join(posixpath.dirname(target), points_to))
            if target not in kept or kept[target].kind == "file":
                break
        if target not in kept or kept[target].kind != "file":
            raise UsageError(f"the link {inner!r} leaves the bot's folder, or names no file in it")
        budget.spend(inner, kept[target].size, files=0)
        files[inner], kept[inner] = files[target], kept[target]
    return files


def check_no_file_is_a_folder(paths: Collection[str]) -> None:
    for path in paths:
        if any(folder in paths for folder in folders_of(path)):
            raise UsageError(f"{path!r} lies inside a file")


def folders_of(path: str) -> list[str]:
    """`a` and `a/b`, for `a/b/c`."""
    return [path[:at] for at, char in enumerate(path[: 2 * _MAX_PATH_BYTES]) if char == "/"]


def inner_path(raw: str) -> str:
    inner = "/".join(part for part in raw.split("/") if part not in ("", "."))
    if raw.startswith("/") or (inner and not stays_inside(inner)):
        raise UsageError(f"the path {raw[:_MAX_PATH_BYTES]!r} leaves the bot's folder")
    return inner


def _venv_test(paths: Sequence[str]) -> Callable[[str], bool]:
    """Which paths belong to a virtual environment, by the rules of `read_folder`."""
    venvs = {posixpath.dirname(path) for path in paths if posixpath.basename(path) == "pyvenv.cfg"}
    projects = {"", *(posixpath.dirname(path) for path in paths if venvs and path.lower().endswith(".py"))}

    def in_venv(path: str) -> bool:
        return bool(venvs) and any(
            folder not in projects or _VENV_PARTS.match(path[len(folder) :].lstrip("/"))
            for folder in ("", *folders_of(path))
            if folder in venvs
        )

    return in_venv


def zip_members(archive: zipfile.ZipFile) -> list[Member]:
    members = []
    for info in archive.infolist():
        name = _zip_name(info)
        kind: Any = (
            "folder" if name.endswith("/") else "link" if stat.S_ISLNK(info.external_attr >> 16) else "file"
        )
        members.append(Member(name, kind, info.file_size, partial(_read_zipped, archive, info, name)))
    return members


def _read_zipped(archive: zipfile.ZipFile, info: zipfile.ZipInfo, name: str) -> bytes:
    if info.flag_bits & 1:
        raise UsageError("it is locked with a password")
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # The other methods' readers inflate a whole block at once, whatever size it claims.
        raise UsageError(f"{name!r} uses an unusual compression method; make a plain zip")
    try:
        # A member is never read past its stated size, so the sizes can be trusted.
        with archive.open(info) as file:
            return file.read(info.file_size + 1)
    except Exception as error:
        raise UsageError(f"it is not a readable zip ({str(error)[:200]})") from None


def _zip_name(info: zipfile.ZipInfo) -> str:
    """From the bytes in the archive, since what `zipfile` makes of them depends on Python's version."""
    raw = info.orig_filename.encode("utf-8" if info.flag_bits & 0x800 else "cp437")
    extra, at = info.extra, 0
    while at + 4 <= len(extra):
        tag, size = struct.unpack_from("<HH", extra, at)
        field, at = extra[at + 4 : at + 4 + size], at + 4 + size
        # Info-ZIP's Unicode Path holds only while its checksum matches the plain name.
        if tag == 0x7075 and field[5:] and field[:5] == struct.pack("<BL", 1, zlib.crc32(raw)):
            raw = field[5:]
            break
    return _decoded(raw.partition(b"\0")[0], "cp437")


def _decoded(name: bytes, otherwise: str) -> str:
    try:
        text = name.decode()  # macOS and Linux write UTF-8 without saying so
    except UnicodeDecodeError:
        text = name.decode(otherwise)
    return text.replace("\\", "/")


class _TarStream:
    """`tarfile` reads a header of any stated size into memory, and skips any distance. This refuses to."""

    def __init__(self, file: Any) -> None:
        self._file, self.tell = file, file.tell
        self.header_bytes: int | None = 0  # None once the listing is done

    def read(self, size: int) -> bytes:
        if self.header_bytes is not None:
            self.header_bytes += size
            if not 0 <= size <= _TAR_HEADER_BYTES or self.header_bytes > _TAR_HEADERS_BYTES:
                raise UsageError("it is not a readable tar (its headers are too long)")
        data: bytes = self._file.read(size)
        return data

    def seek(self, position: int) -> None:
        if position > _TAR_MEGABYTES << 20:
            raise UsageError(f"it is far past {MAX_MEGABYTES} MB, unpacked")
        self._file.seek(position)


def _read_tar(file: Any) -> dict[str, bytes]:
    stream: Any = _TarStream(file)
    members: list[Member] = []
    with tarfile.TarFile(fileobj=stream, encoding="utf-8") as archive:
        for info in archive:
            if len(members) >= _TAR_MEMBERS:
                raise UsageError(f"it holds more than {MAX_FILES:,} files")
            if info.size < 0 or archive.offset < info.offset_data or len(info.pax_headers) > 100:
                raise UsageError("it is not a readable tar (a header is damaged)")
            members.append(_tar_member(archive, info))
        # `tarfile` takes a cut or damaged header for the end, and would drop the files after it.
        stream.seek(archive.offset)
        if stream.read(512) != bytes(512):
            raise UsageError("it is not a readable tar (it is damaged or cut off)")
        file.read(1 << 20)  # to reach gzip's checksum
        stream.header_bytes = None
        return read_members(members)


def _tar_member(archive: tarfile.TarFile, info: tarfile.TarInfo) -> Member:
    name, target = (
        _decoded(text.encode(errors="surrogateescape"), "latin-1") for text in (info.name, info.linkname)
    )
    if info.islnk():  # its target is given from the top of the archive
        target = posixpath.join(*[".."] * inner_path(name).count("/"), target)
    if info.islnk() or info.issym():
        return Member(name, "link", 0, target.encode)

    def read() -> bytes:
        file = archive.extractfile(info)
        assert file
        return file.read()

    return Member(name, "file" if info.isreg() else "folder" if info.isdir() else "other", info.size, read)
