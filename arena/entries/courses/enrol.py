"""From the rows of a roster and the senders of a download to authors, each with a public name."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from arena.entries.bots_folder import refuse_lost_folder, rename_bot
from arena.entries.courses.roster import read_roster
from arena.entries.people import ID_KINDS, Matching, Person
from arena.errors import UsageError
from arena.sources import inbox
from arena.sources.house import HOUSE
from arena.sources.names import appearance, free_name, name_key, usable_name
from arena.store import versions
from arena.store.database import Database
from arena.store.versions import Author


@dataclass(eq=False)
class Student(Person):
    """An author as they will be stored. `handle` is set only if a roster or the database has fixed it."""

    name: str = ""  # public
    student_id: str | None = None
    author: Author | None = field(default=None, repr=False)  # as stored now


class Enrolment:
    """Works out who is who. Nothing is written until `save`."""

    def __init__(self, authors: Iterable[Author], rows: Sequence[Person]) -> None:
        self.students = [
            Student(a.real_name or "", dict(a.ids), a.name, False, a.name, a.student_id, a) for a in authors
        ]
        self._taken = {*HOUSE, *(appearance(student.name) for student in self.students)}
        self._met: dict[Student, None] = {}
        self.has_aliases = any(row.handle for row in rows)
        matching = Matching(rows, self.students)
        # Aliases first, so that a name made up for somebody else cannot take one.
        listed = {
            row: self.meet(row, matching.pairs.get(row), row.ids.get("github", ""))
            for row in sorted(rows, key=lambda row: not row.handle)
        }
        self.listed = [listed[row] for row in rows]

    def meet(self, person: Person, known: Person | None, label: str) -> Student:
        """Add to what is `known` of a student, or make a new one. `label` is a name to fall back on."""
        student = known if isinstance(known, Student) else Student()
        if student is not known:
            self.students.append(student)
        student.ids = student.ids | person.ids
        if person.is_row:
            student.is_row = True
            student.real_name = person.real_name or student.real_name
            student.student_id = person.first_id or student.student_id
        else:
            student.real_name = student.real_name or person.real_name
            student.student_id = student.student_id or person.first_id
        if person.is_row and person.handle:
            self._give_alias(student, person.handle)
        elif not student.name or (person.is_row and _is_an_id(student)):
            student.name = free_name([usable_name(student.real_name or label) or "student"], self._taken)
        self._met[student] = None
        return student

    def _give_alias(self, student: Student, alias: str) -> None:
        if appearance(alias) != appearance(student.name) and appearance(alias) in self._taken:
            raise UsageError(
                f"The roster gives {student.real_name or 'a student'} the alias {alias!r}, which is"
                " another author's name. Choose another, or correct the id."
            )
        self._taken.add(appearance(alias))
        student.name = student.handle = alias

    def renamed(self) -> list[Student]:
        return [student for student in self._met if student.author and student.author.name != student.name]

    def save(self, database: Database, note: Callable[[str], None]) -> None:
        """Within a transaction. An author who gets a new name keeps their versions."""
        moves = [(student.author.name, student.name) for student in self.renamed() if student.author]
        if moves:
            refuse_lost_folder(database)
        for old, new in moves:
            if name_key(old) != name_key(new) and (path := inbox.entered_path(new)):
                raise UsageError(f"{old} cannot be renamed {new}, because {path} is in the way.")
        for student in self._met:
            author = student.author = student.author or Author(name="", key="")
            author.name, author.key = student.name, name_key(student.name)
            author.real_name, author.student_id = student.real_name or None, student.student_id
            author.ids, author.on_roster = student.ids, author.on_roster or student.is_row
            database.session.add(author)
        database.session.flush()
        for old, new in moves:
            rename_bot(old, new, note)
            note(f"{old} is now called {new}. Tournaments that were already played keep the old name.")


def enrol(database: Database, roster: Path, note: Callable[[str], None] = lambda _: None) -> list[Author]:
    """The authors of a roster, in its order, found or made as `arena import` does. It is one transaction."""
    rows = read_roster(roster)
    with database.transaction():
        enrolment = Enrolment(versions.all_authors(database), rows)
        enrolment.save(database, note)
    return [student.author for student in enrolment.listed if student.author]


def _is_an_id(student: Student) -> bool:
    """An entry called `s123.py` that was imported before its roster must not keep that name in public."""
    private = (student.ids[kind] for kind in ID_KINDS if kind in student.ids and kind != "github")
    return bool(re.search(r"\d", student.name)) and name_key(student.name) in map(name_key, private)
