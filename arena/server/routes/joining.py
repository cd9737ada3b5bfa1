"""Getting in and out. Mail and chat programs fetch links, so no GET here changes anything."""

from datetime import UTC, datetime
from unicodedata import normalize

from fastapi import APIRouter, Request, Response

from arena.entries.field import name_in_use
from arena.errors import UsageError
from arena.server.answers import Refusal, page, redirect, too_many
from arena.server.competition import Competition, Hosted, SignedIn, address_of
from arena.server.forms import read_form, text_in
from arena.server.log import log
from arena.server.routes import public
from arena.sources.names import file_safe_name
from arena.store.database import Database
from arena.store.links import (
    Holder,
    end_session,
    link_address,
    link_holder,
    replace_link,
    session_holder,
    start_session,
)
from arena.store.versions import add_author

router = APIRouter()


def _unknown_link() -> Refusal:
    return Refusal(
        404, "This link does not work. Check that it is whole, or ask the organiser for a new one."
    )


@router.get("/join/{token}")
async def welcome(request: Request, competition: Hosted, token: str) -> Response:
    if token.endswith(public.PAGE_SUFFIXES):  # of a tournament that is called "join"
        return await public.file(request, competition, f"join/{token}")
    if not (author := competition.holder_of(request, token)):
        raise _unknown_link()
    return page(request, "server/welcome.html", author=author)


@router.post("/join/{token}")
async def sign_in(request: Request, competition: Hosted, token: str) -> Response:
    def write(database: Database) -> str:
        if not (author := link_holder(database, token)):
            raise _unknown_link()
        end_session(database, competition.session_of(request))
        return start_session(database, author.person)

    if not competition.holder_of(request, token):
        raise _unknown_link()
    return competition.set_session(request, redirect("../me"), await competition.writer.write(write))


@router.get("/join")
async def join_form(request: Request, competition: Hosted, code: str = "") -> Response:
    _require_open(competition)
    return page(request, "server/join.html", name="", code=code[:200], problem=None)


@router.post("/join")
async def join(request: Request, competition: Hosted) -> Response:
    _require_open(competition)
    async with read_form(request) as form:
        name, code = text_in(form, "name"), text_in(form, "code")
    address = address_of(request)

    def write(database: Database) -> tuple[Holder, str, str]:
        author = add_author(database, _free_name(database, name))
        token = replace_link(database, author.id)
        return Holder(author.id, author.name, author.id), token, start_session(database, author.id)

    try:
        is_right = await competition.wrong_codes.judge(address, lambda: competition.policy.accepts_code(code))
        if is_right is None:
            raise too_many("Too many wrong codes have come from your address. Check yours, and try again.", 1)
        if not is_right:
            raise Refusal(403, "That is not the join code.")
        if not competition.new_authors.take(address):
            raise too_many("Too many people have joined from your address. Try again in a minute.", 60)
        author, token, session = await competition.writer.write(write)
    except Refusal as refusal:
        response = page(
            request, "server/join.html", refusal.status, name=name, code=code, problem=refusal.message
        )
        response.headers.update(refusal.headers)
        return response
    log.info("%s joined.", author.name)
    return _new_link(request, competition, author, token, session)


@router.post("/me/link")
async def renew_link(request: Request, competition: Hosted, author: SignedIn) -> Response:
    def write(database: Database) -> tuple[str, str]:
        if not session_holder(database, competition.session_of(request)):
            raise Refusal(401, "Your link was revoked.")
        return replace_link(database, author.person), start_session(database, author.person)

    return _new_link(request, competition, author, *await competition.writer.write(write))


@router.post("/me/sign-out")
async def sign_out(request: Request, competition: Hosted) -> Response:
    session = competition.session_of(request)
    if session_holder(competition.tokens, session):
        await competition.writer.write(lambda database: end_session(database, session))
    return competition.set_session(request, redirect("../"), None)


def _new_link(
    request: Request, competition: Competition, author: Holder, token: str, session: str
) -> Response:
    link = link_address(competition.base(request), token)
    return competition.set_session(
        request, page(request, "server/link.html", author=author, link=link), session
    )


def _require_open(competition: Competition) -> None:
    if competition.policy.join_code is None:
        raise Refusal(403, "This competition is by invitation. Ask the organiser for your personal link.")
    if problem := competition.policy.why_closed(datetime.now(UTC)):
        raise Refusal(403, problem)


def _free_name(database: Database, given: str) -> str:
    try:
        name = file_safe_name(given)
    except UsageError as error:
        raise Refusal(400, str(error)) from None
    if "@" in normalize("NFKC", name):
        raise Refusal(400, "A name may not hold an @. It is public, so do not use your mail address.")
    if name_in_use(database, name):  # which may be a hidden one, so it is not quoted
        raise Refusal(409, "That name is in use, or is too like one that is. Choose another.")
    return name
