"""Canvas: `doejane_LATE_71001_900001_bot-2.py`. For a group, the name is its own and the id a member's."""

import re
from collections.abc import Iterable

from arena.entries.courses.systems.base import HandInFiles, Listing, System, readable
from arena.entries.people import Person
from arena.sources import inbox
from arena.sources.intake import suffix_of
from arena.sources.layout import Files

_LATE = r"(?P<late>(?i:late)_)?"
# A text or a link is handed over as a page, with no file id.
_FILE = r"_(?:(?P<order>\d+)_(?P<file>.+)|(?:text|link)\.html)"
_ANONYMOUS = re.compile(rf"{_LATE}anon_(?P<id>[A-Za-z0-9]+){_FILE}")
# A group called `7` or `team_7`, whose number must not be taken for a user's.
_NUMBERED = re.compile(
    rf"(?!.*(?i:late)_\d{{1,3}}_)(?P<name>(?:\D+_)?\d{{1,3}})_{_LATE}(?P<id>\d{{4,}})(?=_\d{{5}}|_\D){_FILE}"
)
_NAMED = re.compile(rf"(?:(?P<name>.+?)_)??{_LATE}(?P<id>\d+){_FILE}")
# Canvas numbers a file whose name the student has used before, and browsers do the same.
_COPY_NUMBER = re.compile(r"(?<=.)(?:-\d{1,3}| \(\d{1,3}\))+(?=\.[^.]+$)")


def parse(name: str) -> re.Match[str] | None:
    return _ANONYMOUS.fullmatch(name) or _NUMBERED.fullmatch(name) or _NAMED.fullmatch(name)


def _find(listing: Listing) -> Iterable[HandInFiles]:
    matches = {path: match for path in listing.paths if (match := parse(path.name))}
    others = [
        path
        for path in listing.paths
        if path not in matches and (path.name in listing.refused or inbox.is_entry(path))
    ]
    # `ada_2026_03_final.py` may be only a name. From Canvas, most files match, and no id is shared.
    senders = {(match["id"], match.groupdict().get("name")) for match in matches.values()}
    if len(matches) <= len(others) or len(dict(senders)) < len(senders):
        return []
    found: dict[str, HandInFiles] = {}
    for path, match in sorted(matches.items(), key=lambda item: int(item[1]["order"] or 0)):
        kind = "anonymous" if match.re is _ANONYMOUS else "canvas"
        sender = Person(readable(match.groupdict().get("name") or ""), {kind: match["id"]})
        hand_in = found.setdefault(match["id"], HandInFiles(sender))
        hand_in.paths[path] = match["file"]
        hand_in.stamp = int(match["order"] or 0) or None
        hand_in.late = bool(hand_in.late or match["late"])
    return sorted(found.values(), key=lambda hand_in: min(hand_in.paths))


def _first_names(files: Files) -> Files:
    """`bot-2.py` is `bot.py` again. Of two copies the later counts, but numbered data files all stay."""
    code = b"\n".join(data for name, data in files.items() if suffix_of(name) in (".py", ".ipynb", ".py.txt"))
    firsts = {name: name if "/" in name else _COPY_NUMBER.sub("", name) for name in files}
    named = {}
    for name, first in firsts.items():
        is_one_of_several = not suffix_of(first) and list(firsts.values()).count(first) > 1
        keeps_name = is_one_of_several or (
            suffix_of(first) != ".py" and name.encode(errors="replace") in code
        )
        named[name if keeps_name else first] = files[name]
    return named


SYSTEM = System("Canvas", _find, restore=_first_names)
