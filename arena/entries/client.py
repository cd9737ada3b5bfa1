"""The author's side of a server: uploads, matches and their games. It needs the standard library alone."""

import json
import re
import secrets
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from http.client import HTTPException, HTTPResponse
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.request import HTTPRedirectHandler, Request, build_opener

from arena.entries.pack import packed
from arena.errors import ArenaError, UsageError
from arena.sources.intake import read_bot

_LINK = re.compile(r"(https?://[!-~]+?)/join/([A-Za-z0-9]+)/?(?:[?#].*)?")
_POLL_SECONDS = 0.3
_OUTAGE_SECONDS = 120  # that a check or a match is waited for while the server does not answer
_UPLOAD_KEYS = ("upload", "status", "version", "report")


class _Unreachable(ArenaError):
    """No answer, or one that may be different in a moment."""


class _NoRedirects(HTTPRedirectHandler):
    """A redirect would carry the token to another address, and drop the upload."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


class Client:
    def __init__(self, link: str) -> None:
        if not (match := _LINK.fullmatch(link.strip().strip("<>\"'"))):
            if "/join?" in link:
                raise UsageError(
                    "That link is for joining. Open it and choose a name, to get your personal link."
                )
            raise UsageError("Give your personal link whole. It looks like https://example.org/join/TOKEN.")
        self._base, self._token = match.groups()

    def send(self, path: Path) -> dict[str, Any]:
        """Upload a bot, or go back to the version in `NAME@N`. Returns the upload, not yet checked."""
        return self._ask("api/versions", _UPLOAD_KEYS, *_form(path, {}))

    def wait(self, upload: dict[str, Any], watch: Callable[[dict[str, Any]], None]) -> dict[str, Any]:
        """Returns the upload once it is checked. `watch` sees it at each look until then."""
        answered = time.monotonic()
        while upload["status"] in ("waiting", "checking"):
            watch(upload)
            if problem := upload.get("problem"):
                raise ArenaError(f"{problem} {self._base}/me will show its check.")
            time.sleep(_POLL_SECONDS)
            try:
                upload, answered = (
                    self._ask(f"api/versions/{upload['upload']}", _UPLOAD_KEYS),
                    time.monotonic(),
                )
            except _Unreachable as error:
                if time.monotonic() - answered > _OUTAGE_SECONDS:
                    kept = f"Your upload is stored, and {self._base}/me will show its check."
                    raise ArenaError(f"{error} {kept}") from None
        return upload

    def play(self, path: Path, fields: Mapping[str, str], note: Callable[[str], None]) -> dict[str, Any]:
        """Ask for a match of a bot, or of the version in `NAME@N`, and return it once it has ended."""
        number = self._ask("api/matches", ("match",), *_form(path, fields))["match"]
        address, answered = f"{self._base}/me/matches/{number}", time.monotonic()
        note(f"The match and its replays will be at {address}")
        while True:
            time.sleep(_POLL_SECONDS)
            try:
                match, answered = self._ask(f"api/matches/{number}", ("status", "share")), time.monotonic()
                if match["status"] not in ("waiting", "playing"):
                    return match
            except _Unreachable as error:
                if time.monotonic() - answered > _OUTAGE_SECONDS:
                    raise ArenaError(f"{error} Your match is stored, and {address} will show it.") from None

    def games(self, match: int | None = None) -> Iterator[dict[str, Any]]:
        """Yield the author's games on the ladder, newest first, or else those that a match has kept."""
        with self._open("api/games" if match is None else f"api/matches/{match}/games") as response:
            # Unlike `readline`, `read` raises if the answer stops short.
            rest = b""
            while piece := response.read(1 << 16):
                *lines, rest = (rest + piece).split(b"\n")
                yield from (self._checked(line, ("id", "moves")) for line in lines)
            if rest:
                yield self._checked(rest, ("id", "moves"))

    def _ask(
        self, path: str, keys: tuple[str, ...], body: bytes | None = None, kind: str = ""
    ) -> dict[str, Any]:
        with self._open(path, body, kind) as response:
            return self._checked(response.read(), keys)

    def _checked(self, answer: bytes, keys: tuple[str, ...]) -> dict[str, Any]:
        if not (value := _decoded(answer)).keys() >= set(keys):
            raise ArenaError(f"{self._base} did not answer as a Card Arena server does.")
        return value

    @contextmanager
    def _open(self, path: str, body: bytes | None = None, kind: str = "") -> Iterator[HTTPResponse]:
        headers = {"Authorization": f"Bearer {self._token}", "User-Agent": "card-arena"}
        try:
            request = Request(
                f"{self._base}/{path}", body, headers | ({"Content-Type": kind} if kind else {})
            )
            with build_opener(_NoRedirects).open(request, timeout=120) as response:
                yield response
        except HTTPError as error:
            with error:
                raise self._refusal(error) from None
        except (OSError, HTTPException, ValueError) as error:
            cause = getattr(error, "reason", error)
            raise _Unreachable(
                f"{self._base} cannot be reached: {getattr(cause, 'strerror', None) or cause}."
            ) from None

    def _refusal(self, error: HTTPError) -> ArenaError:
        if 300 <= error.code < 400:
            return ArenaError(f"{self._base} leads on to {error.headers['Location']}. Correct your link.")
        message = _decoded(error.read(10_000)).get("error")
        kind = _Unreachable if error.code >= 500 else ArenaError
        return kind(message or f"{self._base} answered {error.code} {error.reason}.")


def _decoded(answer: bytes) -> dict[str, Any]:
    try:
        value = json.loads(answer)
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}


def _form(path: Path, fields: Mapping[str, str]) -> tuple[bytes, str]:
    """The body and type of a form with those fields, and a bot or the number in `NAME@N`."""
    parts = {f'name="{name}"': value.encode(errors="replace") for name, value in fields.items()}
    if not path.exists() and (version := re.fullmatch(r".*@(\d{1,9})", str(path))):
        parts['name="version"'] = version[1].encode()
    else:
        name, content = _as_file(path)
        plain = re.sub(r'["\\\r\n]', "_", name)
        parts[f'name="file"; filename="{plain}"'] = content
    boundary = secrets.token_hex(16)
    body = b"".join(
        f"--{boundary}\r\nContent-Disposition: form-data; {field}\r\n\r\n".encode(errors="replace")
        + data
        + b"\r\n"
        for field, data in parts.items()
    )
    return body + f"--{boundary}--\r\n".encode(), f"multipart/form-data; boundary={boundary}"


def _as_file(path: Path) -> tuple[str, bytes]:
    """A file goes as it is, and a folder packed. What is no bot is refused here, at no cost."""
    entry = read_bot(path)
    if path.is_file():
        return path.name, path.read_bytes()
    suffix, content = packed(entry.source, entry.main)
    return f"{entry.name}{suffix}", content
