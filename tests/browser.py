"""Headless Chromium, and what no page may do in it."""

import os
import shutil
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

PHONE = {"width": 375, "height": 700}
LAPTOP = {"width": 1200, "height": 800}
PATIENCE = 180_000  # milliseconds: a wait is for a state, and says nothing of speed

expect.set_options(timeout=PATIENCE)


def require_tool(*names):
    """The path of the first that is installed. In CI, no test may skip for want of one."""
    path = next(filter(None, map(shutil.which, [*names, *(f"/usr/sbin/{name}" for name in names)])), None)
    if not path:
        (pytest.fail if "CI" in os.environ else pytest.skip)(f"{names[0]} is not on PATH")
    return path


@contextmanager
def chromium():
    path = require_tool("chromium", "chromium-browser")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


class _Files(SimpleHTTPRequestHandler):
    def end_headers(self):
        if self.server.shares:
            self.send_header("Access-Control-Allow-Origin", "*")
        super().end_headers()

    def log_message(self, *arguments):
        pass


@contextmanager
def static_server(folder, *, shares=False):
    """The address of a plain file server. With `shares`, any origin may read from it, as from a CDN."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Files, directory=folder)) as server:
        server.shares = shares
        Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def require_runtime():
    """The folder that `make runtime` builds."""
    folder = Path(__file__).parents[1] / ".runtime"
    if not folder.is_dir():
        (pytest.fail if "CI" in os.environ else pytest.skip)("the playground needs `make runtime`")
    return folder


def problems_of(page, home):
    """A list that gains each console error, dialog, failed request, and request to outside `home`."""
    problems = []
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    for event in ("pageerror", "dialog"):
        page.on(event, lambda problem: problems.append(problem))
    # Leaving a page aborts the request for its icon.
    page.on("requestfailed", lambda ask: "ABORTED" in ask.failure or problems.append(ask.url))
    page.on("request", lambda ask: ask.url.startswith((home, "data:")) or problems.append(ask.url))
    return problems


def address_of(page):
    """The address as the page has it now. `page.url` is a copy, which follows a script's change later."""
    return page.evaluate("location.href")


def shows(locator, text):
    expect(locator).to_contain_text(text)


def violations(page, *, iframes=True):
    """What axe finds, once the page has its styles. Preloading would fetch, which file:// forbids."""
    page.wait_for_load_state()
    options = {"resultTypes": ["violations"], "preload": False, "iframes": iframes}
    return Axe().run(page, options=options).response["violations"]


def photograph(page, name):
    """Save a picture of the page in the folder that ARENA_TEST_SHOTS names, if it is set."""
    if folder := os.environ.get("ARENA_TEST_SHOTS"):
        page.screenshot(path=Path(folder, f"{name}.png"), full_page=True)


def inspect(page, name, *, iframes=True):
    """Nothing serious for axe, and nothing wider than the window: on a laptop, and on a phone in the dark."""
    before = page.viewport_size
    for look, size, scheme in (("laptop", LAPTOP, "light"), ("phone", PHONE, "dark")):
        page.set_viewport_size(size)
        page.emulate_media(color_scheme=scheme)
        serious = [it for it in violations(page, iframes=iframes) if it["impact"] in ("serious", "critical")]
        assert [(it["id"], it["nodes"][0]["html"]) for it in serious] == [], (name, look)
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"], (name, look)
        photograph(page, f"{name}-{look}")
    page.set_viewport_size(before)
