"""Reading one bot from a file, a folder or a zip, as people really send them."""

import codecs
import os
import posixpath
import re
import stat
import unicodedata
import zipfile
from collections.abc import Iterator
from pathlib import Path

from arena.errors import UsageError
from arena.roster.names import clean_name as clean_name
from arena.roster.names import file_safe_name as file_safe_name
from arena.roster.names import is_clutter
from arena.roster.source import MAIN, Entry, Source, stays_inside

MAX_MEGABYTES = 50
MAX_FILES = 1000
_MAX_BYTES = MAX_MEGABYTES << 20
_MAX_PATH_BYTES = 200


class Refused(UsageError):
    """A path that cannot be taken as a bot."""

    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(f"{path} cannot be entered: {reason}.")
        self.reason = reason


def name_of(path: Path) -> str:
    name = os.path.basename(os.path.abspath(path))  # noqa: PTH100, PTH119 - `resolve` would follow a link
    return name if path.is_dir() else name.rpartition(".")[0]


def read_bot(path: Path, name: str | None = None) -> Entry:
    if not path.exists():
        raise UsageError(f"There is no file or folder {path}.")
    try:
        if path.is_dir():
            files, main = _arrange(_read_folder(path))
        elif path.is_file() and path.suffix.lower() == ".zip":
            files, main = _arrange(_read_zip(path))
        elif path.is_file() and path.suffix.lower() == ".py":
            _Budget().spend(path.name, path.stat().st_size)
            files, main = {MAIN: _as_utf8(path.read_bytes())}, path.name
        else:
            raise UsageError("a bot is a .py file, a folder or a .zip")
        return Entry(clean_name(name_of(path) if name is None else name), Source(files), main, path)
    except UsageError as error:
        raise Refused(path, str(error).rstrip(".")) from None
    except OSError as error:
        raise Refused(path, f"{error.filename or 'it'} cannot be read ({error.strerror})") from None


class _Budget:
    def __init__(self) -> None:
        self._files = self._bytes = 0

    def spend(self, path: str, size: int) -> None:
        self._files += 1
        self._bytes += size
        if self._files > MAX_FILES:
            raise UsageError(f"it holds more than {MAX_FILES:,} files and folders")
        if self._bytes > _MAX_BYTES:
            raise UsageError(f"{path!r} takes it past {MAX_MEGABYTES} MB, unpacked")
        if re.search(r"[\ud800-\udfff]", path) or len(path.encode()) > _MAX_PATH_BYTES:
            raise UsageError(f"the path {path[:60]!r} is broken text or over {_MAX_PATH_BYTES} bytes long")


def _read_folder(root: Path) -> dict[str, bytes]:
    budget, real_root = _Budget(), root.resolve()

    def walk(folder: Path) -> Iterator[tuple[str, Path]]:
        for path in sorted(path for path in folder.iterdir() if not is_clutter(path.name)):
            inner = path.relative_to(root).as_posix()
            if path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(real_root):
                raise UsageError(f"the link {inner!r} leaves the bot's folder")
            budget.spend(inner, path.stat().st_size if path.is_file() else 0)
            if path.is_file():
                yield inner, path
            elif not path.is_dir():
                raise UsageError(f"{inner!r} is neither a file nor a folder")
            elif not (path / "pyvenv.cfg").exists():
                yield from walk(path)

    return {inner: path.read_bytes() for inner, path in list(walk(root))}


def _read_zip(path: Path) -> dict[str, bytes]:
    if path.stat().st_size > _MAX_BYTES + (1 << 20):
        raise UsageError(f"it is larger than {MAX_MEGABYTES} MB")
    try:
        with zipfile.ZipFile(path) as archive:
            members = _members(archive)
            # A member is never read past its stated size, so the sizes can be trusted.
            return {inner: _read_member(archive, member) for inner, member in members.items()}
    except UsageError:
        raise
    except Exception as error:  # each decompressor has errors of its own
        raise UsageError(f"it is not a readable zip ({error})") from None


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.flag_bits & 1:
        raise UsageError("it is locked with a password")
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # The other methods' readers inflate a whole block at once, whatever size it claims.
        raise UsageError(f"{member.filename!r} uses an unusual compression method; make a plain zip")
    with archive.open(member) as file:
        return file.read(member.file_size + 1)


def _members(archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    budget = _Budget()
    members: dict[str, zipfile.ZipInfo] = {}
    for member in archive.infolist():
        raw = _member_name(member)
        inner = "/".join(part for part in raw.split("/") if part not in ("", "."))
        if raw.startswith("/") or (inner and not stays_inside(inner)):
            raise UsageError(f"the path {raw!r} leaves the bot's folder")
        if raw.endswith("/") or not inner or any(map(is_clutter, inner.split("/"))):
            continue
        if inner in members:
            raise UsageError(f"it holds {inner!r} twice")
        budget.spend(inner, member.file_size)
        members[inner] = member

    for inner, member in members.items():
        if any(parent.as_posix() in members for parent in Path(inner).parents):
            raise UsageError(f"{inner!r} lies inside a file")
        if stat.S_ISLNK(member.external_attr >> 16):
            target = _read_member(archive, member).decode(errors="replace")
            target = posixpath.normpath(posixpath.join(posixpath.dirname(inner), target))
            if target not in members:
                raise UsageError(f"the link {inner!r} leaves the bot's folder, or names no file in it")
            budget.spend(inner, members[target].file_size)
            members[inner] = members[target]
    return members


def _member_name(member: zipfile.ZipInfo) -> str:
    name = member.filename
    if not member.flag_bits & 0x800:
        # macOS and Linux write UTF-8 without saying so.
        raw = name.encode("cp437", errors="replace")
        if raw.decode(errors="ignore").encode() == raw:
            name = raw.decode()
    return name.replace("\\", "/")


def _arrange(found: dict[str, bytes]) -> tuple[dict[str, bytes], str]:
    """Drop wrapping folders, and give the main module the name `bot.py`."""
    files: dict[str, bytes] = {}
    for path, data in found.items():
        path = unicodedata.normalize("NFC", path)
        is_module = path.lower().endswith(".py")
        files[path[:-3] + ".py" if is_module else path] = _as_utf8(data) if is_module else data
    while files and all("/" in path for path in files) and len({path.split("/")[0] for path in files}) == 1:
        files = {path.partition("/")[2]: data for path, data in files.items()}

    modules = [path for path in files if path.endswith(".py") and "/" not in path]
    named = [MAIN] if MAIN in files else [path for path in modules if path.lower() == MAIN]
    candidates = named or [path for path in modules if path != "__init__.py"] or modules
    if not candidates:
        raise UsageError(f"it holds no {MAIN}")
    if len(candidates) > 1:
        raise UsageError(f"it holds several modules ({', '.join(candidates[:5])}); call the main one {MAIN}")
    files[MAIN] = files.pop(candidates[0])
    return files, candidates[0]


def _as_utf8(module: bytes) -> bytes:
    """Python reads a UTF-8 BOM, CRLF and a coding line itself, but not Windows' UTF-16."""
    if module.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return module.decode("utf-16", errors="replace").encode()
    return module
