"""Moodle: `Jane Doe_501_assignsubmission_file/`. For a group, both the name and the number are its own."""

import re
from collections.abc import Iterable

from arena.entries.courses.systems.base import HandInFiles, Listing, System, readable
from arena.entries.courses.worksheet import is_participant_word
from arena.entries.people import Person
from arena.sources.names import usable_name

NAME = re.compile(r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_(?P<kind>[a-z]+)(?:_(?P<file>.*))?")


def _find(listing: Listing) -> Iterable[HandInFiles]:
    found: dict[tuple[str, str], HandInFiles] = {}
    for path in listing.paths:
        if match := NAME.fullmatch(path.name):
            sender = Person(readable(match["name"]), {"moodle": match["id"]} if match["id"] else {})
            hand_in = found.setdefault((match["name"], match["id"]), HandInFiles(sender))
            hand_in.paths[path] = (match["file"] or "") if match["kind"] == "file" else None
    # Under blind marking everybody has the same word for a name.
    names = {name for name, _ in found}
    is_blind = len(names) == 1 < len(found) and " " not in min(names)
    for hand_in in found.values():
        if hand_in.sender.ids and (is_blind or is_participant_word(hand_in.sender.real_name)):
            hand_in.sender.real_name = ""
    return found.values()


def feedback_folder(name: str | None, number: str) -> str:
    """Name the folder of a participant's feedback in a bulk upload. Moodle splits it at underscores."""
    name = usable_name((name or "").replace("_", " ")).strip("_") or "Participant"
    return f"{name}_{number}_assignsubmission_file_"


SYSTEM = System("Moodle", _find)
