"""Whose each hand-in of a download is. Where the evidence disagrees or falls short, it is nobody's."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from arena.entries.courses.download import Submission
from arena.entries.courses.enrol import Enrolment, Student
from arena.entries.courses.groups import Groups
from arena.entries.courses.roster import is_test_student
from arena.entries.courses.systems.classroom import name_repositories
from arena.entries.people import Conflict, Matching, Person, describe
from arena.observer import Note
from arena.text import listed

# Begins the reason of a failure that is no fault of the student's, and so earns no grade of 0.
UNCLEAR = "it is unclear which entry is theirs"
NOT_LISTED = "not on the roster"
BY_HAND = "Enter the right one with `arena submit`"

_NAMESAKES = {
    "Brightspace": "Give the roster a column `Brightspace id`, with the first number of each one's folder",
    None: "Give a roster with the id that is in its name, such as Moodle's grading worksheet",
}


@dataclass
class Senders:
    # By owner: each hand-in, with the person or team that sent it.
    sent: dict[Student, list[tuple[Submission, Student]]] = field(default_factory=lambda: defaultdict(list))
    doubted: dict[Student, str] = field(default_factory=dict)  # owners of whom a hand-in may be, and why
    unowned: list[tuple[Submission, str | None]] = field(default_factory=list)  # each with the reason


def with_usernames(enrolment: Enrolment, submissions: Sequence[Submission], note: Note) -> list[Submission]:
    """Tell the username in each repository's name. Those that then bear the same ids share one sender."""
    known = (*enrolment.students, *enrolment.skipped)
    users = {person.ids["github"].casefold() for person in known if "github" in person.ids}
    name_repositories([each.sender for each in submissions], users, Groups(enrolment).teams, note)
    people: dict[object, Person] = {}

    def one(person: Person) -> Person:
        # Moodle may give a group and a participant the same number.
        key = ("moodle" in person.ids and person.real_name, *sorted(person.ids.items()))
        return people.setdefault(key, person) if person.ids else person

    def named(it: Submission) -> Submission:
        is_repository = "github" in it.sender.ids and it.sender.ids["github"] != it.sender.handle
        system = it.system or ("GitHub Classroom" if is_repository else None)
        return replace(it, sender=one(it.sender), partners=list(map(one, it.partners)), system=system)

    return list(map(named, submissions))


def find_senders(enrolment: Enrolment, submissions: Sequence[Submission], note: Note) -> Senders:
    """Give each submission to its author, who joins the enrolment if they are new."""
    finder = _Finder(enrolment, submissions, note)
    for submission in submissions:
        finder.add(submission)
    if finder.skipped:
        note(f"Skipping what is not from a student: {listed(finder.skipped, 10)}.")
    total = len(submissions) - len(finder.skipped)
    if enrolment.listed and 2 * finder.strangers > total:
        note(
            f"Warning: {finder.strangers:,} of {total:,} entries match nobody on the roster. Is it this"
            " course's? For a download of groups, give it a column of teams, and add --teams."
        )
    if any("anonymous" in it.ids and not it.is_row for it in finder.found.sent):
        note(
            "The download is anonymous, so each entry has an author of its own. Once Canvas shows the names,"
            " import a new download and --extend the gauntlet: the same file gets the same grade."
        )
    return finder.found


class _Finder:
    def __init__(self, enrolment: Enrolment, submissions: Sequence[Submission], note: Note) -> None:
        groups, known = Groups(enrolment), [*enrolment.people, *enrolment.skipped]
        self.found = Senders()
        self.skipped: list[str] = []
        self.strangers = 0  # entries that match nobody
        self._enrolment, self._groups, self._note = enrolment, groups, note
        self._teams = {it.sender: teams for it in submissions if (teams := groups.teams_of(it.sender))}
        # A group's number must never be kept as a person's.
        self._has_groups = any(sender.ids.keys() & {"moodle", "brightspace"} for sender in self._teams)
        people = {it: None for each in submissions for it in (each.sender, *each.partners)}
        arrivals = [it for it in people if it not in self._teams]
        self._matching = matching = Matching(arrivals, known)
        self._guessed = set(matching.guess())
        self._taken = set(matching.pairs.values())
        # A name in an inbox may be a second one for somebody, who must then not get whichever came first.
        spare = [it for it in arrivals if it.handle and it not in matching.pairs and not self._doubts(it)]
        seconds = Matching(spare, known, shared=True)
        seconds.guess()
        self._pairs = matching.pairs | seconds.pairs

    def add(self, submission: Submission) -> None:
        sender = submission.sender
        people = (sender, *submission.partners)
        known = [self._pairs[it] for it in people if it in self._pairs]
        students = [it for it in known if isinstance(it, Student)]
        conflicts = (self._matching.conflicts.get(it) for it in people)
        if submission.is_spare:
            self.found.unowned.append((submission, submission.reason))
        elif sender in self._teams:
            self._add_for_team(submission, self._teams[sender])
        elif conflict := next(filter(None, conflicts), None):
            self.strangers += not conflict.named
            self._refuse(submission, _contradiction(conflict))
        elif len({it.owner for it in students}) > 1:
            self._refuse(
                submission, f"it is from {listed(list(map(describe, students)), 10)}, who are no team"
            )
        elif students:
            own = next(it for it in people if self._pairs.get(it) is students[0])
            self._give(submission, own, students[0])
        elif known or is_test_student(sender):
            self.skipped.append(submission.label or describe(sender))
        elif doubts := self._doubts(sender):
            self._doubt(submission, doubts)
        else:
            self._add_stranger(submission)

    def _doubts(self, sender: Person) -> list[Student]:
        doubts = self._matching.doubts.get(sender, ())
        return [it for it in doubts if it not in self._taken and isinstance(it, Student)]

    def _doubt(self, submission: Submission, people: Sequence[Student]) -> None:
        owners = [self._enrolment.meet(Person(), person, "").owner for person in people]
        if len(set(owners)) == 1 and len(people) > 1:  # namesakes in one team
            self.found.sent[owners[0]].append((submission, owners[0]))
            return
        file = describe(Person(submission.label, submission.sender.ids))
        advice = _NAMESAKES.get(submission.system, _NAMESAKES[None])
        reason = f"{UNCLEAR}: several have this name, and nothing says whose {file} is. {advice}"
        self.found.doubted |= dict.fromkeys(owners, reason)

    def _add_for_team(self, submission: Submission, teams: Sequence[Student]) -> None:
        members = self._groups.members_in(submission.sender)
        if len(teams) > 1:
            self._refuse(submission, f"it may be from {listed([it.name for it in teams])}")
        elif members and not any(isinstance(it, Student) and it.team is teams[0] for it in members):
            self._refuse(
                submission, f"its name is {teams[0].name}'s, but {describe(members[0])} is not in that team"
            )
        else:
            self._give(submission, submission.sender, teams[0])

    def _add_stranger(self, submission: Submission) -> None:
        sender = submission.sender
        is_anonymous = "anonymous" in sender.ids
        self.strangers += not is_anonymous
        if self._has_groups or submission.partners:
            self._refuse(submission, "no team on the roster is the one that sent it")
        elif self._enrolment.hides_names and not is_anonymous:
            # Its sender may have an alias, so the name on the file must not become public.
            with_id = f", whose id is {sender.first_id}" if sender.first_id else ""
            reason = f"{NOT_LISTED}, so it has no alias. Add its sender{with_id}, and import again"
            self.found.unowned.append((submission, reason))
        else:
            self._pairs[sender] = self._give(submission, sender, None)

    def _give(self, submission: Submission, sender: Person, known: Student | None) -> Student:
        if self._has_groups:
            sender = Person(sender.real_name)
        student = self._enrolment.meet(sender, known, submission.label)
        if sender in self._guessed:
            self._note(f"Taking {submission.label} to be from {student.real_name or student.name}.")
        self.found.sent[student.owner].append((submission, student))
        return student

    def _refuse(self, submission: Submission, why: str) -> None:
        self.found.unowned.append((submission, f"{why}. Correct the roster, or enter it with `arena submit`"))


def _contradiction(conflict: Conflict) -> str:
    named, holders = (listed(list(map(describe, people))) for people in conflict)
    if len(conflict.holders) > 1:
        return f"its ids are those of different people, {holders}"
    return f"its name is that of {named or 'nobody on the roster'}, but its id is that of {holders}"
