"""The routes for programs."""

from datetime import UTC, datetime
from typing import Annotated

from fastapi import APIRouter, Path, Request, Response

from arena.server.answers import Refusal, as_json, not_found
from arena.server.competition import Bearer, Hosted
from arena.server.uploads import receive, store
from arena.store.uploads import count_open, find_upload, uploads_of

Number = Annotated[int, Path(ge=1, lt=1 << 62)]

router = APIRouter()


@router.post("/api/versions")
async def upload(request: Request, competition: Hosted, author: Bearer) -> Response:
    if problem := competition.why_closed(author, datetime.now(UTC)):
        raise Refusal(403, problem)
    async with receive(request, competition, author) as parcel:
        stored = await store(competition, author, parcel)
    return as_json(stored.to_dict(), 202)


@router.get("/api/versions")
async def uploads(competition: Hosted, author: Bearer) -> Response:
    found = await competition.reader.read(lambda database: uploads_of(database, author.id))
    return as_json([each.to_dict() for each in reversed(found)])


@router.get("/api/versions/{number}")
async def one_upload(competition: Hosted, author: Bearer, number: Number) -> Response:
    found = await competition.reader.read(lambda database: find_upload(database, author.id, number))
    if not found:
        raise not_found()
    return as_json(found.to_dict())


@router.get("/api/ladder")
async def ladder(request: Request, competition: Hosted) -> Response:
    return (await competition.pages.of_ladder("standings.json")).answer(request, "standings.json")


@router.get("/healthz")
async def health(competition: Hosted) -> Response:
    waiting = await competition.reader.read(count_open)
    well = {process.name: process.is_well for process in competition.processes}
    problems = [problem for process in competition.processes for problem in process.problems]
    ok = all(well.values()) and not problems
    return as_json({"ok": ok, **well, "uploads_waiting": waiting, "problems": problems}, 200 if ok else 503)
