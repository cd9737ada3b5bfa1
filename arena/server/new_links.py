"""The links that were just made, so that a form which is sent twice makes one link and shows it twice.

The database holds only a link's hash. Here it stays readable for a short while, and only in memory.
"""

import secrets
from typing import NamedTuple

from cachetools import TTLCache

from arena.store.database import Database
from arena.store.links import Holder, session_holder

_MOST, _SECONDS = 5000, 900
_SHORTEST_TICKET = 16


def new_ticket() -> str:
    return secrets.token_hex(20)


class NewLink(NamedTuple):
    token: str
    session: str  # the one that began with it


class NewLinks:
    """For the writer's thread. A ticket is a secret that one copy of a form carries."""

    def __init__(self) -> None:
        self._links: TTLCache[str, NewLink] = TTLCache(_MOST, _SECONDS)

    def add(self, ticket: str, link: NewLink) -> None:
        self._links[link.session] = link
        if len(ticket) >= _SHORTEST_TICKET:
            self._links[ticket] = link

    def find(self, database: Database, key: str) -> tuple[Holder, NewLink] | None:
        """The link of a ticket or of a session, for as long as that session lasts."""
        link = self._links.get(key)
        holder = link and session_holder(database, link.session)
        return (holder, link) if holder and link else None
