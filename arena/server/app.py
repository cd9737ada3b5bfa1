"""The web application."""

import sqlite3

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from sqlalchemy.exc import DBAPIError
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from arena.errors import ArenaError
from arena.server.answers import Refusal, not_found, refusal_page
from arena.server.competition import Competition
from arena.server.guard import Guard
from arena.server.log import log
from arena.server.routes import api, author, joining, public


def make_app(competition: Competition) -> ASGIApp:
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    app.state.competition = competition
    for routes in (api, joining, author, public):
        app.include_router(routes.router)
    for kind in (
        Refusal,
        HTTPException,
        RequestValidationError,
        ArenaError,
        OSError,
        sqlite3.Error,
        DBAPIError,
    ):
        app.add_exception_handler(kind, _refuse)
    return Guard(app, competition)


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, Refusal):
        refusal = error
    elif isinstance(error, HTTPException) and error.status_code != 404:
        refusal = Refusal(error.status_code, f"{error.detail}.", error.headers)
    elif isinstance(error, (HTTPException, RequestValidationError)):
        refusal = not_found()
    else:
        # SQLAlchemy's own message would quote the statement's values.
        log.error("A request failed: %s", error.orig if isinstance(error, DBAPIError) else error)
        cause = "" if isinstance(error, ArenaError) else ": its disk may be full"
        message = f"The server could not do that{cause}. Nothing was changed."
        refusal = Refusal(503, f"{message} Try again soon, or tell the organiser.", {"Retry-After": "30"})
    return refusal_page(request, refusal)
