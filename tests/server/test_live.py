"""An author on a phone, with a slow connection and a nervous thumb, and pages that are left open."""

import re
import time
from contextlib import contextmanager, suppress
from functools import partial
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from playwright.sync_api import expect

from tests.browser import PATIENCE, PHONE, address_of, chromium, photograph, shows, static_server
from tests.desk import Desk, wait_for
from tests.server.hosted import CODE, Server, marked_bot
from tests.server.test_matches import FAULTY, MENDED

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("server-live")]

LONG_NAME = "Wolfeschlegelsteinhausenbergerdorff_and_friends_of_the_north"


class _Delaying(BaseHTTPRequestHandler):
    """The server hears each request at once, and the browser has the answer a second later.

    Posts come in pairs, and the first has no answer until the second has come.
    """

    def relay(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        line = HTTPConnection("127.0.0.1", self.server.upstream)
        line.request(self.command, self.path, body, dict(self.headers))
        answer = line.getresponse()
        content = answer.read()
        line.close()
        if self.command == "POST":
            self.server.posts += 1
            wait_for(lambda: self.server.posts % 2 == 0)
        time.sleep(1)
        with suppress(OSError):  # a second tap hangs up on the first
            self.send_response_only(answer.status)
            for header in answer.getheaders():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(content)

    do_GET = do_POST = relay


@contextmanager
def slow_proxy(port):
    with ThreadingHTTPServer(("127.0.0.1", 0), _Delaying) as proxy:
        proxy.upstream, proxy.posts = port, 0
        Thread(target=proxy.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()


@pytest.fixture
def server(desk):
    with Server(desk, f"--join-code '{CODE}' --matches-per-day 9") as server:
        yield server


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Of enough bots to have a finder."""
    desk = Desk(tmp_path_factory.mktemp("finder"))
    for number in range(9):
        desk.write(f"bots/bot{number}.py", marked_bot(number))
    desk("run --game steal-the-pile --players 2 --deals 1 --name cup --replays 0")
    return desk.folder / "results" / "site"


@pytest.fixture(scope="module")
def browser(site):  # the site comes first, as no worker may be forked beside a browser
    with chromium() as browser:
        yield browser


@pytest.fixture
def phone(browser):
    context, errors = browser.new_context(viewport=PHONE), []
    context.set_default_timeout(PATIENCE)
    context.on("weberror", lambda error: errors.append(error.error))
    yield context
    context.close()
    assert errors == []


def fits(page, name):
    """Nothing must be scrolled to sideways: not the page, a button or an interval's bar."""
    page.wait_for_load_state()
    photograph(page, f"{name}-phone")
    outside = """(all) => all.filter((it) =>
        it.getBoundingClientRect().right > it.closest(".scroll, html").getBoundingClientRect().right)"""
    assert page.locator(".button, .interval").evaluate_all(f"{outside}.map((it) => it.outerHTML)") == [], name
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], name


def test_nothing_is_lost_or_done_twice_on_a_slow_phone(server, phone):
    page, count = phone.new_page(), lambda table: len(server.desk.sql(f"SELECT * FROM {table}"))
    editor = page.locator("#code")

    def tap_twice(name):
        """The second tap comes when the server has the first, and the browser has no answer yet."""
        before = proxy.posts
        with page.expect_event("load"):
            page.get_by_role("button", name=name, exact=True).evaluate(
                "(button) => { button.click(); setTimeout(() => button.click(), 500); }"
            )
        assert proxy.posts == before + 2

    def back_and_forth(code):
        page.go_back()
        expect(editor).to_have_value(code)
        page.go_forward()
        expect(editor).to_have_value(code)

    with slow_proxy(server.port) as proxy:
        page.goto(f"http://127.0.0.1:{proxy.server_port}/join?code={CODE}")
        page.get_by_label("Your name").fill("ada")
        tap_twice("Join")
        link = page.locator("#link").inner_text()
        page.reload()
        assert (page.locator("#link").inner_text(), count("link")) == (link, 1)

        page.get_by_role("link", name="Go to my page").click()
        editor.fill(FAULTY)
        page.locator("#about-code").get_by_role("link", name="reference").click()
        page.wait_for_url("**/reference.html")
        page.go_back()
        expect(editor).to_have_value(FAULTY)

        tap_twice("Try")
        back_and_forth(FAULTY)
        shows(page.locator("#match .excerpt mark"), "return nothing")
        fits(page, "match-faulted")
        page.locator("#match a.watch").first.click()
        shows(page.locator("#said"), "thinking in round 2")
        page.go_back()
        page.get_by_role("link", name="Mend line 4").click()
        page.keyboard.insert_text("        return view.legal[-1]")

        tap_twice("Try again on the same deals")
        back_and_forth(MENDED)
        shows(page.locator("#change"), "Better than match 1")
        shows(page.locator("#match-replays"), "was fault")
        assert (count("match"), count("upload")) == (2, 0)

        tap_twice("Send this code")
        back_and_forth(MENDED)
        shows(page.locator("#outcome"), "Accepted as version 1")
        assert (count("match"), count("upload")) == (2, 1)
        assert (server.desk.folder / "bots" / "ada.py").read_text() == MENDED

        editor.fill("# not for the next person")
        tap_twice("Make a new link")
        new_link = page.locator("#link").inner_text()
        page.reload()
        assert page.locator("#link").inner_text() == new_link
        tokens = [each.rpartition("/")[2] for each in (link, new_link)]
        assert [server.http.get(f"/join/{token}").status_code for token in tokens] == [404, 200]
        page.go_back()
        expect(editor).to_have_value("# not for the next person")
        tap_twice("Sign out")
        assert page.evaluate("localStorage.length") == 0


def test_an_open_page_stays_as_a_fresh_load_is_or_says_that_it_is_not(server, phone):
    bo, long = server.invite("bo"), server.invite(LONG_NAME)
    for author in (bo, long):
        author.upload(marked_bot(author.name))
    wait_for(lambda: bo.rating(1) and long.rating(1))
    fresh = phone.new_page()
    fresh.goto(bo.link)
    fresh.get_by_role("button", name="Sign in").click()
    fresh.wait_for_url("**/me")
    paths = ["", "ladder/steal-the-pile-2.html", "ladder/bots/bo.html", "me", "me/games"]
    pages = {path: phone.new_page() for path in paths}
    for path, page in pages.items():
        page.goto(f"{server.url}/{path}")
    front, mine = pages[""], pages["me"]
    front.keyboard.press("Tab")
    front.locator("table a", has_text="greedy").first.focus()

    def text(page):
        return page.title(), page.inner_text("body"), page.evaluate("document.querySelector('#code')?.value")

    def is_fresh(page):
        time.sleep(0.3)
        fresh.goto(address_of(page))
        return text(fresh) == text(page)

    def all_are_fresh():
        """Each is read once for each comparison, as the ladder may wake and change it at any moment."""
        wait_for(lambda: server.standings()["ladder"]["at_rest"])
        for page in pages.values():
            wait_for(partial(is_fresh, page))

    bo.upload(marked_bot("second"))
    wait_for(lambda: bo.rating(2))
    all_are_fresh()
    assert "Version 2" in text(mine)[1] and text(mine)[2] == marked_bot("second")
    assert front.evaluate("document.activeElement.textContent") == "greedy"
    for name, path in {"front": "", "division": paths[1], "me": "me"}.items():
        fits(pages[path], f"live-{name}")

    server.desk("authors rename bo otter")
    shows(pages["ladder/bots/bo.html"].locator("main"), "may have left, or have been renamed")
    shows(front.locator("main"), "otter")
    all_are_fresh()
    assert "otter" in text(mine)[0]

    server.desk("disqualify otter ladder --reason copied")
    shows(front.locator("main"), "copied")
    all_are_fresh()
    assert "Disqualified" in text(mine)[1] and "Playing" not in text(mine)[1]

    server.stop()
    for page in pages.values():
        shows(page.locator("#stale"), "The server does not answer")
    server._line += " --deadline '2020-01-01 12:00 UTC' --house-rivals-only"
    server.start()
    all_are_fresh()
    assert not re.search("Send|Upload a|Go back", text(mine)[1]) and "deadline passed" in text(mine)[1]
    assert "Join" not in server.http.get("/me").text
    assert bo.ask_match(LONG_NAME).status_code == 403 and bo.ask_match("@1").status_code == 202

    mine.locator("#code").fill("# typed")
    shows(mine.locator("#match-outcome"), "A share of")
    server.desk("invite otter --revoke")
    shows(mine.locator("#stale"), "You are signed out")
    assert text(mine)[2] == "# typed"


def test_back_keeps_the_finder_s_filter(site, phone):
    page = phone.new_page()
    with static_server(site) as address:
        page.goto(f"{address}/cup/index.html")
        page.locator(".finder").fill("bot3")
        page.locator("table a", has_text="bot3").first.click()
        page.wait_for_url("**/bot3.html")
        page.go_back()
        expect(page.locator(".finder")).to_have_value("bot3")
        expect(page.locator("table a", has_text="bot4").first).to_be_hidden()
