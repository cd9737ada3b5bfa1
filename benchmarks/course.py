"""A class in teams, from download to upload: `python -m benchmarks.course [STUDENTS] [RULE]...`.

A rule is a line for competition.toml, such as `players=2`.
"""

import csv
import sys
import tempfile
import zipfile
from pathlib import Path

from arena.files import resource
from benchmarks.cost import cost_of

ARENA = Path(sys.executable).with_name("arena")
TEAM_SIZE = 4
COMMANDS = (
    "import download.zip --roster worksheet.csv --teams Group",
    "run bots --against greedy --against counter --name homework",
    "grades homework --into worksheet.csv --out upload.csv --late-penalty 10",
    "feedback homework --for moodle --out feedback.zip",
)


def write_class(folder: Path, students: int) -> None:
    """Write Moodle's download and worksheet. Every team's bot differs, so that each is checked and played."""
    code = resource("templates/starter.py").read_text(encoding="utf-8")
    dates = "Last modified (submission),Last modified (grade)"
    rows = [f"Identifier,Full name,Status,Group,Grade,Maximum Grade,{dates}"]
    for number in range(students):
        team = number // TEAM_SIZE
        status = "Submitted for grading" + " - 2 hours late" * (team % 5 == 0)
        rows.append(f"Participant {number + 1},Jane Doe{number},{status},Team {team},,100.00,-,-")
    (folder / "worksheet.csv").write_text("\n".join(rows))
    with zipfile.ZipFile(folder / "download.zip", "w") as download:
        for team in {number // TEAM_SIZE for number in range(students)}:
            download.writestr(f"Team {team}_{team + 1}_assignsubmission_file/bot.py", f"{code}\n# {team}\n")


def main() -> None:
    students = int(sys.argv[1]) if sys.argv[1:] else 120
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_class(folder, students)
        (folder / "competition.toml").write_text("\n".join(sys.argv[2:]))
        costs = []
        for command in COMMANDS:
            costs.append(cost := cost_of(ARENA, *command.split(), folder=folder))
            print(f"{command.split()[0]}: {cost.seconds:.1f} s, {cost.cpu_seconds:.1f} CPU s", flush=True)
        with (folder / "upload.csv").open() as upload, zipfile.ZipFile(folder / "feedback.zip") as feedback:
            assert sum(bool(row["Grade"]) for row in csv.DictReader(upload)) == students
            assert len(feedback.namelist()) == students
        megabytes = (folder / "feedback.zip").stat().st_size / 1e6
    print(f"{students} students: {sum(cost.seconds for cost in costs):.0f} s in all")
    print(f"Feedback: {costs[-1].cpu_seconds / students:.2f} CPU s a student, and {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
