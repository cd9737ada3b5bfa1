"""Whom an author may meet in a match. A rival is a name here: never a path, nor another's old version."""

from typing import NamedTuple

from arena.engine.registry import find_game
from arena.errors import suggest
from arena.server.answers import Refusal
from arena.server.policy import Policy
from arena.sources.house import HOUSE, STAND_IN_BOT
from arena.sources.names import name_key, split_version
from arena.store.database import Database
from arena.store.links import Holder
from arena.store.versions import Version, find_author

_MOST_QUOTED = 80  # characters


class Rival(NamedTuple):
    house: str | None = None
    author_id: int | None = None
    version: int | None = None  # only of the author who asks


def house_rivals(games: list[str]) -> list[str]:
    """The house bots that play any of these card games."""
    built_in = [find_game(game).built_in for game in games]
    return [*(HOUSE if any(built_in) else ["random"]), *([] if all(built_in) else [STAND_IN_BOT])]


def other_authors(database: Database, policy: Policy, author_id: int) -> dict[int, str]:
    """The names of the other authors whose current bot may be met, by id."""
    query = (
        "SELECT id, name FROM author WHERE id != ? AND current NOT NULL AND disqualified IS NULL"
        " AND removed IS NULL AND team_id IS NULL ORDER BY key"
    )
    return {} if policy.house_rivals_only else dict(database.sql.execute(query, (author_id,)))


def find_rival(database: Database, policy: Policy, author: Holder, games: list[str], name: str) -> Rival:
    """Find a house bot, an author's current bot, or a version of one's own: `ada@2`, or just `@2`."""
    name, house = name.strip(), house_rivals(games)
    if not name:
        raise Refusal(400, "Name a rival, in the form's field `rival`.")
    found, number = find_author(database, name), None
    if not (found and found.current) and name_key(name) in (*house, STAND_IN_BOT):
        return Rival(house=name_key(name))
    if not found and (version := split_version(author.name + name if name[0] == "@" else name)):
        found, number = find_author(database, version[0]), version[1]
    if found and found.id == author.id:
        number = found.current if number is None else number
        return Rival(author_id=author.id, version=own_version(database, author, number))
    if policy.house_rivals_only:
        raise Refusal(403, f"Here a rival must be a version of your own, or one of: {', '.join(house)}.")
    others = other_authors(database, policy, author.id)
    if not (found and found.id in others):
        hint = suggest(name[:_MOST_QUOTED], [*house, *others.values()])
        raise Refusal(404, f"There is no rival called {name[:_MOST_QUOTED]!r} on this server. {hint}")
    if number not in (None, found.current):
        raise Refusal(403, f"Of another author's versions, only the current one plays: ask for {found.name}.")
    return Rival(author_id=found.id)


def own_version(database: Database, author: Holder, number: int | None) -> int:
    """Return the number, if the author has that version."""
    if number is None:
        raise Refusal(404, "You have no version yet. Try a draft, against a house bot or another author.")
    if not database.session.get(Version, (author.id, number)):
        raise Refusal(404, f"You have no version {number}.")
    return number
