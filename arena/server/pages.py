"""The public pages, as the web process sees them: what is shown now, who renders it, and its cached copies.

They have the same paths as on the static site, but that the front page is the ladder's.
"""

import math
import re
import time
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from starlette.staticfiles import StaticFiles

from arena.engine.record import Exported
from arena.errors import ArenaError
from arena.files import resource
from arena.server.answers import Refusal, not_found
from arena.server.cache import Page, PageCache
from arena.server.processes import Executor
from arena.server.renderer import (
    FRONT,
    PATHS,
    PLACES,
    TOURNAMENTS_HELD,
    Edition,
    PageRenderer,
    replay_renderer,
)
from arena.settings.play import read_workers, stored_rules
from arena.site.across import LATEST
from arena.site.choices import shown_tournaments, site_options
from arena.site.paths import ASSETS, Paths, slugs
from arena.site.play_page import playable_games
from arena.site.runtime import find_runtime, runtime_folder
from arena.store.database import Database
from arena.store.ladder import standings_revision
from arena.store.sites import read_site
from arena.store.tables import Tournament

_LOOK_SECONDS = 0.25  # between looks at the database
_MANY_PAGES, _MOST_WARMED = 20, 1000
_MOST_REPLAY_PROCESSES = 4
_ROUTES = ("api", ASSETS, "download", "healthz", "join", "me")
_IN_FOLDER = re.compile(
    r"(?:index|(?!season-)[\w-]+-\d+|bots/[\w-]+)\.html|standings\.(?:json|csv)|games/\d+\.\w+", re.ASCII
)
_SEASON = re.compile(r"season-[\w-]+\.(?:html|csv)", re.ASCII)
# Whatever the pages of the organiser's tournaments depend on, in little space.
_TOURNAMENTS = (
    "SELECT * FROM tournament WHERE id != :ladder",
    "SELECT tournament_id, number, disqualified FROM entrant WHERE tournament_id IN"
    " (SELECT id FROM tournament WHERE id != :ladder) AND disqualified NOT NULL",
    "SELECT tournament_id, revision FROM ladder_standings WHERE tournament_id != :ladder",
    "SELECT id, name FROM author WHERE former_names != '[]'",
    "SELECT tournament_id, withdrawn, named FROM listing WHERE withdrawn OR named != '[]'",
)


class PublicPages:
    """For the event loop's thread, to which `database` belongs."""

    def __init__(self, database: Database, ladder: Tournament, site: Path) -> None:
        """The pages follow the choices that are remembered for the static `site`."""
        self._database, self._site, self.ladder_id = database, site, ladder.id
        self.ladder, (self.ladder_folder,) = ladder.name, slugs([ladder.name])
        self.rules = stored_rules(ladder)
        self.cache, self.assets = PageCache(), StaticFiles()
        self.assets.all_directories = [resource(f"templates/{part}/{ASSETS}") for part in ("site", "server")]
        # The organiser's tournaments have their own process, as reading a large one takes long.
        self._live, self._others = (
            Executor(1, name, PageRenderer, database.path, ladder.id) for name in ("renderer", "tournaments")
        )
        self._replays = Executor(min(_MOST_REPLAY_PROCESSES, read_workers(None)), "replays", replay_renderer)
        self._live.start()
        self._looked_at = -math.inf
        self.refresh()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for executor in (self._live, self._others, self._replays):
            executor.stop()

    def refresh(self) -> None:
        """Bring the ladder's `edition`, which any thread may read, to within a moment of now."""
        if time.monotonic() - self._looked_at > _LOOK_SECONDS:
            self._database.session.expunge_all()  # other processes change these rows
            options = site_options(self._database, read_site(self._database, self._site), hosted=True)
            options = replace(options, playable=playable_games(self.rules, options.runtime))
            self.edition = Edition(standings_revision(self._database, self.ladder), options)
            self._looked_at = time.monotonic()

    def shown(self, database: Database) -> dict[str, int]:
        """The ids of the organiser's tournaments that are public at this moment, by folder."""
        database.session.expunge_all()
        others = [
            it
            for it in shown_tournaments(database, read_site(database, self._site))
            if it.id != self.ladder_id
        ]
        return dict(zip(slugs(each.name for each in others), (each.id for each in others), strict=True))

    def runtime_file(self, name: str) -> Path:
        """A file of the playground's runtime, if the organiser gave a folder."""
        options = self.edition.options
        folder = runtime_folder(options.runtime) if options.playable else None
        if not (folder and (file := find_runtime(folder, self._site).get(name))):
            raise not_found()
        return file

    def is_ours(self, path: str) -> bool:
        """Whether a path has the shape of one that leads somewhere as it stands."""
        folder, _, within = path[1:].partition("/")
        if folder in (*_ROUTES, self.ladder_folder):
            return True
        return bool(_IN_FOLDER.fullmatch(within)) and folder in (LATEST, *self.shown(self._database))

    async def of_ladder(self, path: str) -> Page:
        """A file by its path in the ladder's folder."""
        return await self._page(self._live, self.edition, (), self.ladder_id, path)

    async def place_of(self, bot: str) -> dict[str, Any] | None:
        place: dict[str, Any] | None = (await self.of_ladder(PLACES)).data.get(bot)
        return place

    async def of_tournaments(self, path: str) -> Page:
        """A file by its path on the site. What has been made private goes at once."""
        shown, (folder, _, within) = self.shown(self._database), path.partition("/")
        is_within = folder in (LATEST, *shown) and _IN_FOLDER.fullmatch(within)
        if not (is_within or path == "index.html" or _SEASON.fullmatch(path)):
            raise not_found()
        rows = [
            self._database.sql.execute(query, {"ladder": self.ladder_id}).fetchall() for query in _TOURNAMENTS
        ]
        edition = Edition(hash(repr(rows)), self.edition.options)
        if is_within and folder in shown:
            return await self._page(self._others, edition, (), shown[folder], within)
        return await self._page(self._others, edition, tuple(shown.values()), None, path)

    async def replay(self, record: Exported, **shown: Any) -> bytes:
        """Draw a game. The arguments are those of `hosted_page`."""
        content: bytes = await self._replays.call(record, shown)
        return content

    async def warm_up(self) -> None:
        """Render ahead, a page at a time: after a restart, all readers would queue for the same pages."""
        with suppress(ArenaError, OSError, Refusal):  # a reader will meet it again, and then it is logged
            paths = [FRONT, PLACES, *(await self.of_ladder(PATHS)).data]
            if len(paths) >= _MANY_PAGES:
                self._replays.start()
                for path in paths[:_MOST_WARMED]:
                    await self.of_ladder(path)
            if shown := self.shown(self._database):
                await self.of_tournaments("index.html")
            for folder, id in list(shown.items())[-TOURNAMENTS_HELD:]:
                # A division's page makes the renderer read the games, which all the other pages need.
                division = self._database.session.get_one(Tournament, id).divisions[0]
                await self.of_tournaments(f"{folder}/{Paths.division(division)}")

    async def _page(
        self, executor: Executor, edition: Edition, shown: tuple[int, ...], id: int | None, path: str
    ) -> Page:
        async def render() -> tuple[Hashable, bytes]:
            rendered, content = await executor.call(edition, shown, id, path)
            if content is None:
                raise not_found()
            return rendered, content

        return await self.cache.latest((shown, id, path), edition, render, is_busy=executor.calls > 0)
