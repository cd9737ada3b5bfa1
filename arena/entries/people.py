"""Telling who is who among the rows of a roster, the files of a download and the authors already known."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath

from arena.sources.names import name_key
from arena.sources.source import Entry

# The kinds of id, in the order in which a gradebook wants them. `id` is a roster's own column.
# One more kind, `file`, is the name of the entry that somebody sent to an inbox.
ID_KINDS = ("canvas", "id", "sis", "moodle", "login", "email", "github")


@dataclass(eq=False)
class Person:
    """What one roster row, one download or the database says of somebody."""

    real_name: str = ""
    ids: dict[str, str] = field(default_factory=dict)  # by kind
    handle: str = ""  # a public name, or the name of a file in an inbox, which could be anything
    is_row: bool = False  # of the roster in hand
    team_label: str | None = None  # of a row: empty for no team, and None if the roster does not say

    @property
    def first_id(self) -> str | None:
        return next((self.ids[kind] for kind in ID_KINDS if kind in self.ids), None)


Keys = Callable[[Person], Iterable[object]]


class Matching:
    """Pairs people one to one, on the surest evidence first. Where two would fit, it takes neither."""

    def __init__(self, arrivals: Sequence[Person], known: Sequence[Person]) -> None:
        self.pairs: dict[Person, Person] = {}
        self.doubts: dict[Person, list[Person]] = {}  # for one who could be any of several, or of too few
        self._arrivals, self._known = arrivals, known
        self._same_kinds: set[tuple[str, str]] = set()

        self._name_repositories()
        self._pair(_ids_with_names, _ids_with_names)
        # Ids that agreed for some people are of one kind, so for the rest a different id means a namesake.
        agreed = {
            (ours, theirs)
            for arrival, person in self.pairs.items()
            for ours in arrival.ids.keys() & {"canvas", "id", "moodle"}
            for theirs in person.ids.keys() & {"canvas", "id", "sis"}
            if _id_key(arrival.ids[ours]) == _id_key(person.ids[theirs])
        }
        self._same_kinds = agreed | {(kind, kind) for kind in ID_KINDS if kind != "moodle"}
        self._pair(_lasting_ids, _lasting_ids)
        self._pair(_handle_with_names, _handle_with_names)
        self._pair(_bare_handle, _handle)
        self._pair(_handle, _bare_handle)
        self._pair(_handle_as_id, _plain_ids)
        self._pair(_plain_ids, _handle_as_id)
        for names in (_exact_name, _turned_names):
            self._pair(names, names, [person for person in known if person.is_row], by_name=True)
            self._pair(names, names, by_name=True)
        self._pair(_ids_of("moodle"), _ids_of("moodle"))
        self._pair(_ids_of("canvas", "moodle"), _ids_of("id"))
        self._pair(_handle_with_words, _handle_with_words)

    def guess(self) -> list[Person]:
        """Pair files such as `ada.py` and `s123_final.zip` with the one row that fits, and return them."""
        before = set(self.pairs)
        rows = [person for person in self._known if person.is_row]
        self._pair(lambda file: map(_id_key, _words(file.handle)), _long_ids, rows)
        self._pair(_runs_of_words, _turned_names, rows)
        self._pair(_bare_handle, lambda row: _words(row.real_name), rows)
        return [person for person in self.pairs if person not in before]

    def _pair(
        self, ours: Keys, theirs: Keys, among: Sequence[Person] | None = None, by_name: bool = False
    ) -> None:
        taken = set(self.pairs.values())
        index: dict[object, list[Person]] = defaultdict(list)
        for person in self._known if among is None else among:
            for key in () if person in taken else theirs(person):
                index[key].append(person)
        fitting = {}
        for arrival in self._arrivals:
            if arrival not in self.pairs:
                found = dict.fromkeys(person for key in ours(arrival) for person in index.get(key, ()))
                fitting[arrival] = [person for person in found if self._may_be(arrival, person, by_name)]
        claims = Counter(person for people in fitting.values() for person in people)
        for arrival, people in fitting.items():
            people = [person for person in people if person not in taken]
            is_sure = len(people) == 1 and claims[people[0]] == 1
            # Rows that hold nothing but the same name are interchangeable.
            if people and (is_sure or (by_name and (_is_blank(arrival) or all(map(_is_blank, people))))):
                self.pairs[arrival] = people[0]
                self.doubts.pop(arrival, None)
                taken.add(people[0])
            elif people and by_name:
                self.doubts[arrival] = people

    def _may_be(self, arrival: Person, person: Person, by_name: bool) -> bool:
        if by_name and not (arrival.real_name or person.real_name):
            return False  # `a_b.py` and `ab.py` are two bots
        agreements = [
            _id_key(arrival.ids[ours]) == _id_key(person.ids[theirs])
            for ours, theirs in self._same_kinds
            if ours in arrival.ids and theirs in person.ids
        ]
        return any(agreements) or not agreements

    def _name_repositories(self) -> None:
        """GitHub Classroom calls each `ASSIGNMENT-USERNAME`. Both may hold hyphens, so the longest wins."""
        users = {person.ids["github"].casefold() for person in self._known if "github" in person.ids}
        for arrival in self._arrivals:
            parts = [] if arrival.is_row else arrival.handle.split("-")
            ends = ("-".join(parts[at:]) for at in range(len(parts)))
            if user := next((end for end in ends if end.casefold() in users), None):
                arrival.ids = {"github": user}


def share_a_name(first: Person, second: Person) -> bool:
    return bool(set(_turned_names(first)) & set(_turned_names(second)))


def is_known_as(person: Person, who: str) -> bool:
    """Whether that is their real name, in any order, or one of their ids or addresses."""
    asked = Person(who)
    is_id = _id_key(who.strip()) in (_id_key(value) for kind, value in person.ids.items() if kind != "moodle")
    return is_id or bool(person.real_name and share_a_name(Person(person.real_name), asked))


def as_public(entry: Entry, name: str, sender: Person) -> Entry:
    """Rename an entry. Errors quote its main file's name, so that keeps a private word only for a pickle."""
    source, main = entry.source, entry.main
    others = (source.files[path] for path in source.files if path != source.main_file)
    stem = PurePath(main).name.partition(".")[0]
    if len(source.files) == 1:
        main = name + PurePath(source.main_file).suffix
    elif _mentions(main, sender) and not any(stem.encode() in data for data in others):
        main = source.main_file
    return replace(entry, name=name, main=main)


def _mentions(text: str, person: Person) -> bool:
    """Does the text give away part of their real name, or an id?"""
    private = [*_words(person.real_name), *map(_squashed, person.ids.values())]
    return any(len(word) > 1 and word in _squashed(text) for word in private)


def _words(text: str) -> list[str]:
    plain = "".join(char for char in unicodedata.normalize("NFKD", text) if not unicodedata.combining(char))
    return re.findall(r"[^\W_]+", plain.casefold())


def _squashed(text: str) -> str:
    return "".join(_words(text))


def _id_key(text: str) -> str:
    """Spreadsheets drop leading zeros."""
    return text.casefold().lstrip("0") or text


def _is_blank(person: Person) -> bool:
    return person.is_row and not (person.ids or person.handle)


def _exact_name(person: Person) -> list[tuple[str, ...]]:
    words = tuple(_words(person.real_name or person.handle))
    return [words] if words else []


def _turned_names(person: Person) -> list[str]:
    """`janeqdoe`, `qdoejane` and `doejaneq`, as Canvas and others put the family name first."""
    words = _words(person.real_name or person.handle)[:12]
    return ["".join(words[at:] + words[:at]) for at in range(len(words))]


def _runs_of_words(file: Person) -> Collection[str]:
    words = _words(file.handle)[:12]
    return {"".join(words[start:end]) for end in range(len(words) + 1) for start in range(end)}


def _ids_with_names(person: Person) -> list[tuple[str, str]]:
    return [(_id_key(value), name) for value in person.ids.values() for name in _turned_names(person)]


def _lasting_ids(person: Person) -> list[tuple[str, str]]:
    """Moodle numbers its participants afresh for each assignment."""
    return [(kind, _id_key(value)) for kind, value in person.ids.items() if kind != "moodle"]


def _plain_ids(person: Person) -> list[str]:
    values = (person.ids[kind] for kind in ID_KINDS if kind in person.ids)
    return [_id_key(part) for value in values for part in (value, value.partition("@")[0])]


def _long_ids(person: Person) -> list[str]:
    """Too long to be the 2 of `bot_2.py`."""
    return [key for key in _plain_ids(person) if len(key) > 2]


def _ids_of(*kinds: str) -> Keys:
    return lambda person: [_id_key(person.ids[kind]) for kind in kinds if kind in person.ids]


def _handle(person: Person) -> list[str]:
    return [name_key(person.handle)] if person.handle else []


def _handle_with_names(person: Person) -> list[tuple[str, str]]:
    return [(handle, name) for handle in _handle(person) for name in _turned_names(person)]


def _handle_with_words(person: Person) -> list[tuple[str, str]]:
    """An alias alone is no evidence, as it can pass to a classmate. With part of the name, it is."""
    return [(handle, word) for handle in _handle(person) for word in _words(person.real_name)]


def _bare_handle(person: Person) -> list[str]:
    return [] if person.real_name else _handle(person)


def _handle_as_id(person: Person) -> list[str]:
    return [_id_key(handle) for handle in _bare_handle(person)]
