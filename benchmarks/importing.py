"""Importing a class, against checking one of its bots: `python -m benchmarks.importing`."""

import sys
import tempfile
import zipfile
from pathlib import Path
from statistics import median

from arena.files import resource
from benchmarks.cost import cost_of

STUDENTS = 30
ARENA = Path(sys.executable).with_name("arena")


def write_class(folder: Path, code: str) -> None:
    """A Canvas download and its roster. Every bot differs and passes, so that each gets the whole check."""
    roster = ["Student,ID,SIS User ID,Alias"]
    with zipfile.ZipFile(folder / "submissions.zip", "w") as download:
        for number in range(1, STUDENTS + 1):
            download.writestr(f"doejane_{number}_{900 + number}_bot-1.py", f"{code}\n# {number}\n")
            roster.append(f'"Doe, Jane",{number},S{number},otter{number}')
    (folder / "roster.csv").write_text("\n".join(roster))
    (folder / "one.py").write_text(code, encoding="utf-8")


def main() -> None:
    code = Path(sys.argv[1] if sys.argv[1:] else resource("templates/starter.py")).read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_class(folder, code)
        check = median(cost_of(ARENA, "check", "one.py", folder=folder).seconds for _ in range(3))
        command = (ARENA, "import", "submissions.zip", "--roster", "roster.csv")
        first, again = (cost_of(*command, folder=folder).seconds for _ in range(2))
        assert len(list((folder / "bots").iterdir())) == STUDENTS
    print(f"One check: {check:.1f} s")
    print(f"Importing {STUDENTS} students: {first:.1f} s, or {first / check:.1f} checks")
    print(f"Importing them again: {again:.1f} s, or {again / check:.1f} checks")


if __name__ == "__main__":
    main()
