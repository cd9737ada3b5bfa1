"""Headless Chromium, for the tests of pages."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

PHONE = {"width": 375, "height": 700}
AXE = {"resultTypes": ["violations"], "preload": False}  # preloading would fetch, which file:// forbids


@contextmanager
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        (pytest.fail if "CI" in os.environ else pytest.skip)("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@contextmanager
def watched_page(browser, home, **options):
    """A page that fails the test on a console error, a dialog, or a request for anything outside `home`."""
    problems = []
    with browser.new_context(**options) as context:
        page = context.new_page()
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        for event in ("pageerror", "dialog"):
            page.on(event, lambda problem: problems.append(problem))
        # Leaving a page aborts the request for its icon.
        page.on("requestfailed", lambda ask: "ABORTED" in ask.failure or problems.append(ask.url))
        page.on("request", lambda ask: ask.url.startswith((home, "data:")) or problems.append(ask.url))
        yield page
    assert not problems, problems
