"""A team, an extension, a rename and a removal, while the server runs."""

import csv
import re

import pytest

from tests.desk import wait_for
from tests.entries.files import zipped
from tests.server.hosted import Author, Server, crawl, marked_bot

pytestmark = pytest.mark.slow

ROSTER = "name,id,team\nAugusta Byron,s7731,Rudeword\nBoris Quill,s7732,Rudeword\nCyril Vane,s7733,Blue\n"


def public_text(server):
    return " ".join(crawl(server.http, ["/", "/api/ladder"]).values())


def test_my_page_blames_the_organiser_only_for_a_file_that_they_entered(desk):
    def page():
        return server.http.get("/me", headers=ada.sign_in()).text

    with Server(desk) as server:
        ada = server.invite("ada")
        assert ada.upload("def choose(view):\n    raise ValueError('my  own')\n")["status"] == "failed"
        assert "Failed its check" in page() and "organiser entered" not in page()
        desk.write("bots/ada.py", "def choose(view):\n    return by_hand\n")
        wait_for(lambda: re.search("organiser entered for you was not accepted.*by_hand", page()))
        shown = desk("authors show ada").out
        assert "by_hand" in shown and "ValueError" not in shown
        assert ada.upload(marked_bot("ada"))["status"] == "accepted"
        assert "organiser entered" not in page()


def test_sending_a_late_bot_again_leaves_it_late(desk):
    desk.write("in.zip", zipped({"byronada_LATE_7731_900001_bot.py": marked_bot("late")}))
    desk.write("class.csv", "name,id,alias\nAda Byron,7731,ada\n")
    desk("import in.zip --roster class.csv --game steal-the-pile")
    with Server(desk) as server:
        ada = server.invite("ada")
        desk(f"submit ada@1 --to {ada.link}")
        assert desk.sql("SELECT current, late FROM author") == [(1, 1)]
        assert ada.upload(marked_bot("late"))["version"] == 1
        assert desk.sql("SELECT current, late FROM author") == [(1, 1)]


def test_the_organiser_mends_things_while_it_serves(desk):
    desk.write("class.csv", ROSTER)
    desk.write("about.md", "The prize is a pie.")
    rows = list(csv.DictReader(desk("invite --roster class.csv --teams team").out.splitlines()))
    with Server(desk, "--deadline '2001-05-01 18:00 Europe/Rome' --uploads-per-day 2") as server:
        ada, bo, cy = (Author(server, row["name"], row["link"]) for row in rows)
        front = server.http.get("/").text
        assert "The prize is a pie." in front and "Entries closed on 1 May 2001" in front
        assert ada.post(marked_bot("a")).status_code == 403
        desk("authors extend s7732 --until '2099-01-01 12:00 UTC'")
        assert ada.upload(marked_bot("a"))["status"] == "accepted"
        assert bo.upload("def choose(view):\n    return oops\n")["status"] == "failed"
        assert [each.post(marked_bot("c")).status_code for each in (ada, cy)] == [429, 403]
        assert "Your deadline is" in server.http.get("/me", headers=bo.sign_in()).text
        assert [row["status"] for row in desk("authors --json").json] == ["not signed in", "stuck"]
        shown = desk("authors show 'Augusta Byron'").out
        assert "NameError" in shown and "return oops" in shown
        wait_for(lambda: ada.rating(1))
        assert "NameError" in desk("standings ladder --overall").out

        desk("authors rename Rudeword Red")
        ada.name = "Red"
        wait_for(lambda: ada.rating(1) and server.standings()["ladder"]["at_rest"])
        assert desk.sql("SELECT name FROM entrant WHERE author_id NOT NULL") == [("Red",)]
        wait_for(lambda: "Rudeword" not in server.http.get("/").text)
        assert not re.search("Rudeword|Augusta|Quill", public_text(server))

        desk("authors remove Red")
        assert ada.post(marked_bot("d")).status_code == 401
        wait_for(lambda: "Red" not in [row["bot"] for row in server.standings()["overall"]])
        desk("authors remove Red --undo")
        wait_for(lambda: ada.rating(1))
        assert len(bo.uploads()) == 2

        reference = server.http.get("/reference.html").text
        assert all(f'id="{anchor}"' in reference for anchor in re.findall(r'href="#([^"]+)', reference))
        assert ".md" not in " ".join(re.findall(r'href="([^"]+)', reference))
    with Server(desk) as server:
        assert "The deadline was 1 May 2001, 18:00 (Europe/Rome), and now there is none" in server.log
