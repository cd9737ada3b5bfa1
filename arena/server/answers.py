"""The kinds of answer. Every address in one is relative, so that it holds under any sub-path."""

import json
import re
from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping
from hashlib import blake2b
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from arena.site.render import render

_TYPES = {
    "html": "text/html",
    "css": "text/css",
    "js": "text/javascript",
    "svg": "image/svg+xml",
    "json": "application/json",
    "csv": "text/csv",
}
_MOST_RECENT = 500
_HEADINGS = {401: "You are not signed in", 404: "Not found", 429: "Not so fast", 503: "Try again soon"}


class Refusal(Exception):
    """An answer other than the one asked for. The message is for whoever asked."""

    def __init__(self, status: int, message: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(message)
        self.status, self.message, self.headers = status, message, dict(headers or {})


def not_found() -> Refusal:
    return Refusal(404, "There is nothing at this address.")


def too_many(message: str, seconds: float) -> Refusal:
    return Refusal(429, message, {"Retry-After": str(int(seconds) + 1)})


def root_of(request: Request) -> str:
    """The way from the page that was asked for to the server's base."""
    return "../" * (str(request.scope["path"]).count("/") - 1)


def page(request: Request, template: str, status: int = 200, **context: object) -> Response:
    competition = request.app.state.competition
    shared = {"root": root_of(request), "options": competition.options, "policy": competition.policy}
    return HTMLResponse(render(template, **shared, **context), status)


def as_json(value: object, status: int = 200) -> Response:
    return Response(json.dumps(value, allow_nan=False) + "\n", status, media_type=_TYPES["json"])


def redirect(address: str) -> Response:
    return Response(status_code=303, headers={"Location": address})


def refusal_page(request: Request, refusal: Refusal) -> Response:
    if request.scope["path"].startswith("/api/"):
        response = as_json({"error": refusal.message}, refusal.status)
    else:
        heading = _HEADINGS.get(refusal.status, "That did not work")
        response = page(request, "server/refusal.html", refusal.status, heading=heading, refusal=refusal)
    response.headers.update(refusal.headers)
    return response


class PublicFile:
    """The same for everybody. A browser that has it already is told so, and not sent it again."""

    def __init__(self, name: str, content: str | bytes) -> None:
        self.content = content.encode() if isinstance(content, str) else content
        self._type = _TYPES.get(name.rpartition(".")[2], "application/octet-stream")
        self._tag = f'"{blake2b(self.content, digest_size=12).hexdigest()}"'

    def answer(self, request: Request) -> Response:
        headers = {"ETag": self._tag, "Cache-Control": "no-cache"}
        if self._tag in request.headers.get("if-none-match", ""):
            return Response(status_code=304, headers=headers)
        return Response(self.content, headers=headers, media_type=self._type)


class Recent:
    """The pages that were rendered last, each by a key that holds all that it depends on."""

    def __init__(self) -> None:
        self._pages: OrderedDict[Hashable, bytes] = OrderedDict()

    def get(self, key: Hashable) -> bytes | None:
        return self._pages.get(key)

    def keep(self, key: Hashable, content: bytes) -> Response:
        self._pages[key] = content
        self._pages.move_to_end(key)
        if len(self._pages) > _MOST_RECENT:
            self._pages.popitem(last=False)
        return HTMLResponse(content)

    def page(self, key: Hashable, make: Callable[[], Response]) -> Response:
        return self.keep(key, self.get(key) or bytes(make().body))


def attachment(name: str) -> dict[str, str]:
    """The header that saves an answer under a name, whatever the name holds."""
    plain = re.sub(r"[^A-Za-z0-9._-]", "_", name)
    exact = quote(name, safe="", errors="replace")
    return {"Content-Disposition": f"attachment; filename=\"{plain}\"; filename*=UTF-8''{exact}"}
