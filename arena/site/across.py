"""The files of no one tournament: the index, the seasons, `latest/`, the guides and the assets."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from arena.files import resource
from arena.formats.registry import kind_of
from arena.results.season import Summary, add_up, season_csv, seasons_of
from arena.results.writing import BOM
from arena.settings.competition import FILE, as_toml
from arena.site.choices import SiteOptions
from arena.site.folder import Draft
from arena.site.paths import ASSETS, bot_page, season_page
from arena.site.play_page import ENGINE, PAGE, engine_script, play_page
from arena.site.render import render
from arena.site.rules import installed, read_rules
from arena.store.tables import Tournament

LATEST = "latest"


class Listed(NamedTuple):
    tournament: Tournament
    folder: str
    summary: Summary


def shared_files(
    listed: Sequence[Listed], rules: Mapping[str, Any], options: SiteOptions, draft: Draft
) -> Iterator[tuple[str, str | bytes]]:
    """`listed` is oldest first, and the draft already holds their files. `rules` are those to enter by."""
    yield from overview_files(listed, options)
    games = installed([*rules["game"], *(it.game for each in listed for it in each.tournament.divisions)])
    yield "rules.html", render("rules.html", root="", options=options, rules=read_rules(games))
    yield "enter.html", render("enter.html", root="", options=options, played=rules)
    yield str(FILE), as_toml(rules)
    if options.playable:
        yield PAGE, play_page(rules, options)
        yield ENGINE, engine_script()
    for asset in sorted(resource(f"templates/site/{ASSETS}").glob("[!.]*")):
        yield f"{ASSETS}/{asset.name}", asset.read_bytes()
    if LATEST not in [each.folder for each in listed]:
        yield from _latest(listed, options, draft)


def overview_files(listed: Sequence[Listed], options: SiteOptions) -> Iterator[tuple[str, str]]:
    """The seasons, and the index."""
    seasons = list(_season_pages(listed, options))
    for season, path, page in seasons:
        yield path, page
        yield path.removesuffix("html") + "csv", BOM + season_csv(season)
    yield (
        "index.html",
        render("index.html", root="", options=options, listed=listed[::-1], seasons=seasons[::-1]),
    )


def _season_pages(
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
    newest = newest_of(listed)
    paths = (
        [path for path in draft.files if path.startswith(f"{newest.folder}/")] if newest else ["/index.html"]
    )
    for path in paths:
        within = path.partition("/")[2]
        if within.startswith("standings."):
            yield f"{LATEST}/{within}", draft.read(path)
        elif not within.startswith("games/"):
            yield f"{LATEST}/{within}", forward(within, newest, options)
    # A bot that missed the newest tournament keeps its address, which leads to the last that it entered.
    last = {bot_page(bot): each for each in sorted(listed, key=_recency) for bot in each.summary.with_pages}
    for within, each in sorted(last.items()):
        if each is not newest:
            yield f"{LATEST}/{within}", forward(within, each, options)


def forward(path: str, newest: Listed | None, options: SiteOptions) -> str:
    """Render the page in `latest/` that leads on to that path of the newest tournament."""
    target, name = (f"{newest.folder}/{path}", newest.tournament.name) if newest else (path, options.title)
    return render(
        "forward.html", root="../" * (1 + path.count("/")), options=options, target=target, name=name
    )


def newest_of(listed: Sequence[Listed]) -> Listed | None:
    return max(reversed(listed), key=_recency, default=None)


def _recency(listed: Listed) -> tuple[bool, bool, float]:
    """A tournament that is still being played is the newest result only if no other has one."""
    it = listed.tournament
    has_result = bool(it.finished_at) or (kind_of(it).never_ends and it.games_played > 0)
    return has_result, it.games_played > 0, (it.finished_at or it.created_at).timestamp()
