"""The organiser's rules for a hosted competition, checked. The names are those of the options of `serve`."""

import re
import secrets
import zipfile
from dataclasses import dataclass, replace
from datetime import UTC, datetime, time, timedelta, tzinfo
from pathlib import Path
from unicodedata import normalize

from arena.errors import UsageError
from arena.settings.deadline import in_words, read_deadline
from arena.settings.groups import Hosting
from arena.sources.intake import SUFFIXES


@dataclass(frozen=True)
class Policy:
    uploads_per_day: int
    storage: int  # megabytes for each author
    deadline: datetime | None = None
    join_code: str | None = None
    wheel: Path | None = None
    matches_per_day: int = 0
    house_rivals_only: bool = False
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

    def extended(self, extension: str | None) -> "Policy":
        """The rules for an author who may have been granted more time."""
        if not (extension and self.deadline):
            return self
        return replace(self, deadline=max(self.deadline, read_deadline(extension).astimezone(self.zone)))

    def why_closed(self, moment: datetime) -> str | None:
        """Why no upload is taken at that moment, if none is."""
        if not self.sandbox:
            return "This server runs without the sandbox, so it takes no uploads."
        if self.deadline and moment > self.deadline:
            return f"The deadline passed on {in_words(self.deadline)}."
        return None

    def why_no_matches(self) -> str | None:
        """Why no match is played, if none is. A match enters nothing, so the deadline does not end them."""
        if not self.sandbox:
            return "This server runs without the sandbox, so it plays no matches."
        return None if self.matches_per_day else "The organiser has turned matches off."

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
        matches_per_day=asked.matches_per_day,
        house_rivals_only=asked.house_rivals_only,
    )
