"""Two authors in Chromium, behind a real nginx with the configuration from the docs: TLS, and a sub-path.

With ARENA_TEST_SHOTS set to a folder, each page is also saved there as pictures.
"""

import re
import zipfile

import pytest
from playwright.sync_api import expect

from tests.browser import PATIENCE, address_of, chromium, inspect, problems_of, shows
from tests.desk import SMALL, Desk, wait_for
from tests.server.hosted import CODE, Server, client, free_port, marked_bot, nginx

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("server-browser")]

WHEEL = "card_arena-1.0.0-py3-none-any.whl"
BROKEN = "def choose(view):\n    best = view.legal[0]\n    return bets\n"


@pytest.fixture(scope="module")
def proxied(tmp_path_factory):
    folder = tmp_path_factory.mktemp("proxied")
    desk = Desk(folder)
    desk(f"run random greedy counter --name spring {SMALL}")
    with zipfile.ZipFile(desk.folder / WHEEL, "w") as wheel:
        wheel.writestr("arena/__init__.py", "")
    port = free_port()
    base = f"https://127.0.0.1:{port}/arena"
    flags = f"--url {base} --join-code '{CODE}' --wheel {WHEEL} --deadline '2100-05-01 18:00 Europe/Rome'"
    with (
        Server(desk, f"{flags} --title 'Spring cup' --matches-per-day 5") as server,
        nginx(folder, port, server.port),
    ):
        server.base = base
        yield server


@pytest.fixture(scope="module")
def browser(proxied):  # the server comes first, as no worker may be forked beside a browser
    with chromium() as browser:
        yield browser


@pytest.fixture
def visitor(browser, proxied):
    contexts, problems = [], []

    def open_page(**options):
        contexts.append(browser.new_context(ignore_https_errors=True, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE)
        problems.append(problems_of(page, f"{proxied.base}/"))
        return page

    yield open_page
    for context in contexts:
        context.close()
    # The browser logs each refusal that a test provokes.
    assert [
        each for found in problems for each in found if not re.search("status of 40[139]", str(each))
    ] == []


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name).first.click()
    page.wait_for_load_state()


@pytest.mark.timeout(900)
def test_two_authors_join_fail_mend_climb_and_leave(proxied, visitor):
    reader, ada, bo = visitor(), visitor(), visitor()
    reader.goto(f"{proxied.base}/")

    ada.goto(re.search(r"Join at (\S+)", proxied.greeting)[1])
    ada.get_by_label("Your name").fill("Greedy")
    press(ada, "Join")
    shows(ada.get_by_role("alert"), "Choose another")
    inspect(ada, "join")
    ada.get_by_label("Your name").fill("ada")
    press(ada, "Join")
    link = ada.locator("#link").inner_text()
    inspect(ada, "link")
    follow(ada, "Go to my page")
    (cookie,) = ada.context.cookies()
    assert (cookie["httpOnly"], cookie["secure"], cookie["sameSite"], cookie["path"]) == (
        True,
        True,
        "Lax",
        "/arena",
    )
    press(ada, "Send this code")  # the starter, as it is
    shows(ada.locator("#outcome"), "Accepted as version 1")

    bo.goto(proxied.invite("bo").link)
    inspect(bo, "welcome")
    press(bo, "Sign in")
    bo.get_by_label("Upload a file").set_input_files(proxied.desk.write("mine.py", BROKEN))
    press(bo, "Upload")
    shows(bo.locator("#outcome"), "Failed its check")
    shows(bo.locator(".excerpt mark"), "return bets")
    inspect(bo, "me-failed")
    follow(bo, "Mend line 3")
    bo.keyboard.type("    if best:\nprint('MINE', best)")
    bo.keyboard.insert_text("\n    return best")
    press(bo, "Send this code")
    shows(bo.locator("#outcome"), "Accepted as version 1")
    assert "    if best:\n        print(" in (proxied.desk.folder / "bots" / "bo.py").read_text()
    shows(bo.locator("#allowance"), "48 uploads left today")

    for name, page in (("ada", ada), ("bo", bo)):
        shows(page.locator("#standing"), " of 5")
        shows(reader.locator("main"), name)  # which has not been reloaded

    press(bo, "Review version 1")  # which is made while the rest goes on
    follow(bo, "Your bot")
    ada.get_by_label("Or edit it here").fill(BROKEN)
    press(ada, "Send this code")
    shows(ada.locator("#outcome"), "Version 1 plays on")
    ada.get_by_label("Or edit it here").fill(marked_bot("second"))
    press(ada, "Send this code")
    shows(ada.locator("#outcome"), "Accepted as version 2")
    shows(ada.locator("#standing"), "Version 2 is")
    ada.get_by_label("Against", exact=True).select_option("bo")
    press(ada, "Try")
    shows(ada.locator("#match"), "against bo@1")
    shows(ada.locator("#match-outcome"), "A share of")
    press(ada, "Go back to version 1")
    shows(ada.locator("#standing"), "Version 1 is")
    inspect(ada, "me")
    follow(ada, "2. bot.py")
    inspect(ada, "upload")

    follow(bo, "Faults and output")
    shows(bo.locator("main"), "MINE")
    inspect(bo, "log")
    follow(bo, "Games")
    inspect(bo, "games")
    bo.locator("a.watch").first.click()
    expect(bo.locator("#viewer")).to_be_visible()
    inspect(bo, "replay")
    follow(bo, "My page")
    follow(bo, "Read the review of version 1")
    expect(bo.locator("#verdict")).to_contain_text("Where it loses", timeout=2 * PATIENCE)
    inspect(bo, "review")
    made = proxied.desk.sql("SELECT * FROM review")
    press(bo, "Review it again")
    shows(bo.locator("#verdict"), "Playing out")
    assert len(proxied.desk.sql("SELECT * FROM review")) == len(made) == 1
    assert ada.request.get(address_of(bo)).status == 404

    follow(ada, "My page")
    press(ada, "Sign out")
    follow(ada, "My page")
    shows(ada.locator("h1"), "not signed in")
    inspect(ada, "signed-out")
    ada.goto(link)
    press(ada, "Sign in")
    shows(ada.locator("h1"), "ada")
    logs = "".join(log.read_text() for log in proxied.desk.folder.parent.glob("*.log"))
    assert "/arena/me" in logs and link.rpartition("/")[2] not in logs


def test_the_public_pages_read_well(proxied, visitor):
    page = visitor()
    wait_for(lambda: proxied.http.get("/tournaments.html").status_code == 200)
    pages = ["", "ladder/steal-the-pile-2.html", "ladder/bots/greedy.html", "tournaments.html", "enter.html"]
    for path in (*pages, "reference.html"):
        page.goto(f"{proxied.base}/{path}")
        inspect(page, re.sub(r"\W", "-", path.removesuffix(".html")) or "front")


def test_it_works_without_javascript(proxied, visitor):
    page = visitor(java_script_enabled=False)
    cy = proxied.invite("cy")
    page.goto(cy.link)
    press(page, "Sign in")
    press(page, "Send this code")
    shows(page.locator("#check"), "bot.py")
    wait_for(lambda: cy.rating(1))
    page.reload()
    shows(page.locator("#outcome"), "Accepted as version 1")
    follow(page, "Ladder")
    follow(page, "greedy")
    page.locator("a.watch").first.click()
    shows(page.locator("#result"), "greedy")
    proxied.desk("authors remove cy")  # as another test counts the ladder's bots


def test_programs_work_through_the_proxy_and_with_the_sub_path_left_on(proxied):
    with client(verify=False) as http:
        address = re.search(r"pip install (http[^<]+)", http.get(f"{proxied.base}/enter.html").text)[1]
        assert http.get(address).content == (proxied.desk.folder / WHEEL).read_bytes()
        assert http.get(f"{proxied.base}/healthz").json()["ok"]
    assert proxied.http.get("/arena", follow_redirects=True).text.count("ladder/bots/greedy.html")
    assert proxied.http.get("/arena/api/ladder").json()["tournament"] == "ladder"
