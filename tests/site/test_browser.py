"""The site in headless Chromium. Every test also fails on a console error, a dialog or an outside request."""

import json
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from arena.site.paths import slugs
from tests.browser import LAPTOP, PHONE, chromium, problems_of, static_server, violations
from tests.site.season import ODD, ODD_BOTS

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("site-browser")]

(ODD_FOLDER,) = slugs([ODD])


@pytest.fixture(scope="module")
def browser(site):  # the season comes first, as its workers must not be forked beside a browser
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser, site):
    def open_page(path, home=None, **options):
        home = home or site.as_uri()
        page = stack.enter_context(browser.new_context(**options)).new_page()
        problems.append(problems_of(page, home))
        page.goto(f"{home}/{path}")
        return page

    problems = []
    with ExitStack() as stack:
        yield open_page
    assert not any(problems), problems


@pytest.fixture
def served(season):
    """The site's address on a web server."""
    with static_server(season.folder) as address:
        yield f"{address}/results/site"


def a_replay(site, folder, game, having=lambda record: True):
    records = (json.loads(path.read_text()) for path in sorted(site.glob(f"{folder}/games/*.json")))
    record = next(record for record in records if record["game"] == game and having(record))
    return f"{folder}/games/{record['id']}.html", record


def column(table, number):
    return table.locator(f"tbody tr > :nth-child({number})").all_inner_texts()


def test_a_table_sorts(visit):
    table = visit("spring/pili-pili-3.html").locator("table").first
    ranked = column(table, 2)
    table.get_by_role("button", name="Bot").click()
    assert column(table, 2) == ["clumsy", "greedy", "random"] != ranked
    table.get_by_role("button", name="Faults").click()
    assert column(table, 2)[0] == "clumsy"
    for order in ("descending", "ascending"):
        table.get_by_role("button", name="Rating").click()
        expect(table.locator("[aria-sort]")).to_have_attribute("aria-sort", order)
        assert column(table, 2) == (ranked if order == "descending" else ranked[::-1])


def test_a_big_field_can_be_searched(visit):
    page = visit(f"{ODD_FOLDER}/index.html")
    page.get_by_label("Find a bot").fill("TWI")
    assert page.locator("tbody th:visible").all_inner_texts() == ["twin", "twin"]


def test_links_lead_to_a_replay_under_a_sub_path(served, visit):
    page = visit("", home=served)
    for name in (ODD, "Pili Pili for 2", ODD_BOTS[1]):
        page.get_by_role("link", name=name, exact=True).first.click()
        expect(page.locator("h1")).to_contain_text(name)
    page.locator(".watch").first.click()
    expect(page.locator(".seat", has_text=ODD_BOTS[1])).to_be_visible()


@pytest.mark.parametrize(
    ("folder", "game"), [("spring", "pili-pili"), (ODD_FOLDER, "steal-the-pile"), ("wide", "steal-the-pile")]
)
def test_stepping_to_the_end_shows_the_stored_scores(visit, site, season, folder, game):
    path, record = a_replay(site, folder, game)
    query = "SELECT scores FROM game JOIN tournament t ON t.id = tournament_id WHERE name = ? AND number = ?"
    ((scores,),) = season.sql(query, record["tournament"], record["id"])
    page = visit(path)
    labels = page.evaluate("""() => {
        const labels = [];
        while (labels.at(-1) !== "End" && labels.length < 5000) {
            document.querySelector("#next").click();
            labels.push(document.querySelector("#link").textContent);
        }
        return labels;
    }""")
    assert [label for label in labels if "Move" in label] == [
        f"Move {n}" for n in range(len(record["moves"]))
    ]
    assert page.locator(".seat .counts b").all_inner_texts() == list(map(str, json.loads(scores)))
    assert sorted(map(int, column(page.locator("#result"), 4))) == sorted(json.loads(scores))


def test_keys_the_slider_and_playing(visit, site):
    page = visit(a_replay(site, "spring", "steal-the-pile")[0])
    link = page.locator("#link")
    for key, label in (
        ("End", "End"),
        ("Home", "Round 1"),
        ("ArrowLeft", "Round 1"),
        ("ArrowRight", "Move 0"),
    ):
        page.keyboard.press(key)
        expect(link).to_have_text(label)
    page.locator("#scrub").fill("5")
    page.keyboard.press("ArrowLeft")
    expect(link).to_have_text("Move 3")
    page.wait_for_url("**#move=3")

    page.keyboard.press("End")
    for _ in range(3):
        page.get_by_label("Step back").click()
    page.get_by_label("Speed").select_option(index=3)
    page.get_by_label("Play", exact=True).click()
    expect(link).to_have_text("End")
    expect(page.get_by_label("Play", exact=True)).to_be_visible()


def test_a_link_opens_one_move_as_one_seat_saw_it(visit, site):
    path, record = a_replay(site, "spring", "steal-the-pile")
    page = visit(f"{path}#move=1&seat=2")
    expect(page.locator("#words")).to_contain_text(record["seats"][1])
    face_up = [page.locator(".seat").nth(seat).locator(".hand .card:not(.back)") for seat in range(3)]
    assert [cards.count() for cards in face_up] == [0, 0, 4]
    page.get_by_label("Whose view").select_option(label="All hands")
    assert [cards.count() for cards in face_up] == [3, 3, 4]
    page.locator("#moves a").nth(7).click()
    expect(page.locator("#link")).to_have_text("Move 6")


def test_a_faulted_games_link_opens_at_the_fault(visit):
    page = visit("spring/bots/clumsy.html")
    page.locator(".fault a").first.click()
    expect(page.locator("#words")).to_contain_text("clumsy faults (")
    expect(page.locator(".seat", has_text="clumsy")).to_contain_text("faulted")


def test_tables_and_moves_read_without_javascript(visit, site):
    page = visit("spring/pili-pili-3.html", java_script_enabled=False)
    assert sorted(column(page.locator("table").first, 2)) == ["clumsy", "greedy", "random"]
    path, record = a_replay(site, "spring", "pili-pili")
    page.goto((site / path).as_uri())
    assert page.locator("#moves [data-move]:visible").count() == len(record["moves"])
    assert sorted(map(int, column(page.locator("#result"), 4))) == sorted(record["scores"])


@pytest.mark.parametrize(("scheme", "viewport"), [("light", PHONE), ("dark", LAPTOP)])
def test_every_kind_of_page_is_accessible_and_fits_a_phone(visit, site, scheme, viewport):
    page = visit("index.html", color_scheme=scheme)
    red = page.evaluate("Number(getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0])")
    assert (red > 128) == (scheme == "light")
    for path in (
        *("index.html", "rules.html", "enter.html", "spring/bots/clumsy.html"),
        *(f"{ODD_FOLDER}/index.html", f"{ODD_FOLDER}/pili-pili-2.html"),
        a_replay(site, "spring", "pili-pili", lambda record: record["faults"])[0] + "#move=4&seat=1",
        a_replay(site, "wide", "steal-the-pile")[0] + "#move=20",
    ):
        page.set_viewport_size(viewport)
        page.goto(f"{site.as_uri()}/{path}")
        page.evaluate("document.querySelectorAll('details').forEach((it) => (it.open = true))")
        assert violations(page) == [], path
        page.set_viewport_size(PHONE)
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], path
