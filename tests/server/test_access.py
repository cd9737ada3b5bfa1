"""Who may reach what."""

import asyncio
import json
import re
from types import SimpleNamespace

import pytest

from arena.server.routes import api, author, joining, matches, public
from arena.server.throttle import Throttle, network_of
from tests.desk import wait_for
from tests.server.hosted import CODE, crawl

ROUTES = [
    (method, route.path)
    for module in (api, author, joining, matches, public)
    for route in module.router.routes
    for method in route.methods
]
PRIVATE = [
    (method, path) for method, path in ROUTES if path.startswith(("/me", "/api/")) and path != "/api/ladder"
]


def secrets_of(name):
    return [f"{name.upper()}-{kind}" for kind in ("SOURCE", "OUTPUT", "ERROR")]


@pytest.fixture(scope="module")
def shared_game(hosted):
    """One in which both authors faulted, or at least met while one did."""
    games = [game for game in hosted.desk.games("ladder") if {"ada", "bo"} <= set(game["seats"])]
    return max(games, key=lambda game: len(game["faults"]))


def filled(path, game, match=None):
    if match and "/matches/" in path:
        game = match["replays"][0]
    return re.sub(r"\{id.*?\}", str(game["id"]), path).replace("{number}", "1")


def test_no_public_page_holds_a_secret(hosted, shared_game):
    wait_for(lambda: hosted.http.get("/tournaments.html").status_code == 200)
    games = [f"/ladder/games/{shared_game['id']}.{suffix}" for suffix in ("html", "json")]
    pages = crawl(hosted.http, ["/", "/api/ladder", "/healthz", *games])
    wanted = [
        "/ladder/bots/ada.html",
        "/spring/index.html",
        "/reference.html",
        "/enter.html",
        "/join",
        *games,
    ]
    assert [path for path in wanted if path not in pages] == []
    ((seed,),) = hosted.desk.sql("SELECT seed FROM tournament WHERE name = 'ladder'")
    hidden = [
        *secrets_of("ada"),
        *secrets_of("bo"),
        "Augusta",
        "Quill",
        "s7731",
        seed,
        CODE,
        hosted.ada.token,
    ]
    assert [(path, word) for path, text in pages.items() for word in hidden if word in text] == []
    assert shared_game["faults"] and "head_to_head" not in pages["/api/ladder"]


@pytest.mark.parametrize(("mine", "other"), [("ada", "bo"), ("bo", "ada")])
def test_an_author_reaches_all_their_own_and_nothing_of_anothers(hosted, shared_game, mine, other):
    headers = getattr(hosted, mine).sign_in() | getattr(hosted, mine).bearer
    match = getattr(hosted, mine).first_match
    assert match["faults"] and match["rival_faults"]
    paths = [filled(path, shared_game, match) for method, path in PRIVATE if method == "GET"]
    paths = [
        path for path in paths if not path.endswith(("/review", "/game"))
    ]  # which have tests of their own
    pages = crawl(hosted.http, paths, headers)
    everything = "".join(pages.values())
    assert [word for word in secrets_of(mine) if word not in everything] == []
    assert [word for word in secrets_of(other) if word in everything] == []
    assert f"{mine.upper()}-OUTPUT" in pages[f"/me/replays/{shared_game['id']}"]
    assert f"{mine.upper()}-OUTPUT" in pages[f"/me/matches/1/{match['replays'][0]['id']}"]
    assert pages["/api/games"] == pages["/me/export.jsonl"]
    exported = [json.loads(line)["id"] for line in pages["/me/export.jsonl"].splitlines()]
    assert exported[::-1] == sorted(
        game["id"] for game in hosted.desk.games("ladder") if mine in game["seats"]
    )


def test_every_private_route_refuses_strangers_and_revoked_links(hosted, shared_game):
    gone, replaced = hosted.server.invite("gone"), hosted.server.invite("replaced")
    callers = [{}, *(each.sign_in() | each.bearer for each in (gone, replaced))]
    assert hosted.http.get("/me", headers=callers[1]).status_code == 200
    hosted.desk("invite gone --revoke")
    hosted.desk("invite replaced")
    for number, headers in enumerate(callers):
        headers["X-Forwarded-For"] = f"192.0.2.{number}"
        for method, path in PRIVATE:
            answer = hosted.http.request(method, filled(path, shared_game), headers=headers)
            assert answer.status_code == (303 if path == "/me/sign-out" else 401), (method, path)
    for method in ("GET", "POST"):
        assert hosted.http.request(method, f"/join/{gone.token}").status_code == 404


def test_a_newcomer_finds_nothing_at_anothers_numbers(hosted, shared_game):
    newcomer = hosted.server.invite("newcomer")
    headers = newcomer.sign_in() | newcomer.bearer
    for method, path in PRIVATE:
        if "{" in path:
            assert (
                hosted.http.request(method, filled(path, shared_game), headers=headers).status_code == 404
            ), path
    assert (
        hosted.http.post("/api/versions", headers=headers, files={"version": (None, "1")}).status_code == 404
    )
    assert newcomer.uploads() == [] and hosted.http.get("/me/export.jsonl", headers=headers).text == ""


def test_a_cookie_is_no_token_and_a_token_no_cookie(hosted):
    cookie = hosted.ada.sign_in()
    name, session = cookie["Cookie"].split("=")
    assert hosted.http.get("/api/versions", headers=cookie).status_code == 401
    assert hosted.http.get("/api/versions", headers={"Authorization": f"Bearer {session}"}).status_code == 401
    assert hosted.http.get("/me", headers={"Cookie": f"{name}={hosted.ada.token}"}).status_code == 401


def test_fetching_a_link_spends_nothing_and_signing_out_ends_the_session(hosted):
    for method in ("GET", "HEAD"):
        answer = hosted.http.request(method, hosted.ada.link)
        assert (answer.status_code, answer.headers.get("set-cookie")) == (200, None)
        assert (answer.headers["referrer-policy"], answer.headers["cache-control"]) == (
            "strict-origin",
            "no-store",
        )
    assert (
        "HttpOnly; Max-Age=7776000; Path=/; SameSite=lax"
        in hosted.http.post(hosted.ada.link).headers["set-cookie"]
    )
    hosted.http.cookies.clear()
    one, other = hosted.ada.sign_in(), hosted.ada.sign_in()
    hosted.http.post("/me/sign-out", headers=one)
    assert [hosted.http.get("/me", headers=each).status_code for each in (one, other)] == [401, 200]
    assert hosted.ada.token not in hosted.server.log


def test_a_new_link_ends_the_old_one_and_the_other_browsers(hosted):
    careless = hosted.server.invite("careless")
    here, there = careless.sign_in(), careless.sign_in()
    answer = hosted.http.post("/me/link", headers=here)
    assert hosted.http.get("/me").status_code == 200  # with the new cookie
    hosted.http.cookies.clear()
    assert hosted.http.get("/me", headers=there).status_code == 401
    links = careless.link, re.search(r"http://\S+/join/\w+", answer.text)[0]
    assert [hosted.http.get(link).status_code for link in links] == [404, 200]


@pytest.mark.parametrize(
    "foreign",
    [
        {"Origin": "https://elsewhere.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Referer": "https://elsewhere.example/page"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_forms_refuse_other_origins(hosted, shared_game, foreign):
    cookie = hosted.ada.sign_in()
    for method, path in ROUTES:
        if method == "POST":
            path = filled(path, shared_game).replace("{token}", hosted.ada.token)
            answer = hosted.http.post(path, headers=cookie | foreign, data={"name": "eve", "code": CODE})
            assert answer.status_code == 403 and "another site" in answer.text, path
    assert hosted.http.post("/me/sign-out", headers=cookie | {"Origin": hosted.server.url}).status_code == 303


def join(hosted, name, code=CODE, address="198.51.100.1"):
    answer = hosted.http.post(
        "/join", data={"name": name, "code": code}, headers={"X-Forwarded-For": address}
    )
    hosted.http.cookies.clear()
    return answer


@pytest.mark.parametrize(
    ("name", "status"),
    [
        *[(name, 409) for name in ("ADA", "\N{CYRILLIC SMALL LETTER A}da", "a\u200bda", "Greedy", "ada.py")],
        ("Bo.py.py", 409),
        ("Stand-In", 400),
        *[(name, 400) for name in ("me@example.org", "ada\uff202", "", "../up", "<b>", "x" * 65, "a\nb")],
    ],
)
def test_a_name_must_be_plain_and_like_none_in_use(hosted, name, status):
    assert join(hosted, name).status_code == status


def test_wrong_guesses_are_slowed_and_the_class_still_gets_in(hosted):
    class_room = {"X-Forwarded-For": "198.51.100.7"}
    statuses = [
        hosted.http.get(f"/join/{number:040}", headers=class_room).status_code for number in range(90)
    ]
    assert statuses[:30] == [404] * 30 and 429 in statuses
    assert hosted.http.get(hosted.ada.link, headers=class_room).status_code == 200
    assert hosted.http.get("/api/versions", headers=class_room | hosted.ada.bearer).status_code == 200

    statuses = []
    while 429 not in statuses:
        statuses.append(join(hosted, "guesser", "wrong", "198.51.100.7").status_code)
        assert len(statuses) < 100
    assert statuses[:30] == [403] * 30
    assert join(hosted, "Zoë & co", " Quiet Otter71", "198.51.100.7").status_code == 200


def test_a_guesser_gains_nothing_by_guessing_in_parallel(monkeypatch):
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)

    async def sleep(seconds):
        await asyncio.sleep(0)
        clock.now += seconds

    async def flood():
        throttle, judged = Throttle(burst=3, seconds=1), []
        guesses = (throttle.judge("here", lambda: judged.append(clock.now)) for _ in range(500))
        return await asyncio.gather(*guesses), judged

    # On a real clock, any stall of the machine would earn the guesser tokens.
    monkeypatch.setattr("arena.server.throttle.time", clock)
    monkeypatch.setattr("arena.server.throttle.asyncio", SimpleNamespace(sleep=sleep))
    verdicts, judged = asyncio.run(flood())
    assert verdicts == [False] * 3 + [None] * 497
    assert judged == [0, 0, 0, *range(1, 51)]
    assert network_of("2001:db8::1") == network_of("2001:db8::ffff") != network_of("2001:db8:0:1::1")


def test_a_tournament_may_have_the_name_of_a_route(hosted):
    names = "join", "me", "api"
    for name in names:
        hosted.desk(f"run random greedy --name {name} --game steal-the-pile --players 2 --deals 1 --no-site")
    for name in names:
        for path in ("index.html", "standings.json", "bots/greedy.html", "games/1.html"):
            address = f"/{name}/{path}"
            wait_for(lambda address=address: hosted.http.get(address).status_code == 200)
            assert "greedy" in hosted.http.get(address).text


def test_only_public_tournaments_are_shown_and_only_while_they_are(hosted):
    def statuses(name):
        return [hosted.http.get(f"/{name}/{path}").status_code for path in ("index.html", "games/2.html")]

    assert statuses("hidden") == [404, 404]
    hosted.desk("run random greedy --name autumn --game steal-the-pile --players 2 --deals 3 --no-site")
    wait_for(lambda: statuses("autumn") == [200, 200])
    assert "autumn" in hosted.http.get("/tournaments.html").text
    hosted.desk.sql("DELETE FROM game WHERE number = 1 AND tournament_id = (SELECT max(id) FROM tournament)")
    assert statuses("autumn")[1] == 404  # its deal is now in play
    hosted.desk("publish --private autumn")
    assert statuses("autumn") == [404, 404]
    wait_for(lambda: "autumn" not in hosted.http.get("/tournaments.html").text)
