"""Starting and stopping the server."""

import asyncio
import gc
import logging
import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import urlencode

import uvicorn

from arena.api.hosting import read_url
from arena.entries.bots_folder import refuse_lost_folder
from arena.errors import ArenaError
from arena.formats.ladder.setup import find_ladder, ladder_settings
from arena.observer import Observer
from arena.sandbox.doctor import why_unavailable
from arena.sandbox.libraries import is_installed
from arena.sandbox.paths import refuse_readable
from arena.server.app import make_app
from arena.server.background import play_ladder, run_checker
from arena.server.competition import Competition
from arena.server.connections import DatabaseThread
from arena.server.log import LOGGED, log, logging_to_stderr
from arena.server.match_queue import run_matches
from arena.server.pages import PublicPages
from arena.server.policy import Policy, read_policy
from arena.server.processes import Supervisor
from arena.settings.competition import FILE
from arena.settings.deadline import deadline_text, in_words, read_deadline
from arena.settings.groups import DEFAULT_SITE, Climbing, Hosting, Machine, Publishing, Rules
from arena.site.choices import SiteChoices, save_site_choices
from arena.site.folder import check_folder
from arena.sources.inbox import BOTS_FOLDER
from arena.store.database import Database, database_path, writing
from arena.store.locks import hold, lock_of
from arena.store.remembered import recall, remember

_SHORTEST_GOOD_CODE = 10


def run(
    hosting: Hosting,
    climbing: Climbing,
    rules: Rules,
    machine: Machine,
    publishing: Publishing,
    observer: Observer | None,
) -> None:
    """Serve until interrupted. Without an observer, the greeting goes to the log."""
    url = None if hosting.url is None else read_url(hosting.url)
    policy = read_policy(hosting)
    db, site, choices = (
        database_path(machine.db),
        publishing.site or Path(DEFAULT_SITE),
        SiteChoices.of(publishing),
    )
    ladder_settings(None, climbing, rules, machine)  # so that a mistake makes no database
    if publishing.site:
        check_folder(site, db)

    with suppress(KeyboardInterrupt), ExitStack() as stack:
        stack.enter_context(logging_to_stderr())
        stack.enter_context(_interrupted_by_sigterm())
        database = stack.enter_context(writing(db, create=True))
        stack.enter_context(hold(lock_of(db, "server"), f"Another server is using {db}."))
        listener = stack.enter_context(_listening(hosting.host, hosting.port))
        address = _address_of(listener)

        settings = ladder_settings(database, climbing, rules, machine)
        policy = replace(policy, sandbox=settings.sandbox and _can_sandbox(db), wasm=is_installed("wasmtime"))
        refuse_lost_folder(database)
        BOTS_FOLDER.mkdir(exist_ok=True)
        player = stack.enter_context(Supervisor("ladder", play_ladder, climbing, rules, machine))
        player.wait_until_well()
        ladder = find_ladder(database, climbing)
        assert ladder

        save_site_choices(db, site, choices, LOGGED.note)
        with database.transaction():
            remember(database, "url", url or address)
            _remember_deadline(database, policy.deadline)
        stored = settings.stored()
        checking = db, ladder.id, publishing.site, policy, stored
        others = [stack.enter_context(Supervisor("checker", run_checker, *checking))]
        if not policy.why_no_matches():
            others.append(stack.enter_context(Supervisor("matches", run_matches, db, policy, stored)))
        reader, writer = stack.enter_context(DatabaseThread(db)), stack.enter_context(DatabaseThread(db))
        pages = stack.enter_context(PublicPages(database, ladder, site))
        competition = Competition(
            policy, stored, url, address, pages, (player, *others), reader, writer, database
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
        for process in others:
            process.wait_until_well()
        for line in _greeting(policy, url, address):
            (observer or LOGGED).say(line)
        gc.freeze()  # or each full collection would hold up every request while it walks the libraries
        stack.callback(gc.unfreeze)
        asyncio.run(_serve(uvicorn.Server(config), listener, competition))


def _remember_deadline(database: Database, deadline: datetime | None) -> None:
    """Pages and the final need it. A restart that drops it opens the entries again, so that is said."""
    if (before := recall(database, "deadline")) and not deadline:
        log.warning(
            "The deadline was %s, and now there is none, so entries are open. Keep it in %s, under [serve].",
            in_words(read_deadline(before)),
            FILE,
        )
    remember(database, "deadline", deadline_text(deadline) if deadline else None)


async def _serve(server: uvicorn.Server, listener: socket.socket, competition: Competition) -> None:
    warming = asyncio.create_task(competition.pages.warm_up())
    try:
        await server.serve([listener])
    finally:
        warming.cancel()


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


def _listening(host: str, port: int) -> socket.socket:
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


def _can_sandbox(db: Path) -> bool:
    if problem := why_unavailable():
        log.warning("This machine cannot sandbox bots: %s. `arena doctor` says more.", problem)
        return False
    refuse_readable([db, BOTS_FOLDER])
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
