"""Write arena/store/schema.sql from the migrations: python -m tests.store.make_schema"""

import sqlite3
from contextlib import closing
from pathlib import Path

from arena.store import migrations, schema
from arena.store.database import Database


def statements(sql):
    made = [text for (text,) in sql.execute("SELECT sql FROM sqlite_master WHERE name NOT LIKE 'sqlite_%'")]
    return (
        made
        + [line.rstrip(";") for line in sql.iterdump() if line.startswith("INSERT")]
        + ["PRAGMA application_id = {}".format(*sql.execute("PRAGMA application_id").fetchone())]
    )


def migrated():
    """The statements that make what the migrations make."""
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as sql:
        database = Database(Path("new.db"), sql)
        with closing(database.session):
            migrations.bring_up_to_date(database, create=True)
            return statements(sql)


def text():
    return f"{schema.heading()}\n{schema.STATEMENT_END.join(migrated())};\n"


if __name__ == "__main__":
    schema.FILE.write_text(text(), encoding="utf-8")
