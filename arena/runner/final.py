"""A final's field: who has reached it from the ladder, and who could still enter."""

import time
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime

from arena.errors import ArenaError, UsageError, suggest
from arena.formats.registry import ladders_of
from arena.observer import Observer
from arena.results.standings import has_rank, load_standings
from arena.runner.ladder import open_ladder
from arena.settings.deadline import in_words, read_deadline
from arena.settings.groups import Climbing, Machine, Rules
from arena.sources.inbox import BOTS_FOLDER, FoundBots
from arena.sources.names import name_key
from arena.store import versions
from arena.store.database import Database, database_path, reading
from arena.store.locks import is_held, lock_of
from arena.store.remembered import recall
from arena.store.tables import Tournament
from arena.store.tallies import ladder_row
from arena.store.tournaments import find_tournament
from arena.text import listed


def ladder_for_final(database: Database, name: str | None) -> Tournament:
    """Find the ladder of that name, or else the only one."""
    ladders = ladders_of(database)
    if not ladders:
        raise ArenaError(f"{database.path} has no ladder. Without one, `arena run --settle 3` plays a final.")
    names = [ladder.name for ladder in ladders]
    if name is None and len(ladders) == 1:
        return ladders[0]
    for ladder in ladders:
        if name_key(ladder.name) == name_key(name or Climbing().name):
            return ladder
    if name is None:
        raise UsageError(f"There are several ladders: {listed(names, 10)}. Name one with --ladder.")
    raise UsageError(f"There is no ladder called {name!r}. {suggest(name, names)}")


def still_open(database: Database) -> Iterator[str]:
    """Yield a sentence for anybody who could still upload a bot, which would then not be in the final."""
    now, deadline = datetime.now(UTC), recall(database, "deadline")
    if not deadline:
        if recall(database, "url"):
            yield "Entries are still open, as the server has no deadline. Later uploads miss the final."
    elif (end := read_deadline(deadline)) > now:
        yield f"Entries are still open, until {in_words(end)}. Later uploads miss the final."
    for author in versions.all_authors(database) if deadline else ():
        is_in = not author.removed and author.disqualified is None
        if author.extension and is_in and (end := read_deadline(author.extension)) > now:
            yield f"Entries are still open for {author.name}, until {in_words(end)}."


def bring_to_rest(name: str, machine: Machine, observer: Observer) -> None:
    """Have the ladder rate every current version: wait for whoever is playing it, or else play it."""
    db, is_said = database_path(machine.db), False
    while True:
        with reading(db) as database:
            ladder = find_tournament(database, name)
            if not is_held(lock_of(db, ladder.id)):
                break
            seated = {(it.author_id, it.version) for it in ladder.entrants if not it.retired}
            current = {(author.id, it.number) for author, it in versions.current_versions(database)}
            if current <= seated and ladder_row(database, ladder).at_rest:
                return
        if not is_said:
            observer.note("Waiting for the ladder to come to rest, as its order decides who is in the top.")
            is_said = True
        time.sleep(1)
    site = ladder.site and db.parent / ladder.site
    with open_ladder(Climbing(name), Rules(), machine, site or None, observer) as runner:
        runner.run()


def finalists(database: Database, ladder: Tournament, top: int | None) -> FoundBots:
    """Each author's last good version, but for the disqualified. With `top`, only the ladder's best."""
    found, out = FoundBots(), {it.author_id for it in ladder.entrants if it.disqualified is not None}
    current = versions.current_versions(database)
    if barred := [it.name for it, _ in current if it.id in out or it.disqualified is not None]:
        found.notes.append(f"Leaving out the disqualified: {listed(barred, 20)}.")
    current = [(author, version) for author, version in current if author.name not in barred]
    if top is not None:
        best = _best(database, ladder, {author.id for author, _ in current}, top)
        current = [(author, version) for author, version in current if author.id in best]
        if len(current) > top:
            found.notes.append(f"The top {top} are {len(current)} bots, as some of them share a rank.")
    for author, version in current:
        entry = versions.version_entry(database, author, version.number)
        found.entries.append(replace(entry, name=author.name, path=BOTS_FOLDER / author.name))
    if len(found.entries) < 2:
        raise ArenaError(
            f"A final needs two authors with a good version, and there are {len(found.entries)}."
        )
    return found


def _best(database: Database, ladder: Tournament, authors: set[int], top: int) -> set[int | None]:
    """The first `top` of those authors in each overall table, and any who share the last rank."""
    standings, best = load_standings(database, ladder), set()
    rated = {bot for bot, rows in standings.rows_of.items() if any(has_rank(row) for _, row in rows)}
    for table in standings.overall:
        ranks = {ladder.entrants[row.bot].author_id: row.rank for row in table.rows if row.bot in rated}
        ranks = {author: rank for author, rank in ranks.items() if author in authors}
        last = max(sorted(ranks.values())[:top], default=0)
        best |= {author for author, rank in ranks.items() if rank <= last}
    return best
