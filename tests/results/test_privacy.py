"""One planted set of secrets, sought in every page, download, zip and route."""

import zipfile

import pytest

from tests.desk import wait_for
from tests.formats.fields import enter_unchecked
from tests.server.hosted import Server, crawl

pytestmark = pytest.mark.slow

PEOPLE = {"ada": ("Augusta Byron", "s7731"), "bo": ("Boris Quill", "s7732"), "cy": ("Cosmo Vane", "s7733")}
BOT = """\
# {0}-SOURCE, by {1} ({2})
import random

def choose(view):
    print("{0}-OUTPUT by {1}")
    if random.random() < 0.02:
        raise ValueError("{0}-ERROR by {2}")
    return view.legal[0]
"""
REASON = "Cosmo Vane (s7733) copied from Augusta Byron (s7731) and Quill, Boris."
RULES = "--game steal-the-pile --players 2"


def secrets_of(bot):
    name, id = PEOPLE[bot]
    return [*name.split(), id, *(f"{bot}-{kind}" for kind in ("SOURCE", "OUTPUT", "ERROR"))]


def leaks(texts, but=None):
    hidden = [word for bot in PEOPLE if bot != but for word in secrets_of(bot)]
    return [(path, word) for path, text in texts.items() for word in hidden if word in text]


def test_no_page_download_zip_or_route_gives_one_away(desk):
    rows = "".join(f"{name},{id},{bot}\n" for bot, (name, id) in PEOPLE.items())
    desk.write("class.csv", f"name,id,alias\n{rows}")
    desk("invite --roster class.csv")
    for bot, person in PEOPLE.items():
        enter_unchecked(desk, bot, BOT.format(bot, *person))
    events = {"cup": "--settle 1 --settle-cap 40", "marks": "--against greedy --public"}
    for name, flags in events.items():
        desk(f"run bots --name {name} --season autumn --deals 8 --seed 1 --no-site {RULES} {flags}")
    desk(f"ladder --precision 150 --no-site {RULES}")
    for name in (*events, "ladder"):
        desk(f"disqualify cy {name} --reason '{REASON}'")
    assert all(f"{bot}-ERROR" in desk(f"logs {bot} cup").out for bot in PEOPLE)

    desk("publish")
    files = [path for path in (desk.folder / "results/site").rglob("*") if path.is_file()]
    site = {path: path.read_text() for path in files}
    assert leaks(site) == [] and any("copied from [private]" in text for text in site.values())

    for name in events:
        desk(f"feedback {name} --out {name} --review 1 --replays 3")
        for bot in PEOPLE:
            with zipfile.ZipFile(desk.folder / name / f"{bot}.zip") as packed:
                texts = {path: packed.read(path).decode() for path in packed.namelist()}
            assert leaks(texts, but=bot) == [] and f"{bot}-OUTPUT" in texts["log.txt"]

    with Server(desk) as server:
        wait_for(lambda: server.http.get("/tournaments.html").status_code == 200)
        public = crawl(server.http, ["/", "/api/ladder", "/healthz"])
        assert leaks(public) == [] and {"/cup/standings.json", "/marks/index.html"} <= set(public)
        for bot in PEOPLE:
            author = server.invite(bot)
            own = crawl(server.http, ["/me", "/api/versions"], author.sign_in() | author.bearer)
            assert leaks(own, but=bot) == [] and any(f"{bot}-SOURCE" in text for text in own.values())
