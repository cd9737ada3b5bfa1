"""Taking up the ladder of ./bots."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from arena.entries.bots_folder import refuse_lost_folder
from arena.errors import ArenaError
from arena.formats.base import Venue
from arena.formats.ladder import Ladder
from arena.formats.ladder.setup import ladder_settings, remember_settings, set_up
from arena.observer import QUIET, Observer
from arena.runner.loop import Runner, playing
from arena.settings.groups import Climbing, Machine, Rules
from arena.sources.house import house_name
from arena.sources.inbox import BOTS_FOLDER
from arena.sources.source import Entry, Source
from arena.store.claim import claim
from arena.store.database import Database, database_path, exists, reading, writing
from arena.store.sites import site_key
from arena.store.tournaments import read_source
from arena.workers.confinement import require_sandbox


@contextmanager
def open_ladder(
    asked: Climbing, rules: Rules, machine: Machine, site: Path | None = None, observer: Observer = QUIET
) -> Iterator[Runner]:
    """Find or make the ladder, and hold it for a caller to play."""
    path = database_path(machine.db)
    with reading(path) if exists(path) else nullcontext() as database:
        settings = ladder_settings(database, asked, rules, machine)
        if database:
            refuse_lost_folder(database)
    if not BOTS_FOLDER.is_dir():
        raise ArenaError(f"There is no folder {BOTS_FOLDER.absolute()}. `arena submit` enters a bot in it.")
    for text in settings.notes:
        observer.note(text)
    sandbox = settings.sandbox
    if machine.cluster:
        from arena.workers.cluster import require_dask

        require_dask()
    if not (machine.cluster and sandbox):  # a cluster's workers prove their own
        sandbox = require_sandbox(sandbox, [], observer.note, path, BOTS_FOLDER)

    with writing(path, create=True) as database:
        tournament = set_up(database, asked, settings)
        with claim(database, tournament):
            database.session.expire_all()  # another process may have had it until a moment ago
            remember_settings(database, tournament, asked, settings, site_key(site, path) if site else None)
            sources = _Sources(database, unprotected=settings.sandbox and not sandbox)
            venue = Venue(settings.workers, sandbox, machine.cluster, sources, observer.note)
            with playing(Ladder(database, tournament), venue, observer) as runner:
                yield runner


class _Sources(dict[str, Source]):
    """Holds the sources that are not stored yet, and reads any other from the database."""

    def __init__(self, database: Database, unprotected: bool) -> None:
        self._database, self._unprotected = database, unprotected

    def __getitem__(self, sha256: str) -> Source:
        source = self.get(sha256) or read_source(self._database, sha256)
        if self._unprotected and not (house_name(source) or source.is_wasm):
            # This refuses, and says why.
            require_sandbox(True, [Entry("", source, "", BOTS_FOLDER)], QUIET.note)
            raise ArenaError("The ladder was started without a sandbox. Start it again.")
        return source
