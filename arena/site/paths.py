"""The names of the site's files. They need no escaping in a URL, and differ on any disk."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from hashlib import sha256

from arena.sources.names import name_key
from arena.store.tables import Division

ASSETS = "assets"

_PLAIN = re.compile(r"[A-Za-z0-9]+([-_][A-Za-z0-9]+)*")
_RESERVED = re.compile(rf"{ASSETS}|index|con|prn|aux|nul|(com|lpt)\d")  # ours, and Windows' devices


def slugs(names: Iterable[str]) -> list[str]:
    """A file name for each name. It depends on that name alone, so that links outlive a change of field."""
    taken: dict[str, None] = {}
    for name in names:
        slug = _slug(name)
        while slug in taken:  # two hashes collided
            slug += "_"
        taken[slug] = None
    return list(taken)


def _slug(name: str) -> str:
    if _PLAIN.fullmatch(name) and not _RESERVED.fullmatch(name.lower()):
        return name.lower()
    unaccented = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    words = "-".join(re.findall("[a-z0-9]+", unaccented.lower()))[:40].rstrip("-")
    # No plain name holds two hyphens in a row.
    return f"{words or 'x'}--{sha256(name.encode(errors='replace')).hexdigest()[:8]}"


def season_page(label: str) -> str:
    """No tournament's folder has a dot in its name, so the two cannot clash."""
    return f"season-{_slug(name_key(label))}.html"


def bot_page(name: str) -> str:
    return f"bots/{_slug(name)}.html"


class Paths:
    """The files of one tournament, from its folder."""

    def __init__(self, names: Mapping[int, str]) -> None:
        """`names` are those of the bots that have a page, by entrant's number."""
        self._bots = dict(zip(names, slugs(names.values()), strict=True))

    def has_bot(self, number: int) -> bool:
        return number in self._bots

    def bot(self, number: int) -> str:
        return f"bots/{self._bots[number]}.html"

    @staticmethod
    def division(division: Division) -> str:
        return f"{division.game}-{division.players}.html"

    @staticmethod
    def game(id: int, suffix: str = "html") -> str:
        return f"games/{id}.{suffix}"
