"""Headless Chromium, and what no page may do in it."""

import os
import shutil
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
from playwright.sync_api import sync_playwright

PHONE = {"width": 375, "height": 700}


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
