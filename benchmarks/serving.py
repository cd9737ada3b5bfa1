"""How soon a server answers an upload, how fast its pages are, and what becomes of a rush before a deadline.

    python -m benchmarks.serving uploads|pages|rush

Each starts a real `arena serve` with the default games and limits. The clients share its cores.
"""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median

import arena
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
    end = time.process_time() + (0.5 if view.players in (3, 4) else 0)
    while time.process_time() < end:
        pass
    return view.legal[0]
"""


def cheap_bot(mark: object) -> str:
    return CHEAP.format(mark=mark, noise=round(random.Random(str(mark)).random(), 2))


def invited(server: Server, names: list[str]) -> list[Author]:
    rows = arena.invite(names, db=server.desk.folder / "results" / "arena.db")
    return [Author(server, row["name"], row["link"]) for row in rows]


def uploads(desk: Desk, field: Path | None) -> None:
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


def rush(desk: Desk, field: Path | None) -> None:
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
