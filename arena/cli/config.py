"""`--config FILE.toml`: the options of `arena run`, by the same names."""

import codecs
import re
import tomllib
from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import Any

from arena.errors import UsageError, suggest
from arena.roster.find import BOTS_FOLDER, bots_in, name_key
from arena.roster.house import HOUSE
from arena.roster.intake import name_of

_MAX_BYTES = 1 << 20


def _text(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, (str, int, date)):
        raise ValueError("text in quotes")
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
        return value
    pairs = [text.partition("=") for text in _texts(value)]
    if not all(sign for _, sign, _ in pairs):
        raise ValueError('a table such as { missions = "none" }')
    return {key: setting for key, _, setting in pairs}


_READERS: dict[str, Callable[[object], Any]] = {
    **dict.fromkeys(("name", "format", "cluster", "db", "site"), _text),
    **dict.fromkeys(("bots", "game", "players"), _texts),
    **dict.fromkeys(("rounds", "deals", "memory", "workers"), _number(int, "a whole number")),
    **dict.fromkeys(("move-time", "time-bank", "import-time"), _number(float, "a number of seconds")),
    **dict.fromkeys(("private", "no-site", "no-sandbox", "dry-run"), _flag),
    "option": _options,
}


def read_config(path: Path) -> dict[str, Any]:
    """The settings, under the names of `run`'s parameters, with paths made relative to the file."""
    config: dict[str, Any] = {}
    for written, value in _parse(path).items():
        key = re.sub(r"[\s_-]+", "-", written.strip().lower()).strip("-")
        if key == "seed":
            raise UsageError(f"{path} may not hold a seed, because configs get published. Use --seed.")
        if key not in _READERS:
            raise UsageError(f"{path} has an unknown key, {written!r}. {suggest(key, _READERS)}")
        if key.replace("-", "_") in config:
            raise UsageError(f"{path} sets {key} twice.")
        try:
            config[key.replace("-", "_")] = _READERS[key](value)
        except ValueError as wanted:
            raise UsageError(f"In {path}, {written} must be {wanted}, not {value!r}.") from None

    for key in config.keys() & {"db", "site"}:
        config[key] = _beside(path, config[key])
    if "bots" in config:
        config["bots"] = [_bot(path, bot) for bot in config["bots"]]
    if config.pop("no_sandbox", False):
        config["sandbox"] = False
    return config


def _parse(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_BYTES + 1)
    except OSError as error:
        raise UsageError(f"The config {path} cannot be read: {error.strerror}.") from None
    if len(data) > _MAX_BYTES:
        raise UsageError(f"The config {path} is larger than 1 MB.")
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return tomllib.loads(re.sub(r"\r\n?", "\n", data.decode("utf-16" if is_utf16 else "utf-8-sig")))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UsageError(f"Line {line} of {path} is not UTF-8. Save the file as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"{path} is not valid TOML: {error}.") from None


def _beside(config: Path, path: str) -> Path:
    if "\0" in path or not path.strip():
        raise UsageError(f"In {config}, {path!r} is not a path.")
    return config.absolute().parent / Path(path.replace("\\", "/")).expanduser()


def _bot(config: Path, bot: str) -> str | Path:
    if name_key(bot) in HOUSE:
        return bot
    path = _beside(config, bot)
    entered = [
        other for other in bots_in(config.parent / BOTS_FOLDER) if name_key(name_of(other)) == name_key(bot)
    ]
    return entered[0] if entered and not path.exists() else path
