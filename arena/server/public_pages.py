"""Public files: the assets, and the organiser's tournaments. The ladder's pages are in `live`."""

import re
from pathlib import Path

from arena.resources import resource
from arena.server.answers import PublicFile, Refusal, not_found
from arena.server.lanes import Lane
from arena.server.places import Places
from arena.site.memory import shown_tournaments
from arena.site.paths import ASSETS, slugs
from arena.store.database import Database
from arena.store.sites import read_site

_MIRRORED = re.compile(r"[a-z0-9_-]{1,200}(/[a-z0-9_-]{1,200}){0,2}\.(html|json|csv)")
_ROUTES = ("api", ASSETS, "download", "healthz", "join", "me")


class PublicPages:
    """Pages have the same paths as on the static site, but that the front page is the ladder's."""

    def __init__(self, places: Places, reader: Lane) -> None:
        self._places, self._reader = places, reader
        self.ladder = places.ladder
        (self.ladder_folder,) = slugs([places.ladder])
        self.assets = {
            file.name: PublicFile(file.name, file.read_bytes())
            for part in ("site", "server")
            for file in resource(f"templates/{part}/{ASSETS}").glob("[!.]*")
        }

    def is_ours(self, path: str) -> bool:
        """Whether a path leads somewhere as it stands."""
        folder = path[1:].partition("/")[0]
        is_game = re.fullmatch(r"/[^/]+/games/\d+\.\w+", path) and self._mirrored(f"{folder}/index.html")
        return folder in (*_ROUTES, self.ladder_folder) or bool(is_game or self._mirrored(path[1:]))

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
