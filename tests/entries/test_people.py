"""Results follow the person, whatever becomes of names and teams."""

import csv
import json
import random
import re
import zipfile
from contextlib import suppress
from types import SimpleNamespace

import pytest

import arena
from arena.errors import UsageError
from arena.results.privacy import redactor
from arena.store.database import reading
from tests.desk import Desk
from tests.entries.files import BROKEN, bot, zipped
from tests.results.drawn import read_page

pytestmark = pytest.mark.slow

RULES = 'game = "steal-the-pile"\nplayers = 2\n'
GRADE = "run bots --against random --deals 1 --workers 1 --no-site --name"
PEOPLE = {"71001": "Augusta Byron", "71002": "Boris Quill", "71003": "Cyril Vane", "71004": "Dorcas Wick"}
ADA, BO, CY, DI = PEOPLE


@pytest.fixture
def course(desk, monkeypatch):
    """Checks are not the subject here, so a bot passes unless it is the broken one."""

    def report(entry):
        ok = (
            b"def choose(view):" in entry.source.files["bot.py"]
            and entry.source.files["bot.py"].decode() != BROKEN
        )
        passed = SimpleNamespace(ok=ok, games=["steal-the-pile"], hears_game_over=False, to_dict=dict)
        passed.reason = None if ok else "it is broken"
        return passed

    monkeypatch.setattr("arena.entries.submit.check_entry", lambda entry, *_: report(entry))
    monkeypatch.setattr(
        "arena.entries.courses.importing.check_as_completed",
        lambda entries, *_: enumerate(map(report, entries)),
    )
    desk.write("competition.toml", RULES)
    return desk


def roster(desk, aliases=None, teams=None):
    rows = [
        [PEOPLE[id], id, (aliases or {}).get(id, ""), (teams or {}).get(id, "")] for id in aliases or teams
    ]
    desk.write("class.csv", "\n".join(map(",".join, [["name", "id", "alias", "Group"], *rows])))
    return "--roster class.csv"


def download(desk, name, number, sources):
    desk.write(name, zipped({f"student_{id}_{number}{id}_bot.py": source for id, source in sources.items()}))
    return f"import {name}"


def book(desk, name):
    return {row["id"]: row for row in desk(f"standings {name} --overall --json").json["rows"]}


def site_text(desk):
    return " ".join(path.read_text() for path in (desk.folder / "results/site").rglob("*") if path.is_file())


def test_a_rename_shows_everywhere_and_a_disqualification_stays_with_its_person(course):
    aliases = {ADA: "", BO: "heron", CY: "lynx"}
    course(f"{download(course, 'one.zip', 1, {id: bot(id) for id in aliases})} {roster(course, aliases)}")
    course(f"{GRADE} hw --season autumn --public")
    course("run bots --name cup --season autumn --deals 1")
    course("disqualify 71001 hw --reason 'Augusta Byron copied from heron.'")
    before = book(course, "hw")

    course(f"invite {roster(course, {ADA: 'heron', BO: 'lynx', CY: 'otter'})}")
    course(f"{download(course, 'two.zip', 2, {ADA: bot('again')})}")
    course("run bots --extend hw --no-site")
    after = book(course, "hw")
    assert [(after[id]["bot"], after[id]["status"]) for id in (ADA, BO, CY)] == [
        ("heron", "disqualified"),
        ("lynx", "ranked"),
        ("otter", "ranked"),
    ]
    assert [after[id]["points"] for id in (BO, CY)] == [before[id]["points"] for id in (BO, CY)]
    assert (course.folder / "bots/lynx.py").read_text() == bot(BO)
    assert "Augusta" not in site_text(course)
    season = course("standings --season autumn --json").json["rows"]
    assert {row["bot"]: row["played"] for row in season} == {"heron": 1, "lynx": 2, "otter": 2}


@pytest.mark.parametrize("who", ["Byron, Augusta", "71001", "ADA@example.org", "Otter"])
def test_invite_and_submit_find_the_person_behind_an_alias(course, who):
    course.write("class.csv", "name,id,email,alias\nAugusta Byron,71001,ada@example.org,otter\n")
    course("invite --roster class.csv")
    invited = course(f"invite '{who}'")
    assert invited.out.splitlines()[1].startswith("otter,") and "new author" not in invited.err
    course.write("fix.py")
    course(f"submit fix.py --name '{who}'")
    assert "bo is a new author" in course("invite bo").err
    assert [(row["author"].lower(), row["status"]) for row in course("authors --json").json] == [
        ("bo", "not signed in"),
        ("otter", "playing"),
    ]


def test_the_gradebook_tells_what_was_graded_and_then_stands_still(course):
    aliases = {ADA: "otter", BO: "heron", CY: "lynx"}
    course(
        f"{download(course, 'one.zip', 1, {ADA: bot(1), BO: bot(2), CY: BROKEN})} {roster(course, aliases)}"
    )
    two = download(course, "two.zip", 2, {ADA: BROKEN, DI: bot(4)})
    course(f"{two} {roster(course, aliases | {DI: 'wren'})}")
    course(f"{GRADE} hw")
    rows = book(course, "hw")
    assert {id: (row["status"], row["handed_in"], row["reason"]) for id, row in rows.items()} == {
        ADA: ("ranked", True, "a later entry was not accepted: it is broken"),
        BO: ("ranked", False, "nothing was handed in this time, so an earlier version counts"),
        CY: (
            "broken",
            False,
            "nothing was handed in this time, and an earlier entry was not accepted: it is broken",
        ),
        DI: ("ranked", True, None),
    }
    assert course("standings hw --overall --csv").out.splitlines()[0].endswith(",team,handed_in")

    course.write("next.csv", "name,id,alias\nEdna Year,72001,newt\n")
    course("invite --roster next.csv")
    course(download(course, "three.zip", 3, {BO: BROKEN, DI: BROKEN}))
    assert book(course, "hw") == rows


@pytest.mark.parametrize("names", ["student_{0}_{1}{0}_bot.py", "{0}.py"])
def test_importing_again_undoes_no_fix_and_a_new_hand_in_brings_a_version_back(course, names):
    def statuses(number, sources):
        course.write("in.zip", zipped({names.format(id, number): source for id, source in sources.items()}))
        flags = roster(course, {ADA: "otter", BO: "heron", CY: "lynx"})
        return [(line["status"], line["version"]) for line in course(f"import in.zip {flags} --json").json]

    first = {ADA: bot(1), BO: BROKEN}
    assert statuses(1, first) == [("new", 1), ("failed", None), ("missing", None)]
    course.write("fix.py", bot("fix"))
    for id in (ADA, BO, CY):
        course(f"submit fix.py --name {id} --replace")
    assert statuses(1, first) == [("unchanged", 2), ("unchanged", 1), ("missing", 1)]
    course(f"{GRADE} hw")
    assert [row["handed_in"] for row in book(course, "hw").values()] == [True] * 3
    assert statuses(2, {ADA: bot(1), BO: bot(2)}) == [("updated", 1), ("updated", 2), ("missing", 1)]


def test_a_team_has_one_bot_and_each_member_a_link_a_row_and_feedback(course):
    teams = {ADA: "Red", BO: "Red", CY: "Blue", DI: ""}
    one = download(course, "one.zip", 1, {ADA: bot("old"), BO: bot("red"), CY: bot("blue"), DI: bot("di")})
    assert len(course(f"{one} {roster(course, teams=teams)} --dry-run --json").json) == 4
    course.refuses(f"{one} --roster class.csv --teams Team", 2, "no column 'Team'")
    lines = course(f"{one} --roster class.csv --teams group --json").json
    assert [line["author"] for line in lines] == ["Red", "Blue", "Dorcas Wick"]
    assert (course.folder / "bots/Red.py").read_text() == bot("red")
    links = list(csv.DictReader(course("invite --roster class.csv").out.splitlines()))
    assert [(row["name"], row["member"]) for row in links[:2]] == [
        ("Red", "Augusta Byron"),
        ("Red", "Boris Quill"),
    ]
    course(f"{GRADE} hw")

    course(f"invite {roster(course, teams={ADA: 'Red', BO: 'Blue', CY: 'Blue', DI: 'Red'})}")
    assert sorted(path.name for path in course.folder.glob("bots/*.py")) == ["Blue.py", "Red.py"]
    course(download(course, "two.zip", 2, {BO: bot("new blue")}))
    course("run bots --extend hw --no-site")
    assert {id: row["team"] for id, row in book(course, "hw").items()} == {**teams, DI: None}
    course("feedback hw --out zips --review 0 --replays 0")
    with zipfile.ZipFile(course.folder / "zips/Red - Boris Quill.zip") as packed:
        assert json.loads(packed.read("standing.json"))["id"] == BO
    assert "one of the team Blue" in course("authors remove 71002", 2).err


def bot_of(desk, name):
    return (desk.folder / f"bots/{name}.py").read_text()


def test_whoever_leaves_a_team_keeps_its_grade_then_and_sees_none_of_its_later_work(course):
    teams = {ADA: "Red", BO: "Red", CY: "Blue"}
    one = download(course, "one.zip", 1, {ADA: f"print('SECRET-1-')\n{bot(1)}", CY: bot(2)})
    course(f"{one} {roster(course, teams=teams)} --teams group")
    course(f"{GRADE} hw")
    before = book(course, "hw")
    course(f"invite {roster(course, {ADA: '', BO: 'finch', CY: ''}, teams | {BO: ''})}")
    course(download(course, "two.zip", 2, {ADA: f"print('SECRET-3-')\n{bot(3)}", BO: bot(4)}))
    said = course("run bots --extend hw --no-site").err
    assert "as Red@1" in said and "Not entering finch" in said
    rows = book(course, "hw")
    assert {id: (row["bot"], row["version"]) for id, row in rows.items()} == {
        ADA: ("Red", 2),
        BO: ("Red@1", 1),
        CY: ("Blue", 1),
    }
    assert rows[BO]["points"] == before[BO]["points"]
    course("feedback hw --out zips --review 0 --replays 0")
    with zipfile.ZipFile(next(course.folder.glob("zips/*Boris*"))) as packed:
        assert mark_in(packed.read("log.txt").decode()) == "1"
    course("verify hw")

    course(f"invite {roster(course, teams=teams | {BO: 'Blue'})}")
    course("authors rename Red Pink")
    course(f"disqualify {BO} hw")
    assert {row["bot"]: row["status"] for row in book(course, "hw").values()} == {
        "Pink": "ranked",
        "Pink@1": "disqualified",
        "Blue": "ranked",
    }


@pytest.mark.parametrize("moved", [{DI: "Red"}, {BO: "Blue"}])
def test_an_old_download_undoes_no_later_work_after_a_change_of_team(course, moved):
    teams = {ADA: "Red", BO: "Red", CY: "Blue", DI: ""}
    one = download(course, "one.zip", 1, {id: bot(id) for id in teams})
    course(f"{one} {roster(course, teams=teams)} --teams group")
    course.write("fix.py", bot("fix"))
    course("submit fix.py --name Red --replace")
    lines = course(f"{one} {roster(course, teams=teams | moved)} --json").json
    assert (lines[0]["status"], lines[0]["version"], bot_of(course, "Red")) == ("unchanged", 2, bot("fix"))
    assert "changed team" in lines[0]["reason"]


def test_correcting_the_teams_and_importing_again_gives_each_its_own_bot(course):
    one = download(course, "one.zip", 1, {id: bot(id) for id in (ADA, BO, CY)})
    course(f"{one} {roster(course, teams={ADA: 'Red', BO: 'Blue', CY: 'Red'})} --teams group")
    assert (bot_of(course, "Red"), bot_of(course, "Blue")) == (bot(CY), bot(BO))
    course(f"{one} {roster(course, teams={ADA: 'Red', BO: 'Blue', CY: 'Blue'})}")
    assert (bot_of(course, "Red"), bot_of(course, "Blue")) == (bot(ADA), bot(CY))


def test_an_entry_after_feedback_is_named_with_the_grades_and_counted_in_the_schedule(course):
    aliases = {ADA: "otter", BO: "heron", CY: "lynx"}
    course(f"{download(course, 'one.zip', 1, {ADA: bot(1), BO: bot(2)})} {roster(course, aliases)}")
    course(f"{GRADE} hw --public")
    course("feedback hw --out zips --review 0 --replays 0")
    course(download(course, "two.zip", 2, {CY: bot(3)}))
    course("run bots --extend hw")
    said = course("grades hw --into class.csv --out up.csv --column Bot --out-of 10").err
    assert re.search(r"the bot of Cyril Vane[^,]* was entered after feedback", said)
    page = read_page((course.folder / "results/site/hw/index.html").read_text())
    columns = ("Rounds", "Tables a round", "Deals a table", "Games")
    assert [page.column("Schedule", label) for label in columns] == [["3"], ["1"], ["1"], ["6"]]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("s71001, id71001.py, 71001v2", "s[private], id[private].py, [private]v2"),
        ("171001 710012", "171001 710012"),
        ("Augusta A. Byron", "[private]"),
        ("by Augusta A.K. Byron.", "by [private]."),
        ("augusta_a_byron", "[private]"),
        ("Augusta met Byron", "Augusta met Byron"),
    ],
)
def test_an_id_beside_letters_and_a_name_with_initials_are_blanked(course, text, shown):
    course(f"invite {roster(course, {ADA: 'otter'})}")
    with reading() as database:
        assert redactor(database)(text) == shown


def test_what_a_former_name_leaves_behind_is_pointed_out(course):
    aliases = {ADA: "otter", BO: "heron", CY: "lynx"}
    course(f"{download(course, 'one.zip', 1, {id: bot(id) for id in aliases})} {roster(course, aliases)}")
    course(f"{GRADE} hw")
    course("disqualify lynx hw --reason 'It copies otter.'")
    feedback = "feedback hw --out zips --review 0 --replays 0"
    assert "Warning" not in course(feedback).err + course("authors rename otter vole").err
    assert "should not send: otter.zip." in course(feedback).err
    assert (
        "'otter' means in the reason for disqualifying lynx from hw"
        in course("authors rename heron otter").err
    )
    course("authors remove vole")
    assert "has been removed" in course("authors extend vole --until '2099-01-01 12:00 UTC'", 2).err


def test_invite_takes_its_teams_from_the_competition_and_says_who_has_moved(course):
    course.write("competition.toml", f"{RULES}[import]\nteams = 'Group'")
    invited = course(f"invite {roster(course, teams={ADA: 'Red', BO: 'Red'})}")
    assert [line.split(",")[0] for line in invited.out.splitlines()] == ["name", "Red", "Red"]
    assert "No server has run yet" in invited.err and "now" not in invited.err
    course("authors remove Red")
    moved = course(f"invite {roster(course, teams={ADA: 'Red', BO: 'Blue'})}").err
    assert "Boris Quill is in the team Blue now" in moved and "Augusta" not in moved


def test_a_removed_name_is_on_no_page_and_comes_back_whole(course):
    one = download(course, "one.zip", 1, {ADA: bot(1), BO: bot(2)})
    course(f"{one} {roster(course, {ADA: 'rudeword', BO: 'heron'})}")
    course("run bots greedy --name cup --deals 1")
    course("ladder --precision 400")
    course("disqualify rudeword ladder --reason 'rudeword is no name'")
    course("publish --site second")
    before = course("standings cup --json").json
    course("authors remove 71001")
    lines = course(f"{one} --roster class.csv --json").json
    assert (lines[0]["status"], lines[0]["reason"]) == ("failed", "its author has been removed")
    for site in ("results/site", "second"):
        pages = [path for path in (course.folder / site).rglob("*") if path.is_file()]
        assert [path for path in pages if "rudeword" in f"{path} {path.read_text()}"] == []
    course("authors remove rudeword --undo")
    assert course("standings cup --json").json == before
    assert (course.folder / "bots/rudeword.py").read_text() == bot(1)

    course("authors rename rudeword otter")
    course(f"{one} --roster class.csv")
    assert "rudeword" not in site_text(course) and (course.folder / "bots/otter.py").exists()
    assert "in use" in course("authors rename otter HERON", 2).err
    assert "no author called" in course("authors extend nobody --until '2027-05-01 18:00 UTC'", 2).err


class Course:
    """Does anything in any order, and keeps its own account of whose each bot and penalty is."""

    def __init__(self, desk: Desk, rng: random.Random):
        self.desk, self.rng, self.count = desk, rng, 0
        self.aliases = dict(zip(PEOPLE, ("otter", "heron", "lynx", "wren"), strict=True))
        self.teams = dict.fromkeys(PEOPLE, "")
        self.books = {}  # by gauntlet and id: the mark that was graded, and whether it is disqualified
        self.enrol()
        self.download()

    def owners(self):
        return {it["id"]: row for row in arena.list_authors() for it in row["members"]}

    def source(self):
        self.count += 1
        return f"print('SECRET-{self.count}-')\n{bot(self.count)}"

    def enrol(self):
        roster(self.desk, self.aliases, self.teams)
        arena.invite(roster="class.csv", teams="Group")

    def download(self):
        sources = {id: self.source() for id in self.rng.sample(sorted(PEOPLE), 3)}
        download(self.desk, "in.zip", self.count, sources)
        self.import_again()

    def import_again(self):
        arena.import_bots("in.zip", roster="class.csv")

    def mail(self):
        id = self.rng.choice(sorted(PEOPLE))
        arena.submit_bot(self.desk.write("fix.py", self.source()), name=id, replace=True)

    def invite(self):
        arena.invite(self.rng.choice([*PEOPLE, *PEOPLE.values()]))

    def swap(self):
        one, other = self.rng.sample(sorted(PEOPLE), 2)
        before = dict(self.aliases)
        self.aliases |= {one: before[other], other: before[one]}
        try:
            self.enrol()
        except UsageError:
            self.aliases = before
            roster(self.desk, self.aliases, self.teams)

    def rename(self):
        name = self.rng.choice(["otter", "heron", "lynx", "wren", "Red", f"newt{self.count}"])
        arena.rename_author(self.rng.choice(sorted(PEOPLE)), name)

    def regroup(self):
        self.teams[self.rng.choice(sorted(PEOPLE))] = self.rng.choice(["", "Red", "Red", "Blue"])
        self.enrol()

    def remove(self):
        owner = self.owners()[self.rng.choice(sorted(PEOPLE))]
        arena.remove_author(owner["author"], undo=owner["status"] == "removed")

    def grade(self):
        if any(self.desk.folder.glob("bots/*.py")) and len(self.books) < 2:
            name = f"hw{len(self.books)}"
            arena.run_tournament("bots", against="random", deals=1, workers=1, name=name, private=False)
            self.books[name] = self.read(name)
            assert {id: mark for id, (mark, _) in self.books[name].items()} == self.marks_now()

    def extend(self):
        if self.books:
            name, now = self.rng.choice(sorted(self.books)), self.marks_now()
            teams = {id: (row["bot"], row["games"]) for id, row in book(self.desk, name).items()}
            arena.run_tournament("bots", extend=name, workers=1)
            for id, (mark, is_out) in (found := self.read(name)).items():
                if (before := self.books[name][id])[0]:
                    own = self.desk.folder / f"bots/{teams[id][0]}.py"
                    is_theirs = own.exists() and self.owners()[id]["author"] == teams[id][0]
                    assert (mark, is_out) == (mark_in(own.read_text()) if is_theirs else before[0], before[1])
                else:
                    assert mark in (None, now[id])
            self.books[name] = found

    def disqualify(self):
        if self.books:
            name, id = self.rng.choice(sorted(self.books)), self.rng.choice(sorted(PEOPLE))
            if mark := self.books[name][id][0]:
                arena.disqualify(id, name, reason=f"{PEOPLE[id]} ({id}) copied")
                self.books[name] |= {
                    it: (mark, True) for it, own in self.books[name].items() if own[0] == mark
                }

    def publish(self):
        if self.books:
            arena.publish_site(replays=0)

    def marks_now(self):
        files = {id: self.desk.folder / f"bots/{owner['author']}.py" for id, owner in self.owners().items()}
        return {id: mark_in(path.read_text()) if path.exists() else None for id, path in files.items()}

    def read(self, name):
        """What each person's own feedback says."""
        found = dict.fromkeys(PEOPLE, (None, False))
        for written in arena.write_feedback(name, out="zips", review=0, replays=0, workers=1):
            with zipfile.ZipFile(written["file"]) as packed:
                grade = json.loads(packed.read("standing.json"))
                log = packed.read("log.txt").decode() if "log.txt" in packed.namelist() else ""
            found[grade["id"]] = mark_in(log), grade["status"] == "disqualified"
        return found

    def check(self):
        assert {name: self.read(name) for name in self.books} == self.books
        assert len(self.owners()) == len(PEOPLE) and None not in self.owners()
        hidden = [*PEOPLE, *" ".join(PEOPLE.values()).split(), "SECRET"]
        text = site_text(self.desk)
        assert [word for word in hidden if re.search(rf"\b{word}\b", text)] == []


def mark_in(text):
    marks = set(re.findall(r"SECRET-(\d+)-", text))
    assert len(marks) <= 1
    return next(iter(marks), None)


@pytest.mark.parametrize("seed", range(3))
def test_no_order_of_events_moves_a_grade_or_shows_a_hidden_name(course, seed):
    rng = random.Random(seed)
    it = Course(course, rng)
    events = [it.download, it.import_again, it.mail, it.invite, it.swap, it.rename, it.regroup, it.remove]
    events += [it.grade, it.extend, it.disqualify, it.publish]
    for event in [it.grade, *rng.sample(events, len(events)), *rng.sample(events, len(events))]:
        with suppress(UsageError):  # such as a name that is in use
            event()
        it.check()
