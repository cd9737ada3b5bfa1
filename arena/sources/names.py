"""What a bot may be called, and when two names are one."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import chain, count

from arena.errors import UsageError

MAX_NAME_CHARS = 64
_STAND_IN = "stand-in"  # what pages call a seat that no entrant holds

# Unicode's default-ignorable code points, which are drawn as nothing, and the blank Braille cell.
_INVISIBLE = re.compile(
    "[\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f\u2800"
    "\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb\U0001bca0-\U0001bca3\U0001d173-\U0001d17a"
    "\U000e0000-\U000e0fff]"
)
# Cyrillic and Greek letters that are drawn like Latin ones, in one case or the other.
_LIKE_LATIN = str.maketrans(
    "авеѕіјкмнорстухһԁԛԝӏαβεζηικμνορτυχı",
    "abesijkmhopctyxhdqwlabezhikmnoptyxi",
)
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\..*)?", re.IGNORECASE)


def is_clutter(name: str) -> bool:
    """What editors, archivers and file managers leave about."""
    return name.startswith(".") or name.lower() in ("__macosx", "__pycache__", "thumbs.db", "desktop.ini")


def name_key(name: str) -> str:
    """Names that differ only in case or Unicode form are one name."""
    return unicodedata.normalize("NFC", name.strip().casefold())


def visible(name: str) -> str:
    """The name as a reader sees it: no invisible characters, and single plain spaces."""
    return " ".join(_INVISIBLE.sub("", name).split())


def appearance(name: str) -> str:
    """A key that is equal for names that a reader could not tell apart."""
    return unicodedata.normalize("NFKC", visible(name)).casefold().translate(_LIKE_LATIN)


def split_version(bot: str) -> tuple[str, int] | None:
    """The author and number in `ada@3`, or None for any other kind of name."""
    match = re.fullmatch(r"(.+)@([0-9]{1,9})", bot.strip())
    return (match[1], int(match[2])) if match else None


def clean_name(name: str, what: str = "A bot's name") -> str:
    name = unicodedata.normalize("NFC", name).strip()
    if not 1 <= len(name) <= MAX_NAME_CHARS:
        raise UsageError(f"{what} must have 1 to {MAX_NAME_CHARS} characters, not {len(name)}.")
    if any(unicodedata.category(char) in ("Cc", "Cs", "Zl", "Zp") for char in name):
        raise UsageError(f"{what} may not hold control characters or broken text: {name!r}.")
    return name


def file_safe_name(name: str) -> str:
    """A name that can be a bot's file name on every system, without its `.py`."""
    name = name.strip()
    while name.lower().endswith(".py"):  # every one, so that a safe name is the same when made safe again
        name = name[:-3].rstrip()
    name = clean_name(name)
    if appearance(name) == _STAND_IN:
        raise UsageError(f"{name!r} cannot name a bot: that is what plays a seat without an entrant.")
    if re.search(r'[/\\:*?"<>|]', name) or is_clutter(name) or name == "__init__" or len(name.encode()) > 200:
        raise UsageError(
            f'{name!r} cannot name a bot: do not start with a dot, or use any of / \\ : * ? " < > |.'
        )
    if not visible(name):
        raise UsageError(f"{name!a} cannot name a bot: it has no visible character.")
    if _WINDOWS_DEVICE.fullmatch(name):
        raise UsageError(f"{name!r} cannot name a bot: Windows keeps that file name for a device.")
    return name


def usable_name(text: str) -> str:
    """As near to the text as a bot's name can be, with room for `free_name` to number it. It may be empty."""
    text = "".join(" " if unicodedata.category(char) in ("Cc", "Cs") else char for char in text)
    name = visible(re.sub(r'[/\\:*?"<>|]', " ", unicodedata.normalize("NFC", text)))
    name = re.sub(r"(?i)\.(py|wasm)\b", r" \1", name[: MAX_NAME_CHARS - 8].lstrip(". "))
    name = name.encode()[:190].decode(errors="ignore").rstrip(". ")
    is_reserved = _WINDOWS_DEVICE.fullmatch(name) or is_clutter(name) or name == "__init__"
    return f"_{name}" if is_reserved or appearance(name) == _STAND_IN else name


def free_name(wishes: Sequence[str], taken: set[str]) -> str:
    """The first wish that looks like nothing in `taken`, or else the last with a number. It joins `taken`."""
    wishes = [wish.encode(errors="replace").decode() for wish in wishes]
    stem = visible(wishes[-1])[: MAX_NAME_CHARS - 8] or "unnamed"
    names = chain(wishes, (f"{stem} ({number})" for number in count(2)))
    name = next(name for name in names if visible(name) and appearance(name) not in taken)
    taken.add(appearance(name))
    return name
