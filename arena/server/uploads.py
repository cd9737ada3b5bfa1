"""Taking an upload, from the API or from an author's page. It is only stored here, and never unpacked."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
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
from arena.store.uploads import Upload, add_upload, count_since, stored_bytes
from arena.store.versions import Version

_MOST_NAME_CHARS = 48  # which is at most 192 bytes, and so a name that any disk takes


@dataclass(frozen=True)
class Parcel:
    """A file, the editor's `code`, or a `version` to go back to."""

    received_at: datetime  # when its last byte arrived
    file: str | None = None
    content: BinaryIO | None = None
    size: int = 0
    code: str | None = None
    version: int | None = None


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
            if isinstance(file, UploadFile) and file.filename:
                if (file.size or 0) > MAX_PACKED_BYTES:
                    raise too_large(MAX_PACKED_BYTES)
                yield Parcel(now, _file_name(file.filename), file.file, file.size or 0)
            elif code := text_in(form, "code").replace("\r\n", "\n"):
                yield Parcel(now, MAIN, BytesIO(code.encode()), len(code.encode()), code)
            elif re.fullmatch("[0-9]{1,9}", version := text_in(form, "version")):
                yield Parcel(now, version=int(version))
            else:
                raise Refusal(400, "Send a bot, as a file in the form's field `file`.")
    finally:
        competition.arriving[author.id] -= mine


async def store(competition: Competition, author: Holder, parcel: Parcel) -> Upload:
    """Once this returns, the upload is on the disk."""
    policy = competition.policy

    def write(database: Database) -> Upload:
        if not has_link(database, author.person):
            raise Refusal(401, "Your link was revoked.")
        if uploads_left(database, policy, author.id, parcel.received_at) <= 0:
            _, tomorrow = policy.day_of(parcel.received_at)
            raise too_many(
                f"You have used today's {policy.uploads_per_day:,} uploads."
                f" The next day starts at midnight ({policy.zone}).",
                tomorrow.timestamp() - parcel.received_at.timestamp(),
            )
        if parcel.content is None:
            if not database.session.get(Version, (author.id, parcel.version)):
                raise Refusal(404, f"You have no version {parcel.version}.")
            return add_upload(database, author.id, parcel.received_at, version=parcel.version)
        if problem := policy.why_no_room(stored_bytes(database, author.id), parcel.size):
            raise Refusal(413, problem)
        return add_upload(database, author.id, parcel.received_at, parcel.file, parcel.content.read())

    if problem := competition.why_closed(author, parcel.received_at):
        raise Refusal(403, problem)
    if not policy.wasm and suffix_of(parcel.file or "") == ".wasm":
        raise Refusal(415, "This server cannot run WebAssembly. Its organiser can install the extra 'wasm'.")
    return await competition.writer.write(write)


def uploads_left(database: Database, policy: Policy, author_id: int, moment: datetime) -> int:
    return max(0, policy.uploads_per_day - count_since(database, author_id, policy.day_of(moment)[0]))


def _file_name(given: str) -> str:
    """Without its folders or anything unprintable. A long name loses its start, as its end gives its form."""
    name = "".join(char if char.isprintable() else "_" for char in re.split(r"[/\\]", given)[-1])
    return name.strip()[-_MOST_NAME_CHARS:] or "_"
