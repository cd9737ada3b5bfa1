"""Writing the whole site."""

import json
from collections.abc import Sequence
from functools import cache
from hashlib import sha256
from pathlib import Path

from arena.errors import ArenaError
from arena.resources import resource
from arena.site.folder import Draft, check_folder, drafting
from arena.site.options import SiteOptions
from arena.site.paths import ASSETS, slugs
from arena.site.render import render
from arena.site.rules import read_rules
from arena.site.tournament import tournament_files
from arena.site.verdict import verdicts
from arena.store.database import Database, reading
from arena.store.games import count_games
from arena.store.tables import Tournament
from arena.store.tournaments import all_tournaments, find_tournament

_DEFAULTS = SiteOptions()


def publish(
    db: Path, names: Sequence[str], site: Path, *, front: str | None = None, options: SiteOptions = _DEFAULTS
) -> Path:
    """Write the site for those tournaments, or for all but the private.

    Returns the page to open: that of the tournament called `front`, or else the index.
    """
    check_folder(site, db)
    with reading(db) as database:
        _choose(database, names)  # so that a wrong name or database changes nothing on disk
    try:
        # Read only once the site is ours, so that the last to publish has the latest results.
        with drafting(site) as draft, reading(db) as database:
            folders = _write(draft, database, _choose(database, names), options)
    except OSError as error:
        cause = f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}"
        raise ArenaError(f"The site {site} could not be written, and is as it was. {cause}.") from error
    return site / folders.get(front or "", "") / "index.html"


def _choose(database: Database, names: Sequence[str]) -> list[Tournament]:
    named = {find_tournament(database, name).id for name in names}
    return [each for each in all_tournaments(database) if (each.id in named if named else not each.private)]


def _write(
    draft: Draft, database: Database, tournaments: list[Tournament], options: SiteOptions
) -> dict[str, str]:
    """Returns each tournament's folder, by name."""
    names = [tournament.name for tournament in tournaments]
    folders = dict(zip(names, slugs(names), strict=True))
    listed = []
    for tournament in reversed(tournaments):
        folder = folders[tournament.name]
        if not (tournament.finished_at and draft.reuse(folder, _stamp(database, tournament, options))):
            for path, content in tournament_files(database, tournament, options):
                draft.write(f"{folder}/{path}", content)
        listed.append((tournament, folder, verdicts(json.loads(draft.read(f"{folder}/standings.json")))))

    latest = tournaments[-1] if tournaments else None
    draft.write("index.html", render("index.html", root="", options=options, listed=listed))
    draft.write("rules.html", render("rules.html", root="", options=options, rules=read_rules()))
    draft.write("enter.html", render("enter.html", root="", options=options, latest=latest))
    for asset in sorted(resource(f"templates/site/{ASSETS}").glob("[!.]*")):
        draft.write(f"{ASSETS}/{asset.name}", asset.read_bytes())
    return folders


def _stamp(database: Database, tournament: Tournament, options: SiteOptions) -> str:
    """A finished tournament's games never change, so its pages depend on this alone."""
    rows = [row.model_dump(mode="json") for row in (tournament, *tournament.entrants, *tournament.divisions)]
    made_from = [_program_hash(), repr(options), count_games(database, tournament), rows]
    return sha256(json.dumps(made_from, sort_keys=True).encode()).hexdigest()


@cache
def _program_hash() -> str:
    package = Path(__file__).parents[1]
    files = [*package.rglob("*.py"), *resource("templates/site").rglob("*.html")]
    return sha256(b"".join(sorted({sha256(file.read_bytes()).digest() for file in files}))).hexdigest()
