"""Files: where ours lie, where a user's path leads, and how their text is encoded."""

import codecs
import os
import re
from pathlib import Path

# Read as Western Windows', another old code page has signs inside words, or words of nothing but accents.
_OTHER_CODE_PAGE = re.compile(
    rb"[a-z][\x80-\x8f\x95\x98\x99\x9b\xa1-\xac\xae-\xb3\xb5-\xb9\xbc-\xbf]|[\xc0-\xff]{4}"
)


def resource(path: str) -> Path:
    """Find a file that ships with the program: inside the package in a wheel, and beside it in a checkout."""
    package = Path(__file__).resolve().parent
    packaged = package / "_data"
    return (packaged if packaged.is_dir() else package.parent) / path


def user_path(path: str | os.PathLike[str]) -> Path:
    """Expand the `~` of a path that somebody gave."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 - `Path.expanduser` raises for a name such as ~draft


def encoding_of(data: bytes) -> str:
    """Name the encoding of text as editors, spreadsheets and PowerShell save it. If in doubt, it is UTF-8."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if b"\0" in data[:8]:
        return "utf-16-be" if data[0] == 0 else "utf-16-le"
    try:
        data.decode()
    except UnicodeDecodeError:
        if not _OTHER_CODE_PAGE.search(data):
            return "cp1252"
    return "utf-8-sig"
