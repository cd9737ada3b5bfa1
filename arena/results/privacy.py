"""Keeping ids, and the real names behind aliases, out of the texts that the site quotes."""

import re
import unicodedata
from collections.abc import Callable
from itertools import permutations

from arena.store.database import Database
from arena.store.versions import all_authors

_HIDDEN = "[private]"
_MOST_WORDS = 8
_SHORTEST_ID = 3  # a shorter one would match the small numbers of any source, and tell a reader so


def private_words(database: Database) -> list[str]:
    """Patterns for each id, and for each real name as people and course downloads write it."""
    patterns = set()
    for author in all_authors(database):
        if author.student_id and len(author.student_id) >= _SHORTEST_ID:
            patterns.add(re.escape(author.student_id))
        # A public name that holds the real one, such as a namesake's "Ann Lee 2", is no alias.
        if author.real_name and _letters(author.real_name) not in _letters(author.name):
            patterns |= _spellings(author.real_name) | _spellings(_unaccented(author.real_name))
    return sorted(patterns, key=lambda pattern: (-len(pattern), pattern))


def redactor(database: Database) -> Callable[[str], str]:
    """A function that blanks them in a text: sources, logs and reasons often hold their author's name."""
    if not (patterns := private_words(database)):
        return str
    private = re.compile(rf"(?<![^\W_])(?:{'|'.join(patterns)})(?![^\W_])", re.IGNORECASE)
    return lambda text: private.sub(_HIDDEN, text)


def _spellings(name: str) -> set[str]:
    """The whole name from any of its words on, and any two of its longer words."""
    words = re.findall(r"[^\W_]+", name)[:_MOST_WORDS]
    orders = [words[at:] + words[:at] for at in range(len(words))]
    orders += map(list, permutations([word for word in words if len(word) > 2], 2))
    return {r"[\W_]{0,3}".join(order) for order in orders}


def _unaccented(name: str) -> str:
    return "".join(char for char in unicodedata.normalize("NFKD", name) if not unicodedata.combining(char))


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", _unaccented(name)).casefold()
