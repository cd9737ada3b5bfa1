"""Reading settings from a TOML file, under the names of their flags."""

import re
import tomllib
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any

from arena.errors import UsageError, suggest
from arena.files import encoding_of
from arena.settings.setting import Kind, Setting, abridged
from arena.sources.house import HOUSE, STAND_IN_BOT
from arena.sources.inbox import BOTS_FOLDER, entered_path
from arena.sources.names import name_key, split_version

_MAX_BYTES, _MAX_TEXT = 1 << 20, 4000
# The memory that `tomllib` needs for a dotted key grows with the square of its parts.
_KEY_PART = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
_DEEP_KEY = re.compile(rf"(?:^|[{{,])[ \t\[]{{0,200}}+(?:{_KEY_PART}[ \t]*+\.[ \t]*+){{32}}", re.MULTILINE)


def _text(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, (str, int, date)):
        raise ValueError("text in quotes")
    if isinstance(value, int) and value.bit_length() > _MAX_TEXT:
        raise ValueError("a shorter number")
    if len(str(value)) > _MAX_TEXT:
        raise ValueError(f"at most {_MAX_TEXT:,} characters")
    return str(value)


def _texts(value: object) -> list[str]:
    return [_text(item) for item in (value if isinstance(value, list) else [value])]


def _number(kind: type[int] | type[float], wanted: str) -> Callable[[object], float]:
    def read(value: object) -> float:
        try:
            return kind(str(value))
        except ValueError:
            raise ValueError(wanted) from None

    return read


def _flag(value: object) -> bool:
    if str(value).lower() not in ("true", "false"):
        raise ValueError("true or false")
    return str(value).lower() == "true"


def _options(value: object) -> dict[str, object]:
    if isinstance(value, dict):
        # As a flag would give them, in which a list is `missions=swap,17`.
        return {
            _text(name): it if isinstance(it, bool) else ",".join(_texts(it)) for name, it in value.items()
        }
    pairs = [text.partition("=") for text in _texts(value)]
    if not all(sign for _, sign, _ in pairs):
        raise ValueError('a table such as { missions = "none" }')
    return {key: setting for key, _, setting in pairs}


_READERS: dict[Kind, Callable[[object], Any]] = {
    "text": _text,
    "path": _text,
    "duration": _text,
    "texts": _texts,
    "sizes": _texts,
    "bots": _texts,
    "count": _number(int, "a whole number"),
    "number": _number(float, "a number"),
    "seconds": _number(float, "a number of seconds"),
    "flag": _flag,
    "pairs": _options,
}


def key_of(written: str) -> str:
    return re.sub(r"[\s_-]+", "-", written.strip().lower()).strip("-")


def read_values(path: Path, table: Mapping[str, Any], settings: Sequence[Setting[Any]]) -> dict[str, Any]:
    """Read a table of that file under the settings' names, with paths made relative to the file."""
    known = {setting.key: setting for setting in settings if setting.name != "seed"}
    config: dict[str, Any] = {}
    for written, value in table.items():
        key = key_of(written)
        if key == "seed":
            raise UsageError(f"{path} may not hold a seed, because configs get published. Use --seed.")
        if key not in known:
            raise UsageError(f"{path} has an unknown key, {abridged(written)}. {suggest(key[:60], known)}")
        setting = known[key]
        if setting.name in config:
            raise UsageError(f"{path} sets {key} twice.")
        try:
            read = _READERS[setting.kind](value)
        except ValueError as wanted:
            raise UsageError(f"In {path}, {key} must be {wanted}, not {abridged(value)}.") from None
        if setting.kind == "path":
            read = _beside(path, read)
        elif setting.kind == "bots":
            read = [_bot(path, bot) for bot in read]
        elif setting.name == "sandbox":
            read = False if read else None
        config[setting.name] = read
    return config


def parse_toml(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_BYTES + 1)
    except OSError as error:
        raise UsageError(f"The config {path} cannot be read: {error.strerror}.") from None
    if len(data) > _MAX_BYTES:
        raise UsageError(f"The config {path} is larger than 1 MB.")
    try:
        text = re.sub(r"\r\n?", "\n", data.decode(encoding_of(data)))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UsageError(f"Line {line} of {path} is not UTF-8. Save the file as UTF-8.") from None
    if deep := _DEEP_KEY.search(text):
        line = text.count("\n", 0, deep.start()) + 1
        raise UsageError(f"Line {line} of {path} has a key of more than 32 dotted parts.")
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path} is not valid TOML: {error}.") from None
    except RecursionError:
        raise UsageError(f"{path} has lists or tables that are nested too deeply.") from None
    except ValueError:
        raise UsageError(f"{path} has a number with thousands of digits.") from None


def _beside(config: Path, path: str) -> Path:
    if "\0" in path or not path.strip():
        raise UsageError(f"In {config}, {abridged(path)} is not a path.")
    try:
        return config.absolute().parent / Path(path.replace("\\", "/")).expanduser()
    except RuntimeError:
        raise UsageError(
            f"In {config}, {abridged(path)} starts from a home folder that is unknown."
        ) from None


def _bot(config: Path, bot: str) -> str | Path:
    if name_key(bot) in HOUSE:
        return bot
    path = _beside(config, bot)
    try:
        if path.exists():
            return path
    except OSError as error:
        raise UsageError(f"In {config}, {abridged(bot)} is not a path: {error.strerror}.") from None
    is_name = split_version(bot) or name_key(bot) == STAND_IN_BOT
    return entered_path(bot, config.parent / BOTS_FOLDER) or (bot if is_name else path)
