"""Rendering public pages and replays, in processes of their own.

A large table takes a tenth of a second or more. In the web process, every other request would wait.
"""

import json
import time
from collections.abc import Callable, Hashable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from cachetools import LRUCache

from arena.engine.record import Exported
from arena.formats.ladder.standings import LadderState
from arena.results.places import verdict
from arena.results.season import Summary
from arena.site.across import LATEST, Listed, forward, newest_of, overview_files
from arena.site.choices import SiteOptions
from arena.site.ladder import LadderPages, pages_of
from arena.site.paths import bot_page, slugs
from arena.site.publishing import stamp
from arena.site.tournament import Pages
from arena.site.viewer import hosted_page
from arena.store.database import explaining, reading
from arena.store.tables import Tournament

FRONT = ""  # the ladder's index, as the server's front page
PLACES = "places"  # by bot: its version, overall rank and more, as JSON
PATHS = "paths"  # of the divisions' and bots' pages, as JSON

TOURNAMENTS_HELD = 8
_LIVE_SECONDS = 3  # between a browser's looks
_READING_SHARE = 0.1  # the most of the time that goes on reading a tournament anew


class Edition(NamedTuple):
    """All that some pages depend on."""

    revision: Hashable
    options: SiteOptions


@dataclass
class _Held:
    """A tournament that has been read."""

    pages: Pages
    edition: Edition
    stamp: str
    keep_until: float


class PageRenderer:
    """Answers with a file's text, or None if there is no such file, and with the edition that it shows."""

    def __init__(self, db: Path, ladder: int) -> None:
        self._stack, self._ladder = ExitStack(), ladder
        self._database = self._stack.enter_context(reading(db))
        self._database.sql.rollback()
        self._held: LRUCache[int, _Held] = LRUCache(TOURNAMENTS_HELD)
        self._summaries: dict[int, tuple[str, Summary]] = {}  # each with its stamp

    def __call__(
        self, edition: Edition, shown: Sequence[int], id: int | None, path: str
    ) -> tuple[Edition, bytes | None]:
        """The path is within the folder of the tournament with that `id`, or else above those `shown`."""
        sql = self._database.sql
        with explaining(self._database.path):
            sql.execute("BEGIN")
            try:
                if id is None:
                    text = self._across(edition, shown, path)
                else:
                    held = self._read(id, edition)
                    edition, text = held.edition, self._within(held.pages, path)
            finally:
                sql.rollback()  # a reader that stays in a transaction makes the database's log grow
        return edition, None if text is None else text.encode()

    def _read(self, id: int, edition: Edition, may_lag: bool = True) -> _Held:
        database, held, started = self._database, self._held.get(id), time.process_time()
        may_lag = bool(may_lag and held and held.edition.options == edition.options)
        if held and (held.edition == edition or (may_lag and time.monotonic() < held.keep_until)):
            return held
        database.session.expire_all()  # other processes change these rows
        tournament = database.session.get_one(Tournament, id)
        made_from = "" if id == self._ladder else stamp(database, tournament, edition.options)
        pages: Pages
        if id == self._ladder:
            pages = LadderPages.as_stored(database, tournament, edition.options, live=_LIVE_SECONDS)
        else:
            pages = (
                held.pages
                if held and held.stamp == made_from
                else pages_of(database, tournament, edition.options)
            )
        keep_until = time.monotonic() + (time.process_time() - started) / _READING_SHARE
        self._held[id] = _Held(pages, edition, made_from, keep_until)
        return self._held[id]

    def _within(self, pages: Pages, path: str) -> str | None:
        if path == PLACES:
            return json.dumps(places_on_ladder(pages))
        if path == PATHS:
            return json.dumps(list(pages.page_paths))
        if path == FRONT:
            return pages.at("index.html", root="", up=f"{slugs([pages.standings.tournament.name])[0]}/")
        return pages.at(path)

    def _across(self, edition: Edition, shown: Sequence[int], path: str) -> str | None:
        self._database.session.expire_all()
        tournaments = [self._database.session.get_one(Tournament, id) for id in shown]
        folders = slugs(each.name for each in tournaments)
        listed = [
            Listed(it, folder, self._summary(it, edition))
            for it, folder in zip(tournaments, folders, strict=True)
        ]
        folder, _, within = path.partition("/")
        if folder != LATEST:
            return dict(overview_files(listed, edition.options)).get(path)
        if within.startswith("bots/"):  # a bot may have missed the newest tournament
            listed = [it for it in listed if within in map(bot_page, it.summary.with_pages)]
        newest = newest_of(listed)
        pages = newest and self._read(newest.tournament.id, edition, may_lag=False).pages
        if pages and within.startswith("standings."):
            return pages.at(within)
        return (
            forward(within, newest, edition.options)
            if within == "index.html" or (pages and within in pages.page_paths)
            else None
        )

    def _summary(self, tournament: Tournament, edition: Edition) -> Summary:
        made_from, id = stamp(self._database, tournament, edition.options), tournament.id
        if id not in self._summaries or self._summaries[id][0] != made_from:
            self._summaries[id] = (
                made_from,
                Summary.of(self._read(id, edition, may_lag=False).pages.standings),
            )
        return self._summaries[id][1]


def places_on_ladder(pages: Pages) -> dict[str, dict[str, Any]]:
    """Each bot's overall place on a ladder, or else its place in the one card game that it plays."""
    standings, detail = pages.standings, pages.standings.detail
    assert isinstance(detail, LadderState)
    found = {
        row.bot: (table, row) for table in (*standings.by_game, *standings.overall) for row in table.rows
    }
    return {
        standings.names[bot]: {
            "version": detail.versions[bot],
            "provisional": detail.is_doubtful(None, bot),
            "rank": row.rank,
            "of": len(table.rows),
            "game": table.game,
            "verdict": verdict(row, standings.names),
        }
        for bot, (table, row) in found.items()
    }


def replay_renderer() -> Callable[[Exported, dict[str, Any]], bytes]:
    """It is handed each game, with the arguments of `hosted_page`, and never opens the database."""
    return lambda record, shown: hosted_page(record, **shown).encode()
