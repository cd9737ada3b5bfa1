"""An author's unrated matches, for programs and for browsers. A browser asks for one at `POST /me`."""

from typing import Any

from fastapi import APIRouter, Request, Response

from arena.server import overview
from arena.server.answers import Refusal, as_json, as_lines, page
from arena.server.competition import Bearer, Competition, Hosted, SignedIn
from arena.server.matches import ask_for_match, find_match, games_of_match, match_dict
from arena.server.routes.api import Number
from arena.server.routes.author import viewer
from arena.server.uploads import receive
from arena.store.database import Database
from arena.store.links import Holder

router = APIRouter()


@router.post("/api/matches")
async def ask(request: Request, competition: Hosted, author: Bearer) -> Response:
    if problem := competition.policy.why_no_matches():
        raise Refusal(403, problem)
    async with receive(request, competition, author) as parcel:
        match = await ask_for_match(competition, author, parcel)
    return as_json({"match": match.number}, 202)


@router.get("/api/matches/{number}")
async def result(competition: Hosted, author: Bearer, number: Number) -> Response:
    return as_json(await competition.reader.read(lambda it: match_dict(it, find_match(it, author, number))))


@router.get("/api/matches/{number}/games")
async def games(competition: Hosted, author: Bearer, number: Number) -> Response:
    found = await competition.reader.read(lambda it: games_of_match(it, find_match(it, author, number)))
    return Response(as_lines(found), media_type="application/jsonl")


@router.get("/me/matches/{number}")
async def one_match(request: Request, competition: Hosted, author: SignedIn, number: Number) -> Response:
    def read(database: Database) -> Response:
        shown = overview.shown_match(database, find_match(database, author, number))
        return page(request, "server/match.html", match=shown)

    return await competition.reader.read(read)


async def _game(competition: Competition, author: Holder, number: int, id: int) -> tuple[dict[str, Any], int]:
    """A kept game, and the author's seat in it."""

    def read(database: Database) -> tuple[dict[str, Any], int]:
        match = find_match(database, author, number)
        for game in games_of_match(database, match, id):
            return game, game["seats"].index(match_dict(database, match)["bot"])
        raise Refusal(404, f"Game {id} is not among those that match {number} has kept.")

    return await competition.reader.read(read)


@router.get("/me/matches/{number}/{id}.json")
async def game(competition: Hosted, author: SignedIn, number: Number, id: Number) -> Response:
    return as_json((await _game(competition, author, number, id))[0])


@router.get("/me/matches/{number}/{id}")
async def replay(
    request: Request, competition: Hosted, author: SignedIn, number: Number, id: Number
) -> Response:
    record, seat = await _game(competition, author, number, id)
    notes = {said["at"]: said["text"] for said in record["output"]}
    shown = {"notes": notes, "messages": [seat], "seat": seat, "download": f"{id}.json"}
    return await viewer(request, competition, record, (f"Match {number}", f"../{number}"), **shown)
