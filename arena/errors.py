"""The errors that a user should see as one clear message."""

from collections.abc import Iterable


class ArenaError(Exception):
    """Something could not be done, and the message says why."""


class UsageError(ArenaError, ValueError):
    """The request itself was wrong: an unknown name, a value out of range."""


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that points to the nearest known word, or else lists the first few."""
    from difflib import get_close_matches

    words = list(known)
    if near := get_close_matches(word, words, n=1):
        return f"Did you mean {near[0]!r}?"
    return f"Choose from: {', '.join(words[:20])}{', ...' if len(words) > 20 else '.'}"
