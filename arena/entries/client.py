"""The author's side of a server: `arena submit --to`. It needs the standard library alone."""

import json
import re
import secrets
import time
from collections.abc import Callable
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.request import HTTPRedirectHandler, Request, build_opener

from arena.entries.pack import packed
from arena.errors import ArenaError, UsageError
from arena.sources.intake import read_bot

_LINK = re.compile(r"(https?://[!-~]+?)/join/([A-Za-z0-9]+)/?(?:[?#].*)?")
_POLL_SECONDS = 0.3
_OUTAGE_SECONDS = 120  # that a check is waited for while the server does not answer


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
        if not path.exists() and (version := re.fullmatch(r".*@(\d{1,9})", str(path))):
            field, content = 'name="version"', version[1].encode()
        else:
            name, content = _as_file(path)
            plain = re.sub(r'["\\\r\n]', "_", name)
            field = f'name="file"; filename="{plain}"'
        boundary = secrets.token_hex(16)
        head = f"--{boundary}\r\nContent-Disposition: form-data; {field}\r\n\r\n"
        body = head.encode(errors="replace") + content + f"\r\n--{boundary}--\r\n".encode()
        return self._ask("api/versions", body, {"Content-Type": f"multipart/form-data; boundary={boundary}"})

    def wait(self, upload: dict[str, Any], watch: Callable[[dict[str, Any]], None]) -> dict[str, Any]:
        """Returns the upload once it is checked. `watch` sees it at each look until then."""
        answered = time.monotonic()
        while upload["status"] in ("waiting", "checking"):
            watch(upload)
            if problem := upload.get("problem"):
                raise ArenaError(f"{problem} {self._base}/me will show its check.")
            time.sleep(_POLL_SECONDS)
            try:
                upload, answered = self._ask(f"api/versions/{upload['upload']}"), time.monotonic()
            except _Unreachable as error:
                if time.monotonic() - answered > _OUTAGE_SECONDS:
                    kept = f"Your upload is stored, and {self._base}/me will show its check."
                    raise ArenaError(f"{error} {kept}") from None
        return upload

    def _ask(
        self, path: str, body: bytes | None = None, headers: dict[str, str] | None = None
    ) -> dict[str, Any]:
        headers = {"Authorization": f"Bearer {self._token}", "User-Agent": "card-arena", **(headers or {})}
        try:
            request = Request(f"{self._base}/{path}", body, headers)
            with build_opener(_NoRedirects).open(request, timeout=120) as response:
                answer = response.read()
        except HTTPError as error:
            with error:
                raise self._refusal(error) from None
        except (OSError, HTTPException, ValueError) as error:
            cause = getattr(error, "reason", error)
            raise _Unreachable(
                f"{self._base} cannot be reached: {getattr(cause, 'strerror', None) or cause}."
            ) from None
        upload = _decoded(answer)
        if not {"upload", "status", "version", "report"} <= upload.keys():
            raise ArenaError(f"{self._base} did not answer as a Card Arena server does.")
        return upload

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


def _as_file(path: Path) -> tuple[str, bytes]:
    """A file goes as it is, and a folder packed. What is no bot is refused here, at no cost."""
    entry = read_bot(path)
    if path.is_file():
        return path.name, path.read_bytes()
    suffix, content = packed(entry.source, entry.main)
    return f"{entry.name}{suffix}", content
