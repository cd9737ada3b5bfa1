"""Text for people: strangers' words made safe to show, and counts and lists in words."""

import re
from collections.abc import Sequence

CLOSE = "\N{ALMOST EQUAL TO}"  # marks a bot that cannot be told apart from the one above it

# Control characters but tab and newline, lone surrogates, and the marks that reverse a line's direction.
_HARMFUL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def escape_controls(text: str) -> str:
    """Spell out every character that a terminal would obey."""
    if text.isprintable():  # as nearly all is, and this test is far quicker
        return text
    return _HARMFUL.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Sequence[str], most: int = 3) -> str:
    """Join names, as in "ada, bo and cy", or "ada, bo, cy and 2 others"."""
    words = [*names[:most], *([counted(len(names) - most, "other")] if len(names) > most else [])]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def duration(seconds: float) -> str:
    for unit, size in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{seconds:.0f} s"
