"""Looking after stored tournaments."""

from typing import Any

from arena.errors import UsageError
from arena.results.season import find_season
from arena.sources.names import name_key
from arena.store import tournaments as stored
from arena.store.database import DatabasePath, database_path, exists, reading, writing
from arena.store.sites import RetiredName
from arena.store.tables import Tournament
from arena.store.versions import find_author

_MAX_REASON_CHARS = 1000


def list_tournaments(*, db: DatabasePath = None) -> list[dict[str, Any]]:
    """Return each tournament's name, kind and progress, oldest first, as `arena list --json` does.

    Args:
        db: The database. By default, `$ARENA_DB` or `results/arena.db`, which need not exist.

    Raises:
        ArenaError: The database that was named is missing, or cannot be read.
    """
    if not (db or exists(database_path())):
        return []
    with reading(db) as database:
        return [_described(tournament) for tournament in stored.all_tournaments(database)]


def delete_tournament(name: str, *, dry_run: bool | None = False, db: DatabasePath = None) -> dict[str, Any]:
    """Remove a tournament and its games for good, and return its row of `list_tournaments`.

    Authors' versions stay. The site keeps its pages until it is next published.

    Args:
        name: The tournament.
        dry_run: Only return what would be removed.
        db: The database. By default, `$ARENA_DB` or `results/arena.db`.

    Raises:
        ArenaError: There is no such database or tournament, or another process is playing it.
    """
    if not isinstance(name, str):
        raise UsageError(f"Name the tournament to delete, not {name!r}.")
    with (reading if dry_run else writing)(db) as database:
        tournament = stored.find_tournament(database, name)
        described = _described(tournament)
        if not dry_run:
            with database.transaction():
                database.session.merge(RetiredName(name=name_key(tournament.name)))
            stored.delete_tournament(database, tournament)
    return described


def disqualify(
    bot: str,
    name: str | None = None,
    *,
    season: str | None = None,
    reason: str | None = None,
    undo: bool | None = False,
    db: DatabasePath = None,
) -> dict[str, Any]:
    """Take a bot out of the standings, which are then fitted without it. Nothing is deleted.

    Returns `bot`, `disqualified`, `reason`, and the `tournaments` that it applies to. The site says so once
    it is next published.

    Args:
        bot: The bot's name. In a ladder this takes out every version, and those to come.
        name: The tournament. By default, the latest.
        season: Every tournament of this season so far, in place of one.
        reason: Why, for the site to show.
        undo: Put the bot back.
        db: The database. By default, `$ARENA_DB` or `results/arena.db`.

    Raises:
        ArenaError: There is no such tournament, season or bot; the bot is a gauntlet's reference; or it is
            not disqualified, and `undo` was asked for.
    """
    if season is not None and name is not None:
        raise UsageError("Name a tournament or a --season, and not both.")
    if undo and reason is not None:
        raise UsageError("--undo takes no --reason.")
    if reason and len(reason) > _MAX_REASON_CHARS:
        raise UsageError(f"A reason may have {_MAX_REASON_CHARS:,} characters, not {len(reason):,}.")
    mark = None if undo else (reason or "").strip().encode(errors="replace").decode()
    with writing(db) as database, database.transaction():
        if season is None:
            chosen = [stored.find_tournament(database, name)]
        else:
            _, members = find_season(stored.all_tournaments(database), season)
            chosen = [each for each in members if name_key(bot) in map(name_key, each.names)] or members[-1:]
        changed = []
        for tournament in chosen:
            found = stored.find_entrant(tournament, bot)
            if found.reference:
                raise UsageError(
                    f"{found.name} is a reference bot of {tournament.name!r}: every grade rests on it."
                )
            if undo and found.disqualified is None:
                continue
            for entrant in tournament.entrants:
                if name_key(entrant.name) == name_key(found.name):
                    entrant.disqualified = mark
            if tournament.is_ladder and (author := find_author(database, found.name)):
                author.disqualified = mark
            changed.append(tournament.name)
        if not changed:
            raise UsageError(f"{found.name} is not disqualified from {season or chosen[0].name!r}.")
        return {"bot": found.name, "disqualified": not undo, "reason": mark or None, "tournaments": changed}


def _described(tournament: Tournament) -> dict[str, Any]:
    return {
        "tournament": tournament.name,
        "started": tournament.created_at.isoformat(timespec="seconds"),
        "format": tournament.format,
        "status": tournament.status,
        "bots": len({entrant.name for entrant in tournament.entrants if not entrant.excluded}),
        "games": tournament.games,
        "games_played": tournament.games_played,
        "season": tournament.season,
        "practice": tournament.practice,
        "private": tournament.private,
        "sandbox": tournament.sandbox,
    }
