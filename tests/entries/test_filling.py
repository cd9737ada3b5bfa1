"""From a download to an upload: `import`, a gauntlet, `grades` and Moodle's feedback.

Each `accepted_by_` function reads an upload as that system's importer does, and returns what it takes.
"""

import csv
import io
import json
import re
import shutil
import zipfile
from datetime import UTC, datetime

import pytest

from tests.desk import Desk
from tests.entries.files import BROKEN, STEAL_ONLY, zipped

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("filling")]

RULES = 'game = "steal-the-pile"\nplayers = 2\n'
GRADE = "run bots --against random --deals 4 --seed 1 --workers 1 --no-site --name hw"
FIRST, LAST = STEAL_ONLY, STEAL_ONLY.replace("[0]", "[-1]")


def table(data, delimiter=","):
    text = data.decode("utf-16" if data.startswith(b"\xff\xfe") else "utf-8-sig")
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))


def accepted_by_canvas(data):
    header, *rows = table(data)
    assert header[:5] == ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
    assert all(re.fullmatch(r".* \((500|501)\)|Current Score", it) for it in header[5:])  # or one is made
    return {row[1]: float(row[6]) for row in rows if row[1] and row[6]}


def accepted_by_moodle(data):
    header, *rows = table(data)
    id, grade, date = map(header.index, ("ID", "Bewertung", "Zuletzt geändert (Bewertung)"))
    taken = {}
    for row in rows:
        number = row[id].removeprefix("Teilnehmer/in")
        if number == "502":  # who has a grade from before, which an older date would protect
            when = datetime.strptime(row[date], "%Y-%m-%d %H:%M:%S UTC").replace(tzinfo=UTC)
            assert abs(datetime.now(UTC) - when).total_seconds() < 3600
        if row[grade]:
            assert re.fullmatch(r"\d+,\d\d", row[grade])
            taken[number] = float(row[grade].replace(",", "."))
    return {number: value for number, value in taken.items() if 0 <= value <= 10}


def accepted_by_blackboard(data):
    header, *rows = table(data, "\t")
    (at,) = (at for at, heading in enumerate(header) if heading.endswith("|5001"))
    return {row[header.index("Username")]: float(row[at]) for row in rows if row[at]}


def accepted_by_brightspace(data):
    header, *rows = table(data)
    assert header[-1] == "End-of-Line Indicator" and {row[-1] for row in rows} == {"#"}
    (at,) = (at for at, heading in enumerate(header) if heading.startswith("Bot Points Grade"))
    return {row[header.index("OrgDefinedId")]: float(row[at]) for row in rows if row[at]}


def read_by(id, grade):
    """For a system that imports no grades."""
    return lambda data: {
        row[id]: float(row[grade]) for row in csv.DictReader(io.StringIO(data.decode())) if row[grade]
    }


# In each class Ada is on time, Bo is late, and Cy hands nothing in.
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (500),Bot (501),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,10.00,(read only)
"Okafor, Ada",71001,0042,aok,S1,4.50,,90.00
"Ng, Bo",71002,0043,bng,S1,EX,,
"Young, Cy",71003,0044,cyo,S1,1.00,,20.00
"Student, Test",71999,,abcdef,S1,,,
"""
MOODLE = """\
\ufeffID,"Vollständiger Name",Status,Bewertung,Bestwertung,"Zuletzt geändert (Abgabe)","Texteingabe online","Zuletzt geändert (Bewertung)"
Teilnehmer/in501,"Ada Okafor",Abgegeben,,"10,00",-,"one
""two"", three
four",-
Teilnehmer/in502,"Bo Ng","Abgegeben - 2 Stunden zu spät - Bewertet","1,00","10,00",-,,"Freitag, 9. Oktober 2026, 09:00"
Teilnehmer/in503,"Cy Young","Keine Abgabe - Überfällig seit: 2 Tage",,"10,00",-,,-
"""  # noqa: E501
BLACKBOARD = """\
\ufeff"Last Name"\t"First Name"\t"Username"\t"Total [Total Pts: up to 10 Score] |4"\t"Bot [Total Pts: 10 Score] |5001"
"Okafor"\t"Ada"\t"aok"\t""\t"Needs Grading"
"Ng"\t"Bo"\t"bng"\t""\t"Needs Grading"
"Young"\t"Cy"\t"cyo"\t""\t""
"""  # noqa: E501
BRIGHTSPACE = """\
OrgDefinedId,Username,Last Name,First Name,Bot Points Grade <Numeric MaxPoints:10 Weight:5>,End-of-Line Indicator
#071001,#aok,Okafor,Ada,,#
#071002,#bng,Ng,Bo,,#
#071003,#cyo,Young,Cy,,#
"""  # noqa: E501
GRADESCOPE = """\
First Name,Last Name,SID,Email,Total Score,Max Points,Status,Lateness (H:M:S)
Ada,Okafor,71001,aok@example.org,,10.0,Ungraded,00:00:00
Bo,Ng,71002,bng@example.org,,10.0,Ungraded,01:30:00
Cy,Young,71003,cyo@example.org,,10.0,Missing,
"""
CLASSROOM = """\
username,first_name,last_name,email,section,score,max_score,datetime,submission_tag,late
aok,Ada,Okafor,,,,10,2026-10-01T10:00:00Z,submit/1,false
bng,Bo,Ng,,,,10,2026-10-09T10:00:00Z,submit/1,true
cyo,Cy,Young,,,,,,,
"""
SUBMITTERS = (
    "submission_1:\n  :submitters:\n  - :sid: '71001'\nsubmission_2:\n  :submitters:\n  - :sid: '71002'\n"
)
# The export, Ada's and Bo's files, other files, their ids in the export, and the system's importer.
SYSTEMS = {
    "Canvas": (
        CANVAS.encode(),
        ("okaforada_71001_1_bot.py", "ngbo_LATE_71002_2_bot.py"),
        {},
        ("71001", "71002"),
        accepted_by_canvas,
    ),
    "Moodle": (
        MOODLE.replace("\n", "\r\n").encode(),
        ("Ada Okafor_501_assignsubmission_file/bot.py", "Bo Ng_502_assignsubmission_file/bot.py"),
        {},
        ("501", "502"),
        accepted_by_moodle,
    ),
    "Blackboard": (
        BLACKBOARD.encode("utf-16-le"),
        ("Bot_aok_attempt_2026-10-01-09-15-02_bot.py", "Bot_bng_attempt_2026-10-09-09-15-02_bot.py"),
        {},
        ("aok", "bng"),
        accepted_by_blackboard,
    ),
    "Brightspace": (
        BRIGHTSPACE.encode(),
        ("41-88 - Ada Okafor - Oct 1, 2026 926 PM/bot.py", "42-88 - Bo Ng - Oct 9, 2026 800 AM/bot.py"),
        {},
        ("#071001", "#071002"),
        accepted_by_brightspace,
    ),
    "Gradescope": (
        GRADESCOPE.encode(),
        ("submission_1/bot.py", "submission_2/bot.py"),
        {"submission_metadata.yml": SUBMITTERS},
        ("71001", "71002"),
        read_by("SID", "Total Score"),
    ),
    "Classroom 50": (
        CLASSROOM.encode(),
        ("ai-bot-aok/bot.py", "ai-bot-bng/bot.py"),
        {"scores.csv": CLASSROOM},
        ("aok", "bng"),
        read_by("username", "score"),
    ),
}


@pytest.fixture(autouse=True)
def _short_checks(monkeypatch):
    monkeypatch.setattr("arena.entries.check._STRENGTH_DEALS", 1)


def points_in(desk):
    return {row["name"]: row["points"] for row in desk("standings hw --overall --json").json["rows"]}


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_download_comes_back_as_an_upload_that_its_system_takes(desk, system):
    export, files, others, ids, accepted = SYSTEMS[system]
    desk.write("competition.toml", RULES)
    desk.write("export.csv", export)
    desk.write("dl.zip", zipped(dict(zip(files, (FIRST, LAST), strict=True)) | others))
    desk("import dl.zip --roster export.csv --workers 1")
    desk(GRADE)
    column = "--column bot" if system == "Canvas" else ""
    ran = desk(f"grades --into export.csv --out upload.csv --late-penalty 20 {column}")

    ada, bo, _ = map(points_in(desk).get, ("Ada Okafor", "Bo Ng", "Cy Young"))
    says_late = system not in ("Blackboard", "Brightspace")
    assert 0 < ada != bo > 0 and ("no late penalty could be applied" in ran.err) != says_late
    upload = (desk.folder / "upload.csv").read_bytes()
    assert accepted(upload) == dict(zip(ids, (10 * ada, (8 if says_late else 10) * bo), strict=True))
    assert re.search(r"Cy Young .* none +nothing was handed in", ran.out)

    delimiter = "\t" if system == "Blackboard" else ","
    rows = zip(table(export, delimiter), table(upload, delimiter), strict=True)
    changed = [old for row in rows for old, new in zip(*row, strict=True) if old != new]
    assert len(changed) == 2 + (system == "Moodle")
    assert (upload[:60], upload[-25:]) == (export[:60], export[-25:])


PLAIN = "name,id\nAda Okafor,71001\nBo Ng,71002\nCy Young,71003\nDi Fox,71004\nEd Poe,71005\n"


@pytest.fixture(scope="module")
def second_week(tmp_path_factory):
    """Ada is on time and Bo late. Cy plays with last week's bot, Di's is broken, and Ed never sent one."""
    desk = Desk(tmp_path_factory.mktemp("week"))
    desk.write("competition.toml", RULES)
    desk.write("class.csv", PLAIN)
    desk.write("one.zip", zipped({"youngcy_71003_1_bot.py": FIRST}))
    files = {
        "okaforada_71001_2_bot.py": FIRST,
        "ngbo_LATE_71002_3_bot.py": FIRST,
        "foxdi_71004_4_bot.py": BROKEN,
    }
    desk.write("two.zip", zipped(files))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("arena.entries.check._STRENGTH_DEALS", 1)
        desk("import one.zip --roster class.csv")
        desk("import two.zip")
    desk(GRADE)
    return desk.folder


@pytest.fixture
def week(desk, second_week):
    shutil.copytree(second_week, desk.folder, dirs_exist_ok=True)
    return desk


def graded(desk, export, flags=""):
    desk.write("export.csv", export)
    return desk(f"grades hw --into export.csv --out upload.csv {flags} --json").json


def test_the_scale_the_penalty_and_who_gets_no_grade(week):
    def grades(flags):
        return [line["grade"] for line in graded(week, PLAIN, f"--column Bot --out-of 20 {flags}")]

    points = points_in(week)["Ada Okafor"]
    assert 0.1 <= points <= 0.9
    assert grades("") == [20 * points, 20 * points, None, 0, None]
    assert grades("--carry --late-penalty 50%") == [20 * points, 10 * points, 20 * points, 0, None]
    assert grades(f"--scale {points + 0.05}:1")[:2] == [0, 0]
    assert grades("--scale 0:0.05 --late-penalty 12.5")[:2] == [20, 17.5]
    assert grades(f"--scale {points - 0.02:.4f}:{points + 0.04:.4f}")[0] == 6.67
    assert (week.folder / "upload.csv").read_text().splitlines()[:4] == [
        "name,id,Bot",
        "Ada Okafor,71001,6.67",
        "Bo Ng,71002,6.67",
        "Cy Young,71003,",
    ]


SAVED = {
    "commas": ("name,id,Bot (1)\r\nAda Okafor,71001,{}\r\n", "10.00", "utf-8-sig"),
    "Excel in Europe": ("sep=;\nÉlèves;;\n\nname;id;Bot (1)\nAda Okafor; 71001 ;{}", "10,00", "cp1252"),
    "semicolons with points": ("name;id;Bot (1);Quiz (2)\nAda Okafor;71001;{};0.5\n", "10.00", "utf-8"),
    "commas in quotes": ('id,Quiz (2),Bot (1)\r71001,"0,5",{}\r', '"10,00"', "utf-8"),
    "Unicode text": ('name\tid\tBot (1)\n"Okafor,\nAda"\t="71001"\t{}\n', "10.00", "utf-16"),
    "two sections": ("name,id,Bot (1)\nAda Okafor,71001,{0}\nAda Okafor,71001,{0}\n", "10.00", "utf-8"),
}


@pytest.mark.parametrize("way", SAVED)
def test_nothing_changes_but_the_cell_however_the_export_was_saved(week, way):
    text, grade, codec = SAVED[way]
    graded(week, text.format("").encode(codec), "--column 'bot (1)' --out-of 10 --scale 0:0.05")
    assert (week.folder / "upload.csv").read_bytes() == text.format(grade).encode(codec)


def test_a_grade_goes_to_nobody_else_and_an_excuse_stays(week):
    export = "name,id,Bot (1)\nAda Okafor,71002,\nSam Stranger,9,7\nDi Fox,71004,EX\nCy Young,71003,3\n"
    lines = graded(week, export, "--out-of 10")
    assert (week.folder / "upload.csv").read_text() == export
    assert [(line["name"], line["reason"].partition(":")[0].partition(";")[0]) for line in lines] == [
        ("Ada Okafor", "the name and ids point to different people"),
        ("Sam Stranger", "not in this tournament"),
        ("Di Fox", "excused in the export"),
        ("Cy Young", "nothing was handed in"),
        ("Ada Okafor", "not in export.csv"),
        ("Bo Ng", "not in export.csv"),
    ]


def test_an_extension_in_the_worksheet_lifts_the_penalty(week):
    status = "Submitted - Extension granted until: 9 October 2026"
    export = f"Identifier,Full name,Status,Grade,Maximum Grade\nParticipant 5,Bo Ng,{status},,10.00\n"
    assert graded(week, export, "--scale 0:0.05 --late-penalty 50")[0]["grade"] == 10


@pytest.mark.parametrize(
    ("export", "flags", "words"),
    [
        (CANVAS, "", "'Quiz (500)' and 'Bot (501)'"),
        (CANVAS, "--column Bto", "has no column 'Bto'"),
        (CANVAS, "--column 'Current Score'", "cannot take a grade"),
        (CANVAS, "--column ID", "cannot take a grade"),
        (CANVAS.replace("Quiz", "Bot"), "--column Bot", "fits 'Bot (500)' and 'Bot (501)'"),
        ("name,id,Quiz (5)\nAda Okafor,71001,0.01\n", "--out-of 5", "other grades already"),
        (PLAIN, "", "Say with --column"),
        (PLAIN, "--column Bot", "Give --out-of"),
        (MOODLE, "--out-of 11", "above 10"),
        ("name,Bot (1)\nSam Stranger,\n", "--out-of 5", "Nobody in export.csv"),
        (BRIGHTSPACE, "--out-of 0", "out-of must be"),
        (BRIGHTSPACE, "--out-of nan", "out-of must be"),
        (BRIGHTSPACE, "--scale 0.7:0.2", "scale must be"),
        (BRIGHTSPACE, "--scale 20:70", "scale must be"),
        (BRIGHTSPACE, "--late-penalty 101", "from 0 to 100"),
        (BRIGHTSPACE, "--out export.csv", "is the export"),
        (BRIGHTSPACE, "--out results/arena.db", "is the database"),
    ],
    ids=lambda value: value[:24],
)
def test_what_would_be_a_guess_or_a_loss_is_refused(week, export, flags, words):
    week.write("export.csv", export.encode())
    week.refuses(f"grades --into export.csv --out upload.csv {flags}", 2, words)


def test_grades_stay_out_of_a_site(week):
    week("publish hw --replays 0")
    week.refuses("grades --into class.csv --out results/site/up.csv", 2, "would be published")


def test_moodle_s_feedback_needs_participants_numbers(week):
    assert "grading worksheet" in week("feedback --for moodle --out up.zip", 2).err
    assert not week.sql("SELECT 1 FROM tournament WHERE feedback_at")
    week.refuses("feedback --for canvas --out up.zip", 2, "only for moodle")
    week.refuses("feedback --for moodle --out two.zip", 2, "is not earlier feedback")


def test_a_blind_class_in_teams_gets_grades_and_feedback_by_participant(desk):
    desk.write("competition.toml", RULES)
    rows = [(7, "Red"), (8, "Red"), (9, "Blue"), (10, "Green")]
    lines = [f"Participant {number},Submitted,{team},,10.00,-,-" for number, team in rows]
    header = "Identifier,Status,Group,Grade,Maximum Grade,Last modified (submission),Last modified (grade)"
    desk.write("sheet.csv", "\n".join([header, *lines]))
    files = {"Red_9_assignsubmission_file/bot.py": FIRST, "Blue_7_assignsubmission_file/bot.py": LAST}
    desk.write("dl.zip", zipped(files))
    desk("import dl.zip --roster sheet.csv --teams Group")
    desk(GRADE)
    points = {row["bot"]: row["points"] for row in desk("standings --overall --json").json["rows"]}
    lines = desk("grades --into sheet.csv --out up.csv --json").json
    assert [line["grade"] for line in lines] == [10 * points["Red"]] * 2 + [10 * points["Blue"], None]

    desk("feedback --for moodle --out out --review 1 --replays 1 --workers 2")
    found = {}
    with zipfile.ZipFile(desk.folder / "out/moodle.zip") as upload:
        for path in upload.namelist():
            _, number, *plugin = path.partition("/")[0].split("_")
            assert plugin == ["assignsubmission", "file", ""]
            with zipfile.ZipFile(io.BytesIO(upload.read(path))) as own:
                standing = json.loads(own.read("standing.json"))
                found[int(number)] = standing["team"]
                assert standing["id"] == number and ("review.json" in own.namelist()) == (number != "10")
    assert found == dict(rows)
