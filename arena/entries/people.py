"""Telling who is who among the rows of a roster, the files of a download and the authors already known."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import NamedTuple

from arena.sources.names import name_key
from arena.sources.source import Entry

# The kinds of id, in the order in which a gradebook wants them. `id` is a roster's own column.
# One more kind, `file`, is the name of the entry that somebody sent to an inbox.
ID_KINDS = ("canvas", "id", "sis", "moodle", "login", "email", "github", "brightspace", "anonymous")
# A system makes these up for its own use, so they match no id of any other kind.
_INTERNAL = frozenset({"moodle", "brightspace", "anonymous"})
# Kinds that a roster and a download may call by different names.
_ALIKE = (("canvas", "id"), ("id", "sis"), ("email", "login"), ("github", "login"), ("login", "id"))


@dataclass(eq=False)
class Person:
    """What one roster row, one download or the database says of somebody."""

    real_name: str = ""
    ids: dict[str, str] = field(default_factory=dict)  # by kind
    handle: str = ""  # a public name, or the name of a file in an inbox, which could be anything
    is_row: bool = False  # of the roster in hand
    team_label: str | None = None  # of a row: empty for no team, and None if the roster does not say
    late: bool | None = None  # of a row that says whether their hand-in was
    submitted_at: str = ""  # when it was, in a worksheet's own words
    on_worksheet: bool = False  # so their Moodle number is of this assignment, and not of an earlier one

    @property
    def first_id(self) -> str | None:
        return next((self.ids[kind] for kind in ID_KINDS if kind in self.ids), None)


Keys = Callable[[Person], Iterable[object]]


class Conflict(NamedTuple):
    """Who a name says that somebody is, and who their ids say."""

    named: list[Person]
    holders: list[Person]


class Matching:
    """Pairs people one to one, on the surest evidence first. Where two would fit, it takes neither.

    With `shared`, several arrivals may be paired with one person.
    """

    def __init__(self, arrivals: Sequence[Person], known: Sequence[Person], shared: bool = False) -> None:
        self.pairs: dict[Person, Person] = {}
        self.doubts: dict[Person, list[Person]] = {}  # for one who could be any of several, or of too few
        self.conflicts: dict[Person, Conflict] = {}
        self._arrivals, self._known, self._is_shared = arrivals, known, shared
        self._same_kinds: set[tuple[str, str]] = set()
        rows = [person for person in known if person.is_row]

        self._find_conflicts()
        self._pair(_lasting_ids_with_names, _lasting_ids_with_names)
        self._same_kinds = self._agreed_kinds() | {(kind, kind) for kind in ID_KINDS if kind != "moodle"}
        self._pair(_participant_with_names, _participant_with_names)
        if any(_agree(*pair, "moodle", "moodle") and pair[1].on_worksheet for pair in self.pairs.items()):
            self._same_kinds.add(("moodle", "moodle"))
        self._pair(_lasting_ids, _lasting_ids)
        self._pair(_handle_with_names, _handle_with_names)
        self._pair(_bare_handle, _handle)
        self._pair(_handle, _bare_handle)
        self._pair(_handle_as_id, _plain_ids)
        self._pair(_plain_ids, _handle_as_id)
        for names in (_exact_name, _turned_names):
            self._pair(names, names, rows, by_name=True)
            self._pair(names, names, by_name=True)
        for among in (rows, known):
            self._pair(_id_of("moodle"), _id_of("moodle"), among, only_if=_names_fit)
        for ours, theirs in (*_ALIKE, *(kinds[::-1] for kinds in _ALIKE)):
            if not self._are_unlike(ours, theirs):
                self._pair(_id_of(ours), _id_of(theirs))
        self._pair(_id_of("login"), _mailbox)
        self._pair(_handle_with_words, _handle_with_words)

    def guess(self) -> list[Person]:
        """Pair files such as `ada.py` and `s123_final.zip` with the one row that fits, and return them."""
        before = set(self.pairs)
        rows = [person for person in self._known if person.is_row]
        self._pair(lambda file: map(_id_key, _words(file.handle)), _long_ids, rows)
        self._pair(_runs_of_words, _turned_names, rows)
        self._pair(_bare_handle, lambda row: _words(row.real_name), rows)
        return [person for person in self.pairs if person not in before]

    def _find_conflicts(self) -> None:
        """Set aside each arrival whose name and ids point to different people."""
        known, arriving = Directory(self._known), Directory(self._arrivals)
        for arrival in self._arrivals:
            named = known.named(arrival.real_name)
            each_ids = [found for id in arrival.ids.items() if (found := known.holding(*id))]
            holders = list(dict.fromkeys(person for found in each_ids for person in found))
            sure = [person for person in holders if all(person in found for found in each_ids)]
            is_anothers = bool(named and sure) and all(it.real_name and it not in named for it in sure)
            if arrival.is_row:
                # The teacher has corrected ids that were mixed up, if their holder is on another row.
                is_mended = is_anothers and arriving.named(sure[0].real_name)
                if is_mended and len(named) == 1 and named[0] not in self.pairs.values():
                    self.pairs[arrival] = named[0]
            elif is_anothers or (holders and not any(_may_hold(arrival, person) for person in sure)):
                self.conflicts[arrival] = Conflict(named, holders)

    def _agreed_kinds(self) -> set[tuple[str, str]]:
        """Ids that agreed for some people are of one kind, so for the rest another id means a namesake."""
        kinds = [(ours, theirs) for ours in ("canvas", "id") for theirs in ("canvas", "id", "sis")]
        return {kind for kind in kinds if any(_agree(*pair, *kind) for pair in self.pairs.items())}

    def _are_unlike(self, ours: str, theirs: str) -> bool:
        """Whether the pairs so far show that two kinds of id have nothing to do with each other."""
        both = [pair for pair in self.pairs.items() if ours in pair[0].ids and theirs in pair[1].ids]
        return bool(both) and not any(_agree(*pair, ours, theirs) for pair in both)

    def _pair(
        self,
        ours: Keys,
        theirs: Keys,
        among: Sequence[Person] | None = None,
        by_name: bool = False,
        only_if: Callable[[Person, Person], bool] = lambda *_: True,
    ) -> None:
        taken = set() if self._is_shared else set(self.pairs.values())
        index = _index((it for it in (self._known if among is None else among) if it not in taken), theirs)
        fitting = {
            arrival: [
                person
                for person in _look_up(index, ours(arrival))
                if self._may_be(arrival, person, by_name) and only_if(arrival, person)
            ]
            for arrival in self._arrivals
            if arrival not in self.pairs and arrival not in self.conflicts
        }
        claims = Counter(person for people in fitting.values() for person in people)
        for arrival, people in fitting.items():
            people = [person for person in people if self._is_shared or person not in taken]
            is_sure = len(people) == 1 and (self._is_shared or claims[people[0]] == 1)
            # Rows that hold nothing but the same name are interchangeable.
            are_blank = all(_is_blank(person) and not person.team_label for person in people)
            if people and (is_sure or (by_name and (_is_blank(arrival) or are_blank))):
                self.pairs[arrival] = people[0]
                self.doubts.pop(arrival, None)
                taken.add(people[0])
            elif people and by_name:
                self.doubts[arrival] = people

    def _may_be(self, arrival: Person, person: Person, by_name: bool) -> bool:
        if by_name and not (arrival.real_name or person.real_name):
            return False  # `a_b.py` and `ab.py` are two bots
        agreements = [
            _agree(arrival, person, ours, theirs)
            for ours, theirs in self._same_kinds
            if ours in arrival.ids and theirs in person.ids and (theirs != "moodle" or person.on_worksheet)
        ]
        return any(agreements) or not agreements


class Directory:
    """Looks people up by their exact name or id."""

    def __init__(self, people: Sequence[Person]) -> None:
        self._by_name, self._by_id = _index(people, _real_names), _index(people, _current_ids)

    def named(self, name: str) -> list[Person]:
        return _look_up(self._by_name, _real_names(Person(name)))

    def holding(self, kind: str, value: str) -> list[Person]:
        """Find those with that id. Canvas's may be in a plain column, for one who has no other."""
        key = _id_key(value, kind)
        plain = self._by_id.get(("id", key), []) if kind == "canvas" else []
        return self._by_id.get((kind, key)) or [person for person in plain if kind not in person.ids]


def describe(person: Person) -> str:
    """Name somebody for the organiser."""
    name = person.real_name or person.handle
    return (
        f"{name} ({person.first_id})" if name and person.first_id else name or person.first_id or "somebody"
    )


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
    private = [*_words(person.real_name), *map(squashed, person.ids.values())]
    return any(len(word) > 1 and word in squashed(text) for word in private)


def _words(text: str) -> list[str]:
    plain = "".join(char for char in unicodedata.normalize("NFKD", text) if not unicodedata.combining(char))
    return re.findall(r"[^\W_]+", plain.casefold())


def squashed(text: str) -> str:
    """Keep only letters and digits, without case or accents, as a download may of a name."""
    return "".join(_words(text))


def _index(people: Iterable[Person], keys: Keys) -> dict[object, list[Person]]:
    index: dict[object, list[Person]] = defaultdict(list)
    for person in people:
        for key in keys(person):
            index[key].append(person)
    return index


def _look_up(index: dict[object, list[Person]], keys: Iterable[object]) -> list[Person]:
    return list(dict.fromkeys(person for key in keys for person in index.get(key, ())))


def _id_key(text: str, kind: str = "") -> str:
    """Spreadsheets drop leading zeros. Only Canvas's anonymous ids differ by case."""
    return text if kind == "anonymous" else text.casefold().lstrip("0") or text


def _agree(first: Person, second: Person, ours: str, theirs: str) -> bool:
    return bool(_id_of(ours)(first)) and _id_of(ours)(first) == _id_of(theirs)(second)


def _names_fit(first: Person, second: Person) -> bool:
    """Whether one name is missing, or is the other in any order or with more words."""
    words = sorted((set(_words(first.real_name)), set(_words(second.real_name))), key=len)
    return words[0] <= words[1] or share_a_name(first, second)


def _may_hold(arrival: Person, holder: Person) -> bool:
    """A Moodle folder under another name may be a group's, whose number is no participant's."""
    return not _agree(arrival, holder, "moodle", "moodle") or _names_fit(arrival, holder)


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


def _real_names(person: Person) -> list[str]:
    return _turned_names(person) if person.real_name else []


def _lasting_ids_with_names(person: Person) -> list[tuple[str, str, str]]:
    ids = [(kind if kind in _INTERNAL else "", key) for kind, key in _lasting_ids(person)]
    return [(*id, name) for id in ids for name in _turned_names(person)]


def _participant_with_names(person: Person) -> list[tuple[object, str]]:
    return [(number, name) for number in _id_of("moodle")(person) for name in _turned_names(person)]


def _lasting_ids(person: Person) -> list[tuple[str, str]]:
    """Moodle numbers its participants afresh for each assignment."""
    return [(kind, _id_key(value, kind)) for kind, value in person.ids.items() if kind != "moodle"]


def _current_ids(person: Person) -> list[tuple[str, str]]:
    number = [("moodle", _id_key(person.ids["moodle"]))] if person.on_worksheet else []
    return _lasting_ids(person) + number


def _plain_ids(person: Person) -> list[str]:
    values = (person.ids[kind] for kind in ID_KINDS if kind in person.ids and kind not in _INTERNAL)
    return [_id_key(part) for value in values for part in (value, value.partition("@")[0])]


def _mailbox(person: Person) -> list[str]:
    return [_id_key(person.ids["email"].partition("@")[0])] if "email" in person.ids else []


def _long_ids(person: Person) -> list[str]:
    """Too long to be the 2 of `bot_2.py`."""
    return [key for key in _plain_ids(person) if len(key) > 2]


def _id_of(kind: str) -> Keys:
    return lambda person: [_id_key(person.ids[kind], kind)] if kind in person.ids else []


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
