"""Tables on a phone, in headless Chromium."""

import pytest
from playwright.sync_api import expect

from arena.site.paths import slugs
from tests.browser import PHONE, violations
from tests.site.league import LONG
from tests.site.season import ODD
from tests.site.test_browser import browser, visit  # noqa: F401

pytestmark = pytest.mark.slow


@pytest.fixture
def phone(league, visit):  # noqa: F811
    home = (league.folder / "results/site").as_uri()
    return lambda path, **options: visit(path, home=home, viewport=PHONE, has_touch=True, **options)


@pytest.mark.parametrize("path", ["week-3/index.html", "week-3/pili-pili-2.html", "season-autumn.html"])
def test_names_are_whole_and_stay_in_sight(phone, path):
    page = phone(path)
    page.evaluate("for (const it of document.querySelectorAll('.scroll')) it.scrollLeft = 9999")
    hidden = page.locator(f"table :text('{LONG}-v')").evaluate_all(
        """names => names.filter(it => it.checkVisibility()).map(it => [
            it.scrollWidth > it.clientWidth + 1 || it.scrollHeight > it.clientHeight + 1,
            it.matches('[data-bot]') && it.getBoundingClientRect().left < 0,
        ])"""
    )
    assert hidden and not any(cut or scrolled_away for cut, scrolled_away in hidden)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_a_tap_says_what_lies_behind_a_mark(phone, league):
    rows = league("standings --json").json["overall"]
    at = next(at for at in range(1, len(rows)) if rows[at - 1]["bot"] in rows[at]["close_to"])
    page = phone("week-3/index.html")
    page.locator("td.rank button").first.tap()
    expect(page.locator(".told")).to_have_text(
        f"{rows[at]['bot']} cannot be told apart from {rows[at - 1]['bot']}."
    )
    expect(page.locator(".told")).to_be_in_viewport()
    page.locator("h1").tap()
    expect(page.locator(".told")).to_be_empty()


def test_a_search_says_when_nothing_matches(visit):  # noqa: F811
    page = visit(f"{slugs([ODD])[0]}/index.html", viewport=PHONE)
    page.get_by_label("Find a bot").fill("nobody")
    expect(page.locator(".finding")).to_contain_text("No bot matches “nobody”.")
    page.get_by_label("Find a bot").fill("TWIN")
    expect(page.locator(".finding")).to_contain_text("1 bot matches")


def test_latest_forwards_and_the_season_is_accessible(phone):
    page = phone("latest/bots/otter.html", color_scheme="dark")
    page.wait_for_url("**/week-3/bots/otter.html")
    page.get_by_text("Its trend this season").tap()
    expect(page.locator("h1")).to_contain_text("Autumn")
    assert violations(page) == []
