"""The code editor's script, on a page of the test's own."""

import shutil

import pytest
from playwright.sync_api import expect

from arena.files import resource
from tests.browser import chromium, static_server

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("editor")]

PAGE = """<!doctype html><title>Editor</title>
<link rel="stylesheet" href="assets/editor.css"><script defer src="assets/editor.js"></script>
<textarea data-editor data-draft="{key}" {saved} rows="5">{text}</textarea>
<a href="#" data-line="40">Mend</a>
<form action="away.html" data-clears-drafts><button>Sign out</button></form>"""


@pytest.fixture(scope="module")
def first():
    """The tab that these tests share."""
    with chromium() as browser:
        yield browser.new_context().new_page()


@pytest.fixture
def visit(first, tmp_path):
    """Opens a page whose editor has that key and text, and returns the editor."""
    for site in ("cup", "other"):
        shutil.copytree(resource("templates/site/assets"), tmp_path / site / "assets")
        (tmp_path / site / "away.html").write_text("<title>Away</title>")
    with static_server(tmp_path) as base:

        def visit(key, text="given", *, saved=True, site="cup", page=first):
            name = f"{site}/{len(list(tmp_path.glob('*/*.html')))}.html"
            (tmp_path / name).write_text(PAGE.format(key=key, text=text, saved="data-saved" * saved))
            page.goto(f"{base}/{name}")
            return page.locator("textarea")

        yield visit
        first.evaluate("localStorage.clear()")  # a port may come again


def test_a_draft_survives_a_reload_and_back_and_is_its_authors_alone(visit):
    box = visit("ada")
    box.fill("typed")
    box.page.reload()
    expect(box).to_have_value("typed")
    expect(visit("bo")).to_have_value("given")
    box.page.go_back()
    expect(box).to_have_value("typed")
    expect(visit("ada", site="other")).to_have_value("given")

    visit("ada").page.get_by_role("button", name="Discard it").click()
    expect(box).to_have_value("given")
    box.page.get_by_role("button", name="Undo").click()
    expect(visit("ada")).to_have_value("typed")


def test_a_draft_goes_once_the_server_holds_it_and_not_when_a_send_failed(visit):
    visit("ada").fill("typed")
    visit("ada", "typed", saved=False)
    expect(visit("ada")).to_have_value("typed")
    visit("ada", "typed")
    expect(visit("ada", "sent from a terminal")).to_have_value("sent from a terminal")


def test_signing_out_deletes_the_drafts_of_that_site(visit):
    visit("ada", site="other").fill("elsewhere")
    visit("bo").fill("bo's")
    box = visit("ada")
    box.fill("ada's")
    box.page.get_by_role("button", name="Sign out").click()
    box.page.wait_for_url("**/away.html*")
    box.page.go_back()
    expect(box).to_have_value("given")
    expect(visit("bo")).to_have_value("given")
    expect(visit("ada", site="other")).to_have_value("elsewhere")


def test_a_second_tab_follows_the_first(visit):
    first = visit("ada")
    second = visit("ada", page=first.page.context.new_page())
    first.fill("newer")
    expect(second).to_have_value("newer")


def test_code_that_is_handed_over_never_overwrites_a_draft_unasked(visit):
    visit("ada").fill("unsent")
    box = visit("playground", "brought")
    box.evaluate("box => editor.handOver(box)")
    expect(visit("ada")).to_have_value("unsent")
    box.page.get_by_role("button", name="Put it here").click()
    expect(visit("ada")).to_have_value("brought")
    expect(visit("bo")).to_have_value("given")


def test_the_numbers_keep_beside_their_lines(visit):
    box = visit("ada", "\n".join(f"line {number}" for number in range(1, 61)))
    gutter = box.page.locator(".gutter")
    expect(box).to_have_attribute("autocorrect", "off")
    box.page.get_by_role("link", name="Mend").click()
    box.page.keyboard.type("if x:\ny")
    assert "line 39\nif x:\n    y\nline 41" in box.input_value()
    assert gutter.text_content().split() == [str(number) for number in range(1, 62)]
    scrolled = box.evaluate("it => it.scrollTop")
    assert scrolled > 0
    expect(gutter).to_have_js_property("scrollTop", scrolled)  # which follows with the next frame
