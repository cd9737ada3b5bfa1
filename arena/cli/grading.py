"""The command that takes grades back to a course system."""

from typing import Any

import click

from arena.cli import options


@options.command()
@click.argument("name", required=False)
@click.option(
    "--into", required=True, metavar="EXPORT.csv", help="The course system's export. It is only read."
)
@click.option("--out", required=True, metavar="FILE", help="Where to write the copy that has the grades.")
@click.option("--column", metavar="TEXT", help="The heading or assignment to fill.  [default: the only one]")
@click.option("--out-of", metavar="N", help="Full marks.  [default: what the export says]")
@click.option(
    "--scale", metavar="LOW:HIGH", help="The points that earn nothing and full marks.  [default: 0:1]"
)
@click.option("--late-penalty", metavar="PERCENT", help="Take this much of the grade off a late hand-in.")
@click.option("--carry", is_flag=True, help="Grade those who handed nothing in on their earlier bot.")
@options.as_json
@options.db
def grades(name: str | None, as_json: bool, **flags: Any) -> None:
    """Fill in a course system's export with the grades, ready to upload.

    Only one column changes, and a line for each student says how. A broken or disqualified entry gets 0, and
    somebody who handed nothing in gets no grade.

    \b
    Example:
      arena grades homework --into export.csv --out upload.csv --scale 0.2:0.7 --late-penalty 10
    """
    from arena.api.grading import write_grades
    from arena.cli import terminal
    from arena.cli.progress import Printer
    from arena.text import counted

    lines = write_grades(name, **flags, _observer=Printer())
    if as_json:
        terminal.print_json(lines)
    else:
        terminal.print_table(("Student", "Id", "Bot", ">Points", ">Grade", "Notes"), map(_cells, lines))
    written = sum(line["written"] for line in lines)
    terminal.note(
        f"Wrote {flags['out']}, with {counted(written, 'grade')} for {counted(len(lines), 'student')}."
    )


def _cells(line: dict[str, Any]) -> tuple[str, ...]:
    before = line["previous"] and f"{'was' if line['written'] else 'stays'} {line['previous']}"
    return (
        *(line[key] or "" for key in ("name", "id", "bot")),
        "" if line["points"] is None else f"{line['points']:.3f}",
        "none" if line["grade"] is None else f"{line['grade']:.2f}",
        "; ".join(filter(None, (before, line["reason"]))),
    )
