"""Getting in and out. Mail and chat programs fetch links, so no GET here changes anything."""

from datetime import UTC, datetime
from unicodedata import normalize

from fastapi import APIRouter, Request, Response

from arena.entries.field import name_in_use
from arena.errors import UsageError
from arena.server.answers import Refusal, page, redirect, too_many
from arena.server.competition import Competition, Hosted, SignedIn, address_of, not_signed_in
from arena.server.forms import read_form, text_in
from arena.server.log import log
from arena.server.new_links import NewLink, NewLinks, new_ticket
from arena.server.routes import public
from arena.sources.names import file_safe_name, name_key
from arena.store.database import Database
from arena.store.links import (
    Holder,
    end_session,
    link_address,
    link_holder,
    link_mark,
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
    author = session_holder(competition.tokens, competition.session_of(request))
    if author and "link" in request.query_params:  # where a reload of the answer to the form leads
        return await _link_again(request, competition, author)
    _require_open(competition)
    return _join_page(request, author=author, name="", code=code[:200], problem=None)


def _join_page(request: Request, status: int = 200, **context: object) -> Response:
    return page(request, "server/join.html", status, ticket=new_ticket(), **context)


@router.post("/join")
async def join(request: Request, competition: Hosted) -> Response:
    async with read_form(request) as form:
        name, code, ticket = (text_in(form, field) for field in ("name", "code", "ticket"))
    address, links = address_of(request), competition.new_links
    signed_in = session_holder(competition.tokens, competition.session_of(request))

    def repeated(database: Database) -> tuple[Holder, NewLink] | None:
        made = links.find(database, ticket)
        return made if made and _is_called(made[0], name) else None

    def write(database: Database) -> tuple[Holder, NewLink]:
        if made := repeated(database):
            return made
        author = add_author(database, _free_name(database, name))
        log.info("%s joined.", author.name)
        return Holder(author.id, author.name, author.id), _make_link(database, links, ticket, author.id)

    if made := await competition.writer.read(repeated):
        return _link_page(request, competition, *made)
    if signed_in and _is_called(signed_in, name):
        return await _link_again(request, competition, signed_in)
    _require_open(competition)
    try:
        is_right = await competition.wrong_codes.judge(address, lambda: competition.policy.accepts_code(code))
        if is_right is None:
            raise too_many("Too many wrong codes have come from your address. Check yours, and try again.", 1)
        if not is_right:
            raise Refusal(403, "That is not the join code.")
        if not competition.new_authors.take(address):
            raise too_many("Too many people have joined from your address. Try again in a minute.", 60)
        return _link_page(request, competition, *await competition.writer.write(write))
    except Refusal as refusal:
        shown = {"author": signed_in, "name": name, "code": code, "problem": refusal.message}
        response = _join_page(request, refusal.status, **shown)
        response.headers.update(refusal.headers)
        return response


@router.get("/me/link")
async def show_link(request: Request, competition: Hosted, author: SignedIn) -> Response:
    return await _link_again(request, competition, author)


@router.post("/me/link")
async def renew_link(request: Request, competition: Hosted) -> Response:
    """The form's `replaces` marks the link that it is to end, so it can end no later one."""
    ticket = replaces = ""
    if "content-type" in request.headers:
        async with read_form(request) as form:
            ticket, replaces = text_in(form, "ticket"), text_in(form, "replaces")
    links, session = competition.new_links, competition.session_of(request)

    def write(database: Database) -> tuple[Holder, NewLink | None]:
        # A second tap still carries the cookie that the first has ended.
        if made := links.find(database, ticket):
            return made
        if not (author := session_holder(database, session)):
            raise not_signed_in()
        if replaces not in ("", link_mark(database, author.person)):
            return links.find(database, session) or (author, None)
        return author, _make_link(database, links, ticket, author.person)

    return _link_page(request, competition, *await competition.writer.write(write))


@router.post("/me/sign-out")
async def sign_out(request: Request, competition: Hosted) -> Response:
    session = competition.session_of(request)
    if session_holder(competition.tokens, session):
        await competition.writer.write(lambda database: end_session(database, session))
    return competition.set_session(request, redirect("../"), None)


def _make_link(database: Database, links: NewLinks, ticket: str, person: int) -> NewLink:
    link = NewLink(replace_link(database, person), start_session(database, person))
    links.add(ticket, link)
    return link


async def _link_again(request: Request, competition: Competition, author: Holder) -> Response:
    """Show the link that this session began with, if that was just now."""
    session = competition.session_of(request)
    made = await competition.writer.read(lambda database: competition.new_links.find(database, session))
    return _link_page(request, competition, *(made or (author, None)))


def _link_page(request: Request, competition: Competition, author: Holder, new: NewLink | None) -> Response:
    link, closed = new and link_address(competition.base(request), new.token), _is_closed(competition, author)
    response = page(request, "server/link.html", author=author, link=link, closed=closed)
    return competition.set_session(request, response, new.session) if new else response


def _is_closed(competition: Competition, author: Holder) -> bool:
    return bool(competition.why_closed(author, datetime.now(UTC)))


def _is_called(author: Holder, given: str) -> bool:
    try:
        return name_key(file_safe_name(given)) == name_key(author.name)
    except UsageError:
        return False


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
