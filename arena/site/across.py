"""The files of no one tournament: the index, the seasons, `latest/`, the guides and the assets."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from arena.resources import resource
from arena.results.season import Summary, add_up, season_csv, seasons_of
from arena.results.writing import BOM
from arena.site.folder import Draft
from arena.site.options import SiteOptions
from arena.site.paths import ASSETS, season_page
from arena.site.render import render
from arena.site.rules import read_rules
from arena.store.tables import Tournament

_LATEST = "latest"


class Listed(NamedTuple):
    tournament: Tournament
    folder: str
    summary: Summary


def shared_files(
    listed: Sequence[Listed], options: SiteOptions, draft: Draft
) -> Iterator[tuple[str, str | bytes]]:
    """`listed` is oldest first, and the draft already holds those tournaments' files."""
    seasons = list(season_pages(listed, options))
    for season, path, page in seasons:
        yield path, page
        yield path.removesuffix("html") + "csv", BOM + season_csv(season)
    yield (
        "index.html",
        render("index.html", root="", options=options, listed=listed[::-1], seasons=seasons[::-1]),
    )
    yield "rules.html", render("rules.html", root="", options=options, rules=read_rules())
    yield (
        "enter.html",
        render("enter.html", root="", options=options, latest=listed[-1].tournament if listed else None),
    )
    for asset in sorted(resource(f"templates/site/{ASSETS}").glob("[!.]*")):
        yield f"{ASSETS}/{asset.name}", asset.read_bytes()
    if _LATEST not in [each.folder for each in listed]:
        yield from _latest(listed, options, draft)


def season_pages(
    listed: Sequence[Listed], options: SiteOptions
) -> Iterator[tuple[dict[str, object], str, str]]:
    """Each season's JSON, its page's path, and the page. Only what the site holds is counted."""
    by_id = {each.tournament.id: each for each in listed}
    for label, tournaments in seasons_of(each.tournament for each in listed).items():
        members = [by_id[tournament.id] for tournament in tournaments]
        season, path = add_up(label, [each.summary for each in members], options.best), season_page(label)
        folders = {each.tournament.name: each.folder for each in members}
        yield (
            season,
            path,
            render("season.html", root="", options=options, season=season, folders=folders, path=path),
        )


def _latest(
    listed: Sequence[Listed], options: SiteOptions, draft: Draft
) -> Iterator[tuple[str, str | bytes]]:
    """Forwarding pages, and copies of the downloads, as a static host cannot redirect."""

    def forward(path: str, target: str, name: str) -> tuple[str, str]:
        root = "../" * (1 + path.count("/"))
        return f"{_LATEST}/{path}", render(
            "forward.html", root=root, options=options, target=target, name=name
        )

    if not listed:
        yield forward("index.html", "index.html", options.title)
        return
    newest = max(reversed(listed), key=_recency)
    for path in [path for path in draft.files if path.startswith(f"{newest.folder}/")]:
        within = path.partition("/")[2]
        if within.startswith("standings."):
            yield f"{_LATEST}/{within}", draft.read(path)
        elif not within.startswith("games/"):
            yield forward(within, path, newest.tournament.name)


def _recency(listed: Listed) -> tuple[bool, bool, float]:
    """A tournament that is still being played is the newest result only if no other has one."""
    it = listed.tournament
    has_result = bool(it.finished_at) or (it.is_ladder and it.games_played > 0)
    return has_result, it.games_played > 0, (it.finished_at or it.created_at).timestamp()
