"""The site's folder: knowing our files from other people's, and drafting the next edition beside it."""

import os
import shutil
from collections.abc import Iterable, Iterator, KeysView
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

import msgspec

from arena.errors import ArenaError, UsageError
from arena.site import swap

MANIFEST = ".card-arena-site.json"

_DRAFT = ".card-arena-draft"
_HARMLESS = {".git", ".gitkeep", ".DS_Store"}  # a folder that holds only these counts as empty


class Manifest(msgspec.Struct):
    """What was written last time."""

    files: dict[str, str]  # hashes, by path
    stamps: dict[str, str]  # by folder: a hash of all that its files were made from
    shows: list[str] = []  # "sources" and "logs", if it does


def check_folder(site: Path, db: Path) -> None:
    """Refuse a folder that cannot take the site."""
    real = Path(os.path.realpath(site))
    if db.resolve().is_relative_to(real):
        raise UsageError(
            f"The database {db} lies inside the site {site}, which would publish its secrets."
            " Give the site a folder of its own."
        )
    nearest = next(path for path in (real, *real.parents) if path.exists())
    if not nearest.is_dir():
        raise UsageError(f"The site needs a folder, and {site if nearest == real else nearest} is a file.")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise ArenaError(f"The site cannot be written: you may not write to {nearest}.")
    if nearest == real and not (real / MANIFEST).exists():
        others = sorted({path.name for path in real.iterdir()} - _HARMLESS - {_DRAFT})
        # Look again: another run may have published between the two looks.
        if others and not (real / MANIFEST).exists():
            raise UsageError(
                f"{site} holds files that are not a Card Arena site, such as {others[0]!r}."
                " Name a new or empty folder with --site."
            )
    _read_manifest(real)


def is_site(folder: Path) -> bool:
    return (folder / MANIFEST).is_file()


def check_private(path: Path) -> None:
    """Refuse to put something private where it would be published."""
    real = Path(os.path.realpath(path))
    for folder in (real, *real.parents):
        if is_site(folder):
            raise UsageError(
                f"{path} is private, and would be published with the site {folder}. Put it elsewhere."
            )


class Draft:
    """The next edition of the site, out of readers' sight."""

    def __init__(self, folder: Path, site: Path) -> None:
        self._folder, self._site = folder, site
        self._old, self._new = _read_manifest(site), Manifest({}, {})

    @property
    def earlier(self) -> Manifest:
        return self._old

    @property
    def files(self) -> KeysView[str]:
        return self._new.files.keys()

    def shows(self, extras: list[str]) -> None:
        self._new.shows = extras

    def write(self, path: str, content: str | bytes | Iterable[str]) -> None:
        digest = sha256()
        with self._place(path).open("wb") as file:
            for piece in [content] if isinstance(content, (str, bytes)) else content:
                data = piece.encode() if isinstance(piece, str) else piece
                file.write(data)
                digest.update(data)
        self._new.files[path] = digest.hexdigest()

    def read(self, path: str) -> bytes:
        return (self._folder / path).read_bytes()

    def reuse(self, folder: str, stamp: str) -> bool:
        """Record a folder's stamp. If it is the stamp of last time, carry over its files, if intact.

        An empty stamp is for a folder that must be written each time.
        """
        self._new.stamps[folder] = stamp
        files = {path: digest for path, digest in self._old.files.items() if path.startswith(f"{folder}/")}
        if not stamp or self._old.stamps.get(folder) != stamp or not all(map(self._is_intact, files)):
            return False
        for path in files:
            swap.link_or_copy(self._site / path, self._place(path))
        self._new.files |= files
        return True

    def install(self) -> None:
        """Take the old edition's place."""
        present = set(_walk(self._site)) - {MANIFEST}
        others = present - set(self._old.files)
        self._check_room(others)
        (self._folder / MANIFEST).write_bytes(_encode(self._new))
        if not others and swap.exchange(self._folder, self._site):
            return

        # Every link keeps working meanwhile: new files come first, and stale ones go last. Until then the
        # manifest claims both editions, so that the next run can tidy up after a kill.
        claim = self._folder / f"{MANIFEST}.both"
        claim.write_bytes(_encode(Manifest(dict.fromkeys(self._old.files | self._new.files, ""), {})))
        arriving = sorted(self._new.files, key=lambda path: (path in present, -path.count("/")))
        steps: list[swap.Step] = [(claim, self._site / MANIFEST)]
        steps += [(self._folder / path, self._site / path) for path in arriving]
        steps += [(None, self._site / path) for path in sorted(present - others - set(self._new.files))]
        steps += [(self._folder / MANIFEST, self._site / MANIFEST)]
        swap.replace_all(steps, within=self._site, backups=self._folder / ".backups")

    def _place(self, path: str) -> Path:
        file = self._folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        return file

    def _is_intact(self, path: str) -> bool:
        file = self._site / path
        is_ours = ".." not in path and file.is_file() and not file.is_symlink()
        return is_ours and sha256(file.read_bytes()).hexdigest() == self._old.files[path]

    def _check_room(self, others: set[str]) -> None:
        for other in sorted(others):
            wanted = self._folder / other
            is_shared_folder = other.endswith("/") and wanted.is_dir()
            if (wanted.exists() and not is_shared_folder) or any(map(Path.is_file, wanted.parents)):
                raise UsageError(
                    f"{self._site / other} is in the site's way, and was not written by Card Arena. Move it."
                )


@contextmanager
def drafting(site: Path) -> Iterator[Draft]:
    """Hold the site against other publishers. Nothing changes until the draft is installed."""
    site = site.resolve()
    site.parent.mkdir(parents=True, exist_ok=True)
    with swap.locked(site):
        beside = not os.path.ismount(site) and os.access(site.parent, os.W_OK)
        folder = site.with_name(f".{site.name}{_DRAFT}") if beside else site / _DRAFT
        shutil.rmtree(folder, ignore_errors=True)  # of a publisher that was killed
        folder.mkdir()
        try:
            yield Draft(folder, site)
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def _read_manifest(site: Path) -> Manifest:
    try:
        return msgspec.json.decode((site / MANIFEST).read_bytes(), type=Manifest)
    except FileNotFoundError:
        return Manifest({}, {})
    except msgspec.DecodeError:
        raise ArenaError(
            f"{site / MANIFEST} is damaged, so the site's files cannot be told from others."
            " Delete the folder, or name another with --site."
        ) from None


def _encode(manifest: Manifest) -> bytes:
    return msgspec.json.format(msgspec.json.encode(manifest, order="sorted"), indent=1)


def _walk(folder: Path, prefix: str = "") -> Iterator[str]:
    """Every file and link. A hidden or empty folder is never ours, and counts as one entry."""
    for entry in sorted(folder.iterdir()) if folder.exists() else ():
        if entry.is_dir() and not entry.is_symlink() and not entry.name.startswith("."):
            yield from list(_walk(entry, f"{prefix}{entry.name}/")) or [f"{prefix}{entry.name}/"]
        elif entry.name != _DRAFT:
            yield prefix + entry.name
