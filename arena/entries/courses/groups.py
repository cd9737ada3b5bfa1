"""Hand-ins that bear a group's name: whose they are, and whether a download needs teams."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from shlex import quote

from arena.entries.courses.download import Submission
from arena.entries.courses.enrol import Enrolment, Student
from arena.entries.people import Directory, Person, squashed
from arena.errors import UsageError
from arena.sources.names import name_key

_GROUP_WORD = re.compile(r"(default|standard|project|projekt|lab)?(team|group|grupp|grupo|groep|equip[eo])")


class Groups:
    def __init__(self, enrolment: Enrolment) -> None:
        self._enrolment, self._people = enrolment, Directory([*enrolment.people, *enrolment.skipped])
        self.teams: dict[str, list[Student]] = defaultdict(list)  # by their squashed names on the roster
        for team in enrolment.teams:
            self.teams[squashed(team.team_label or "")].append(team)

    def teams_of(self, sender: Person) -> list[Student]:
        """Find the teams whose name a hand-in bears. There are several only if nothing tells them apart."""
        own = self._persons(sender)
        for name, members in self._names(sender):
            teams = [
                team
                for team in self.teams.get(squashed(name), [])
                if all(_team(person) is team for person in own)
                and (not members or any(_team(person) is team for person in members))
            ]
            exact = [team for team in teams if name_key(team.team_label or "") == name_key(name)]
            senders = [team for team in teams if team in map(_team, self.members_in(sender))]
            if teams:
                return senders or exact or teams
        return []

    def members_in(self, sender: Person) -> list[Person]:
        """Find whose id is on a group's hand-in. Only Canvas puts a member's there."""
        return self._people.holding("canvas", sender.ids["canvas"]) if "canvas" in sender.ids else []

    def require_teams(self, submissions: Sequence[Submission]) -> None:
        """Raise UsageError if the hand-ins seem to be those of groups that are no teams here."""
        strangers = [it for it in submissions if not (self._persons(it.sender) or self.teams_of(it.sender))]
        names = [{squashed(name) for name, _ in self._names(it.sender)} for it in strangers]
        # A file in an inbox may bear any name, so one of them proves nothing.
        enough = 1 if all(it.system for it in submissions) else (len(submissions) + 1) // 2
        for heading, values in self._enrolment.roster.groupings():
            groups = set(map(squashed, values)) - {""}
            fitting = [it for it, own in zip(strangers, names, strict=True) if own & groups]
            if len(fitting) >= enough:
                raise _needs_teams(f"{_shown(fitting[0])} is one", f"Add --teams {quote(heading)}")
        if self.teams:
            return
        advice = "Give a --roster with a column that names each student's team, and --teams with its heading"
        if shared := next((it for it in submissions if it.partners), None):
            raise _needs_teams(f"{_shown(shared)} handed in with others", advice)
        fitting = [
            it
            for it, own in zip(strangers, names, strict=True)
            if it.system and any(map(_GROUP_WORD.match, own))
        ]
        if 2 * len(fitting) > len(submissions):
            raise _needs_teams(f"{_shown(fitting[0])} is one", advice)
        renamed = {it.sender.real_name for it in strangers if self._is_not_the_member_s(it.sender)}
        if 1 < len(renamed) == len(submissions) <= (len(self._enrolment.listed) + 1) // 2:
            raise _needs_teams(f"no name in it is a student's, such as {_shown(strangers[0])}", advice)

    def _is_not_the_member_s(self, sender: Person) -> bool:
        """Whether it bears a student's id under a name that has no word of theirs."""
        words = [squashed(word) for it in self.members_in(sender) for word in it.real_name.split()]
        return bool(words) and not any(len(word) > 1 and word in squashed(sender.real_name) for word in words)

    def _persons(self, sender: Person) -> list[Person]:
        """Find those whose own name or username it bears."""
        users = (
            self._people.holding(kind, sender.ids[kind]) for kind in ("login", "github") if kind in sender.ids
        )
        return [*self._people.named(sender.real_name), *(person for found in users for person in found)]

    def _names(self, sender: Person) -> Iterator[tuple[str, list[Person]]]:
        """Yield what may be a group's name, with any member named after it, as in `Red - Jane Doe`."""
        name = sender.real_name
        for text in (name, *(sender.ids.get(kind) for kind in ("login", "github", "file"))):
            if text:
                yield text, []
        for dash in re.finditer("-", name):
            if members := self._people.named(name[dash.end() :]):
                yield name[: dash.start()].strip(), members


def _team(person: Person) -> Student | None:
    return person.team if isinstance(person, Student) else None


def _shown(submission: Submission) -> str:
    return repr(submission.label or submission.sender.first_id)


def _needs_teams(evidence: str, advice: str) -> UsageError:
    return UsageError(
        f"This download seems to be of groups, as {evidence}. {advice}. If it is not, say --teams ''."
    )
