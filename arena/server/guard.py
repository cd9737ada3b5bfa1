"""What holds for every request and every answer."""

import asyncio
import sqlite3
from contextlib import suppress
from urllib.parse import unquote, urlsplit

from sqlalchemy.exc import DBAPIError
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from arena.server.answers import Refusal, redirect, refusal_page
from arena.server.competition import Competition
from arena.server.forms import IDLE_SECONDS
from arena.sources.unpack import MAX_PACKED_BYTES

_MOST_DISCARDED_BYTES = 4 * MAX_PACKED_BYTES
# Charts and meters take their sizes from style attributes, which can run nothing.
_POLICY = (
    "default-src 'none'; script-src 'self'{scripts}; style-src 'self'; style-src-attr 'unsafe-inline';"
    " img-src 'self' data:; connect-src 'self'{addresses}; form-action 'self'; base-uri 'none';"
    " frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY.format(scripts="", addresses=""),
    # No path, and so no token, is passed on. `no-referrer` would also blank the Origin of our own forms.
    "Referrer-Policy": "strict-origin",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def playground_policy(runtime: str) -> str:
    """The policy of the one page that runs Python, which it fetches from the address `runtime`.

    Its worker inherits this, and is also bound by a policy that allows no request: see play-runtime.js.
    """
    policy = _POLICY.format(scripts=" blob: 'wasm-unsafe-eval'", addresses=f" {runtime}" * ("://" in runtime))
    return f"{policy}; worker-src data:"


class Guard:
    """Refuses forms from other origins, and gives each answer the headers that it does not set itself.

    Routes see paths without the sub-path of `url`, whether or not the proxy took it off. A path that could
    be either, as when a tournament has the sub-path's name, is taken to have lost it already.
    """

    def __init__(self, app: ASGIApp, competition: Competition) -> None:
        self._app, url = app, competition.url
        self._origin = _origin(url) if url else None
        self._prefix = urlsplit(url or "").path
        self._pages = competition.pages

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        with suppress(sqlite3.Error, DBAPIError):  # the request itself will meet it, and explain
            self._pages.refresh()
        # The server leaves out the body of an answer to HEAD.
        scope = {**scope, "app": self._app, "method": "GET" if scope["method"] == "HEAD" else scope["method"]}
        app: ASGIApp = self._app
        prefix = unquote(self._prefix)
        if not scope["path"].startswith(prefix) or self._pages.is_ours(scope["path"]):
            prefix = ""
        if prefix and scope["path"] == prefix:
            app = redirect(f"./{self._prefix.rpartition('/')[2]}/")
        elif prefix and scope["path"].startswith(f"{prefix}/"):
            scope["path"] = scope["path"].removeprefix(prefix)
        if scope["method"] != "GET" and self._is_foreign(Headers(scope=scope)):
            app = refusal_page(Request(scope), Refusal(403, "That form was sent from another site."))
        if scope["method"] == "GET":
            await app(scope, receive, send_with_headers)
        else:
            exchange = _Lingering(receive, send_with_headers)
            await app(scope, exchange.receive, exchange.send)

    def _is_foreign(self, headers: Headers) -> bool:
        """Every browser says where a form came from. A request that does not say is no browser's."""
        if site := headers.get("sec-fetch-site"):
            return site not in ("same-origin", "none")
        source = headers.get("origin", headers.get("referer"))
        if source is None:
            return False
        origin = _origin(source)
        if origin is None:
            return True
        if self._origin and origin[1] == self._origin[1]:
            return origin != self._origin
        return origin != _origin(f"{origin[0]}://{headers.get('host', '')}")


class _Lingering:
    """Sends an answer at once, but ends it only when the rest of the request has been read and discarded.

    Closing on an unread body resets the connection, and the sender or its proxy would never see the answer.
    """

    def __init__(self, receive: Receive, send: Send) -> None:
        self._receive, self._send, self._has_more = receive, send, True

    async def receive(self) -> Message:
        self._has_more = False  # which stands if the wait for it is given up
        message = await self._receive()
        self._has_more = message.get("more_body", False)
        return message

    async def send(self, message: Message) -> None:
        if self._has_more and message["type"] == "http.response.body" and not message.get("more_body"):
            await self._send({**message, "more_body": True})
            message, discarded = {"type": "http.response.body"}, 0
            with suppress(TimeoutError):
                while self._has_more and discarded < _MOST_DISCARDED_BYTES:
                    async with asyncio.timeout(IDLE_SECONDS):
                        discarded += len((await self.receive()).get("body", b""))
        await self._send(message)


def _origin(url: str) -> tuple[str, str, int] | None:
    try:
        parts = urlsplit(url)
        port = parts.port or (443 if parts.scheme == "https" else 80)
    except ValueError:
        return None
    return (parts.scheme, parts.hostname, port) if parts.hostname else None
