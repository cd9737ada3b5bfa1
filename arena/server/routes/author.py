"""An author's own pages. Each starts from the session's author, and no address names another."""

import asyncio
import re
import sqlite3
from collections.abc import AsyncIterator, Hashable, Mapping
from contextlib import suppress
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import HTMLResponse, StreamingResponse
from sqlalchemy.exc import DBAPIError

from arena.engine.record import MAX_OUTPUT_BYTES
from arena.entries.pack import packed
from arena.errors import ArenaError
from arena.results.exports import export_game
from arena.results.privacy import game_for
from arena.server import overview
from arena.server.answers import (
    Refusal,
    as_json,
    as_lines,
    attachment,
    not_found,
    our_fault,
    page,
    redirect,
    refusal_page,
    root_of,
)
from arena.server.competition import Bearer, Competition, Hosted, SignedIn, not_signed_in
from arena.server.forms import SMALL_FORM_BYTES, read_form, text_in
from arena.server.matches import ask_for_match
from arena.server.new_links import new_ticket
from arena.server.routes.api import Number
from arena.server.seats import seat_pages
from arena.server.uploads import receive, store
from arena.site.review_page import review_section
from arena.sources.source import Source
from arena.store import ladder
from arena.store.database import Database
from arena.store.games import has_game
from arena.store.links import Holder, session_holder
from arena.store.tables import Entrant, Tournament
from arena.store.tournaments import find_tournament, read_source
from arena.store.uploads import MOST_DRAFT_BYTES, Review, Upload, ask_for_review, find_upload, wanted_reviews
from arena.store.versions import Version
from arena.store.words import allowance_is_spent, read_words
from arena.words import MAX_WORDS_BYTES

Optional = Annotated[int | None, Query(ge=0, lt=1 << 62)]

_PAGE_LENGTH = 50
_EXPORTED_AT_ONCE = 20  # games, between which other readers have their turn
_DROPPED = (
    f"[No output is kept from this game: a version keeps its newest {MAX_WORDS_BYTES >> 20} MB."
    " `arena debug` prints it again.]"
)

router = APIRouter()


@router.get("/me")
async def home(request: Request, competition: Hosted, author: SignedIn, version: Optional = None) -> Response:
    """With a `version`, the editor starts from that one."""
    place = await competition.pages.place_of(author.name)

    def render(database: Database) -> Response:
        context = overview.gather(database, competition, author, place, version)
        return page(request, "server/me.html", problem=None, **context)

    def revision(database: Database) -> Hashable:
        return str(place), competition.pages.edition, overview.fingerprint(database, competition, author)

    return _with_ticket(await competition.own_page(("me", author, version), revision, render))


@router.post("/me")
async def send(request: Request, competition: Hosted) -> Response:
    """Take an upload, or a request for a match. After a refusal, the code that was typed is shown again."""
    if not (author := session_holder(competition.tokens, competition.session_of(request))):
        return refusal_page(request, not_signed_in(), await _typed_code(request))
    code, is_match = None, False
    try:
        async with receive(request, competition, author) as parcel:
            code, is_match = parcel.code, bool({"try", "again"} & parcel.fields.keys())
            if is_match:
                await ask_for_match(competition, author, parcel)
            else:
                await store(competition, author, parcel, once=True)
    except Refusal as error:
        refusal = error
    except (ArenaError, OSError, sqlite3.Error, DBAPIError) as error:
        refusal = our_fault(error)
    else:
        return redirect("me#match" if is_match else "me")
    if refusal.status == 401:
        return refusal_page(request, refusal, code)
    place = await competition.pages.place_of(author.name)

    def render(database: Database) -> Response:
        context = overview.gather(database, competition, author, place)
        if code is not None:
            context["editor"] = overview.Editor(code, "This is the code that you sent.", is_saved=False)
        problem = "No match was played." if is_match else "That was not uploaded.", refusal.message
        return page(request, "server/me.html", refusal.status, problem=problem, **context)

    response = _with_ticket(await competition.reader.read(render))
    response.headers.update(refusal.headers)
    return response


async def _typed_code(request: Request) -> str | None:
    """What the editor's form holds, from somebody whose session has ended."""
    with suppress(Refusal):
        async with read_form(request, MOST_DRAFT_BYTES + SMALL_FORM_BYTES) as form:
            return text_in(form, "code") or None
    return None


def _with_ticket(response: Response) -> Response:
    """Give this copy of My page a ticket of its own. No escaped text can hold the blank that it fills."""
    filled = bytes(response.body).replace(
        b'name="ticket" value="', f'name="ticket" value="{new_ticket()}'.encode()
    )
    return HTMLResponse(filled, response.status_code)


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
            return await viewer(request, competition, record, crumb, messages=[seat], move=at)
    raise not_found()


@router.get("/me/games")
async def games(request: Request, competition: Hosted, author: SignedIn, before: Optional = None) -> Response:
    def render(database: Database) -> Response:
        found = ladder.games_of(database, competition.pages.ladder, author.name, before, _PAGE_LENGTH + 1)
        has_more = len(found) > _PAGE_LENGTH
        return page(
            request, "server/games.html", author=author, games=found[:_PAGE_LENGTH], has_more=has_more
        )

    return await competition.own_page(
        ("games", author, before), partial(_newest, competition, author), render
    )


def _newest(competition: Competition, author: Holder, database: Database) -> Hashable:
    """What changes with an author's games, or with the names in them."""
    games = ladder.games_of(database, competition.pages.ladder, author.name, limit=1)
    return tuple(game.id for game in games), competition.pages.edition, overview.field_mark(database)


@router.get("/me/log")
async def faults_and_output(
    request: Request, competition: Hosted, author: SignedIn, before: Optional = None, version: Optional = None
) -> Response:
    def read(database: Database) -> Response:
        faults = ladder.faults_of(database, competition.pages.ladder, author.name, before, _PAGE_LENGTH + 1)
        output = ladder.output_of(database, competition.pages.ladder, author.name)
        printing = sorted({number for number, _, _ in output}, reverse=True)
        shown = version or next(iter(printing), None)
        query = (
            "SELECT total(output_dropped) FROM entrant WHERE tournament_id = ? AND name = ? AND version = ?"
        )
        (dropped,) = database.sql.execute(query, (competition.pages.ladder_id, author.name, shown)).fetchone()
        return page(
            request,
            "server/log.html",
            faults=faults[:_PAGE_LENGTH],
            has_more=len(faults) > _PAGE_LENGTH,
            printing=printing,
            version=shown,
            output=[(game, text) for number, game, text in output if number == shown][::-1],
            dropped=int(dropped),
            kept=MAX_OUTPUT_BYTES,
        )

    return await competition.own_page(
        ("log", author, before, version), partial(_newest, competition, author), read
    )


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


@router.get("/game.html")
async def open_game(request: Request, competition: Hosted, id: str = "") -> Response:
    """Lead to a ladder's game by its id: with their output for those who played it, and else in public."""
    author = session_holder(competition.tokens, competition.session_of(request))
    if not (asked := re.fullmatch(r"[^0-9]*([0-9]{1,18})\s*", id[:100].replace(",", ""))):
        raise Refusal(400, "A game's id is a number, such as 17.")
    pages, number = competition.pages, int(asked[1])
    seats = await competition.reader.read(lambda database: seat_pages(database, pages.ladder_id, number))
    if not seats:
        raise Refusal(404, f"The ladder has no game {number}.")
    is_own = author and any(name == author.name for name, _ in seats)
    return redirect(f"me/replays/{number}" if is_own else f"{pages.ladder_folder}/games/{number}.html")


@router.get("/me/replays/{id}.json")
async def game(competition: Hosted, author: SignedIn, id: Number) -> Response:
    def read(database: Database) -> Response:
        return as_json(
            _own_game(database, find_tournament(database, competition.pages.ladder), author, id)[0]
        )

    return await competition.reader.read(read)


@router.get("/me/replays/{id}")
async def replay(request: Request, competition: Hosted, author: SignedIn, id: Number) -> Response:
    folder = f"../../{competition.pages.ladder_folder}"

    def read(database: Database) -> tuple[dict[str, Any], dict[str, Any]]:
        tournament = find_tournament(database, competition.pages.ladder)
        record, seat = _own_game(database, tournament, author, id)
        return record, {
            "notes": _own_words(database, tournament, author, record, seat),
            "messages": [seat],
            "seat": seat,
            "links": [path and f"{folder}/{path}" for _, path in seat_pages(database, tournament.id, id)],
            "download": f"{id}.json",
        }

    record, shown = await competition.reader.read(read)
    return await viewer(request, competition, record, ("Your games", "../games"), **shown)


def _own_words(
    database: Database, tournament: Tournament, author: Holder, record: dict[str, Any], seat: int
) -> Mapping[int, str]:
    """What the bot printed: as its review or the ladder has kept it, or else a note that it was dropped."""
    version, id = record["versions"][seat], record["id"]
    review = database.session.get(Review, (author.id, version))
    if review and review.result and (words := review.result.get("output", {}).get(str(id))):
        return {int(at): text for at, text in words.items()}
    rows = ladder.versions_of(database, tournament.name, author.name)
    number = next(row.entrant for row in rows if row.version == version)
    entrant = database.session.get_one(Entrant, (tournament.id, number))
    if (kept := read_words(database, tournament, entrant, id)) or not allowance_is_spent(
        database, tournament, entrant
    ):
        return kept
    return {at: _DROPPED for at, move in enumerate(record["moves"]) if move["seat"] == seat}


async def viewer(
    request: Request, competition: Competition, record: dict[str, Any], crumb: tuple[str, str], **shown: Any
) -> Response:
    root = root_of(request)
    frame = {"root": root, "options": competition.options, "crumbs": [("My page", f"{root}me"), crumb]}
    return HTMLResponse(await competition.pages.replay(record, **frame, **shown))


@router.get("/api/games")
async def export_for_programs(competition: Hosted, author: Bearer) -> Response:
    return await export(competition, author)


@router.get("/me/export.jsonl")
async def export(competition: Hosted, author: SignedIn) -> Response:
    def read(before: int | None, database: Database) -> tuple[str, int]:
        tournament = find_tournament(database, competition.pages.ladder)
        ids = [
            each.id
            for each in ladder.games_of(database, tournament.name, author.name, before, _EXPORTED_AT_ONCE)
        ]
        return as_lines(_own_game(database, tournament, author, id)[0] for id in ids), min(ids, default=0)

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
            raise Refusal(409, f"A version must play {overview.LEAST_REVIEWED} games before it is reviewed.")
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
