"""Self-contained replay pages, in a browser."""

import html
import json
import random
import re
from itertools import count

import pytest
from playwright.sync_api import expect

from arena import JOKER, play_game
from arena.games.pili.missions import MISSIONS
from arena.site.frames import frames_of
from arena.site.viewer import standalone_page
from tests.browser import PHONE, address_of, chromium, problems_of, violations
from tests.games.positions import PILI, STEAL, Position, random_game

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("viewer")]

NUMBERS = ["no", "one", "two", "three", "four", "five", "six", "seven"]
STEPS = """(numbers) => numbers.map((number) => {
    const $ = (query) => document.querySelector(query);
    const all = (query, within = document) => [...within.querySelectorAll(query)];
    $("#scrub").value = number;
    $("#scrub").dispatchEvent(new Event("input"));
    return {
        label: $("#link").textContent,
        address: $("#link").hash,
        heading: $("#notice h2").textContent,
        words: $("#words").textContent,
        line: $("#moves [aria-current]").outerHTML,
        table: all("#notice, #centre, .seat").map((part) => part.outerHTML),
        counts: all(".seat").map((seat) => all(".counts b", seat).map((count) => count.textContent)),
        gains: all(".seat .gain").map((gain) => gain.textContent),
        isWhole: $("#words").scrollHeight <= $("#words").clientHeight && all(".gain").every((gain) =>
            gain.getBoundingClientRect().right <= gain.closest(".seat").getBoundingClientRect().right),
        buttons: $("#next").getBoundingClientRect().top,
    };
})"""


@pytest.fixture(scope="module")
def show(tmp_path_factory):
    """Open a game's page, in the one tab that all of these tests share."""
    folder, numbers = tmp_path_factory.mktemp("pages"), count()
    with chromium() as browser:
        page = browser.new_page(viewport=PHONE)
        problems = problems_of(page, folder.as_uri())

        def show(record, address="", **shown):
            file = folder / f"{next(numbers)}.html"
            file.write_text(record if isinstance(record, str) else standalone_page(record, **shown), "utf-8")
            page.goto(file.as_uri() + address)
            return page

        yield show
    assert not problems


def named(record):
    return record | {"seats": [f"bot{seat}" for seat in range(len(record["seats"]))]}


def with_fault(record, *moves):
    faults = [
        {"seat": record["moves"][at]["seat"], "at": at, "kind": "error", "message": "oops"} for at in moves
    ]
    return record | {"faults": faults}


def worth(reasons, misses):
    """The Pilis that an explanation adds up to, and the kinds of reason in it."""
    found = {
        "miss": [int(n) for n in re.findall(r"^missed by (\d)", reasons)],
        "hot": [NUMBERS.index(word) for word in re.findall(r"(\w+) hot trick", reasons)],
        "end": [1 for _ in re.findall(r"won the (?:first|last) trick", reasons)],
        "shed": [-int(n) for n in re.findall(r"gave back (\d)", reasons)],
        "tether": [],
    }
    for other, miss in re.findall(r"tethered to bot(\d), who (?:missed by (\d)|bid exactly)", reasons):
        assert int(miss or 0) == misses[int(other)]
        found["tether"].append(int(miss or 0))
    return sum(map(sum, found.values())), {kind for kind, amounts in found.items() if any(amounts)}


def test_every_missions_explanation_adds_up_to_the_scores(show):
    special = {"hot-cards": "hot", "first-last": "end", "shed": "shed", "tether": "tether"}
    reasons_met = {number: set() for number in MISSIONS}
    for missions in ("1-20", "21-40"):
        record = named(play_game(PILI, ["greedy"] * 3, 1, {"missions": missions, "limit": 50}))
        page = show(record)
        lines = page.locator("#moves li").all_text_contents()
        scored = page.evaluate(STEPS, [number for number, line in enumerate(lines) if "Pilis: " in line])
        assert len(scored) == len(record["shuffles"])
        totals = [0] * 3
        for step in scored:
            mission = int(step["heading"].split()[-1])
            misses = [abs(int(bid) - int(won)) for bid, won, _ in step["counts"]]
            gains = re.findall(r"bot(\d) ([+-]\d+): ([^.]+)\.", step["words"])
            assert [int(seat) for seat, _, _ in gains] == [0, 1, 2]
            assert step["gains"] == [gain for _, gain, _ in gains] and step["isWhole"]
            for seat, (_, gain, reasons) in enumerate(gains):
                assert reasons.startswith(f"missed by {misses[seat]}" if misses[seat] else "bid exactly")
                explained, used = worth(reasons, misses)
                assert explained == int(gain), (mission, reasons)
                totals[seat] += explained
                reasons_met[mission] |= used
            assert [int(pilis) for _, _, pilis in step["counts"]] == totals
        assert totals == record["scores"]
    assert reasons_met == {
        n: {"miss", special.get(mission.effect, "miss")} for n, mission in MISSIONS.items()
    }


def seen_so_far(show, position, seat, rng):
    """Each step of a seat's page, as far as `position`."""
    record = position.record(rng)
    frames = [frame for frame in frames_of(record)[:-1] if frame.words[seat + 1] is not None]
    known = sum(
        frame.at is None or frame.at < len(position.moves) for frame in frames[: len(position.moves) + 1]
    )
    steps = show(record, f"#seat={seat}").evaluate(STEPS, [*range(known)])
    return [step | {"buttons": None} for step in steps]


# Steal the Pile, a plain Mission, and each effect that shows, hides or moves cards.
@pytest.mark.parametrize("mission", [None, 7, 2, 5, 12, 14, 15, 18, 22, 26, 29, 39])
def test_a_seats_steps_are_the_same_whatever_cards_it_cannot_see(show, mission):
    rng = random.Random(mission or 0)
    whole = random_game(PILI if mission else STEAL, 3, rng, mission)
    position = whole.after(10)
    twin = position.twin(0, rng)
    assert twin.shuffles[0] != position.shuffles[0]
    assert seen_so_far(show, position, 0, rng) == seen_so_far(show, twin, 0, rng)

    # A page for that seat alone does not even hold them.
    pages = [standalone_page(it.record(), seat=0, only_seat=True) for it in (whole, whole.twin(0, rng))]
    assert pages[0] == pages[1]


def test_a_rivals_hidden_joker_takes_one_step_like_any_card(show):
    def trick(first):
        cards = [first, *range(1, 55), 55 + JOKER - first]
        lead = [(0, "play", first), *[(0, "joker", 30)] * (first == JOKER)]
        moves = [*((seat, "bid", 0) for seat in range(4)), *lead, (1, "play", 4), (2, "play", 8)]
        return Position(PILI, 4, {"limit": 1}, [{"mission": 17, "cards": cards}], moves)

    joker, plain = (seen_so_far(show, trick(first), 1, random.Random(0)) for first in (JOKER, 55))
    assert joker == plain and len(plain) == 8
    record = trick(JOKER).record(random.Random(0))
    page = show(record)
    addresses = [
        *((step["address"], step) for step in joker[5:]),
        *((f"#move={n}&seat=1", joker[5]) for n in (4, 5)),
    ]
    for address, step in addresses:
        page.evaluate("(address) => (location.hash = address)", address)
        expect(page.locator("#link")).to_have_text(step["label"])


@pytest.mark.parametrize(("game", "players"), [(PILI, 8), (STEAL, 8)])
def test_a_full_table_fits_a_phone_and_its_buttons_stay_put(show, game, players):
    options = {"missions": "16,38", "limit": 3} if game == PILI else {}
    record = play_game(game, ["counter"] * players, 1, options)
    page = show(record | {"seats": [f"quite a long name {seat}" for seat in range(players)]})
    assert page.locator("#viewer").bounding_box()["height"] <= PHONE["height"]
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert len({step["buttons"] for step in page.evaluate(STEPS, [*range(0, 150, 7)])}) == 1
    assert all(step["isWhole"] for step in page.evaluate(STEPS, [*range(150)]))
    page.set_viewport_size(PHONE | {"height": 500})
    felt, controls = (page.locator(part).bounding_box() for part in ("#felt", "#controls"))
    page.set_viewport_size(PHONE)
    assert felt["y"] + felt["height"] <= controls["y"]


def test_links_keep_the_seat_and_the_move_and_back_follows(show):
    page = show(with_fault(named(play_game(STEAL, ["greedy"] * 3, 1)), 10))
    link = page.locator("#link")
    page.locator("#moves a").nth(4).click()
    page.go_back()
    expect(link).to_have_text("Round 1")

    expect(page.locator("#debug")).to_contain_text("--seat 1")
    page.get_by_label("Whose view").select_option("2")
    expect(page.locator("#debug")).to_contain_text("--seat 2")
    page.evaluate("() => { next.click(); next.click(); document.querySelector('[data-step]').click(); }")
    assert address_of(page).endswith("#move=10&seat=2")
    expect(page.locator("#words")).to_contain_text("The referee, for bot1, plays")
    page.go_back()
    expect(link).to_have_text("Move 1")

    page.locator(".skip").focus()
    page.keyboard.press("Enter")
    expect(page.locator("#main")).to_be_focused()
    assert address_of(page).endswith("#move=1&seat=2")


def test_an_address_that_is_not_in_the_game_is_reported(show):
    page = show(play_game(STEAL, ["greedy"] * 2, 1), "#move=999&seat=7")
    expect(page.get_by_role("alert")).to_have_text("This replay has no seat 7 and no move 999.")
    page.get_by_label("Step forward").click()
    expect(page.locator("#problem")).to_be_hidden()


def test_a_bots_words_stay_text_and_are_for_its_own_view(show):
    words = "</script><img src=x onerror=alert(1)>\n  second line"
    record = named(play_game(PILI, ["greedy"] * 2, 1))
    page = show(record, notes={1: words, len(record["moves"]): "bye"}, move=1, seat=1)
    assert page.locator("#said pre").text_content() == words
    expect(page.locator("#said h2")).to_have_text("What bot1 printed")
    assert violations(page) == []
    page.keyboard.press("End")
    expect(page.locator("#said pre")).to_have_text("bye")
    page.get_by_label("Whose view").select_option("0")
    expect(page.locator("#said")).to_be_hidden()


def test_the_game_can_be_downloaded_without_private_text(show):
    record = with_fault(named(play_game(STEAL, ["greedy"] * 2, 1)), 2, 3) | {"output": [{"text": "secret"}]}
    page = show(record, messages=[1])
    with page.expect_download() as download:
        page.get_by_text("download the game").click()
    saved = json.loads(download.value.path().read_text())
    assert saved["moves"] == record["moves"] and "output" not in saved
    assert [fault["message"] for fault in saved["faults"]] == ["not published", "oops"]
    text = page.locator("main").inner_text()
    assert "Every player faulted" in text and "puts it last" not in text and "the win" not in text


def test_an_embedded_page_opens_before_a_move_and_its_links_stay_inside(show):
    inner = standalone_page(play_game(STEAL, ["greedy"] * 2, 1), move=5, before=True, seat=1)
    frame = show(f'<iframe height="900" srcdoc="{html.escape(inner)}"></iframe>').frame_locator("iframe")
    expect(frame.locator("#link")).to_have_text("Move 4")
    frame.locator("#moves a").nth(8).click()
    expect(frame.locator("#link")).to_have_text("Move 7")


def test_without_spoilers_nothing_shows_before_it_comes(show):
    record = with_fault(named(play_game(PILI, ["greedy"] * 3, 1, {"limit": 1})), 9)
    inner = standalone_page(record, spoilers=False, chosen="The closest of <b>12</b> games.")
    frame = show(f'<iframe height="900" srcdoc="{html.escape(inner)}"></iframe>').frame_locator("iframe")
    expect(frame.locator("#chosen")).to_have_text("The closest of <b>12</b> games.")
    frame.locator("#next").press("End")
    steps = len(frames_of(record))
    for step in range(1, steps):
        expect(frame.locator("#moves li")).to_have_count(step)
        assert not frame.locator("#ending, #scrub, #last").filter(visible=True).count()
        text = frame.locator("body").inner_text()
        assert "Game over" not in text and ("fault" in text.lower()) == (step > 10)
        frame.locator("#next").press("ArrowRight")
    frame.locator("#first").click()
    expect(frame.locator("#result")).to_be_visible()
    expect(frame.locator("#scrub")).to_be_visible()
    expect(frame.locator("#moves li")).to_have_count(steps)
