"""From a server's deadline to a final, its ceremony and its announcement."""

import re
from datetime import UTC, datetime

import pytest

from arena.store.database import writing
from arena.store.uploads import add_upload
from arena.store.versions import find_author
from tests.desk import Ran, wait_for
from tests.formats.fields import enter_unchecked, slipping
from tests.server.hosted import Server, crawl
from tests.site.season import files

pytestmark = pytest.mark.slow

LADDER = "--game steal-the-pile --players 3 --move-time 0.7 --precision 300 --workers 1"
FINAL = "final --deals 4 --settle-cap 30 --workers 1"


def only_at_three(share):
    return slipping(share, "assert (view.players, view.move_time) == (3, 0.7)")


def test_nothing_of_a_final_is_public_until_it_is_published(desk):
    enter_unchecked(desk, "gone", only_at_three(0.3))
    desk("authors remove gone")
    desk.write("class.csv", "name,id,alias\nCarla Heath,s7733,cheat\n")
    desk("invite --roster class.csv")
    with Server(desk, "--deadline '2001-05-01 18:00 UTC'", ladder=LADDER) as server:
        ada, bo, cheat, slow = map(server.invite, ("ada", "bo", "cheat", "slow"))
        for share, author in enumerate((ada, bo, cheat)):
            enter_unchecked(desk, author.name, only_at_three(share / 10))
        wait_for(lambda: cheat.rating(1))
        desk("disqualify cheat ladder")
        for name in ("slow", "cheat"):
            desk(f"authors extend {name} --until '2099-01-01 12:00 UTC'")
        cheat.upload(only_at_three(0.25))
        wait_for(lambda: "version 2 is kept, but its author is disqualified" in server.log)
        checker, said = server.background("checker"), desk.folder.parent / "final.err"
        checker.suspend()  # so that the upload is still waiting when the final begins
        assert slow.post(only_at_three(0.5)).status_code == 202

        with said.open("w") as err, desk.started(f"{FINAL} --name grand-final", stderr=err) as final:
            wait_for(lambda: "came in time" in said.read_text() or final.poll() is not None)
            checker.resume()
            out, _ = final.communicate()
        ran = Ran(final.returncode, out, said.read_text()).expect(0)
        for text in (
            "1 upload came in time",
            "still open for slow",
            "the disqualified: cheat",
            "follow the rules",
        ):
            assert text in ran.err
        assert "among 3 entrants" in ran.out and "still open for cheat" not in ran.err
        last = desk("standings grand-final --overall --json").json["rows"][-1]
        assert (last["id"], last["status"]) == ("s7733", "not entered")
        assert last["reason"] == "version 2 was not in this tournament, and is disqualified from the ladder"
        standings = desk("standings grand-final --json").json
        assert sorted(row["bot"] for row in standings["overall"]) == ["ada", "bo", "slow"]
        assert [(it["game"], it["players"]) for it in standings["divisions"]] == [("steal-the-pile", 3)]
        assert standings["settling"]["top"] == 3 and not standings["practice"]
        assert not any(game["faults"] for game in desk.games("grand-final"))

        desk("ceremony grand-final --out ceremony.html")
        desk("publish")
        pages = crawl(server.http, ["/", "/me", "/healthz"], ada.sign_in())
        server.stop()  # or it could swap the site's folder while that is read
        site = [f"{path} {content.decode()}" for path, content in files(desk.folder / "results/site").items()]
        server.start()
        assert site and not any("grand-final" in text for text in (*pages.values(), *site))
        for path in ("index.html", "standings.json", "games/1.html", "games/1.json"):
            assert server.http.get(f"/grand-final/{path}").status_code == 404
        desk("publish --public grand-final")
        assert server.http.get("/grand-final/standings.json").json()["overall"] == standings["overall"]


def test_without_a_server_it_checks_the_uploads_and_a_resumed_one_is_audited(desk):
    assert "There is no database" in desk("final", 1).err
    for name, share in (("ada", 0), ("bo", 0.01), ("cy", 0.9)):
        enter_unchecked(desk, name, only_at_three(share))
    assert "has no ladder" in desk("final", 1).err
    desk(f"ladder {LADDER} --no-site")
    with writing() as database, database.transaction():
        for name, source in (("cy", "def choose(view):\n    return 99\n"), ("bo", only_at_three(0.02))):
            add_upload(database, find_author(database, name).id, datetime.now(UTC), "bot.py", source.encode())
    desk.spawn(f"{FINAL} --top 2")
    assert desk.sql("SELECT status FROM upload ORDER BY id") == [("failed",), ("accepted",)]
    ladder = [row for row in desk("standings ladder --json").json["overall"] if len(row["bot"]) < 4]
    best = {(row["bot"], row["version"]) for row in ladder if row["rank"] <= ladder[1]["rank"]}
    assert {
        (row["bot"], row["version"])
        for row in desk("standings final --overall --json").json["rows"]
        if row["rank"]
    } == best
    assert "already a tournament called 'final'" in desk("final", 2).err

    desk.sql("UPDATE tournament SET finished_at = NULL WHERE name = 'final'")
    assert re.search(r"final: .* among \d entrants", desk("resume final").out)
    desk.sql("UPDATE game SET scores = '[0,0,0]' WHERE id = (SELECT max(id) FROM game)")
    assert "does not verify, so do not announce it" in desk("resume final", 1).err
