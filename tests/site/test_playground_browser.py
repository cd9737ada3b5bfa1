"""The playground in Chromium, with the real runtime: from a disk, a static host and `arena serve`.

Each start of Python takes seconds, so each place has one tab, which its tests share. With ARENA_TEST_SHOTS
set to a folder, pages are also saved there as pictures.
"""

import json
import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from arena.files import resource
from arena.games.pili.missions import MISSIONS
from tests.browser import (
    PATIENCE,
    PHONE,
    address_of,
    chromium,
    inspect,
    problems_of,
    require_runtime,
    static_server,
)
from tests.desk import Desk
from tests.server.hosted import Server

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("playground")]

RULES = "--players 2 --option limit=1 --move-time 0.25 --time-bank 0.25"
STARTER = resource("templates/starter.py").read_text("utf-8")
TURN = ".hand button:enabled, #choices button"
# Shows the bots' moves without a pause, and makes its seeds the same each time.
HURRY = """
const every = setInterval;
window.setInterval = (action) => every(action, 5);
let seed = 0;
crypto.getRandomValues = (numbers) => numbers.fill(++seed);
"""


@pytest.fixture(scope="module")
def hosts(tmp_path_factory):
    """The playground's address in each place, the runtime's own, and the server."""
    runtime, folder = require_runtime(), tmp_path_factory.mktemp("playground")
    desk = Desk(folder)
    with ExitStack() as stack:
        shared = stack.enter_context(static_server(runtime, shares=True))
        desk(f"run random greedy --name cup --deals 1 {RULES} --site on-disk --runtime {shared}")
        desk(f"publish --site host/sub/path --runtime {runtime}")
        ladder = f"{RULES} --precision 400 --workers 1 --runtime {runtime}"
        server = stack.enter_context(Server(desk, ladder=ladder))
        static = stack.enter_context(static_server(desk.folder / "host"))
        homes = {
            "disk": (desk.folder / "on-disk").as_uri(),
            "static": f"{static}/sub/path",
            "server": server.url,
        }
        yield homes, shared, server


@pytest.fixture(scope="module")
def browser(hosts):  # the server comes first, as no worker may be forked beside a browser
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def tabs(browser, hosts):
    homes, shared, _ = hosts
    opened = {}

    def tab(place):
        if place not in opened:
            page = browser.new_context(viewport=PHONE, has_touch=True).new_page()
            page.set_default_timeout(PATIENCE)
            page.add_init_script(HURRY)
            page.problems, page.fetched = problems_of(page, homes[place]), []
            page.on("request", lambda ask: page.fetched.append(ask.url))
            page.goto(f"{homes[place]}/index.html")
            page.get_by_role("link", name="write a bot, in your browser").click()
            expect(page.locator(".gutter")).to_be_visible()
            assert not [url for url in page.fetched if "pyodide" in url or "engine" in url]
            opened[place] = page
        elif address_of(opened[place]) != (home := f"{homes[place]}/play.html"):  # an earlier test left it
            opened[place].goto(home)
            expect(opened[place].locator(".gutter")).to_be_visible()
        return opened[place]

    yield tab
    for page in opened.values():
        assert [it for it in page.problems if not str(it).startswith((shared, "blob:"))] == []


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def play_to_the_end(page, press):
    """Returns how many times it pressed."""
    presses = 0
    while not (first := page.locator(TURN).first).inner_text().startswith("Watch"):
        press(first)
        presses += 1
    return presses


def by_keyboard(first):
    expect(first).to_be_focused()
    first.page.keyboard.press("ArrowLeft")
    first.page.keyboard.press("Enter")


def run(page, code=None, words=" games of "):
    if code is not None:
        page.locator("#code").fill(code)
    button(page, "Run").click()
    expect(page.get_by_role("status")).to_contain_text(words)
    expect(page.locator("#stop")).to_be_hidden()
    return page.get_by_role("status").inner_text()


@pytest.mark.parametrize("place", ["disk", "static", "server"])
def test_each_game_is_played_by_tapping_and_by_keyboard_alone(tabs, place):
    page = tabs(place)
    for game, least in (("Steal the Pile", 8), ("Pili Pili", 2)):
        page.locator("#hand-game").select_option(label=game)
        page.locator("#hand-players").select_option("6" if least == 8 else "3")
        button(page, "Deal").tap()
        expect(page.locator("#hint")).to_be_visible()
        assert play_to_the_end(page, lambda first: first.tap()) >= least
        expect(page.locator("#words")).to_contain_text("Game over")

        page.keyboard.press("Tab")
        expect(button(page, "Deal again")).to_be_focused()
        page.keyboard.press("Enter")
        expect(page.locator("#hint")).to_be_visible()
        assert play_to_the_end(page, by_keyboard) >= least
        page.keyboard.press("Enter")
        expect(page.locator("#watching h2")).to_be_focused()
        assert page.locator(".hand .card").count() and not page.locator(".card.back").count()


@pytest.mark.parametrize("place", ["disk", "static", "server"])
def test_the_starter_is_edited_fails_is_mended_and_is_run(tabs, place):
    page, first = tabs(place), "    if isinstance(view, StealView):\n"
    line = STARTER[: STARTER.index(first)].count("\n") + 1
    said = run(page, STARTER.replace(first, f"    print(veiw.hand)\n{first}"))
    assert "100 games" in said and "faulted 100" in said and f"line {line}." in said
    expect(page.locator("#run-problem")).to_contain_text("NameError: name 'veiw' is not defined")
    if place == "static":
        inspect(page, "play-failed", iframes=False)

    page.get_by_role("link", name=f"Mend line {line}").click()
    page.keyboard.insert_text("    print('<b>holding</b>', view.hand)")
    said = run(page)
    assert "100 games" in said and "95% interval" in said and "fault" not in said
    page.locator("#replays button").first.click()
    expect(page.locator("#said pre")).to_contain_text("<b>holding</b> (")
    if place == "server":
        inspect(page, "play-mended", iframes=False)


def test_a_full_table_fits_a_phone_with_a_hint_and_waits_while_a_replay_is_watched(tabs):
    page = tabs("static")
    page.locator("#hand-game").select_option("pili-pili")
    page.locator("#hand-players").select_option("8")
    page.locator("#hand-rival").select_option(label="your draft")
    page.locator("#hand-seat").select_option("5")
    page.locator("#code").fill(STARTER)
    button(page, "Deal").tap()
    button(page, "Hint").tap()
    expect(page.locator(".hinted")).to_be_focused()
    expect(page.locator("#question")).to_contain_text(f"choose {page.locator('.hinted').inner_text()}.")
    felt, turn = (page.locator(part).bounding_box() for part in ("#felt", "#turn"))
    assert turn["y"] + turn["height"] - felt["y"] <= PHONE["height"]
    inspect(page, "play-hand", iframes=False)

    table = page.locator("#felt").inner_html()
    run(page)
    page.locator("#replays button").first.click()
    button(page, "Back to your game").click()
    expect(page.locator(TURN).first).to_be_focused()
    assert page.locator("#felt").inner_html() == table
    page.locator("#hand-rival").select_option("greedy")


def test_every_missions_prompts_work(tabs):
    page = tabs("disk")
    page.locator("#hand-game").select_option("pili-pili")
    page.locator("#hand-players").select_option("2")
    met = page.evaluate(
        """async ([missions, turn]) => {
        const $ = (query) => document.querySelector(query);
        async function until(find) {
            while (!find()) await new Promise((go) => setTimeout(go, 5));
            return find();
        }
        const { options } = playground.offered.games["pili-pili"], met = {};
        const next = () => until(() => $(".hand button.joker:enabled") ?? $(turn));
        for (const mission of missions) {
            options.missions = mission;
            $("#hand-form").requestSubmit();
            await until(() => !$("#hint").hidden && $("#notice h2").textContent.endsWith(` ${mission}`));
            met[mission] = [$("#topic").hidden ? "" : $("#topic").textContent];
            for (let it = await next(); !it.textContent.startsWith("Watch"); it = await next()) {
                met[mission].push($("#question").textContent);
                it.click();
                await null;
            }
        }
        options.missions = "all";
        return met;
    }""",
        [[*map(str, MISSIONS)], TURN],
    )
    for number, mission in MISSIONS.items():
        topic, *questions = met[str(number)]
        assert len(topic) > len("This Mission. ") and questions[0] == "Bid"
        assert questions.count("Play: choose a card") == mission.cards + (mission.effect == "extra-card")
        if mission.effect != "swap":
            assert questions.count("Pass to greedy: choose a card") == mission.count
            assert ("Name a player" in questions) == (mission.effect == "tether")
    assert "Pass to greedy: choose a card" in met["39"]
    assert any("Value your Joker" in questions for questions in met.values())


def test_the_games_equal_the_referees_in_every_division(tabs, desk):
    desk.write("mine.py", STARTER)
    desk("duel mine.py random --players all --seed same --max-deals 1 --workers 1 --save duel.jsonl")
    refereed = [json.loads(line) for line in (desk.folder / "duel.jsonl").read_text().splitlines()]
    divisions = list(dict.fromkeys((game["game"], len(game["seats"])) for game in refereed))
    # The draft shares the interpreter, and so can ask it to keep every game.
    keep_all = "import sys\nkept = sys.modules['arena.site.playground.duel']._REPLAYS\n"
    keep_all += "kept.update(dict.fromkeys(kept, 12))\n"
    played = tabs("disk").evaluate(
        """async ([divisions, code]) => {
        const { clock } = playground.offered;
        const [records, places] = [[], { news: document.createElement("p") }];
        for (const [game, players] of divisions) {
            const setup = { game, players, options: {}, rival: "random", code, seed: "same", clock };
            let request = { type: "run", games: players, setup };
            for (let answer; !answer?.isOver; request = { type: "more" }) {
                answer = await playground.ask(request, places);
                records.push(...answer.replays.map((replay) => replay.record));
            }
        }
        return JSON.stringify(records);
    }""",
        [divisions, STARTER + keep_all],
    )

    def essence(game):
        moves = [(made["seat"], made["phase"], made["move"]) for made in game["moves"]]
        return game["game"], game["shuffles"], game["seeds"], moves, game["scores"], game["faults"]

    assert len(divisions) == 18
    assert list(map(essence, json.loads(played))) == list(map(essence, refereed))


def test_an_endless_loop_is_stopped_and_loses_no_code(tabs):
    page = tabs("static")
    loop = "import time\ndef choose(view):\n    end = time.time() + 60\n    while time.time() < end: pass\n"
    assert "line 4" in run(page, loop, "ran out of time")
    # This one keeps Python from stopping it.
    stubborn = loop.replace("    while", "    import signal; signal.signal(2, signal.SIG_IGN)\n    while")
    run(page, stubborn, "endless loop")
    expect(page.locator("#code")).to_have_value(stubborn)

    page.locator("#start-from").select_option("searcher")
    page.locator("#run-games").select_option("2000")
    button(page, "Run").click()
    page.wait_for_function("document.getElementById('progress').value > 1")
    button(page, "Stop").click()
    expect(page.get_by_role("status")).to_contain_text("stopped early")
    page.locator("#run-games").select_option("100")
    with page.expect_download() as download:
        button(page, "Download").click()
    assert download.value.path().read_text() == resource("bots/searcher.py").read_text()


def test_a_draft_has_no_origin_and_reaches_nothing_and_is_taken_to_my_page(tabs, hosts):
    page, (_, shared, server) = tabs("server"), hosts
    page.request.post(server.invite("ada").link)
    code = f"""
import js
from pyodide.ffi import JsException

def attempt(action):
    try:
        action()
    except JsException as error:
        return error.name
    return "allowed"

def send():
    request = js.XMLHttpRequest.new()
    request.open("GET", "{shared}/pyodide-lock.json", False)
    request.send()

raise ValueError(js.origin, attempt(send), attempt(lambda: js.indexedDB.open("drafts")))
"""
    # That host answers any origin, and the page on the disk has no policy of its own.
    for tab in (tabs("disk"), page):
        run(tab, code, "could not be loaded")
        expect(tab.locator("#run-problem")).to_contain_text("('null', 'NetworkError', 'SecurityError')")

    page.reload()
    expect(page.locator("#code")).to_have_value(code)
    page.get_by_role("link", name="Take it to My page").click()
    page.wait_for_url("**/me#code")
    expect(page.locator("#code")).to_have_value(code)


def test_a_replays_reader_takes_a_seat_in_its_deal(tabs, hosts):
    page, site = tabs("disk"), hosts[2].desk.folder / "on-disk"
    page.goto(f"{min(site.glob('cup/games/*.html')).as_uri()}#seat=1")
    hand, name = (page.locator(f".mine {part}").all_text_contents() for part in (".hand .card", "bdi"))
    page.get_by_role("link", name="Play this deal").click()
    expect(page.locator(".live .mine .hand .card")).to_have_text(hand)
    expect(page.locator("#hand-seat option:checked")).to_have_text(f"1, as {name[0]}")
    page.goto(address_of(page).replace("seats=", "seats=x"))
    expect(page.locator("#hand-news")).to_contain_text("damaged")


def test_a_runtime_that_cannot_be_loaded_is_reported(browser, hosts, tmp_path):
    shutil.copytree(hosts[2].desk.folder / "host/sub/path", tmp_path / "site")
    wasm, page = tmp_path / "site/assets/runtime/pyodide.asm.wasm", browser.new_page()
    page.goto((tmp_path / "site/play.html").as_uri())
    run(page, words="serve the site's folder")
    with static_server(tmp_path) as base:
        page.goto(f"{base}/site/play.html")
        wasm.unlink()
        run(page, words="pyodide.asm.wasm gave the status 404")
        wasm.write_text("not WebAssembly")
        run(page, words="CompileError")
        page.get_by_role("status").get_by_role("link", name="install Card Arena").click()
        expect(page.locator("h1")).to_have_text("How to enter")
    page.close()
