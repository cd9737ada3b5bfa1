"""Taking an upload, from the API or from an author's page. It is only stored here, and never unpacked."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from io import BytesIO
from typing import BinaryIO

from starlette.datastructures import UploadFile
from starlette.requests import Request

from arena.server.answers import Refusal, too_many
from arena.server.competition import Competition
from arena.server.forms import SMALL_FORM_BYTES, read_form, text_in, too_large
from arena.server.policy import Policy
from arena.sources.intake import suffix_of
from arena.sources.source import MAIN
from arena.sources.unpack import MAX_PACKED_BYTES
from arena.store.database import Database
from arena.store.links import Holder, has_link
from arena.store.uploads import Upload, add_upload, count_since, stored_bytes, uploads_of
from arena.store.versions import Author, Version

_MOST_NAME_CHARS = 48  # which is at most 192 bytes, and so a name that any disk takes
_SECOND_CHECK_AFTER = timedelta(minutes=1)  # a bot may fail by chance, so it may be sent again unchanged
_NO_BOT = "Send a bot, as a file in the form's field `file`."


@dataclass(frozen=True)
class Parcel:
    """A form that may hold a bot: a file, the editor's `code`, or the number of a `version`."""

    received_at: datetime  # when its last byte arrived
    fields: dict[str, str]  # all but the file
    file: str | None = None
    content: BinaryIO | None = None
    size: int = 0
    code: str | None = None

    @property
    def version(self) -> int | None:
        return self.number("version")

    def number(self, field: str) -> int | None:
        """The number in a field, or None if that is missing or empty."""
        if (text := self.fields.get(field, "")) and not re.fullmatch("[0-9]{1,9}", text):
            raise Refusal(400, f"The form's field `{field}` must be a number.")
        return int(text) if text else None

    def read(self) -> tuple[bytes, str] | tuple[None, None]:
        """The bot's bytes and their SHA-256, if it has any."""
        if self.content is None:
            return None, None
        content = self.content.read()
        return content, sha256(content).hexdigest()


@asynccontextmanager
async def receive(request: Request, competition: Competition, author: Holder) -> AsyncIterator[Parcel]:
    mine = 0

    def arrived(size: int) -> None:
        nonlocal mine
        mine += size
        competition.arriving[author.id] += size
        if competition.arriving[author.id] > 3 * MAX_PACKED_BYTES:
            raise too_many("Your other uploads are still arriving. Wait for them to end.", 10)

    try:
        async with read_form(request, MAX_PACKED_BYTES + SMALL_FORM_BYTES, arrived) as form:
            now, file = datetime.now(UTC), form.get("file")
            fields = {name: text_in(form, name) for name in form if name != "file"}
            if isinstance(file, UploadFile) and file.filename:
                if (file.size or 0) > MAX_PACKED_BYTES:
                    raise too_large(MAX_PACKED_BYTES)
                yield Parcel(now, fields, _file_name(file.filename), file.file, file.size or 0)
            elif code := fields.get("code", "").replace("\r\n", "\n"):
                yield Parcel(now, fields, MAIN, BytesIO(code.encode()), len(code.encode()), code)
            elif text_in(form, "file"):
                raise Refusal(400, _NO_BOT)
            else:
                yield Parcel(now, fields)
    finally:
        competition.arriving[author.id] -= mine


async def store(competition: Competition, author: Holder, parcel: Parcel, *, once: bool = False) -> Upload:
    """Once this returns, the upload is on the disk. With `once`, a form that is sent twice is stored once."""
    policy, closed = competition.policy, competition.why_closed(author, parcel.received_at)

    def write(database: Database) -> Upload:
        require_link(database, author)
        content, digest = parcel.read()
        if once and (repeated := _repeated(database, author, parcel, digest)):
            return repeated
        if closed:
            raise Refusal(403, closed)
        if uploads_left(database, policy, author.id, parcel.received_at) <= 0:
            _, tomorrow = policy.day_of(parcel.received_at)
            raise too_many(
                f"You have used today's {policy.uploads_per_day:,} uploads."
                f" The next day starts at midnight ({policy.zone}).",
                tomorrow.timestamp() - parcel.received_at.timestamp(),
            )
        if content is None:
            if not database.session.get(Version, (author.id, parcel.version)):
                raise Refusal(404, f"You have no version {parcel.version}.")
            return add_upload(database, author.id, parcel.received_at, version=parcel.version)
        if problem := policy.why_no_room(stored_bytes(database, author.id), parcel.size):
            raise Refusal(413, problem)
        return add_upload(database, author.id, parcel.received_at, parcel.file, content, digest=digest)

    if parcel.content is None and parcel.version is None:
        raise Refusal(400, _NO_BOT)
    refuse_wasm(policy, parcel)
    return await competition.writer.write(write)


def require_link(database: Database, author: Holder) -> None:
    """Refuse somebody whose link was revoked while their form arrived."""
    if not has_link(database, author.person):
        raise Refusal(401, "Your link was revoked.")


def refuse_wasm(policy: Policy, parcel: Parcel) -> None:
    if not policy.wasm and suffix_of(parcel.file or "") == ".wasm":
        raise Refusal(415, "This server cannot run WebAssembly. Its organiser can install the extra 'wasm'.")


def _repeated(database: Database, author: Holder, parcel: Parcel, digest: str | None) -> Upload | None:
    """The author's latest upload, if this is the same and could change nothing."""
    latest = next(iter(uploads_of(database, author.id, 1)), None)
    if not latest or (latest.file, latest.digest) != (parcel.file, digest):
        return None
    if digest is None and latest.version != parcel.version:
        return None
    if latest.status == "accepted":
        return latest if latest.version == database.session.get_one(Author, author.id).current else None
    return latest if latest.is_open or parcel.received_at - latest.received_at < _SECOND_CHECK_AFTER else None


def uploads_left(database: Database, policy: Policy, author_id: int, moment: datetime) -> int:
    return max(0, policy.uploads_per_day - count_since(database, author_id, policy.day_of(moment)[0]))


def _file_name(given: str) -> str:
    """Without its folders or anything unprintable. A long name loses its start, as its end gives its form."""
    name = "".join(char if char.isprintable() else "_" for char in re.split(r"[/\\]", given)[-1])
    return name.strip()[-_MOST_NAME_CHARS:] or "_"
