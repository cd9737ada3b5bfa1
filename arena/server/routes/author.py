"""An author's own pages. Each starts from the session's author, and no address names another."""

import asyncio
import json
from collections.abc import AsyncIterator, Hashable, Mapping
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import HTMLResponse, StreamingResponse

from arena.entries.pack import packed
from arena.results.exports import export_game
from arena.results.privacy import game_for
from arena.server import overview
from arena.server.answers import Refusal, as_json, attachment, not_found, page, redirect, root_of
from arena.server.competition import Competition, Hosted, SignedIn
from arena.server.routes.api import Number
from arena.server.uploads import receive, store
from arena.site.paths import bot_page
from arena.site.review_page import review_section
from arena.sources.source import Source
from arena.store import ladder
from arena.store.database import Database
from arena.store.games import has_game
from arena.store.links import Holder
from arena.store.tables import Entrant, Tournament
from arena.store.tournaments import find_tournament, read_source
from arena.store.uploads import Review, Upload, ask_for_review, find_upload, wanted_reviews
from arena.store.versions import Version
from arena.store.words import read_words

Optional = Annotated[int | None, Query(ge=0, lt=1 << 62)]

_PAGE_LENGTH = 50
_EXPORTED_AT_ONCE = 20  # games, between which other readers have their turn

router = APIRouter()


@router.get("/me")
async def home(request: Request, competition: Hosted, author: SignedIn) -> Response:
    return await _home(request, competition, author)


@router.post("/me")
async def upload(request: Request, competition: Hosted, author: SignedIn) -> Response:
    code = None
    try:
        async with receive(request, competition, author) as parcel:
            code = parcel.code
            await store(competition, author, parcel)
    except Refusal as refusal:
        if refusal.status == 401:
            raise
        return await _home(request, competition, author, refusal, code)
    return redirect("me")


async def _home(
    request: Request,
    competition: Competition,
    author: Holder,
    refusal: Refusal | None = None,
    code: str | None = None,
) -> Response:
    """After a refusal, the `code` that was typed is shown again."""
    place = await competition.pages.place_of(author.name)

    def render(database: Database) -> Response:
        context = overview.gather(database, competition, author.id, place)
        if code is not None:
            context |= {"code": code, "code_origin": "This is the code that you sent.", "failing": None}
        status, problem = (refusal.status, refusal.message) if refusal else (200, None)
        response = page(request, "server/me.html", status, problem=problem, **context)
        response.headers.update(refusal.headers if refusal else {})
        return response

    def revision(database: Database) -> Hashable:
        return str(place), competition.pages.edition, overview.fingerprint(database, competition, author.id)

    return await (
        competition.reader.read(render) if refusal else competition.own_page(("me", author), revision, render)
    )


def _upload(database: Database, author: Holder, number: int) -> Upload:
    if found := find_upload(database, author.id, number):
        return found
    raise not_found()


@router.get("/me/uploads/{number}")
async def one_upload(request: Request, competition: Hosted, author: SignedIn, number: Number) -> Response:
    found = await competition.reader.read(lambda database: _upload(database, author, number))
    return page(request, "server/upload.html", upload=found)


@router.get("/me/uploads/{number}/game")
async def failed_game(request: Request, competition: Hosted, author: SignedIn, number: Number) -> Response:
    report = await competition.reader.read(lambda database: _upload(database, author, number).report)
    for step in report["steps"] if report else ():
        if record := step["game"]:
            seat, at = record["faults"][0]["seat"], record["faults"][0]["at"]
            crumb = f"Upload {number}", f"../{number}"
            return await _viewer(request, competition, record, crumb, messages=[seat], move=at)
    raise not_found()


@router.get("/me/games")
async def games(request: Request, competition: Hosted, author: SignedIn, before: Optional = None) -> Response:
    def render(database: Database) -> Response:
        found = ladder.games_of(database, competition.pages.ladder, author.name, before, _PAGE_LENGTH + 1)
        has_more = len(found) > _PAGE_LENGTH
        return page(
            request, "server/games.html", author=author, games=found[:_PAGE_LENGTH], has_more=has_more
        )

    def newest(database: Database) -> Hashable:
        return tuple(
            game.id for game in ladder.games_of(database, competition.pages.ladder, author.name, before, 1)
        )

    return await competition.own_page(("games", author, before), newest, render)


@router.get("/me/log")
async def faults_and_output(
    request: Request, competition: Hosted, author: SignedIn, before: Optional = None, version: Optional = None
) -> Response:
    def read(database: Database) -> Response:
        faults = ladder.faults_of(database, competition.pages.ladder, author.name, before, _PAGE_LENGTH + 1)
        output = ladder.output_of(database, competition.pages.ladder, author.name)
        printing = sorted({number for number, _, _ in output}, reverse=True)
        shown = version or next(iter(printing), None)
        return page(
            request,
            "server/log.html",
            faults=faults[:_PAGE_LENGTH],
            has_more=len(faults) > _PAGE_LENGTH,
            printing=printing,
            version=shown,
            output=[(game, text) for number, game, text in output if number == shown],
        )

    return await competition.reader.read(read)


def _own_game(
    database: Database, tournament: Tournament, author: Holder, id: int
) -> tuple[dict[str, Any], int]:
    """The game without its rivals' error texts, and the author's seat in it."""
    if has_game(database, tournament, id):
        record = export_game(database, tournament, id)
        if author.name in record["seats"]:
            seat = record["seats"].index(author.name)
            return game_for(record, [seat]), seat
    raise not_found()


@router.get("/me/replays/{id}.json")
async def game(competition: Hosted, author: SignedIn, id: Number) -> Response:
    def read(database: Database) -> Response:
        return as_json(
            _own_game(database, find_tournament(database, competition.pages.ladder), author, id)[0]
        )

    return await competition.reader.read(read)


@router.get("/me/replays/{id}")
async def replay(request: Request, competition: Hosted, author: SignedIn, id: Number) -> Response:
    def read(database: Database) -> tuple[dict[str, Any], int, Mapping[int, str]]:
        tournament = find_tournament(database, competition.pages.ladder)
        record, seat = _own_game(database, tournament, author, id)
        rows = ladder.versions_of(database, tournament.name, author.name)
        number = next(row.entrant for row in rows if row.version == record["versions"][seat])
        entrant = database.session.get_one(Entrant, (tournament.id, number))
        return record, seat, read_words(database, tournament, entrant, id)

    record, seat, words = await competition.reader.read(read)
    folder = f"../../{competition.pages.ladder_folder}"
    return await _viewer(
        request,
        competition,
        record,
        ("Your games", "../games"),
        notes=words,
        messages=[seat],
        seat=seat,
        links=[bot and f"{folder}/{bot_page(bot)}" for bot in record["seats"]],
        download=f"{id}.json",
    )


async def _viewer(
    request: Request, competition: Competition, record: dict[str, Any], crumb: tuple[str, str], **shown: Any
) -> Response:
    root = root_of(request)
    frame = {"root": root, "options": competition.options, "crumbs": [("My page", f"{root}me"), crumb]}
    return HTMLResponse(await competition.pages.replay(record, **frame, **shown))


@router.get("/me/export.jsonl")
async def export(competition: Hosted, author: SignedIn) -> Response:
    def read(before: int | None, database: Database) -> tuple[str, int]:
        tournament = find_tournament(database, competition.pages.ladder)
        ids = [
            each.id
            for each in ladder.games_of(database, tournament.name, author.name, before, _EXPORTED_AT_ONCE)
        ]
        lines = (
            json.dumps(_own_game(database, tournament, author, id)[0], separators=(",", ":")) for id in ids
        )
        return "".join(f"{line}\n" for line in lines), min(ids, default=0)

    async def pieces() -> AsyncIterator[str]:
        before = None
        while before != 0:
            async with competition.exporting:
                text, before = await competition.reader.read(partial(read, before))
            yield text

    return StreamingResponse(
        pieces(), headers=attachment(f"{author.name}.jsonl"), media_type="application/jsonl"
    )


def _version(database: Database, author: Holder, number: int) -> Version:
    if version := database.session.get(Version, (author.id, number)):
        return version
    raise not_found()


@router.get("/me/versions/{number}/source")
async def source(competition: Hosted, author: SignedIn, number: Number) -> Response:
    def read(database: Database) -> tuple[Source, str]:
        version = _version(database, author, number)
        return read_source(database, version.sha256), version.main

    async with competition.exporting:
        suffix, content = await asyncio.to_thread(packed, *await competition.reader.read(read))
    name = f"{author.name}-{number}{suffix}"
    return Response(content, headers=attachment(name), media_type="application/octet-stream")


@router.post("/me/versions/{number}/review")
async def ask_review(competition: Hosted, author: SignedIn, number: Number) -> Response:
    def write(database: Database) -> None:
        _version(database, author, number)
        rows = ladder.versions_of(database, competition.pages.ladder, author.name)
        if sum(row.games for row in rows if row.version == number) < overview.LEAST_REVIEWED:
            raise Refusal(
                409,
                f"A version is reviewed only once, so it must play {overview.LEAST_REVIEWED} games first.",
            )
        ask_for_review(database, author.id, number)

    await competition.writer.write(write)
    return redirect("review")


@router.get("/me/versions/{number}/review")
async def review(request: Request, competition: Hosted, author: SignedIn, number: Number) -> Response:
    def watch(row: Mapping[str, Any]) -> str:
        return f"../../replays/{row['id']}#move={row['at']}&seat={row['seat']}"

    def read(database: Database) -> Response:
        if not (asked := database.session.get(Review, (author.id, number))):
            raise not_found()
        shown = asked.result and review_section(asked.result, watch)
        ahead = wanted_reviews(database).index((author.id, number)) if asked.result is None else 0
        is_held = asked.result == {}
        return page(request, "server/review.html", version=number, review=shown, ahead=ahead, is_held=is_held)

    return await competition.reader.read(read)
