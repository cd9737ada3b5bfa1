"""What the routes share: the organiser's rules, the database, the background processes and who is asking."""

import asyncio
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from hashlib import sha256
from typing import Annotated, Any
from urllib.parse import urlsplit

from fastapi import Depends, Request, Response
from fastapi.responses import HTMLResponse

from arena.server.answers import Refusal, too_many
from arena.server.connections import DatabaseThread
from arena.server.new_links import NewLinks
from arena.server.pages import PublicPages
from arena.server.policy import Policy
from arena.server.processes import Supervisor
from arena.server.throttle import Throttle, network_of
from arena.site.choices import SiteOptions
from arena.store.database import Database
from arena.store.links import SESSION_LIFE, Holder, link_holder, session_holder


@dataclass
class Competition:
    policy: Policy
    rules: dict[str, Any]  # the ladder's, as it stores them
    url: str | None  # as the organiser gave it
    address: str  # where it listens
    pages: PublicPages
    processes: Sequence[Supervisor]
    reader: DatabaseThread
    writer: DatabaseThread
    # The event loop's own, for tokens: an upload must not wait behind pages before its time is taken.
    tokens: Database
    wrong_links: Throttle = field(default_factory=lambda: Throttle(burst=30, seconds=1))
    wrong_codes: Throttle = field(default_factory=lambda: Throttle(burst=30, seconds=1))
    new_authors: Throttle = field(default_factory=lambda: Throttle(burst=500, seconds=60))
    new_links: NewLinks = field(default_factory=NewLinks)
    arriving: Counter[int] = field(default_factory=Counter)  # bytes not yet stored, by author
    exporting: asyncio.Lock = field(default_factory=asyncio.Lock)  # so that downloads share one reader's turn

    @property
    def options(self) -> SiteOptions:
        return self.pages.edition.options

    async def own_page(
        self, key: Hashable, revision: Callable[[Database], Hashable], render: Callable[[Database], Response]
    ) -> Response:
        """Answer with an author's page, which is rendered anew only once its revision has changed."""
        current = self.options, await self.reader.read(revision)

        async def make() -> tuple[Hashable, bytes]:
            return current, bytes((await self.reader.read(render)).body)

        return HTMLResponse((await self.pages.cache.get(key, current, make)).content)

    def why_closed(self, author: Holder, moment: datetime) -> str | None:
        """Why that author's upload is not taken at that moment, if it is not."""
        (extension,) = self.tokens.sql.execute(
            "SELECT extension FROM author WHERE id = ?", (author.id,)
        ).fetchone()
        return self.policy.extended(extension).why_closed(moment)

    def base(self, request: Request) -> str:
        """The server's address, for text that people copy."""
        return self.url or f"{request.scope['scheme']}://{request.headers.get('host', '')}"

    def holder_of(self, request: Request, token: str) -> Holder | None:
        """A token cannot be guessed, so a good one always works, whatever its neighbours have tried."""
        holder, address = link_holder(self.tokens, token), address_of(request)
        if not holder and not self.wrong_links.take(address):
            raise too_many(
                "Too many wrong links have come from your address.", self.wrong_links.delay(address)
            )
        return holder

    def session_of(self, request: Request) -> str:
        return request.cookies.get(self._cookie, "")

    def set_session(self, request: Request, response: Response, token: str | None) -> Response:
        """None takes the cookie away."""
        response.set_cookie(
            self._cookie,
            token or "",
            max_age=int(SESSION_LIFE.total_seconds()) if token else 0,
            path=urlsplit(self.url or "").path or "/",
            secure=self.base(request).startswith("https:"),
            httponly=True,
            samesite="lax",
        )
        return response

    @property
    def _cookie(self) -> str:
        # A browser shares its cookies among the ports of a host, and so among two servers there.
        return f"arena-{sha256((self.url or self.address).encode()).hexdigest()[:8]}"


def address_of(request: Request) -> str:
    return network_of(request.client.host if request.client else "")


async def _competition(request: Request) -> Competition:
    competition: Competition = request.app.state.competition
    return competition


Hosted = Annotated[Competition, Depends(_competition)]


def not_signed_in() -> Refusal:
    return Refusal(401, "Open your personal link to sign in. If it no longer works, ask the organiser.")


async def _signed_in(request: Request, competition: Hosted) -> Holder:
    if holder := session_holder(competition.tokens, competition.session_of(request)):
        return holder
    raise not_signed_in()


async def _bearer(request: Request, competition: Hosted) -> Holder:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer" and (holder := competition.holder_of(request, token.strip())):
        return holder
    message = "The server does not know that link. If it was replaced or revoked, ask the organiser."
    raise Refusal(401, message, {"WWW-Authenticate": "Bearer"})


SignedIn = Annotated[Holder, Depends(_signed_in)]
Bearer = Annotated[Holder, Depends(_bearer)]
