"""Whose each hand-in is, in the downloads of every course system."""

from types import SimpleNamespace

import pytest

from tests.entries.files import bot, zipped

pytestmark = pytest.mark.slow


@pytest.fixture
def given(desk, monkeypatch):
    """Import a download in which each bot is a mark, and return who has which. Checks are not the subject."""
    passed = SimpleNamespace(ok=True, games=["steal-the-pile"], hears_game_over=False)
    monkeypatch.setattr(
        "arena.entries.courses.importing.check_as_completed",
        lambda entries, *_: ((index, passed) for index in range(len(entries))),
    )

    def given(files, roster=None, flags="", name="dl.zip", status=0):
        files = {path: bot(text) if path.endswith(".py") else text for path, text in files.items()}
        if name.endswith(".zip"):
            desk.write(name, zipped(files))
        else:
            for path, content in files.items():
                desk.write(f"{name}/{path}", content)
        if roster:
            desk.write("class.csv", roster.encode())
        ran = desk(f"import {name} {'--roster class.csv' * bool(roster)} {flags} --json", status)
        paths = [*desk.folder.glob("bots/*.py"), *desk.folder.glob("bots/*/bot.py")]
        marks = {
            path.parent.name if path.name == "bot.py" else path.stem: path.read_text().splitlines()[0][2:]
            for path in paths
        }
        lines = {line["author"]: line for line in ran.json} if ran.out else {}
        late = {name for name, line in lines.items() if line["late"]}
        return SimpleNamespace(marks=marks, lines=lines, late=late, err=ran.err)

    return given


def moodle(name):
    return f"{name}_assignsubmission_file/bot.py"


def blackboard(user, day, file="_bot.py", word="attempt"):
    return f"HW_1_{user}_{word}_2026-10-{day:02}-09-15-02{file}"


def submitters(number, *people):
    listed = "".join(
        f"  - :name: {name}\n    :sid: {sid}\n    :email: {mail}\n" for name, sid, mail in people
    )
    return f"submission_{number}:\n  :results: !ruby/hash:Results {{}}\n  :submitters:\n{listed}"


NAMES = "name,id\nAda Okafor,071\nBo Ng,072\n"
ADA, BO = ("Ada Okafor", "071", "ada@example.org"), ("Bo Ng", "072", "bo@example.org")
BOTH = {"Ada Okafor": "a", "Bo Ng": "b"}
TEAMS = """\
Identifier,Full name,Status,Group,Grade
Participant 7,Ada Okafor,Submitted - 2 hours late,Team_Red,
Participant 8,Bo Ng,Submitted - 2 hours late,Team_Red,
Participant 9,Cy Young,Submitted,Blue 1,
"""
CANVAS_TEAMS = """\
name,canvas_user_id,user_id,login_id,sections,group_name
"Okafor, Ada",71001,71003,aok,A,Team_Red
"Ng, Bo",71002,71001,bng,A,Team_Red
"Young, Cy",71003,71002,cyo,A,Blue 1
"""
SCORES = """\
username,first_name,last_name,email,section,score,max_score,datetime,submission_tag,late
lee,,,,,1,1,2026-10-09T10:00:00Z,submit/2,true
lee,,,,,1,1,2026-10-01T10:00:00Z,submit/1,false
mary-lee,,,,,1,1,2026-10-01T10:00:00Z,submit/1,false
"""
CLASSROOM = """\
username,first_name,last_name,email,section,github_id,role
lee,Ada,Okafor,,,1,student
mary-lee,Bo,Ng,,,2,student
prof,Tess,Cher,,,3,teacher
"""

LAYOUTS = {
    "Blackboard": (
        {
            blackboard("a_ok", 1): "old",
            blackboard("a_ok", 2, "_my20bot.py"): "a",
            blackboard("a_ok", 2, "_he20lp.py"): "help",
            blackboard("a_ok", 2, ".txt"): "Name: Ada Okafor (a_ok)\n\nFiles:\n\tOriginal filename: bot.py\n"
            f"\tFilename: {blackboard('a_ok', 2, '_my20bot.py')}\n",
            blackboard("a_ng", 1, word="poging"): "b",
        },
        '"Last Name","First Name","Username"\n"Okafor","Ada","a_ok"\n"Ng","Bo","a_ng"\n',
    ),
    "Brightspace": (
        {
            "72-8800 - Ada Okafor - Oct 9, 2026 926 PM/bot.py": "old",
            "72-8800 - Ada Okafor - Oct 10, 2026 1215 AM/bot.py": "older",
            "72-8800 - Ada Okafor - Oct 10, 2026 115 AM/bot.py": "a",
            "71-8800 - Ng Bo - 30 sept. 2026 2359 - bot.py": "old",
            "71-8800 - Ng Bo - 1 okt. 2026 0900 - my - bot.py": "b",
            "index.html": "",
        },
        "OrgDefinedId,Last Name,First Name,End-of-Line Indicator\n#071,Okafor,Ada,#\n#072,Ng,Bo,#\n",
    ),
    "Gradescope": (
        {
            "export/submission_9/bot.py": "old",
            "export/submission_10/bot.py": "a",
            "export/submission_11/bot.py": "b",
            "export/submission_metadata.yml": submitters(9, ADA)
            + submitters(10, ADA)
            + submitters(11, ("Bobby", "072", "")),
        },
        NAMES,
    ),
    "Classroom 50": (
        {
            "ai-bot_submissions_2026_10_09_T_14_30_45/ai-bot-lee/bot.py": "a",
            "ai-bot_submissions_2026_10_09_T_14_30_45/ai-bot-mary-lee/bot.py": "b",
            "ai-bot_submissions_2026_10_09_T_14_30_45/ai-bot-prof/bot.py": "teacher",
            "ai-bot_submissions_2026_10_09_T_14_30_45/scores.csv": SCORES,
        },
        CLASSROOM,
    ),
    "GitHub Classroom": (
        {"hw-lee/bot.py": "a", "hw-mary-lee-1/bot.py": "b", "hw-prof/bot.py": "teacher"},
        CLASSROOM,
    ),
}


@pytest.mark.parametrize("system", LAYOUTS)
def test_each_layout_is_named_and_its_latest_attempt_counts(given, system):
    found = given(*LAYOUTS[system])
    assert found.marks == BOTH and list(found.lines) == list(BOTH)
    assert f"as a download from {system}." in found.err and "not entries" not in found.err
    assert found.late == ({"Ada Okafor"} if system == "Classroom 50" else set())
    unpacked = given(LAYOUTS[system][0], name="dl")
    assert [unpacked.lines[name]["status"] for name in BOTH] == ["unchanged"] * 2


GROUPS = {
    "Moodle": ({moodle("Team Red_9"): "red", moodle("Blue 1_7"): "blue"}, TEAMS, "Group"),
    "older Moodle": (
        {moodle("Team Red-Ada Okafor_7"): "red", moodle("Team Red-Bo Ng_8"): "red"}
        | {moodle("Blue 1-Cy Young_9"): "blue"},
        TEAMS,
        "Group",
    ),
    "Canvas": (
        {"team_red_LATE_71002_900001_bot.py": "red", "blue1_71003_900002_bot.py": "blue"},
        CANVAS_TEAMS,
        "group_name",
    ),
    "Blackboard": ({blackboard("Team_Red", 1): "red", blackboard("Blue 1", 1): "blue"}, TEAMS, "Group"),
    "Brightspace": (
        {
            "5-8 - Team_Red - Bo Ng - Oct 9, 2026 800 AM/bot.py": "old",
            "5-8 - Team_Red - Ada Okafor - Oct 9, 2026 900 AM/bot.py": "red",
            "6-8 - Blue 1 - Oct 9, 2026 900 AM/bot.py": "blue",
        },
        TEAMS,
        "Group",
    ),
    "Gradescope": (
        {"submission_1/bot.py": "red", "submission_2/bot.py": "blue"}
        | {"submission_metadata.yml": submitters(1, ADA, BO) + submitters(2, ("Cy Young", "", ""))},
        TEAMS,
        "Group",
    ),
    "Classroom 50": (
        {"hw-aok/bot.py": "red", "hw-cyo/bot.py": "blue"}
        | {
            "scores.csv": "username,first_name,last_name,datetime,late\naok,Ada,Okafor,2026-10-09,true\n"
            "bng,Bo,Ng,2026-10-09,true\ncyo,Cy,Young,2026-10-01,false\n"
        },
        TEAMS,
        "Group",
    ),
    "repositories": (
        {"hw-team-red/bot.py": "red", "hw-team-red/.git/HEAD": "", "hw-blue-1/bot.py": "blue"}
        | {"hw-blue-1/.git/HEAD": ""},
        TEAMS,
        "Group",
    ),
}


@pytest.mark.parametrize("system", GROUPS)
def test_a_download_of_groups_needs_teams_and_then_each_team_has_its_own(desk, given, system):
    files, roster, column = GROUPS[system]
    refused = given(files, roster, status=2)
    assert "seems to be of groups" in refused.err and not (desk.folder / "results").exists()
    assert system in ("Gradescope", "Classroom 50") or f"--teams {column}" in refused.err
    found = given(files, roster, f"--teams {column}")
    assert (found.marks, found.late) == ({"Team_Red": "red", "Blue 1": "blue"}, {"Team_Red"})
    assert given(files).marks == found.marks
    if roster == TEAMS:
        numbers = desk.sql("SELECT ids ->> 'moodle' FROM author WHERE real_name NOT NULL ORDER BY real_name")
        assert numbers == [("7",), ("8",), ("9",)]


def test_groups_are_noticed_with_no_column_for_them_unless_the_teacher_denies_it(given):
    files = {moodle("Team Red_71"): "red", moodle("Gruppe 2_72"): "two"}
    assert "--teams" in given(files, NAMES, status=2).err and "--teams" in given(files, status=2).err
    canvas = {"otters_71001_1_bot.py": "a", "herons_71003_2_bot.py": "b"}
    assert (
        "no name in it"
        in given(canvas, CANVAS_TEAMS.replace("Team_Red", "").replace("Blue 1", ""), status=2).err
    )
    found = given(files, NAMES, "--teams ''")
    assert (
        found.marks == {"Team Red": "red", "Gruppe 2": "two"} and "2 of 2 entries match nobody" in found.err
    )


@pytest.mark.parametrize("header", ["Identifier,Status,Group,Grade", "Identifier,Full name,Group,Grade"])
def test_a_short_worksheet_s_columns_are_not_taken_for_those_that_it_lacks(desk, given, header):
    rows = ["Participant 7,Submitted,Otters,", "Participant 8,Draft,Otters,", "Participant 9,Reopened,Owls,"]
    files, roster = {moodle("Otters_9"): "x"}, "\n".join([header, *rows])
    assert "--teams Group" in given(files, roster, status=2).err
    assert given(files, roster, "--teams Group").marks == {"Otters": "x"}
    has_status = "Status" in header
    assert desk.sql("SELECT count(real_name), max(late_known) FROM author") == [
        (3 * (not has_status), has_status)
    ]


def test_a_number_in_a_canvas_group_s_name_is_no_user_s(given):
    roster = "name,id,team\nAda,71001,team_1\nBo,71002,2\nCy,1,team_3\nDi,2,team_3\n"
    files = {"team_1_71001_900001_bot.py": "a", "2_LATE_71002_900002_bot.py": "b"}
    assert given(files, roster, "--teams team").marks == {"team_1": "a", "2": "b"}


WORKSHEET = "Identifier,Full name\nParticipant 7,Ada Okafor\nParticipant 8,Bo Ng\n"
TWINS = "name,id\nBo Ng,7\nBo Ng,8\n"
NOBODY_S = {
    "Canvas's name and id": ({"ngbo_71_1_bot.py": "x"}, NAMES, "", "but its id is that of Ada Okafor"),
    "Moodle's name and number": ({moodle("Bo Ng_7"): "x"}, WORKSHEET, "", "but its id is that of Ada Okafor"),
    "an unknown group's number": ({moodle("Otters_7"): "x"}, WORKSHEET, "", "nobody on the roster"),
    "Moodle's number as an id": ({moodle("Bo Ng_7"): "x", moodle("Bo Ng_8"): "y"}, TWINS, "", "worksheet"),
    "Brightspace's number as an id": (
        {"7-1 - Bo Ng - Oct 9, 2026 800 AM/bot.py": "x"},
        TWINS,
        "",
        "Brightspace id",
    ),
    "Blackboard's name and user": (
        {blackboard("a_ng", 1): "x", blackboard("a_ng", 1, ".txt"): "Name: Ada Okafor (a_ng)"},
        LAYOUTS["Blackboard"][1],
        "",
        "but its id is that of Bo Ng",
    ),
    "Gradescope's two ids": (
        {"submission_1/bot.py": "x", "submission_metadata.yml": submitters(1, ("A", "071", BO[2]))},
        f"name,id,email\n{','.join(ADA)}\n{','.join(BO)}\n",
        "",
        "different people",
    ),
    "partners of two teams": (
        {"submission_1/bot.py": "x", "submission_metadata.yml": submitters(1, ADA, ("Cy Young", "", ""))},
        TEAMS,
        "--teams Group",
        "who are no team",
    ),
    "a member of another team": (
        {"blue1_71001_1_bot.py": "x"},
        CANVAS_TEAMS,
        "--teams group_name",
        "Ada Okafor (71001) is not in that team",
    ),
    "two repositories": (
        {"hw-lee/bot.py": "x", "hw-lee-1/bot.py": "y"},
        CLASSROOM,
        "",
        "hw-lee and hw-lee-1",
    ),
    "two names in an inbox": ({"071.py": "x", "okafor_ada.py": "y"}, NAMES, "", "071.py and okafor_ada.py"),
    "a date of two meanings": (
        {"7-1 - Bo Ng - 9-10-2026 800/bot.py": "x", "7-1 - Bo Ng - 10-9-2026 800/bot.py": "y"},
        NAMES,
        "",
        "which is the latest",
    ),
}


@pytest.mark.parametrize("case", NOBODY_S)
def test_where_the_evidence_disagrees_nobody_gets_the_bot(given, case):
    files, roster, flags, words = NOBODY_S[case]
    found = given(files, roster, flags)
    assert found.marks == {} and any(words in (line["reason"] or "") for line in found.lines.values())


@pytest.mark.parametrize(
    ("files", "roster"),
    [
        ({moodle("Participant_71"): "x"}, NAMES),
        ({moodle("Sam Stranger_71"): "x"}, NAMES),
        ({"7.py": "x", "zed.py": "y"}, WORKSHEET),
        ({"hw-submissions/hw-ann-lee/bot.py": "x", "hw-submissions/hw-zed/bot.py": "y"}, CLASSROOM),
    ],
)
def test_a_stranger_s_bot_goes_to_nobody_on_the_roster(given, files, roster):
    found = given(files, roster)
    assert [found.lines[name]["status"] for name in BOTH] == ["missing"] * 2 and "match nobody" in found.err


def test_one_file_from_blackboard_goes_by_the_receipt_beside_it(desk, given):
    desk.write(blackboard("a_ng", 1, ".txt"), "Name: Ada Okafor (a_ng)")
    file = desk.write(blackboard("a_ng", 1), bot("a"))
    found = given({}, "name,username\nAda Okafor,a_ng\nBo Ng,ng\n", name=file.name)
    assert found.marks == {"Ada Okafor": "a"}


def test_only_a_participant_s_label_is_no_name(given):
    roster = "Identifier,Full name\nParticipant 7,Agent 7\nParticipant 8,Participant 8 (Bo Ng)\n"
    assert list(given({moodle("Participant_7"): "x"}, roster).lines) == ["Agent 7", "Bo Ng"]


def test_corrected_ids_stay_with_their_names(given):
    files = {"okaforada_71_1_bot.py": "a", "ngbo_72_2_bot.py": "b"}
    assert given(files, "name,id\nAda Okafor,72\nBo Ng,71\n").marks == {}
    assert given(files, NAMES).marks == BOTH


WORKSHEETS = {
    "German": (
        "Teilnehmerin",
        "ID,Vollständiger Name,Status,Bewertung,Bestwertung\n"
        'Teilnehmer/in8,Jana Roth,Abgegeben - 1 Tag 2 Stunden zu spät,,"10,00"\n'
        'Teilnehmer/in7,Jana Roth,"Abgegeben - Verlängert bis: 9. Oktober 2026, 23:59",,"10,00"\n',
    ),
    "Korean, which has no words in the program": (
        "참여자",
        "식별자,이름,이메일 주소,상태,성적,최고 성적\n"
        "참여자8,Jana Roth,a@example.org,제출됨 - 2 시간 늦음,,10.00\n"
        "참여자7,Jana Roth,b@example.org,제출됨,,10.00\n",
    ),
}


@pytest.mark.parametrize("is_blind", [False, True])
@pytest.mark.parametrize("language", WORKSHEETS)
def test_a_worksheet_in_any_language_tells_namesakes_apart_and_who_was_late(given, language, is_blind):
    word, roster = WORKSHEETS[language]
    name = word if is_blind else "Jana Roth"
    found = given({moodle(f"{name}_7"): "seven", moodle(f"{name}_8"): "eight"}, roster)
    assert (found.marks, found.late) == ({"Jana Roth": "eight", "Jana Roth (2)": "seven"}, {"Jana Roth"})


def test_a_worksheet_s_date_tells_a_hand_in_that_was_imported_before(desk, given):
    def sheet(day):
        dates = "Last modified (submission),Last modified (grade)"
        return f"Identifier,Full name,Grade,{dates}\nParticipant 7,Ada Okafor,,{day} May 2026,-\n"

    files = {moodle("Ada Okafor_7"): "first"}
    given(files, sheet(1))
    given({moodle("Ada Okafor_7"): "second"}, sheet(2))
    files[moodle("Bo Ng_8")] = "b"
    assert given(files, sheet(1), name="again.zip").marks["Ada Okafor"] == "second"
    assert given(files, sheet(3), name="again.zip").marks["Ada Okafor"] == "first"


def test_anonymous_entries_stay_apart_and_show_no_id_in_public(desk, given):
    files = {"anon_x7Kp2_11_bot.py": "a", "LATE_anon_X7kP2_12_bot.py": "b", "anon_71_13_bot.py": "c"}
    found = given(files, "name,id,alias\nAda Okafor,71,otter\n")
    assert found.marks == {"student": "b", "student (2)": "c", "student (3)": "a"}
    assert found.late == {"student"} and "is anonymous" in found.err
    assert "student (3) (x7Kp2)  unchanged" in desk("import dl.zip").out


def test_whoever_a_roster_skips_is_skipped_in_every_later_download(given):
    roster = f"""\
Student,ID,SIS User ID,SIS Login ID,Role
"Okafor, Ada",71,1,aok,Student
"Ng, Bo",72,2,bng,Captain
"Cher, Tess",73,3,tch,Teacher
"Prueba, Estudiante de",74,,{"ab12" * 10},
"""
    files = {"okaforada_71_1_bot.py": "a", "ngbo_72_2_bot.py": "b", "chertess_73_3_bot.py": "x"}
    files |= {"pruebaestudiantede_74_4_bot.py": "y", "studenttest_75_5_bot.py": "z"}
    for found in (given(files, roster), given(files)):
        assert found.marks == BOTH and list(found.lines) == sorted(BOTH, key=list(found.lines).index)
        assert "not from a student: chertess, pruebaestudiantede and studenttest" in found.err
    assert given(files, "name,id\nTess Cher,73\n").marks == BOTH | {"Tess Cher": "x"}


@pytest.mark.parametrize("metadata", ["a: [", "- a list", "submission_1: 7", "[" * 600])
def test_gradescope_s_list_must_say_whose_each_folder_is(given, metadata):
    refused = given({"submission_1/bot.py": "x", "submission_metadata.yml": metadata}, status=2)
    assert "Error: submission_metadata.yml" in refused.err
