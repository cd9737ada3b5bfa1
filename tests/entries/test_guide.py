"""The organiser's guide works as written."""

import csv
import re
import zipfile

import pytest

from tests.docs import blocks, page, type_in
from tests.entries.files import BROKEN, bot, zipped

SHORTER = {
    "arena feedback": " --review 1 --replays 1",
    "arena run .*--name": " --players 2 --deals 2",
    "arena duel": " --players 2 --max-deals 2",
}


def shortened(block):
    """The same commands, with fewer games."""
    for start, flags in SHORTER.items():
        block = re.sub(f"(?m)^{start}.*", rf"\g<0>{flags}", block)
    return block


@pytest.mark.slow
def test_a_teacher_can_follow_the_guide(desk, monkeypatch):
    monkeypatch.setattr("arena.entries.check._STRENGTH_DEALS", 1)
    guide = page("organising").split("\n## Host a live ladder\n")[0]
    desk.write("roster.csv", blocks(guide, "csv")[0][1])
    first = {
        "okaforada_71001_1_bot.py": bot("a"),
        "ngbo_71002_2_bot.py": bot("b"),
        "youngcy_71003_3_bot.py": BROKEN,
    }
    desk.write("submissions.zip", zipped(first))
    desk.write("late.zip", zipped({"foxdi_LATE_71004_4_bot.py": bot("d")}))
    desk.write("export.csv", "Student,ID,Section,Bot (5)\nPoints Possible,,,10\nAda Okafor,71001,A,\n")
    desk.write("mended.py", bot("c"))
    desk.write("week-2.zip", zipped({"okaforada_71001_5_bot-1.py": bot("a2")}))
    desk.write("week-3.zip", zipped({"ngbo_71002_6_bot-1.py": BROKEN}))

    printed = "".join(out for _, block in blocks(guide, "sh") for out in type_in(desk, shortened(block)))
    assert blocks(guide, "text")[0][1] in printed
    assert "games of week-3 follow the rules" in printed

    with (desk.folder / "grades.csv").open(encoding="utf-8-sig") as file:
        grades = {
            row["bot"]: (row["name"], row["id"], row["status"], row["late"]) for row in csv.DictReader(file)
        }
    assert grades["wren"] == ("Di Fox", "71004", "ranked", "yes")
    assert {name: row[2] for name, row in grades.items()} == dict.fromkeys(
        ("otter", "heron", "lynx", "wren"), "ranked"
    )
    assert "index.html" in zipfile.ZipFile(desk.folder / "feedback/otter.zip").namelist()
    season = {row["bot"]: row["played"] for row in desk("standings --season autumn --json").json["rows"]}
    assert season == {"otter": 3, "heron": 2, "lynx": 3, "wren": 3}
    site = " ".join(path.read_text() for path in (desk.folder / "results/site").rglob("*.html"))
    assert "It copies another entry." in site and "Okafor" not in site
