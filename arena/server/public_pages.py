"""What anybody may read: the live ladder, the guides and the organiser's tournaments."""

import json
import re
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from arena.resources import resource
from arena.server.answers import PublicFile, Refusal, not_found
from arena.server.lanes import Lane
from arena.server.places import Places
from arena.site.ladder import LadderPages
from arena.site.memory import shown_tournaments, site_options
from arena.site.options import SiteOptions
from arena.site.paths import ASSETS, slugs
from arena.store.database import Database
from arena.store.ladder import standings_revision, stored_standings
from arena.store.sites import read_site
from arena.store.tournaments import find_tournament

_FRESH_SECONDS = 1.0
_LIVE_SECONDS = 3  # between a browser's looks
_MIRRORED = re.compile(r"[a-z0-9_-]{1,200}(/[a-z0-9_-]{1,200}){0,2}\.(html|json|csv)")
_ROUTES = ("api", ASSETS, "download", "healthz", "join", "me")


@dataclass
class _Edition:
    """The ladder at one revision. Each page is rendered when it is first asked for."""

    key: tuple[int, SiteOptions]
    standings: dict[str, Any]
    pages: LadderPages
    files: dict[str, PublicFile]


class PublicPages:
    """Pages have the same paths as on the static site, but that the front page is the ladder's."""

    def __init__(self, places: Places, reader: Lane, database: Database) -> None:
        self._places, self._reader = places, reader
        self.ladder = places.ladder
        (self.ladder_folder,) = slugs([places.ladder])
        self.options = self._read_options(database)
        self.assets = {
            file.name: PublicFile(file.name, file.read_bytes())
            for part in ("site", "server")
            for file in resource(f"templates/{part}/{ASSETS}").glob("[!.]*")
        }
        self._edition: _Edition | None = None
        self._looked_at = -_FRESH_SECONDS

    def is_ours(self, path: str) -> bool:
        """Whether a path leads somewhere as it stands."""
        folder = path[1:].partition("/")[0]
        is_game = re.fullmatch(r"/[^/]+/games/\d+\.\w+", path) and self._mirrored(f"{folder}/index.html")
        return folder in (*_ROUTES, self.ladder_folder) or bool(is_game or self._mirrored(path[1:]))

    def refresh(self, database: Database) -> _Edition:
        """In the reader's thread. It looks at the database at most once a second."""
        if self._edition and not self._is_stale():
            return self._edition
        self.options = self._read_options(database)
        key = standings_revision(database, self.ladder), self.options
        if not (self._edition and self._edition.key == key):
            snapshot = stored_standings(database, self.ladder)
            if snapshot is None:
                raise Refusal(503, "The ladder is just starting.", {"Retry-After": "2"})
            ladder = find_tournament(database, self.ladder)
            pages = LadderPages.as_stored(database, ladder, self.options, snapshot.text, live=_LIVE_SECONDS)
            files = {"standings.json": PublicFile("standings.json", snapshot.text + "\n")}
            self._edition = _Edition(key, json.loads(snapshot.text), pages, files)
        self._looked_at = time.monotonic()
        return self._edition

    def _read_options(self, database: Database) -> SiteOptions:
        return replace(site_options(read_site(database, self._places.site)), hosted=True)

    def _is_stale(self) -> bool:
        return time.monotonic() - self._looked_at > _FRESH_SECONDS

    async def ladder_file(self, path: str) -> PublicFile:
        """By its path in the ladder's folder. The empty path is the server's front page."""

        def render(database: Database) -> PublicFile:
            edition = self.refresh(database)
            if path not in edition.files:
                links = {} if path else {"root": "", "up": f"{self.ladder_folder}/"}
                text = edition.pages.at(path or "index.html", **links)
                if text is None:
                    raise not_found()
                edition.files[path] = PublicFile(path or "index.html", text)
            return edition.files[path]

        if self._edition and not self._is_stale() and (file := self._edition.files.get(path)):
            return file
        return await self._reader.read(render)

    def shown(self, database: Database) -> dict[str, int]:
        """The ids of the tournaments that are public at this moment, by folder."""
        tournaments = shown_tournaments(database, read_site(database, self._places.site))
        others = [each for each in tournaments if each.name != self.ladder]
        return dict(zip(slugs(each.name for each in others), (each.id for each in others), strict=True))

    async def mirrored_file(self, path: str) -> PublicFile:
        """A file of the site that the checker writes."""

        def read(database: Database) -> PublicFile:
            folder, slash, _ = path.partition("/")
            is_shown = folder in self.shown(database)
            # The files follow the database within seconds, but what is made private goes at once.
            if slash and not is_shown and folder != "latest":
                raise not_found()
            if file := self._mirrored(path):
                return PublicFile(path, file.read_bytes())
            if path == "index.html" or (is_shown and path == f"{folder}/index.html"):
                raise Refusal(503, "This page is still being written.", {"Retry-After": "5"})
            raise not_found()

        return await self._reader.read(read)

    def _mirrored(self, path: str) -> Path | None:
        file = self._places.mirror / path
        return file if _MIRRORED.fullmatch(path) and file.is_file() else None
