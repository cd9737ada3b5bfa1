"""How soon a server answers an upload or a match, how fast its pages are, and what becomes of a rush.

    python -m benchmarks.serving uploads|matches|pages|rush

Each starts a real `arena serve` with the default games and limits. The clients share its cores.
"""

import argparse
import random
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from statistics import median, quantiles

import psutil

import arena
from arena.sources.intake import read_upload
from arena.store.database import writing
from arena.store.tournaments import find_tournament
from arena.store.versions import add_author, add_version, find_author
from benchmarks.ladder import fabricate
from tests.desk import Desk, wait_for
from tests.server.hosted import Author, Server

CHEAP = """\
# {mark}
import random

def choose(view):
    return random.choice(view.legal) if random.random() < {noise} else view.legal[-1]
"""
# Quick in its check, which is at the smallest and the largest table.
SLOW = """\
import time

def choose(view):
    end = time.process_time() + (0.5 if view.players == 3 else 0)
    while time.process_time() < end:
        pass
    return view.legal[0]
"""


def cheap_bot(mark: object) -> str:
    return CHEAP.format(mark=mark, noise=round(random.Random(str(mark)).random(), 2))


def invited(server: Server, names: list[str]) -> list[Author]:
    rows = arena.invite(names, db=server.desk.folder / "results" / "arena.db")
    return [Author(server, row["name"], row["link"]) for row in rows]


def uploads(desk: Desk) -> None:
    """From sending an upload to its report and to its first rating, among 30 bots."""
    for number in range(30):
        desk.write(f"bots/bot{number}.py", cheap_bot(number))
    with Server(desk, ladder="--no-site") as server:
        last, slow, *authors = invited(server, ["bot29", "slow", *(f"new{number}" for number in range(10))])
        wait_for(lambda: len(server.standings()["overall"]) >= 33 and last.rating(1), 600)
        for title, some in (("30 cheap bots", authors[:5]), ("and one that takes 0.5 s a move", authors[5:])):
            if some[0] is not authors[0]:
                assert slow.upload(SLOW)["status"] == "accepted"
                time.sleep(3)
            checked, rated = [], []
            for author in some:
                started = time.monotonic()
                author.post(cheap_bot(author.name))
                assert author.checked()[-1]["status"] == "accepted"
                checked.append(time.monotonic() - started)
                wait_for(lambda author=author: author.rating(1), 600)
                rated.append(time.monotonic() - started)
            resting = server.standings()["ladder"]["at_rest"]
            print(
                f"{title} ({'at rest' if resting else 'playing'}):"
                f" report in {median(checked):.1f} s (slowest {max(checked):.1f}),"
                f" first rating in {median(rated):.1f} s (slowest {max(rated):.1f})"
            )


def matches(desk: Desk) -> None:
    """From asking for a match to its result, alone and 30 at once, while a ladder of 30 bots plays."""
    for number in range(30):
        desk.write(f"bots/bot{number}.py", cheap_bot(number))
    with Server(desk, "--precision 1 --budget 100h", ladder="--no-site") as server:
        sender, *authors = invited(server, ["sender", *(f"bot{number}" for number in range(30))])
        wait_for(lambda: len(server.standings()["overall"]) >= 33, 600)

        def play(author: Author) -> tuple[float, int]:
            """It looks as often as My page does."""
            started = time.monotonic()
            number = author.ask_match("greedy", cheap_bot(f"draft of {author.name}")).json()["match"]
            while True:
                time.sleep(0.5)
                match = server.http.get(f"/api/matches/{number}", headers=author.bearer).json()
                assert match["status"] != "failed", match
                if match["status"] == "finished":
                    return time.monotonic() - started, match["games"]

        def report(title: str, results: list[tuple[float, int]]) -> None:
            seconds, games = zip(*results, strict=True)
            print(
                f"{title}: a result in {median(seconds):.1f} s (slowest {max(seconds):.1f}),"
                f" from {min(games)} to {max(games)} games"
            )

        report("One at a time", [play(author) for author in authors[:5]])
        before = server.standings()["games_played"]
        with ThreadPoolExecutor(30) as threads:
            crowd = threads.map(play, authors)
            time.sleep(3)
            started = time.monotonic()
            assert sender.upload(cheap_bot("sender"))["status"] == "accepted"
            checked = time.monotonic() - started
            report("30 at once", list(crowd))
        played = server.standings()["games_played"] - before
        print(
            f"Meanwhile an upload had its report in {checked:.1f} s, and the ladder played {played:,} games."
        )


def rush(desk: Desk) -> None:
    """100 authors upload in the last three seconds."""
    deadline = datetime.now(UTC) + timedelta(seconds=15)
    with Server(desk, f"--deadline {deadline.isoformat()}", ladder="--no-site") as server:
        authors = invited(server, [f"author{number}" for number in range(100)])

        def send(number: int) -> tuple[int, float]:
            time.sleep(max(0, deadline.timestamp() - 3 + 0.027 * number - time.time()))
            started = time.monotonic()
            return authors[number].post(cheap_bot(number)).status_code, time.monotonic() - started

        with ThreadPoolExecutor(100) as threads:
            statuses, seconds = zip(*threads.map(send, range(100)), strict=True)
        time.sleep(max(0, deadline.timestamp() - time.time()))
        late = authors[0].post(cheap_bot("late")).status_code
        print(f"{statuses.count(202)} of 100 stored, the slowest in {max(seconds):.2f} s; a late one: {late}")
        while server.http.get("/healthz").json()["uploads_waiting"]:
            time.sleep(0.5)
        accepted = sum(author.uploads()[0]["status"] == "accepted" for author in authors)
        entered = len(list((desk.folder / "bots").glob("*.py")))
        print(f"{accepted} accepted, {entered} in ./bots, {time.time() - deadline.timestamp():.0f} s later")


def large_field(desk: Desk) -> None:
    """200 authors, 2,000 versions and a million games, of which the last 5,000 have moves."""
    db = desk.folder / "results" / "arena.db"
    fabricate(db, playable=5000)
    with writing(db) as database, database.transaction():
        for entrant in find_tournament(database, "ladder").entrants:
            if entrant.name.startswith("author"):
                source = cheap_bot(entrant.label).encode()
                author = find_author(database, entrant.name) or add_author(database, entrant.name)
                version = add_version(
                    database, author, read_upload("bot.py", source), entrant.games, False, False
                )
                entrant.sha256, author.current = version.sha256, version.number
                desk.write(f"bots/{entrant.name}.py", source)


def pages(desk: Desk) -> None:
    """Twenty readers, who ask for another page as soon as one arrives, and then after about a second."""
    if not (desk.folder / "bots").exists():
        large_field(desk)
    for pause in (0, 1):
        read_pages(desk, pause)


def read_pages(desk: Desk, pause: float, seconds: int = 30) -> None:
    """From a new server, which has no page in its cache."""
    with Server(desk, "--precision 1 --budget 100h", ladder="--no-site") as server:
        authors = invited(server, [f"author-{number:03}" for number in range(0, 200, 10)])
        first = server.standings()["games_played"]
        before = wait_for(lambda: (games := server.standings()["games_played"]) > first and games)
        divisions = [f"{each['game']}-{each['players']}" for each in server.standings()["divisions"]]
        times = defaultdict(list)

        def read(period: str, author: Author, cookie: dict[str, str]) -> None:
            chance, end = random.Random(f"{author.name} {pause} {period}"), time.monotonic() + seconds
            with closing(HTTPConnection("127.0.0.1", server.port)) as line:
                while time.monotonic() < end:
                    time.sleep(chance.uniform(0, 2 * pause))
                    paths = {
                        "ladder": "/",
                        "division": f"/ladder/{chance.choice(divisions)}.html",
                        "bot": f"/ladder/bots/author-{chance.randrange(200):03}.html",
                        "replay": f"/ladder/games/{chance.randrange(996_000, 1_000_000)}.html",
                        "own page": "/me",
                        "own games": "/me/games",
                        "JSON": "/api/ladder",
                    }
                    kind, started = chance.choice(list(paths)), time.monotonic()
                    line.request("GET", paths[kind], headers=cookie)
                    answer = line.getresponse()
                    assert answer.read() and answer.status == 200, paths[kind]
                    times[kind].append(time.monotonic() - started)

        cookies = [author.sign_in() for author in authors]
        for period in ("first", "next"):
            times.clear()
            with ThreadPoolExecutor(20) as threads:
                list(threads.map(partial(read, period), authors, cookies))
            times["all"] = [each for kind in list(times) for each in times[kind]]
            print(f"| Pause of {pause} s, {period} {seconds} s | Requests | Median | 95% within |")
            for kind, each in times.items():
                middle, slow = median(each) * 1e3, quantiles(each, n=20)[-1] * 1e3
                print(f"| {kind} | {len(each):,} | {middle:.0f} ms | {slow:.0f} ms |")
        processes = (
            psutil.Process(server.process.pid),
            *map(server.background, ("renderer", "ladder", "checker")),
        )
        memory = ", ".join(f"{each.memory_info().rss >> 20}" for each in processes)
        played = server.standings()["games_played"] - before
        print(f"The ladder played {played:,} games meanwhile. Web, renderer, ladder, checker: {memory} MB.")


def main() -> None:
    benchmarks = {each.__name__: each for each in (uploads, matches, pages, rush)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", choices=benchmarks)
    parser.add_argument(
        "--keep", type=Path, help="a folder in which `pages` keeps its field for the next run"
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        desk = Desk(Path(folder))
        if arguments.keep:
            desk.folder = arguments.keep.absolute()
        benchmarks[arguments.benchmark](desk)


if __name__ == "__main__":
    main()
