"""The kinds of answer. Every address in one is relative, so that it holds under any sub-path."""

import json
import re
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from urllib.parse import quote

from sqlalchemy.exc import DBAPIError
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from arena.errors import ArenaError
from arena.server.log import log
from arena.site.render import render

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


def our_fault(error: Exception) -> Refusal:
    """Log an error of the server, and make the answer that says so."""
    # SQLAlchemy's own message would quote the statement's values.
    log.error("A request failed: %s", error.orig if isinstance(error, DBAPIError) else error)
    cause = "" if isinstance(error, ArenaError) else ": its disk may be full"
    message = f"The server could not do that{cause}. Nothing was changed."
    return Refusal(503, f"{message} Try again soon, or tell the organiser.", {"Retry-After": "30"})


def root_of(request: Request) -> str:
    """The way from the page that was asked for to the server's base."""
    return "../" * (str(request.scope["path"]).count("/") - 1)


def page(request: Request, template: str, status: int = 200, **context: object) -> Response:
    competition = request.app.state.competition
    shared = {"root": root_of(request), "options": competition.options, "policy": competition.policy}
    return HTMLResponse(render(template, **shared, posted=request.method == "POST", **context), status)


def as_json(value: object, status: int = 200) -> Response:
    return Response(json.dumps(value, allow_nan=False) + "\n", status, media_type="application/json")


def as_lines(games: Iterable[object]) -> str:
    return "".join(json.dumps(game, separators=(",", ":")) + "\n" for game in games)


def redirect(address: str) -> Response:
    return Response(status_code=303, headers={"Location": address})


def refusal_page(request: Request, refusal: Refusal, code: str | None = None) -> Response:
    """`code` was typed and sent, and is handed back."""
    if refusal.status == 404 and re.fullmatch(r"/[^/]+/bots/[^/]+\.html", request.scope["path"]):
        refusal = Refusal(404, "No bot is at this address now. It may have left, or have been renamed.")
    if request.scope["path"].startswith("/api/"):
        response = as_json({"error": refusal.message}, refusal.status)
    else:
        heading = _HEADINGS.get(refusal.status, "That did not work")
        policy = request.app.state.competition.policy
        may_join = policy.join_code and not policy.why_closed(datetime.now(UTC))
        shown = {"heading": heading, "refusal": refusal, "may_join": may_join, "code": code}
        response = page(request, "server/refusal.html", refusal.status, **shown)
    response.headers.update(refusal.headers)
    return response


def attachment(name: str) -> dict[str, str]:
    """The header that saves an answer under a name, whatever the name holds."""
    plain = re.sub(r"[^A-Za-z0-9._-]", "_", name)
    exact = quote(name, safe="", errors="replace")
    return {"Content-Disposition": f"attachment; filename=\"{plain}\"; filename*=UTF-8''{exact}"}
