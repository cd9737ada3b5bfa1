"""`arena new`."""

from pathlib import Path

from arena.errors import UsageError
from arena.resources import resource
from arena.roster.find import name_key
from arena.roster.house import HOUSE
from arena.roster.intake import file_safe_name


def write_starter(name: str) -> Path:
    """`name` may have a folder before it and `.py` after it."""
    given = Path(name)
    stem = file_safe_name(given.name)
    if name_key(stem) in HOUSE:
        raise UsageError(f"The name {stem!r} belongs to a house bot. Choose another.")
    path = given.parent / f"{stem}.py"
    code = resource("templates/starter.py").read_bytes()
    try:
        with path.open("xb") as file:
            file.write(code)
    except FileExistsError:
        raise UsageError(f"{path} already exists. Choose another name.") from None
    return path
