"""The routes that need no sign-in. They come last, as a tournament may have any name."""

import re
from collections.abc import Hashable
from datetime import UTC, datetime
from functools import cache, partial
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse, HTMLResponse

from arena.results.exports import export_game
from arena.results.privacy import Privacy
from arena.sandbox.libraries import installed_packages
from arena.server.answers import as_json, not_found, page, redirect
from arena.server.cache import Page
from arena.server.competition import Hosted
from arena.server.guard import playground_policy
from arena.server.renderer import FRONT
from arena.server.seats import seat_pages
from arena.settings.competition import FILE, as_toml
from arena.settings.play import stored_rules
from arena.site.play_page import ENGINE, PAGE, engine_script, play_page
from arena.site.reference import read_reference
from arena.site.rules import installed, read_rules
from arena.site.runtime import COPY, runtime_address
from arena.sources.unpack import MAX_FILES, MAX_FOLDERS, MAX_MEGABYTES
from arena.store.database import Database
from arena.store.tables import Tournament
from arena.store.tournaments import find_tournament

PAGE_SUFFIXES = (".html", ".json", ".csv")

router = APIRouter()

_packages = cache(installed_packages)
_rules, _reference = cache(read_rules), cache(read_reference)


@cache
def _engine() -> Page:
    return Page(None, engine_script().encode(), 0, 0)


@router.get("/")
@router.get("/index.html")
async def front(request: Request, competition: Hosted) -> Response:
    return (await competition.pages.of_ladder(FRONT)).answer(request)


@router.get(f"/{PAGE}")
async def playground(competition: Hosted) -> Response:
    options = competition.options
    if not options.playable:
        raise not_found()
    policy = playground_policy(runtime_address(options.runtime))
    return HTMLResponse(
        play_page(competition.pages.rules, options), headers={"Content-Security-Policy": policy}
    )


@router.get(f"/{ENGINE}")
async def engine(request: Request) -> Response:
    response = _engine().answer(request)
    response.headers["Content-Type"] = "text/javascript"
    return response


@router.get(f"/{COPY}/{{name}}")
async def runtime(request: Request, competition: Hosted, name: str) -> Response:
    file = competition.pages.runtime_file(name)
    response = competition.pages.assets.file_response(file, file.stat(), request.scope)
    response.headers["Cache-Control"] = "no-cache"
    return response


@router.get("/assets/{name}")
async def asset(request: Request, competition: Hosted, name: str) -> Response:
    if not re.fullmatch(r"[\w-]+\.\w+", name, re.ASCII):
        raise not_found()
    response = await competition.pages.assets.get_response(name, request.scope)
    response.headers["Cache-Control"] = "no-cache"
    return response


@router.get("/rules.html")
async def rules(request: Request, competition: Hosted) -> Response:
    def read(database: Database) -> Response:
        pages = competition.pages
        shown = (
            database.session.get_one(Tournament, id)
            for id in (pages.ladder_id, *pages.shown(database).values())
        )
        games = installed(division.game for tournament in shown for division in tournament.divisions)
        return page(request, "rules.html", rules=_rules(games))

    return await competition.reader.read(read)


@router.get("/reference.html")
async def reference(request: Request, competition: Hosted) -> Response:
    return page(request, "rules.html", rules=_reference(installed(competition.pages.rules["game"])))


@router.get("/enter.html")
async def how_to_enter(request: Request, competition: Hosted) -> Response:
    def read(database: Database) -> Response:
        return page(
            request,
            "server/enter.html",
            played=stored_rules(find_tournament(database, competition.pages.ladder)),
            base=competition.base(request),
            closed=competition.policy.why_closed(datetime.now(UTC)),
            packages=_packages(),
            megabytes=MAX_MEGABYTES,
            files=MAX_FILES,
            folders=MAX_FOLDERS,
        )

    return await competition.reader.read(read)


@router.get(f"/{FILE}")
async def rules_file(competition: Hosted) -> Response:
    ladder = competition.pages.ladder
    rules = await competition.reader.read(lambda database: stored_rules(find_tournament(database, ladder)))
    return Response(as_toml(rules), media_type="application/toml")


@router.get("/tournaments.html")
async def tournaments(request: Request, competition: Hosted) -> Response:
    return (await competition.pages.of_tournaments("index.html")).answer(request)


@router.get("/download/{name}.whl")
async def wheel(competition: Hosted, name: str) -> Response:
    offered = competition.policy.wheel
    if not (offered and offered.stem == name and offered.is_file()):
        raise not_found()
    return FileResponse(offered, media_type="application/zip", filename=offered.name)


@router.get("/{folder}/games/{name}")
async def game(request: Request, competition: Hosted, folder: str, name: str) -> Response:
    pages = competition.pages
    if not (asked := re.fullmatch(r"([1-9][0-9]{0,17})\.(html|json)", name)):
        raise not_found()
    id, suffix, options = int(asked[1]), asked[2], competition.options
    seats: list[tuple[str | None, str | None]] = []  # a bot may have been renamed, or have left

    def read(database: Database, unless_drawn: bool) -> tuple[Hashable, dict[str, Any] | None]:
        """The page's key and the game, in one turn at the database, as all readers queue for it."""
        number = pages.ladder_id if folder == pages.ladder_folder else pages.shown(database).get(folder)
        tournament = database.session.get_one(Tournament, number) if number else None
        if not (tournament and (privacy := Privacy(database, tournament)).may_show(id)):
            raise not_found()
        seats[:] = seat_pages(database, tournament.id, id)
        key = "game", number, id, options, *seats
        is_drawn = unless_drawn and key in pages.cache
        return key, None if is_drawn else privacy.game(export_game(database, tournament, id))

    async def draw() -> tuple[Hashable, bytes]:
        record = found or (await competition.reader.read(partial(read, unless_drawn=False)))[1]
        assert record
        links = [path and f"../{path}" for _, path in seats]
        frame = {"root": "../../", "options": options, "crumbs": [(record["tournament"], "../index.html")]}
        return None, await pages.replay(record, **frame, links=links, download=f"{id}.json")

    key, found = await competition.reader.read(partial(read, unless_drawn=suffix == "html"))
    return (
        as_json(found) if suffix == "json" else HTMLResponse((await pages.cache.get(key, None, draw)).content)
    )


@router.get("/{path:path}")
async def file(request: Request, competition: Hosted, path: str) -> Response:
    pages = competition.pages
    folder, slash, inside = path.partition("/")
    if not slash and pages.is_ours(f"/{folder}/index.html") and re.fullmatch(r"[\w-]+", folder, re.ASCII):
        return redirect(f"{folder}/index.html")
    if slash and not inside:
        inside = "index.html"
    if folder == pages.ladder_folder and inside.endswith(PAGE_SUFFIXES):
        return (await pages.of_ladder(inside)).answer(request, inside)
    return (await pages.of_tournaments(f"{folder}{slash}{inside}")).answer(request, path)
