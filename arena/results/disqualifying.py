"""Taking a bot out of the standings, and putting it back."""

from typing import Any

from arena.entries.authors import find_person
from arena.errors import UsageError
from arena.formats.registry import kind_of
from arena.results.season import find_season
from arena.sources.names import name_key
from arena.store.database import Database
from arena.store.tables import Tournament
from arena.store.tournaments import all_tournaments, find_entrant, find_tournament
from arena.store.versions import Author, author_by_id, owner_of

_MAX_REASON_CHARS = 1000


def set_disqualified(
    database: Database, bot: str, name: str | None, season: str | None, reason: str | None
) -> dict[str, Any]:
    """Mark the bot in a tournament or a season, within a transaction. A `reason` of None puts it back."""
    if reason and len(reason) > _MAX_REASON_CHARS:
        raise UsageError(f"A reason may have {_MAX_REASON_CHARS:,} characters, not {len(reason):,}.")
    mark = reason and reason.strip().encode(errors="replace").decode()
    is_bot = any(name_key(bot) in map(name_key, each.names) for each in all_tournaments(database))
    person = None if is_bot else find_person(database, bot)

    def name_in(tournament: Tournament) -> str:
        return _bot_of(database, person, tournament) if person else bot

    if season is None:
        chosen = [find_tournament(database, name)]
    else:
        _, members = find_season(all_tournaments(database), season)
        chosen = [each for each in members if name_key(name_in(each)) in map(name_key, each.names)]
        chosen = chosen or members[-1:]
    changed = []
    for tournament in chosen:
        found = find_entrant(tournament, name_in(tournament))
        if found.reference:
            raise UsageError(
                f"{found.name} is a reference bot of {tournament.name!r}: every grade rests on it."
            )
        if mark is None and found.disqualified is None:
            continue
        for entrant in tournament.entrants:
            if name_key(entrant.name) == name_key(found.name):
                entrant.disqualified = mark
        if kind_of(tournament).never_ends and found.author_id:
            author_by_id(database, found.author_id).disqualified = mark
        changed.append(tournament.name)
    if not changed:
        raise UsageError(f"{found.name} is not disqualified from {season or chosen[0].name!r}.")
    return {
        "bot": found.name,
        "disqualified": mark is not None,
        "reason": mark or None,
        "tournaments": changed,
    }


def _bot_of(database: Database, person: Author, tournament: Tournament) -> str:
    """The name of the bot that a person was behind there, which may not be their present team's."""
    held = () if kind_of(tournament).never_ends else (it for it in tournament.entrants if not it.retired)
    return next((it.name for it in held if person.id in it.members), owner_of(database, person).name)
