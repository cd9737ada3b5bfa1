"""The organiser's rules for a hosted competition, checked. The names are those of the options of `serve`."""

import re
import secrets
import zipfile
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from pathlib import Path
from unicodedata import normalize
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from arena.errors import UsageError
from arena.settings.groups import Hosting
from arena.sources.intake import SUFFIXES

_EXAMPLES = "'2027-05-01 18:00 Europe/Rome' or 2027-05-01T18:00+02:00"


@dataclass(frozen=True)
class Policy:
    uploads_per_day: int
    storage: int  # megabytes for each author
    deadline: datetime | None = None
    join_code: str | None = None
    wheel: Path | None = None
    sandbox: bool = True  # without it, no upload is taken
    wasm: bool = True  # whether this machine can run WebAssembly

    @property
    def suffixes(self) -> list[str]:
        return [suffix for suffix in SUFFIXES if self.wasm or suffix != ".wasm"]

    @property
    def zone(self) -> tzinfo:
        """The competition's days, and the times on an author's page, are in the deadline's zone."""
        return (self.deadline and self.deadline.tzinfo) or UTC

    def day_of(self, moment: datetime) -> tuple[datetime, datetime]:
        """When its day starts and ends."""
        start = datetime.combine(moment.astimezone(self.zone).date(), time(), self.zone)
        return start, start + timedelta(days=1)

    def local(self, moment: datetime) -> str:
        there = moment.astimezone(self.zone)
        return f"{there.day} {there:%b %Y, %H:%M}"

    def why_closed(self, moment: datetime) -> str | None:
        """Why no upload is taken at that moment, if none is."""
        if not self.sandbox:
            return "This server runs without the sandbox, so it takes no uploads."
        if self.deadline and moment > self.deadline:
            return f"The deadline passed on {self.local(self.deadline)} ({self.zone})."
        return None

    def why_no_room(self, stored: int, more: int) -> str | None:
        """Why an author who has `stored` bytes may not store `more`, if they may not."""
        if stored + more <= self.storage << 20:
            return None
        return (
            f"Your versions take {stored / 2**20:,.2f} MB, and {more / 2**20:,.2f} MB more would pass the"
            f" {self.storage:,} MB that an author may store. Send a smaller bot, or ask the organiser."
        )

    def accepts_code(self, code: str) -> bool:
        """Case and spaces do not count, as phones add both."""
        return self.join_code is not None and secrets.compare_digest(_plain(code), _plain(self.join_code))


def _plain(code: str) -> bytes:
    return "".join(normalize("NFKC", code).casefold().split()).encode(errors="replace")


def read_policy(asked: Hosting) -> Policy:
    join_code, wheel = asked.join_code, asked.wheel
    if join_code is not None and not (join_code.strip() and join_code.isprintable()):
        raise UsageError("The join code must be printable text, and not empty.")
    if wheel and not (re.fullmatch(r"[\w.+!]+(-[\w.+!]+){4,5}\.whl", wheel.name, re.ASCII)):
        raise UsageError(
            f"{wheel} is not named as pip needs a wheel to be, such as card_arena-1.0.0-py3-none-any.whl."
        )
    if wheel and not zipfile.is_zipfile(wheel):
        raise UsageError(f"There is no wheel at {wheel}. `pip wheel --no-deps .` builds one from the source.")
    return Policy(
        uploads_per_day=asked.uploads_per_day,
        storage=asked.storage,
        deadline=None if asked.deadline is None else read_deadline(asked.deadline),
        join_code=join_code,
        wheel=wheel and wheel.absolute(),
    )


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
