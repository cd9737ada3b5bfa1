"""Strangers' text, made safe to show."""

import re

# Control characters but tab and newline, lone surrogates, and the marks that reverse a line's direction.
_HARMFUL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def escape_controls(text: str) -> str:
    """Spell out every character that a terminal would obey."""
    if text.isprintable():  # as nearly all is, and this test is far quicker
        return text
    return _HARMFUL.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
