"""Keeping ids, and the real names behind aliases, out of the texts that the site quotes."""

import re
import unicodedata
from collections.abc import Callable

from arena.roster.names import name_key
from arena.store.database import Database
from arena.store.versions import all_authors

_HIDDEN = "[private]"
_SHORTEST_ID = 3  # a shorter one would match the small numbers of any source, and tell a reader so


def private_words(database: Database) -> list[str]:
    """Patterns for each id, and for each real name as people and course downloads write it."""
    patterns = set()
    for author in all_authors(database):
        if author.student_id and len(author.student_id) >= _SHORTEST_ID:
            patterns.add(re.escape(author.student_id))
        if author.real_name and name_key(author.real_name) != name_key(author.name):
            plain = "".join(
                c for c in unicodedata.normalize("NFKD", author.real_name) if not unicodedata.combining(c)
            )
            for spelling in (author.real_name, plain):
                words = re.findall(r"[^\W_]+", spelling)
                if _letters(spelling) not in _letters(author.name):  # such as a namesake's "Ann Lee 2"
                    turns = (words[at:] + words[:at] for at in range(len(words)))
                    patterns |= {r"[\W_]{0,3}".join(turn) for turn in turns}
    return sorted(patterns, key=lambda pattern: (-len(pattern), pattern))


def redactor(database: Database) -> Callable[[str], str]:
    """A function that blanks them in a text: sources, logs and reasons often hold their author's name."""
    if not (patterns := private_words(database)):
        return str
    private = re.compile(rf"(?<![^\W_])(?:{'|'.join(patterns)})(?![^\W_])", re.IGNORECASE)
    return lambda text: private.sub(_HIDDEN, text)


def _letters(name: str) -> str:
    return re.sub(r"[\W_]|[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name)).casefold()
