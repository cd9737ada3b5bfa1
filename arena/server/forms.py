"""Reading a request's body, which is refused as soon as it is too large, too slow or malformed."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import asynccontextmanager

from python_multipart.multipart import parse_options_header
from starlette.datastructures import FormData
from starlette.formparsers import FormParser, MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect, Request

from arena.server.answers import Refusal
from arena.sources.unpack import TOO_LARGE

SMALL_FORM_BYTES = 16 << 10

IDLE_SECONDS = 30


class _WholeParser(MultiPartParser):
    """Starlette takes a body that stops short for a whole one."""

    is_whole = False

    def on_end(self) -> None:
        self.is_whole = True


def too_large(most_bytes: int) -> Refusal:
    if most_bytes > SMALL_FORM_BYTES:
        return Refusal(413, f"That cannot be entered: {TOO_LARGE}.")
    return Refusal(413, f"That is too large: the most is {most_bytes >> 10} KB.")


@asynccontextmanager
async def read_form(
    request: Request, most_bytes: int = SMALL_FORM_BYTES, arrived: Callable[[int], None] = lambda size: None
) -> AsyncIterator[FormData]:
    """A large file waits in a temporary file until the block ends. `arrived` hears of each piece."""
    length = request.headers.get("content-length", "0")
    if len(length) > 12 or int(length) > most_bytes:
        raise too_large(most_bytes)
    body = _body(request, most_bytes, arrived)
    parser: _WholeParser | FormParser
    try:
        kind, _ = parse_options_header(request.headers.get("content-type"))
        if kind.lower() == b"multipart/form-data":
            parser = _WholeParser(request.headers, body, max_files=1, max_fields=8)
        elif kind.lower() == b"application/x-www-form-urlencoded" and most_bytes <= SMALL_FORM_BYTES:
            parser = FormParser(request.headers, body)
        else:
            raise Refusal(400, "Send a form, as multipart/form-data.")
        form = await parser.parse()
    except (MultiPartException, ValueError, LookupError, TypeError) as error:
        raise Refusal(400, f"That form cannot be read: {getattr(error, 'message', error)}") from None
    try:
        if isinstance(parser, _WholeParser) and not parser.is_whole:
            raise Refusal(400, "That form stops before its end.")
        yield form
    finally:
        await form.close()


def text_in(form: FormData, name: str) -> str:
    """Empty if the field is missing, or is a file."""
    value = form.get(name)
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""


async def _body(
    request: Request, most_bytes: int, arrived: Callable[[int], None]
) -> AsyncGenerator[bytes, None]:
    pieces, size = request.stream(), 0
    while True:
        try:
            async with asyncio.timeout(IDLE_SECONDS):
                piece = await anext(pieces, None)
        except (TimeoutError, ClientDisconnect):
            raise Refusal(408, "The rest of the request did not arrive.", {"Connection": "close"}) from None
        if piece is None:
            return
        size += len(piece)
        if size > most_bytes:
            refusal = too_large(most_bytes)
            refusal.headers["Connection"] = "close"  # it named no length, so it may never end
            raise refusal
        arrived(len(piece))
        yield piece
