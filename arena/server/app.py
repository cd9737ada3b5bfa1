"""The web application."""

import sqlite3

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from sqlalchemy.exc import DBAPIError
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from arena.errors import ArenaError
from arena.server.answers import Refusal, not_found, our_fault, refusal_page
from arena.server.competition import Competition
from arena.server.guard import Guard
from arena.server.routes import api, author, joining, matches, public


def make_app(competition: Competition) -> ASGIApp:
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    app.state.competition = competition
    for routes in (api, joining, author, matches, public):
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
        refusal = our_fault(error)
    return refusal_page(request, refusal)
