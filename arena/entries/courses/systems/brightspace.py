"""Brightspace: `4101-8800 - Jane Doe - Oct 9, 2026 926 PM/`, a folder for each hand-in.

The first number is the system's own for a person or a group, and none of its exports holds it.
"""

import re
from collections.abc import Iterable

from arena.entries.courses.headings import plain
from arena.entries.courses.systems.base import HandInFiles, Listing, System, readable
from arena.entries.people import Person

# Older versions put the same before each file's name.
NAME = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<name>.+?) - (?P<date>(?:(?! - ).)*?20\d\d(?:(?! - ).)*?\d(?:(?! - ).)*?)"
    r"(?: - (?P<file>.+))?"
)
# How each month begins in English, French, Spanish, Portuguese, Italian, German, Dutch and Swedish.
_MONTHS = (
    *("jan|ene|gen", "fe[bv]", "mar|mrt|maa|mrz", "a[pbv]r", "ma[yij]|mei|mag", "jun|juin|giu"),
    *("jul|juil|lug", "aug|ago|aou", "se[pt]", "o[ckut]t", "nov", "d[ei][cz]"),
)
_TIME = re.compile(r"(?i)(?<!\d)(\d\d?)(?:[:._]| ?h ?| )?(\d\d)\s*(?:([ap])\.? ?m\.?)?\s*$")


def _find(listing: Listing) -> Iterable[HandInFiles]:
    found: dict[tuple[str, str], HandInFiles] = {}
    for path in listing.paths:
        if match := NAME.fullmatch(path.name):
            sender = Person(readable(match["name"]), {"brightspace": match["id"]})
            hand_in = HandInFiles(sender, stamp=_stamp(match["date"]))
            found.setdefault((match["id"], match["date"]), hand_in).paths[path] = match["file"] or ""
    return found.values()


def _stamp(date: str) -> int | None:
    """Read a date as the number YYYYMMDDhhmm, or as None if it could mean two days."""
    time = _TIME.search(date)
    if not time:
        return None
    day = date[: time.start()]
    hour = int(time[1]) % 12 + 12 * (time[3].lower() == "p") if time[3] else int(time[1])
    numbers = [int(number) for number in re.findall(r"\d+", day)]
    words = list(map(plain, re.findall(r"[^\W\d_]+", day)))
    # A weekday, such as `mardi`, comes before the month.
    months = [number for word in words for number, start in enumerate(_MONTHS, 1) if re.match(start, word)]
    if months and len(numbers) == 2:
        numbers = [max(numbers), months[-1], min(numbers)]
    elif re.match(r"\d+\.\d+\.\d{4}", day):
        numbers.reverse()
    if len(numbers) != 3 or numbers[0] < 2000:
        return None
    return int("".join(f"{number:02}" for number in (*numbers, hour, int(time[2]))))


SYSTEM = System("Brightspace", _find, own_files=("index.html",))
