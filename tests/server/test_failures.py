"""Each test has a server of its own, to which something happens."""

import os
import random
import resource
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import httpx
import psutil
import pytest

from arena.server.processes import Supervisor, beating
from tests.desk import ROOT, wait_for
from tests.server.hosted import SMALL_LADDER, Server, children_with, marked_bot, with_mounts

pytestmark = pytest.mark.slow

KILLS = int(os.environ.get("ARENA_TEST_KILLS", "1"))  # of each process


def assert_nothing_is_lost(server, author, acknowledged):
    """`acknowledged` holds the sources by upload number."""
    uploads = author.checked()
    assert acknowledged and {each["status"] for each in uploads} <= {"accepted", "superseded"}
    assert acknowledged.keys() <= {each["upload"] for each in uploads}
    cookie = author.sign_in()
    for upload in uploads:
        if upload["upload"] in acknowledged and upload["status"] == "accepted":
            source = server.http.get(f"/me/versions/{upload['version']}/source", headers=cookie).text
            assert source == acknowledged[upload["upload"]]
    assert (server.desk.folder / "bots" / f"{author.name}.py").read_text() == acknowledged[
        uploads[-1]["upload"]
    ]
    wait_for(lambda: author.rating(uploads[-1]["version"]) and server.is_well())
    server.desk("verify ladder")


@pytest.mark.timeout(600 + 30 * KILLS)
def test_kill_9_at_any_moment_loses_no_upload(desk):
    chance, acknowledged = random.Random(15), {}
    with Server(desk, "--uploads-per-day 1000 --precision 40") as server:
        ada = server.invite("ada")

        def upload(mark):
            with suppress(httpx.TransportError):
                acknowledged[ada.post(marked_bot(mark)).raise_for_status().json()["upload"]] = marked_bot(
                    mark
                )

        for number, victim in enumerate(["checker", "ladder", "web"] * KILLS):
            process = psutil.Process(server.process.pid) if victim == "web" else server.background(victim)
            sender = threading.Thread(
                target=lambda number=number: [upload(f"{number}{part}") for part in "ab"]
            )
            sender.start()
            time.sleep(chance.random() ** 3 * 1.5)  # often while the upload is still being stored
            process.kill()
            sender.join()
            if victim == "web":
                server.stop()
                wait_for(lambda: not [each for each in desk.leftovers() if isinstance(each, psutil.Process)])
                server.start()
            else:
                wait_for(lambda: not server.is_well())
                wait_for(server.is_well)
        server.background("renderer").kill()
        upload("last")
        assert_nothing_is_lost(server, ada, acknowledged)


def test_a_full_disk_refuses_new_uploads_and_keeps_the_stored(desk):
    def limit_files(size):
        web = psutil.Process(server.process.pid)
        for process in (web, *web.children(recursive=True)):
            with suppress(psutil.Error):
                process.rlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    with Server(desk) as server:
        ada, acknowledged = server.invite("ada"), {}
        limit_files((desk.folder / "results" / "arena.db-wal").stat().st_size + 300_000)
        for number in range(50):
            source = marked_bot(f"{number} {'x' * 60_000}")
            if (answer := ada.post(source)).status_code != 202:
                break
            acknowledged[answer.json()["upload"]] = source
        assert answer.status_code == 503 and "disk" in answer.json()["error"]
        assert ada.post(b"#" * (3 << 20)).status_code == 503  # which cannot even be received
        wait_for(lambda: not server.is_well())
        assert server.http.get("/").status_code == 200 and len(ada.uploads()) == len(acknowledged)
        limit_files(resource.RLIM_INFINITY)
        assert_nothing_is_lost(server, ada, acknowledged)


def test_health_tells_of_a_full_disk_before_any_upload_meets_it(desk):
    with Server(desk, prefix=with_mounts(f"mount -t tmpfs -o size=60m small {desk.temp}")) as server:
        assert server.is_well()
        filler = Path(f"/proc/{server.process.pid}/root{desk.temp}/filler")
        filler.write_bytes(bytes(59 << 20))
        wait_for(lambda: "temporary files is full" in server.problems())
        assert "temporary files is full" in server.log
        filler.unlink()
        wait_for(server.is_well)


def test_an_upload_waits_while_the_bots_are_moved_and_then_gets_in_by_itself(desk):
    with Server(desk) as server:
        ada, bo = server.invite("ada"), server.invite("bo")
        bo.upload(marked_bot("bo"))
        (desk.folder / "bots").rename(desk.folder / "moved")
        ada.post(marked_bot("ada"))
        wait_for(lambda: ada.uploads()[0]["problem"])
        assert "./bots is missing" in server.problems() and not (desk.folder / "bots").exists()
        (desk.folder / "moved").rename(desk.folder / "bots")
        assert_nothing_is_lost(server, ada, {1: marked_bot("ada")})
    assert desk.sql("SELECT current FROM author") == [(1,), (1,)]


OUR_BUGS = """
import sys
if {"checker", "review", "site"} & set(sys.orig_argv):
    from arena.analysis.review import costs
    from arena.entries import check, field
    from arena.site import publishing

    def failing(real, name):
        def call(*arguments, **more):
            if name in repr([getattr(each, "name", each) for each in arguments]):
                raise RuntimeError(f"a bug in {real.__name__}")
            return real(*arguments, **more)
        return call

    check.check_entry = failing(check.check_entry, "'unchecked'")
    field.enter = failing(field.enter, "'unentered'")
    costs.review_games = failing(costs.review_games, "")
    publishing.publish = failing(publishing.publish, "")
"""


def test_a_fault_of_ours_that_repeats_is_held_back_and_told_until_the_next_start(desk, monkeypatch):
    bugs = desk.write("bugs/sitecustomize.py", OUR_BUGS)
    desk.write("mine.py")
    monkeypatch.setenv("PYTHONPATH", str(bugs.parent))
    with Server(desk, ladder=SMALL_LADDER.removesuffix("--no-site")) as server:
        unchecked, unentered, ada = map(server.invite, ("unchecked", "unentered", "ada"))
        unentered.post(marked_bot("unentered"))
        assert ada.upload(marked_bot("ada"))["status"] == "accepted"
        cookie, review = ada.sign_in(), "/me/versions/1/review"
        wait_for(lambda: server.http.post(review, headers=cookie).status_code == 303)
        assert "not of your bot" in desk(f"submit mine.py --to {unchecked.link}", 1).err
        wait_for(lambda: "holds this review back" in server.http.get(review, headers=cookie).text)
        wait_for(lambda: server.log.count("is held back") == 4)
        for name in ("check_entry", "enter", "review_games", "publish"):
            assert server.log.count(f"a bug in {name}.") == 5
        for author in (unchecked, unentered):
            assert author.statuses() == ["waiting"]
            assert "not of your bot" in server.http.get("/me", headers=author.sign_in()).text
        wait_for(lambda: all(word in server.problems() for word in ("uploads", "review", "Pages")))
        assert server.http.get("/healthz").json()["uploads_waiting"] == 2

        server.stop()
        monkeypatch.delenv("PYTHONPATH")
        server.start()
        for author in (unchecked, unentered):
            assert [(each["status"], each["problem"]) for each in author.checked()] == [("accepted", None)]
        assert "holds this review back" not in server.http.get(review, headers=cookie).text
        wait_for(lambda: server.http.get("/tournaments.html").status_code == 200 and server.is_well())


MATCH_BUG = """
import os, sys
if "matches" in sys.orig_argv:
    from arena.runner import match

    real = match.play_match
    match.play_match = lambda *given: 1 / 0 if os.path.exists("broken") else real(*given)
"""


def test_health_tells_of_matches_that_keep_failing_until_one_is_played(desk, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(desk.write("bugs/sitecustomize.py", MATCH_BUG).parent))
    broken = desk.write("broken")
    with Server(desk, "--matches-per-day 9") as server:
        ada = server.invite("ada")
        for _ in range(3):
            assert "fault of the server" in ada.play("random", marked_bot("ada"))["problem"]
        wait_for(lambda: "Matches fail" in server.problems())
        broken.unlink()
        assert ada.play("random", marked_bot("ada"))["status"] == "finished"
        wait_for(server.is_well)


def complain_while(tell, flag):
    beat = beating(tell)
    while True:
        beat("It is stuck." if flag.exists() else None)
        time.sleep(0.05)


def test_a_supervised_process_has_a_problem_until_it_beats_without(desk, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    flag = desk.write("flag")
    with Supervisor("grumbler", complain_while, flag) as process:
        process.wait_until_well()
        assert process.problems == ["It is stuck."]
        flag.unlink()
        wait_for(lambda: not process.problems)


@pytest.mark.long
def test_a_rush_before_the_deadline_is_on_time_however_late_it_is_checked(desk):
    with Server(desk, "--deadline 2100-01-01T00:00Z") as server:
        authors = [server.invite(f"author {number}") for number in range(4)]
        wait_for(server.is_well)  # as it starts, the checker holds the database's write lock
        server.background("checker").send_signal(signal.SIGSTOP)
        with ThreadPoolExecutor(4) as threads:
            answers = list(threads.map(lambda each: each.post(marked_bot(each.name)), authors))
        assert [answer.status_code for answer in answers] == [202] * 4
        server.background("checker").kill()
    deadline = datetime.now(UTC).isoformat()
    with Server(desk, f"--deadline {deadline} --join-code 'quiet otter 71'") as server:
        for author in authors:
            author.server = server
            assert [each["status"] for each in author.checked()] == ["accepted"]
        assert "deadline passed" in authors[0].post(marked_bot("late")).json()["error"]
        cookie = authors[0].sign_in()
        assert server.http.post("/me", headers=cookie, files={"version": (None, "1")}).status_code == 403
        assert server.http.get("/join").status_code == 403
        assert server.http.get("/healthz").json()["uploads_waiting"] == 0
    assert desk.sql("SELECT count(*) FROM version WHERE NOT late") == [(4,)]


def test_without_the_sandbox_it_only_shows_the_ladder_and_it_stops_cleanly(desk):
    desk.write("bots/mine.py")
    server = Server(
        desk,
        "--no-sandbox --join-code 'quiet otter 71' --site public",
        SMALL_LADDER.removesuffix("--no-site"),
    )
    with server:
        mine = server.invite("mine")
        assert "takes no uploads" in server.greeting and mine.post(marked_bot("new")).status_code == 403
        assert server.http.get("/join").status_code == 403
        wait_for(lambda: mine.rating(1) and (desk.folder / "public" / "ladder" / "index.html").exists())
        assert "Another server" in desk("serve --port 0", 1).err
        assert "Cannot listen" in desk(f"serve --port {server.port} --db other.db", 1).err
        assert server.stop(signal.SIGINT) == 0
    assert "Traceback" not in server.log and desk.leftovers() == []
    assert not (desk.folder / "results" / "arena.db-wal").exists()

    (desk.folder / "bots").rename(desk.folder / "moved")
    assert "There is no folder" in desk("serve --port 0 --no-site", 1).err
    assert desk.sql("SELECT current FROM author") == [(1,)]


def test_without_wasmtime_it_neither_offers_nor_takes_a_module(desk, monkeypatch, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lacking")
    (folder / "sitecustomize.py").write_text(
        "from arena.sandbox import libraries\nreal = libraries.is_installed\n"
        "libraries.is_installed = lambda name: name != 'wasmtime' and real(name)\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(folder))
    with Server(desk) as server:
        ada = server.invite("ada")
        answer = ada.post(b"\0asm", "Ada.WASM")
        assert answer.status_code == 415 and "organiser" in answer.text and ada.uploads() == []
        for page in (server.http.get("/enter.html"), server.http.get("/me", headers=ada.sign_in())):
            assert ".zip" in page.text and ".wasm" not in page.text


def test_a_large_ladder_has_its_replay_processes_ready_and_outlives_their_death(desk):
    desk.write("bots/ada.py", marked_bot("ada"))
    with Server(desk, ladder="--players all --precision 300 --workers 1 --no-site") as server:
        wait_for(lambda: server.background("replays"))
        wait_for(lambda: server.http.get("/ladder/games/2.json").status_code == 200)
        assert 'id="viewer"' in server.http.get("/ladder/games/1.html").text
        for child in children_with(server.process.pid, "replays"):
            with suppress(psutil.NoSuchProcess):  # the pool ends the others when one dies
                child.kill()
        assert "<h1>Game 2</h1>" in server.http.get("/ladder/games/2.html").text
        assert server.http.get("/ladder/pili-pili-8.html").status_code == 200


def test_the_ladders_bots_give_way_though_they_have_a_session_of_their_own(desk):
    if not Path("/proc/self/autogroup").exists():
        pytest.skip("this kernel does not share its cores by session")
    with Server(desk) as server:
        ladder = server.background("ladder")
        helper = wait_for(lambda: children_with(ladder.pid, "arena.sandbox.zygote"))[0]
        assert ladder.nice() > psutil.Process(server.process.pid).nice()
        wait_for(lambda: Path(f"/proc/{helper.pid}/autogroup").read_text().endswith(f" {ladder.nice()}\n"))
