"""Starting and stopping the server."""

import asyncio
import gc
import logging
import os
import signal
import socket
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import uvicorn

from arena.api.hosting import read_url
from arena.errors import ArenaError
from arena.sandbox.doctor import why_unavailable
from arena.sandbox.libraries import is_installed
from arena.sandbox.paths import refuse_readable
from arena.server.app import make_app
from arena.server.checker import run_checker
from arena.server.competition import Competition
from arena.server.declared import PORT
from arena.server.lanes import Lane
from arena.server.live import LivePages
from arena.server.log import log, logging_to_stderr
from arena.server.places import Places
from arena.server.playing import run_ladder
from arena.server.policy import Policy, read_policy
from arena.server.public_pages import PublicPages
from arena.server.replays import Replays
from arena.server.supervisor import Supervised
from arena.settings import declared
from arena.site import SiteChoices, check_folder, remember
from arena.sources.inbox import BOTS_FOLDER
from arena.sources.names import clean_name
from arena.store.claim import hold
from arena.store.database import database_path, writing
from arena.store.links import remember_url
from arena.store.versions import current_versions
from arena.tournaments.ladder.declared import BUDGET, DEFAULT_NAME, PRECISION
from arena.tournaments.ladder.setup import find_ladder, read_ladder_settings

_SHORTEST_GOOD_CODE = 10
_MANY_PAGES = 20


def run(values: Mapping[str, Any], announce: Callable[[str], None] | None) -> None:
    """`values` are the arguments of `serve`."""
    url = None if values["url"] is None else read_url(values["url"])
    code = (
        values["join_code"] if values["join_code"] is not None else os.environ.get("ARENA_JOIN_CODE") or None
    )
    wheel = None if values["wheel"] is None else Path(values["wheel"]).expanduser()
    policy = read_policy(values["uploads_per_day"], values["storage"], values["deadline"], code, wheel)
    port = PORT.count(values["port"])
    choices = SiteChoices(**declared.given(declared.SITE_CHOICES, values))
    places = Places(
        db=database_path(values["db"]),
        ladder=clean_name(values["name"] or DEFAULT_NAME, "A ladder's name"),
        site=Path(values["site"] or declared.DEFAULT_SITE).expanduser(),
        writes_site=values["site"] is not None,
    )
    read_ladder_settings(None, places.ladder, values)  # so that a mistake makes no database
    if places.writes_site:
        check_folder(places.site, places.db)

    with suppress(KeyboardInterrupt), ExitStack() as stack:
        stack.enter_context(logging_to_stderr())
        stack.enter_context(_interrupted_by_sigterm())
        database = stack.enter_context(writing(places.db, create=True))
        stack.enter_context(hold(places.lock("server"), f"Another server is using {places.db}."))
        listener = stack.enter_context(_listening(values["host"] or "127.0.0.1", port))
        address = _address_of(listener)

        settings = read_ladder_settings(database, places.ladder, values)
        if ladder := find_ladder(database, places.ladder):
            places = replace(places, ladder=ladder.name)
        policy = replace(
            policy, sandbox=settings.sandbox and _can_sandbox(places), wasm=is_installed("wasmtime")
        )
        if not current_versions(database):  # otherwise a missing folder means that we were started elsewhere
            BOTS_FOLDER.mkdir(exist_ok=True)

        playing = declared.given((*declared.PLAY, *declared.MACHINE, PRECISION, BUDGET), values)
        playing |= {"name": places.ladder, "db": places.db}
        player = stack.enter_context(Supervised("ladder", partial(run_ladder, playing)))
        player.wait_until_well()
        remember(places.db, places.site, choices, log.info)
        with database.transaction():
            remember_url(database, url or address)
        checking = settings.stored() | {"preload": settings.limits.preload}
        checker = stack.enter_context(Supervised("checker", partial(run_checker, places, policy, checking)))

        reader, writer = stack.enter_context(Lane(places.db)), stack.enter_context(Lane(places.db))
        pages, live = PublicPages(places, reader), stack.enter_context(LivePages(places, database))
        replays = stack.enter_context(Replays())
        competition = Competition(
            policy, url, address, pages, live, replays, (player, checker), reader, writer, database
        )
        config = uvicorn.Config(
            make_app(competition),
            lifespan="off",
            ws="none",
            log_config=None,
            log_level=logging.ERROR,
            access_log=False,  # an address may hold a token
            server_header=False,
            timeout_graceful_shutdown=5,
        )
        config.load()
        checker.wait_until_well()
        for line in _greeting(policy, url, address):
            (announce or log.info)(line)
        gc.freeze()  # or each full collection would hold up every request while it walks the libraries
        stack.callback(gc.unfreeze)
        asyncio.run(_serve(uvicorn.Server(config), listener, competition))


async def _serve(server: uvicorn.Server, listener: socket.socket, competition: Competition) -> None:
    warming = asyncio.create_task(_warm_up(competition))
    try:
        await server.serve([listener])
    finally:
        warming.cancel()


async def _warm_up(competition: Competition) -> None:
    """A large ladder's readers all come back after a restart, and would queue for pages that none has yet."""
    with suppress(ArenaError, OSError):  # a reader will meet it again, and then it is logged
        paths = await competition.live.paths()
        if len(paths) >= _MANY_PAGES:
            competition.replays.start_all()
            await competition.live.render_ahead(paths)


@contextmanager
def _interrupted_by_sigterm() -> Iterator[None]:
    """Uvicorn raises the signal again once it has stopped, and there is more to stop after it."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def _listening(host: str, port: int | None) -> socket.socket:
    port = 8000 if port is None else port
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, TypeError) as error:
        reason = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise ArenaError(f"Cannot listen on {host}, port {port}: {reason}. See --host and --port.") from None
    # Connections inherit this. Without it, each answer's body would wait 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _address_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    if host in ("0.0.0.0", "::"):
        host = socket.gethostname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _can_sandbox(places: Places) -> bool:
    if problem := why_unavailable():
        log.warning("This machine cannot sandbox bots: %s. `arena doctor` says more.", problem)
        return False
    refuse_readable([places.db, BOTS_FOLDER])
    return True


def _greeting(policy: Policy, url: str | None, address: str) -> Iterator[str]:
    base = url or address
    yield f"Serving {base}/" + (f" from {address}/" if url else "")
    if closed := policy.why_closed(datetime.now(UTC)):
        yield closed
    elif policy.join_code is None:
        yield "`arena invite NAME` makes an author's link."
    else:
        yield f"Join at {base}/join?{urlencode({'code': policy.join_code})}"
        if len(policy.join_code) < _SHORTEST_GOOD_CODE:
            yield f"That code is short. On the internet, use {_SHORTEST_GOOD_CODE} characters or more."
