"""A deadline, as an organiser writes it and as a page says it."""

import re
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from arena.errors import UsageError

_EXAMPLES = "'2027-05-01 18:00 Europe/Rome' or 2027-05-01T18:00+02:00"


def read_deadline(given: str | date) -> datetime:
    """Read a date and a time, with an offset or the name of a zone."""
    if isinstance(given, datetime) and given.tzinfo:
        return given
    text = str(given).strip()
    named = re.fullmatch(r"(.*\d)\s+([A-Za-z][\w+/-]+)", text)
    try:
        moment = datetime.fromisoformat(re.sub(r"\s+(?=[-+Z])", "", named[1] if named else text))
    except ValueError:
        moment = None
    if moment is None or not re.search(r"\d:\d\d", text) or not 2000 <= moment.year < 9999:
        raise UsageError(f"The deadline must look like {_EXAMPLES}, not {text!r}.")
    if not named:
        if not moment.tzinfo:
            raise UsageError(f"The deadline {text!r} needs its time zone, as in {_EXAMPLES}.")
        return moment
    try:
        zone = UTC if named[2].upper() == "UTC" else ZoneInfo(named[2])
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise UsageError(f"There is no time zone {named[2]!r}. Name one such as Europe/Rome.") from None
    if moment.tzinfo:
        return moment.astimezone(zone)
    moment = moment.replace(tzinfo=zone)
    if moment.utcoffset() != moment.replace(fold=1).utcoffset():
        raise UsageError(f"The clocks change at {text!r}, so give an offset such as +02:00 after the time.")
    return moment


def deadline_text(deadline: datetime) -> str:
    """Write it so that `read_deadline` gives it back, with its zone."""
    zone = deadline.tzinfo
    return f"{deadline.isoformat()} {zone.key}" if isinstance(zone, ZoneInfo) else deadline.isoformat()


def in_words(deadline: datetime) -> str:
    return f"{deadline.day} {deadline:%b %Y, %H:%M} ({deadline.tzinfo})"
