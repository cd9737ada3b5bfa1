"""The prize-giving, stepped through in a browser."""

import re
from dataclasses import replace

import pytest

from arena.scoring import OverallTable
from tests.browser import address_of, chromium, problems_of
from tests.desk import SMALL
from tests.formats.fields import slipping

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("ceremony")]

HALL = {"width": 1920, "height": 1080}
LONG = "The Extraordinarily Long-Winded Society of Card Sharps & Co"
OVERFLOWS = """() =>
[...document.querySelectorAll("main section :not(.confetti, .confetti *, iframe)")].some((it) => {
  const box = it.getBoundingClientRect();
  return box.left < 0 || box.top < 0 || box.right > innerWidth || box.bottom > innerHeight;
})"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


def step_through(browser, path):
    """Each slide's kind and text, with that of a game in it, once it is known that Back shows the same."""
    page = browser.new_page(viewport=HALL, reduced_motion="reduce")
    problems = problems_of(page, path.as_uri())
    page.goto(path.as_uri())
    slides, title = {}, page.title()
    while (address := address_of(page)) not in slides:
        kind, text = page.locator("main section").get_attribute("class"), page.locator("body").inner_text()
        if kind == "game":
            page.frame_locator("iframe").locator("#viewer").wait_for()
            text += page.frame_locator("iframe").locator("html").evaluate("it => it.textContent")
            page.keyboard.press("PageDown")
        assert not page.evaluate(OVERFLOWS), text
        assert page.title() == title and re.fullmatch(r"[^#]*#\d+", address)
        slides[address] = kind, text
        page.keyboard.press("PageDown")
    for kind, _ in reversed(slides.values()):
        assert page.locator("main section").get_attribute("class") == kind
        page.keyboard.press("ArrowLeft")
    page.close()
    assert problems == []
    return list(slides.values())


def assert_in_turn(slides, ranks):
    """A name first shows on a slide that gives its rank, and after the name of every bot below it."""
    first = {name: next(at for at, (_, text) in enumerate(slides) if name in text) for name in ranks}
    assert {slides[at][0] for at in first.values()} <= {"list", "rank"}
    assert all(first[one] >= first[other] for one in ranks for other in ranks if ranks[one] < ranks[other])
    return first


def ranks_of(desk):
    return {row["bot"]: row["rank"] for row in desk("standings --json").json["overall"]}


def test_three_bots_with_awards_and_a_close_game(desk, browser):
    for name, share in ((LONG, 0), ("<b>heron", 0.2), ("lynx", 1)):
        desk.write(f"bots/{name}.py", slipping(share))
    desk("run --players 2 --deals 8 --option limit=3 --seed 1 --no-site --name cup")
    desk("ceremony --out cup.html")
    slides = step_through(browser, desk.folder / "cup.html")
    first, kinds = assert_in_turn(slides, ranks := ranks_of(desk)), [kind for kind, _ in slides]
    assert all(first[name] > kinds.index("game") for name, rank in ranks.items() if rank < 3)
    everything = " ".join(text for _, text in slides)
    for text in (
        "Finalist A",
        "One game proves nothing",
        "Best at Pili Pili",
        "Sharpest bidder",
        "Master thief",
    ):
        assert text in everything


@pytest.mark.parametrize("size", [30, 200])
def test_a_large_field_with_ties_and_long_names(desk, browser, monkeypatch, size):
    """Its games are those of two bots, as only the order matters here."""
    desk(f"run random greedy {SMALL} --name cup")
    names = [f"{LONG[:49] if number % 7 == 0 else 'bot'} {number:03}." for number in range(size)]
    ranks = [1, 1, 3, 4, 5, 6, 6, *range(8, size + 1)]

    def enlarged(_, standings):
        row = standings.overall[0].rows[0]
        rows = [replace(row, bot=bot, rank=rank, close_to=()) for bot, rank in enumerate(ranks)]
        standings.names, standings.overall, standings.outside = names, [OverallTable(None, tuple(rows))], {}
        standings.bots = range(size)
        return standings

    monkeypatch.setattr("arena.site.ceremony.Privacy.standings", enlarged)
    monkeypatch.setattr("arena.site.ceremony.awards_of", lambda *_: [])
    desk("ceremony cup --out cup.html")
    slides = step_through(browser, desk.folder / "cup.html")
    first = assert_in_turn(slides, dict(zip(names, ranks, strict=True)))
    assert first[names[0]] == first[names[1]] and "A TIE FOR 1ST PLACE" in slides[first[names[0]]][1]
    assert slides[first[names[5]]][1].count("=6") == 2 and len(slides) < 22


def test_a_gauntlet_shows_no_game_and_an_unfinished_tournament_has_no_ceremony(desk):
    desk(f"run random counter --against greedy {SMALL}")
    desk("ceremony --out out.html")
    assert "<iframe" not in (desk.folder / "out.html").read_text()
    desk("publish")
    desk.refuses("ceremony --out results/site/out.html", 2, "site")
    desk.sql("UPDATE tournament SET finished_at = NULL")
    desk.refuses("ceremony --out out.html", 2, "unfinished")
