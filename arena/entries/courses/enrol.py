"""From the rows of a roster and the senders of a download to authors, each with a public name."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from arena.entries.courses.roster import Roster, read_roster
from arena.entries.field import rename, withdraw
from arena.entries.people import ID_KINDS, Matching, Person
from arena.errors import UsageError
from arena.observer import Note
from arena.sources.house import HOUSE
from arena.sources.names import appearance, free_name, name_key, usable_name
from arena.store import versions
from arena.store.database import Database
from arena.store.remembered import recall, remember
from arena.store.versions import Author


@dataclass(eq=False)
class Student(Person):
    """A person or team as it will be stored. `handle` is set only once a roster or the database fixes it."""

    name: str = ""  # public
    student_id: str | None = None
    alias: str | None = None
    is_team: bool = False
    team: "Student | None" = None
    author: Author | None = field(default=None, repr=False)  # as stored now

    @classmethod
    def of(cls, author: Author) -> "Student":
        student = cls(author.real_name or "", dict(author.ids), author.removed or author.name, author=author)
        student.name, student.student_id, student.alias = author.name, author.student_id, author.alias
        student.is_team, student.team_label = author.is_team, author.team_label
        return student

    @property
    def owner(self) -> "Student":
        """Whose bot is theirs."""
        return self.team or self

    @property
    def is_removed(self) -> bool:
        return bool(self.author and self.author.removed)


class Enrolment:
    """Works out who is who. Nothing is written until `save`."""

    def __init__(self, authors: Iterable[Author], roster: Roster, skipped: Sequence[Person] = ()) -> None:
        """`skipped` are the teachers and test students of earlier rosters."""
        self.roster, rows = roster, list(roster.students)
        by_id = {author.id: Student.of(author) for author in authors}
        self.students = list(by_id.values())
        for student in self.students:
            assert student.author
            student.team = by_id.get(student.author.team_id or 0)
        self._met: dict[Student, None] = {}
        self.hides_names = any(row.handle or row.team_label for row in rows)
        known = self._match(rows)

        # Aliases come first, so that a name made up for somebody else cannot take one. They may be swapped.
        leaving = {known[row] for row in known if self._has_new_alias(row, known[row])}
        staying = [student for student in self.students if student not in leaving]
        self._taken = {*HOUSE, *(appearance(name) for it in staying for name in (it.name, it.handle))}
        listed = {row: self._meet_row(row, known.get(row)) for row in rows if row.handle}
        self._teams = {name_key(it.team_label or ""): it for it in self.students if it.is_team}
        teams = {row: self._team(row.team_label) for row in rows if row.team_label is not None}
        listed |= {row: self._meet_row(row, known.get(row)) for row in rows if not row.handle}
        for row, team in teams.items():
            if not listed[row].is_removed:
                listed[row].team = team
        self.listed = [listed[row] for row in rows]
        for row, student in listed.items():
            student.team_label = row.team_label

        # The latest roster decides who is a student.
        again = Matching(skipped, [*rows, *roster.skipped]).pairs
        twice = Matching([it for it in roster.skipped if it.ids], rows).pairs
        self.skipped = [it for it in (*roster.skipped, *skipped) if it not in again and it not in twice]

    @property
    def people(self) -> list[Student]:
        """Those who may send an entry: no team, and no teacher who was imported before a roster said so."""
        unlisted = [it for it in self.students if not (it.is_team or it.is_row)]
        staff = set(Matching(self.skipped, unlisted).pairs.values())
        return [it for it in self.students if not it.is_team and it not in staff]

    @property
    def teams(self) -> list[Student]:
        """Those that have members."""
        return list(dict.fromkeys(it.team for it in self.students if it.team))

    def _match(self, rows: Sequence[Person]) -> dict[Person, Student]:
        # A row that holds nothing but an alias still finds its author after the organiser has renamed them.
        bare = {name_key(row.handle) for row in rows if not row.real_name}
        people = {
            Person(
                it.real_name, it.ids, it.alias if it.alias and name_key(it.alias) in bare else it.handle
            ): it
            for it in self.students
            if not it.is_team
        }
        return {row: people[person] for row, person in Matching(rows, list(people)).pairs.items()}

    @staticmethod
    def _has_new_alias(row: Person, student: Student) -> bool:
        return bool(row.handle) and row.handle != student.alias and not student.is_removed

    def _meet_row(self, row: Person, known: Student | None) -> Student:
        student = self._known_or_new(known)
        student.ids, student.is_row = student.ids | row.ids, True
        student.late, student.submitted_at, student.on_worksheet = (
            row.late,
            row.submitted_at,
            row.on_worksheet,
        )
        student.real_name = row.real_name or student.real_name
        student.student_id = row.first_id or student.student_id
        if self._has_new_alias(row, student):
            self._give_alias(student, row.handle)
        elif not student.name or _is_an_id(student):
            self._give_name(student, row.ids.get("github", ""))
        return student

    def meet(self, sender: Person, known: Person | None, label: str) -> Student:
        """Add to what is `known` of a student, or make a new one. `label` is a name to fall back on."""
        student = self._known_or_new(known)
        if student.on_worksheet and sender.ids.get("moodle") not in (None, student.ids["moodle"]):
            student.late, student.submitted_at = None, ""  # the worksheet is another assignment's
        if not student.is_team:
            student.ids = student.ids | sender.ids
            student.real_name = student.real_name or sender.real_name
            student.student_id = student.student_id or sender.first_id
        if not student.name:
            self._give_name(student, label)
        return student

    def _known_or_new(self, known: Person | None) -> Student:
        student = known if isinstance(known, Student) else Student()
        if student is not known:
            self.students.append(student)
        self._met[student] = None
        return student

    def _team(self, label: str) -> Student | None:
        if not label:
            return None
        team = self._teams[name_key(label)] = self._known_or_new(self._teams.get(name_key(label)))
        team.is_team, team.is_row, team.team_label = True, True, label
        if not team.name:
            self._give_name(team, label)
            team.handle = team.name
        return team

    def _give_name(self, student: Student, label: str) -> None:
        student.name = free_name([usable_name(student.real_name or label) or "student"], self._taken)

    def _give_alias(self, student: Student, alias: str) -> None:
        if appearance(alias) in self._taken:
            raise UsageError(
                f"The roster gives {student.real_name or 'a student'} the alias {alias!r}, which is"
                " another author's name. Choose another, or correct the id."
            )
        self._taken.add(appearance(alias))
        student.name = student.handle = student.alias = alias

    def save(self, database: Database, note: Note) -> bool:
        """Store it all, within a transaction, and return whether anybody was renamed."""
        moves = {it.author.id: it for it in self._met if it.author and it.author.name != it.name}
        said = [f"{it.author.name} is now called {it.name}." for it in moves.values() if it.author]
        said += filter(None, map(_change_of_team, self._met))
        rename(database, {id: student.name for id, student in moves.items()}, note)
        for student in sorted(self._met, key=lambda student: not student.is_team):
            author = student.author = student.author or Author(name=student.name, key=name_key(student.name))
            author.real_name, author.student_id = student.real_name or None, student.student_id
            author.ids, author.on_roster = student.ids, author.on_roster or student.is_row
            author.alias, author.team_label = student.alias, student.team_label if student.is_team else None
            author.team_id = student.team.author.id if student.team and student.team.author else None
            database.session.add(author)
            if student.is_team:
                database.session.flush()  # which gives it the id that its members need
        self._free_numbers()
        skipped = [[it.real_name, it.ids] for it in self.skipped]
        remember(database, "skipped", json.dumps(skipped) if skipped else None)
        database.session.flush()

        teams = {student.team for student in self.students}
        for student in self.students:
            if (
                student.author
                and student.author.current
                and (student.team or (student.is_team and student not in teams))
            ):
                said.append(f"{student.name}'s bot leaves ./bots, as it is nobody's now. Its versions stay.")
                withdraw(database, student.author, note)
        for text in said:
            note(text)
        return bool(moves)

    def _free_numbers(self) -> None:
        """Take each Moodle number that is in use from whoever had it in an earlier assignment."""
        numbers = {it.ids.get("moodle") for it in self._met}
        for it in self.students:
            if it.author and it not in self._met and "moodle" in it.ids and it.ids["moodle"] in numbers:
                it.author.ids = {kind: value for kind, value in it.ids.items() if kind != "moodle"}


def read_rows(database: Database | None, path: Path | None, teams: str | None, note: Note) -> Roster:
    """Read a roster, with the column of teams that is given, or else the one that is remembered."""
    if path is None:
        if teams:
            raise UsageError("--teams names a column of the roster, so it needs --roster.")
        return Roster()
    column = recall(database, "teams") if teams is None and database else teams
    roster = read_roster(path, column, must_have_teams=teams is not None)
    if column and next(iter(roster.students)).team_label is None:
        note(f"{path} has no column {column!r}, so the teams stay as they are.")
    return roster


def enrol(database: Database, roster: Roster, teams: str | None) -> Enrolment:
    """Start an enrolment of the stored authors, and remember the column of teams. Within a transaction."""
    if teams is not None:
        remember(database, "teams", teams)
    return enrolment_of(database, roster)


def enrolment_of(database: Database | None, roster: Roster) -> Enrolment:
    if database is None:
        return Enrolment([], roster)
    skipped = [Person(name, ids) for name, ids in json.loads(recall(database, "skipped") or "[]")]
    return Enrolment(versions.all_authors(database), roster, skipped)


def _change_of_team(student: Student) -> str | None:
    """Say so if a stored person's team is about to change."""
    author, team = student.author, student.team
    who = student.real_name or student.name
    if author and author.team_id and not team:
        return f"{who} is in no team now, and so is an author under the public name {student.name}."
    if author and team and not (team.author and team.author.id == author.team_id):
        return f"{who} is in the team {team.name} now, to which any link of theirs leads."
    return None


def _is_an_id(student: Student) -> bool:
    """An entry called `s123.py` that was imported before its roster must not keep that name in public."""
    private = (student.ids[kind] for kind in ID_KINDS if kind in student.ids and kind != "github")
    return bool(re.search(r"\d", student.name)) and name_key(student.name) in map(name_key, private)
