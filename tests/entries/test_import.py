"""`arena import`, on downloads laid out as Canvas, Moodle and GitHub Classroom lay them out."""

import pytest

import arena
from tests.entries.files import BROKEN, STEAL_ONLY, bot, notebook, zipped

pytestmark = pytest.mark.slow

CANVAS_ROSTER = """\
Student,ID,SIS User ID,SIS Login ID,Section,Bot (90210),Alias
,,,,,Manual Posting,
    Points Possible,,,,,10.00,
"Doe, Jane",71001,S-550,jdoe,A,,otter
"Doe, Jane",71002,S-551,jdoe2,A,,heron
"Núñez, José",71003,S-552,jnunez,B,,lynx
"Okafor, Ada",71004,S-553,aokafor,B,,stoat
"Ng, Bo",71005,S-554,bng,B,,wren
"Student, Test",71999,,,A,,
"""
CANVAS = {
    "doejane_71001_900001_bot-2.py": f"import helper\nopen('weights.txt')\n{STEAL_ONLY}",
    "doejane_71001_900002_helper-1.py": "",
    "doejane_71001_900003_weights-1.txt": "1",
    "doejane_LATE_71002_900004_Jane Doe final.zip": zipped(
        {"Jane Doe/jane_doe.py": bot(2), "Jane Doe/a": ""}
    ),
    "doejane_LATE_71002_900005_screenshot.png": "png",
    "núñezjosé_71003_900006_bot.py": BROKEN,
    "ngbo_71005_text.html": "<p>I will send it tomorrow",
}


@pytest.fixture(autouse=True)
def _short_checks(monkeypatch):
    monkeypatch.setattr("arena.entries.check._STRENGTH_DEALS", 1)


def write(desk, folder, files):
    for path, content in files.items():
        desk.write(f"{folder}/{path}", content)


def imported(desk, arguments):
    return {
        line["author"]: (line["status"], line["version"]) for line in desk(f"import {arguments} --json").json
    }


def entered(desk):
    return {path.name: path.is_dir() or path.read_text() for path in (desk.folder / "bots").iterdir()}


def test_a_canvas_download_gives_each_student_a_line_and_the_site_no_private_name(desk):
    desk.write("submissions.zip", zipped(CANVAS))
    desk.write("roster.csv", CANVAS_ROSTER)
    before = desk.contents()
    planned = desk("import submissions.zip --roster roster.csv --json --dry-run").json
    assert desk.contents() == before
    lines = desk("import submissions.zip --roster roster.csv --json").json
    assert lines == planned
    assert [tuple(line.values())[:4] for line in lines] == [
        ("otter", "new", 1, False),
        ("heron", "new", 1, True),
        ("lynx", "failed", None, False),
        ("stoat", "missing", None, False),
        ("wren", "failed", None, False),
    ]
    assert "SyntaxError" in lines[2]["reason"] and "only a text" in lines[4]["reason"]
    assert [row["late"] for row in desk("versions heron --json").json] == [True]
    assert desk.sql("SELECT real_name, student_id FROM author WHERE name = 'lynx'") == [
        ("José Núñez", "71003")
    ]

    desk("run --game steal-the-pile --players 2 --deals 1 --no-site")
    desk("publish --sources --logs")
    pages = [path for path in (desk.folder / "results/site").rglob("*") if path.is_file()]
    public = " ".join(f"{path} {path.read_bytes()}" for path in pages).lower()
    assert "otter" in public
    assert [word for word in ("jane", "jdoe", "s-550", "_71001", "_71002") if word in public] == []


def test_a_later_import_finds_the_alias_and_keeps_the_last_good_version(desk):
    write(desk, "first", {"doejane_71001_1_bot.py": bot(1), "doejane_71002_2_bot.py": bot(2)})
    desk.write("roster.csv", CANVAS_ROSTER)
    desk("import first --roster roster.csv")
    assert set(imported(desk, "first").values()) == {("unchanged", 1)}
    write(desk, "second", {"doejane_71001_3_bot-1.py": BROKEN, "smithjane_LATE_71002_4_bot-1.py": bot(3)})
    out = desk("import second").out
    assert "otter (Jane Doe)  failed     version 1 stays; it failed at 'loads'" in out
    assert "heron (Jane Doe)  updated    version 2; late" in out
    assert entered(desk) == {"otter.py": bot(1), "heron.py": bot(3)}
    late = desk.write("okaforada_LATE_71004_5_bot.ipynb", notebook(STEAL_ONLY))
    assert imported(desk, late.name) == {"stoat": ("new", 1)}
    assert imported(desk, "first") == {"otter": ("unchanged", 1), "heron": ("unchanged", 2)}
    write(desk, "third", {"doejane_71001_6_bot.py": bot(1), "doejane_71002_7_bot.py": bot(2)})
    assert imported(desk, "third") == {"otter": ("unchanged", 1), "heron": ("updated", 1)}
    assert desk.sql("SELECT name FROM author WHERE problem NOT NULL") == []


def test_a_roster_that_comes_later_renames_the_authors(desk):
    write(desk, "in", {"doejane_71001_1_bot.py": bot(1), "doejane_71002_2_bot.py": bot(2)})
    assert list(imported(desk, "in")) == ["doejane", "doejane (2)"]
    desk.write("in/strangersam_5_6_bot.py", bot(3))
    desk.write("roster.csv", CANVAS_ROSTER)
    lines = desk("import in --roster roster.csv --json").json
    assert [line["status"] for line in lines] == ["unchanged"] * 2 + ["missing"] * 3 + ["failed"]
    assert "not on the roster" in lines[-1]["reason"]
    assert entered(desk) == {"otter.py": bot(1), "heron.py": bot(2)}
    invited = arena.invite(roster="roster.csv")
    assert [row["name"] for row in invited] == ["otter", "heron", "lynx", "stoat", "wren"]
    assert desk.sql("SELECT count(*) FROM author") == [(5,)]


def moodle(first_id, mark):
    return {
        f"Jane Doe_{first_id}_assignsubmission_file_/bot.py": bot(f"{mark} first"),
        f"Jane Doe_{first_id + 1}_assignsubmission_file/work.zip": zipped({"bot.py": bot(f"{mark} second")}),
        f"Bo Ng_{first_id + 2}_assignsubmission_file_my_bot.py": bot(mark),
        f"Bo Ng_{first_id + 2}_assignsubmission_onlinetext_/onlinetext.html": "Enjoy",
    }


def worksheet(first_id):
    rows = (("Jane Doe", "jd1"), ("Jane Doe", "jd2"), ("Bo Ng", "bo"))
    lines = [
        f'"Participant {first_id + n}","{name}",{user}@example.org,' for n, (name, user) in enumerate(rows)
    ]
    return "\n".join(['Identifier,"Full name","Email address",Status', *lines])


def test_moodle_s_namesakes_stay_apart_though_its_ids_change_each_week(desk):
    desk.write("week1.zip", zipped({f"Bots-77/{path}": content for path, content in moodle(500, 1).items()}))
    desk.write("week1.csv", worksheet(500))
    names = ["Jane Doe", "Jane Doe (2)", "Bo Ng"]
    assert imported(desk, "week1.zip --roster week1.csv") == dict.fromkeys(names, ("new", 1))

    write(desk, "week2", moodle(800, 2))
    lines = {line["author"]: line for line in desk("import week2 --json").json}
    assert [lines[name]["status"] for name in names] == ["failed", "failed", "updated"]
    assert "grading worksheet" in lines["Jane Doe"]["reason"]
    desk.write("week2.csv", worksheet(800))
    desk("import week2 --roster week2.csv")
    assert entered(desk) == {
        "Jane Doe.py": bot("2 first"),
        "Jane Doe (2).py": bot("2 second"),
        "Bo Ng.py": bot(2),
    }


def test_classroom_repositories_go_by_username(desk):
    for user in ("lee", "mary-lee"):
        files = {"README.md": "Write a bot", "src/bot.py": bot(user), ".git/HEAD": "", "tests/test_it.py": ""}
        write(desk, f"repos/card-bot-{user}", files)
    assert list(imported(desk, "repos --dry-run")) == ["lee", "mary-lee"]
    header = '"identifier","github_username","github_id","name"\n'
    desk.write("r.csv", f'{header}"s100","mary-lee","1",""\n"Lee Park","Lee","2","lp"\n"s102","","",""\n')
    assert imported(desk, "repos --roster r.csv") == {
        "mary-lee": ("new", 1),
        "Lee Park": ("new", 1),
        "student": ("missing", None),
    }
    assert (desk.folder / "bots/mary-lee/bot.py").read_text() == bot("mary-lee")


def test_a_plain_inbox_is_matched_by_any_name_and_loses_nothing(desk):
    files = {
        "s7001.py": bot(1),
        "ng_bo.py.txt": bot(2),
        "cy.py": bot(3),
        "di.rar": "Rar!",
        "what?.py": bot(4),
    }
    write(desk, "inbox", files | {"cy.ipynb": notebook(bot(5)), "Random.py": bot(6), "notes.pdf": ""})
    desk.write("roster.csv", "name,id\nAda Okafor,s7001\nBo Ng,s7002\nCy Young,s7003\nDi Fox,s7004\n")
    ran = desk("import inbox --roster roster.csv --json")
    assert "notes.pdf" in ran.err and "Taking cy to be from Cy Young" in ran.err
    expected = dict.fromkeys(("Ada Okafor", "Bo Ng", "Cy Young", "what"), "new")
    failed = dict.fromkeys(("Di Fox", "cy.ipynb", "Random.py"), "failed")
    assert {line["author"]: line["status"] for line in ran.json} == expected | failed
    assert {name for name, found in imported(desk, "inbox").items() if found[0] == "unchanged"} == set(
        expected
    )


def test_names_that_only_look_like_canvas_s_merge_nobody(desk):
    desk.write("week_1_2_all.zip", zipped({"ada_2026_03_final.py": BROKEN, "bo_2026_03_final.py": BROKEN}))
    assert list(imported(desk, "week_1_2_all.zip")) == ["ada_2026_03_final", "bo_2026_03_final"]


def test_one_student_s_excess_in_a_zip_harms_no_other(desk):
    many = {f"Bo Ng_2_assignsubmission_file_/{number}.txt": "" for number in range(1001)}
    desk.write("all.zip", zipped({"Ada Fox_1_assignsubmission_file_/bot.py": STEAL_ONLY, **many}))
    first, second = desk("import all.zip --json").json
    assert first["status"] == "new" and "more than 1,000 files" in second["reason"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("nowhere", "no file or folder"),
        ("inbox/ada.py", "arena submit"),
        ("one", "enters one bot"),
        ("one.zip", "enters one bot"),
        ("torn.zip", "not a readable zip"),
        ("up.zip", "'../up.py' leaves"),
        ("inbox --roster none.csv", "cannot be read"),
        ("inbox --roster twice.csv", "Line 3 of twice.csv: the alias 'Otter' is also on line 2"),
    ],
)
def test_what_cannot_be_imported_is_refused_in_a_line(desk, arguments, words):
    files = {
        "inbox/ada.py": STEAL_ONLY,
        "one/bot.py": STEAL_ONLY,
        "one.zip": zipped({"bot.py": STEAL_ONLY, "helper.py": ""}),
    }
    write(desk, ".", files | {"torn.zip": "torn", "up.zip": zipped({"../up.py": ""})})
    desk.write("twice.csv", "name,alias\nAda,otter\nBo,Otter\n")
    desk.refuses(f"import {arguments}", 2, words)
