"""Format 3: teams, hand-ins, and entrants that are tied to their authors.

Format 2 joined results to authors by name, and a renamed author's results kept the old one. So an entrant is
linked by its source where that tells, and by its name only if nobody else is known to have had that name.
"""

import json
import logging
import re
import sqlite3
from collections import defaultdict
from pathlib import PurePath
from typing import Any, cast

import sqlalchemy as sa
from alembic import op

from arena.sources.house import HOUSE
from arena.sources.names import name_key

_LABEL = re.compile(r"(.+?)((?:@\d+)?(?: \(reference\))?)")

_FAILED_UPLOADS = """
SELECT author_id, report FROM upload WHERE status = 'failed'
  AND id = (SELECT max(id) FROM upload AS own WHERE own.author_id = upload.author_id)
"""
_AS_ENTERED = """
UPDATE entrant SET members = '[' || author_id || ']', handed_in = 1,
  late = (SELECT late FROM version WHERE author_id = entrant.author_id AND number = entrant.version),
  problem = (SELECT problem FROM author WHERE id = author_id AND current = entrant.version)
WHERE author_id NOT NULL
"""
_ABSENCES = """
INSERT INTO absence (tournament_id, person_id, author_id, handed_in, problem)
SELECT tournament.id, author.id, author.id, handed_in, problem FROM tournament, author
WHERE format != 'ladder' AND (on_roster OR problem NOT NULL) AND NOT EXISTS
  (SELECT 1 FROM entrant WHERE tournament_id = tournament.id AND author_id = author.id AND NOT reference)
"""


def upgrade() -> None:
    _add_tables()
    sql = cast(sqlite3.Connection, op.get_bind().connection.driver_connection)
    for id, report in sql.execute(_FAILED_UPLOADS).fetchall():
        step = json.loads(report)["steps"][-1]
        detail = " ".join(step["detail"].split())
        problem = f"it failed at {step['name']!r}: {detail}".encode(errors="replace").decode()
        sql.execute("UPDATE author SET problem = ? WHERE id = ?", (problem, id))
    sql.execute(
        "UPDATE author SET handed_in = current NOT NULL OR problem NOT NULL,"
        " late = coalesce((SELECT late FROM version WHERE author_id = id AND number = current), 0)"
    )
    _link(sql)
    sql.execute(_AS_ENTERED)
    sql.execute(_ABSENCES)


def _add_tables() -> None:
    def flag(name: str) -> sa.Column[bool]:
        return sa.Column(name, sa.Boolean, nullable=False, server_default="0")

    def owner(name: str, table: str) -> sa.Column[int]:
        return sa.Column(name, sa.Integer, sa.ForeignKey(f"{table}.id", ondelete="CASCADE"), primary_key=True)

    columns: dict[str, list[sa.Column[Any]]] = {
        "author": [
            *(sa.Column(name, sa.String) for name in ("alias", "team_label", "removed", "extension")),
            *(sa.Column(name, sa.Integer) for name in ("team_id", "removed_version")),
            sa.Column("former_names", sa.JSON, nullable=False, server_default="[]"),
            *map(flag, ("handed_in", "late", "late_known")),
        ],
        "entrant": [
            sa.Column("author_id", sa.Integer),
            sa.Column("members", sa.JSON, nullable=False, server_default="[]"),
            *(sa.Column(name, sa.Boolean) for name in ("handed_in", "late")),
            flag("late_known"),
            sa.Column("problem", sa.String),
        ],
    }
    for table, added in columns.items():
        for column in added:
            op.add_column(table, column)
    op.create_table("hand_in", owner("author_id", "author"), sa.Column("key", sa.String, primary_key=True))
    op.create_table(
        "absence",
        owner("tournament_id", "tournament"),
        owner("person_id", "author"),
        sa.Column("author_id", sa.Integer, nullable=False),
        sa.Column("handed_in", sa.Boolean, nullable=False),
        sa.Column("problem", sa.String),
    )


def _link(sql: sqlite3.Connection) -> None:
    names = dict(sql.execute("SELECT id, name FROM author"))
    bearers: dict[str, set[int]] = defaultdict(set)  # all who are known to have had a name
    for id, name, real_name in sql.execute("SELECT id, name, real_name FROM author"):
        for each in filter(None, (name, real_name)):
            bearers[name_key(each)].add(id)
    owners: dict[tuple[str, int], dict[int, str]] = defaultdict(dict)  # with the name of their main file
    for id, number, sha256, main in sql.execute("SELECT author_id, number, sha256, main FROM version"):
        owners[sha256, number][id] = main

    entrants = []
    query = "SELECT entrant.rowid, tournament.name, format, entrant.name, sha256, version, main FROM entrant"
    for row, tournament, format, label, sha256, version, main in sql.execute(
        f"{query} JOIN tournament ON id = tournament_id ORDER BY retired, tournament_id, number DESC"
    ):
        name, suffix = _split(label, bearers)
        if name_key(name) not in HOUSE:
            sure = _by_source(owners.get((sha256, version), {}), main, name, names)
            if len(sure) == 1:
                bearers[name_key(name)] |= sure
            entrants.append((row, tournament, format, name, suffix, sure))

    labels: set[tuple[str, str]] = set()
    for row, tournament, format, name, suffix, sure in entrants:
        could_be = sure or bearers[name_key(name)]
        if len(could_be) == 1:
            (id,) = could_be
            label = names[id] + suffix
            # A renamed author could enter a gauntlet twice. Only a ladder has one name for many entrants.
            while format != "ladder" and (tournament, label) in labels:
                label += " (earlier)"
            labels.add((tournament, label))
            sql.execute("UPDATE entrant SET author_id = ?, name = ? WHERE rowid = ?", (id, label, row))
            _note_former_name(sql, id, name)
        elif could_be:
            label = f"{name}{suffix} (earlier)"
            doubt = f"it is doubtful whose bot this was: {' or '.join(sorted(names[id] for id in could_be))}"
            sql.execute("UPDATE entrant SET name = ?, problem = ? WHERE rowid = ?", (label, doubt, row))
            logging.getLogger(__name__).warning("In %s, %r is nobody's, as %s.", tournament, label, doubt)


def _split(label: str, bearers: dict[str, set[int]]) -> tuple[str, str]:
    """Split `ada@2` into the author's name and the rest, unless somebody is really called that."""
    match = None if bearers.get(name_key(label)) else _LABEL.fullmatch(label)
    return (match[1], match[2]) if match else (label, "")


def _by_source(owners: dict[int, str], main: str, name: str, names: dict[int, str]) -> set[int]:
    """Narrow down the authors who have that source as that version: by its file's name, then by theirs."""
    files = {id: name_key(PurePath(own).stem) for id, own in owners.items()}
    alike = {id for id, file in files.items() if file == name_key(PurePath(main).stem)} or set(owners)
    return {id for id in alike if name_key(names[id]) == name_key(name)} or alike


def _note_former_name(sql: sqlite3.Connection, id: int, name: str) -> None:
    current, former = sql.execute("SELECT name, former_names FROM author WHERE id = ?", (id,)).fetchone()
    if name_key(name) != name_key(current):
        names = sorted({*json.loads(former), name})
        sql.execute("UPDATE author SET former_names = ? WHERE id = ?", (json.dumps(names), id))
