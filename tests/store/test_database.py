import json
import re
import shutil
import sqlite3
from contextlib import closing
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlmodel import SQLModel

from arena import store
from arena.store import migrations
from arena.store.database import reading, writing
from arena.store.locks import hold, lock_of
from tests.desk import ANY_LEGAL, SMALL
from tests.docs import blocks, page

RELEASED = Path(__file__).with_name("released")
NEXT_FORMAT = """
from alembic import op
revision, down_revision = "next", "last"

def upgrade():
    op.execute("ALTER TABLE game ADD COLUMN note TEXT")
"""


def stored(desk, version):
    desk.write("results/arena.db", (RELEASED / f"v{version}.db").read_bytes())
    return json.loads((RELEASED / f"v{version}.json").read_text())


def holds(found, expected):
    """Later releases may add keys."""
    if isinstance(expected, dict):
        return all(holds(found[key], value) for key, value in expected.items())
    if isinstance(expected, list):
        return len(found) == len(expected) and all(map(holds, found, expected))
    return found == expected


@pytest.mark.slow
@pytest.mark.parametrize("version", range(1, migrations.VERSION + 1))
def test_a_database_of_each_released_version_opens_whole(desk, version):
    expected = stored(desk, version)
    assert holds(desk.games("whole", timings=True), expected["export"])
    assert holds(desk("standings whole --json").json, expected["standings"])
    assert "hello from ada" in desk("logs ada whole").out
    assert "ZeroDivisionError" in desk("logs flaky whole").out
    desk("verify whole")
    desk("resume half")
    assert holds(desk.games("half"), expected["resumed"])
    desk("verify half")


@pytest.mark.slow
@pytest.mark.parametrize("version", range(2, migrations.VERSION + 1))
def test_the_authors_gauntlet_and_ladder_of_a_release_open_and_go_on(desk, version):
    expected = stored(desk, version)
    for row in expected["commands"]["standings ladder --json"]["overall"] if version == 2 else ():
        del row["points"], row["low"], row["high"]  # a ladder moves to the overall rating
    for line, printed in expected["commands"].items():
        assert holds(desk(line).json, printed), line
    (desk.folder / "bots").mkdir()
    desk("submit cy@1 --replace")
    desk.write("bots/di.py", ANY_LEGAL)
    desk("run di --extend graded")
    desk("ladder --no-site")
    for name in ("graded", "ladder"):
        assert "di" in [row["bot"] for row in desk(f"standings {name} --json").json["overall"]]
        desk(f"verify {name}")


def add_next_format(desk, monkeypatch, script):
    scripts = shutil.copytree(migrations.SCRIPTS, desk.temp / "migrations")
    last = migrations.VERSION
    (scripts / "versions/next.py").write_text(script.replace('"next", "last"', f'"{last + 1}", "{last}"'))
    monkeypatch.setattr(migrations, "SCRIPTS", scripts)
    monkeypatch.setattr(migrations, "VERSION", last + 1)


def test_an_older_database_is_backed_up_and_migrated(desk, monkeypatch):
    expected = stored(desk, 1)
    add_next_format(desk, monkeypatch, NEXT_FORMAT)
    assert holds(desk.games("whole", timings=True), expected["export"])
    assert desk.sql("SELECT DISTINCT note, version_num FROM game, alembic_version") == [
        (None, str(migrations.VERSION))
    ]
    assert desk.sql("SELECT * FROM alembic_version", db="results/arena.db.v1.bak") == [("1",)]


def test_a_failed_migration_changes_nothing(desk, monkeypatch):
    stored(desk, 1)
    schema = desk.sql("SELECT sql FROM sqlite_master")
    add_next_format(desk, monkeypatch, f'{NEXT_FORMAT}    op.execute("nonsense")\n')
    desk("list", 1)
    assert desk.sql("SELECT sql FROM sqlite_master") == schema
    assert desk.sql("SELECT * FROM alembic_version") == [("1",)]


def test_no_migration_is_made_under_an_older_server(desk):
    stored(desk, 2)
    with hold(lock_of(desk.folder / "results/arena.db", "server"), ""):
        for line in ("authors", "serve --port 0"):
            assert "Stop that first" in desk(line, 1).err
        assert desk.sql("SELECT * FROM alembic_version") == [("2",)]
    desk("authors")
    assert desk.sql("SELECT * FROM alembic_version") == [(str(migrations.VERSION),)]


def test_an_sqlite_that_is_too_old_is_named(desk, monkeypatch):
    stored(desk, 2)
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 24, 0))
    desk.refuses("list", 1, "SQLite 3.25")


def test_a_newer_database_is_refused_by_name(desk):
    stored(desk, 1)
    desk.sql("UPDATE alembic_version SET version_num = '99'")
    for line in ("list", f"run random greedy {SMALL}"):
        desk.refuses(line, 1, "format version 99", "Upgrade")


@pytest.mark.slow
def test_the_migrations_make_the_tables_of_the_models(desk):
    for module in iter_modules(store.__path__):
        import_module(f"arena.store.{module.name}")
    desk(f"run random greedy {SMALL}")
    with reading() as database:
        context = MigrationContext.configure(database.session.connection())
        assert compare_metadata(context, SQLModel.metadata) == []


@pytest.mark.parametrize("line", ["list", "standings", "export", "resume", "publish", "run random greedy"])
def test_a_file_that_is_not_ours_is_left_alone(desk, line):
    desk.write("notes.db", "These are my notes, and they are not a database. " * 9)
    with closing(sqlite3.connect(desk.folder / "other.db")) as other:
        other.execute("CREATE TABLE recipe (name)")
    for name in ("notes.db", "other.db"):
        desk.refuses(f"{line} --db {name}", 1, name, "not a Card Arena database")


def test_a_cut_off_database_is_called_damaged(desk):
    desk.write("results/arena.db", (RELEASED / "v1.db").read_bytes()[:20_000])
    desk.refuses("export whole", 1, "is damaged")


@pytest.mark.slow
@pytest.mark.parametrize("game", ["steal-the-pile", "pili-pili"])
def test_a_move_takes_at_most_fifty_bytes(desk, game):
    desk.write("ada.py", ANY_LEGAL)
    desk(f"run ada.py random --game {game} --players 2 --deals 200 --no-site")
    ((moves,),) = desk.sql("SELECT count(*) FROM move")
    assert (desk.folder / "results/arena.db").stat().st_size / moves <= 50


@pytest.mark.slow
def test_delete_removes_one_tournament_and_the_sources_only_it_used(desk, monkeypatch):
    monkeypatch.setenv("ARENA_DB", "results/other.db")
    desk.write("ada.py", f"print('hi')\n{ANY_LEGAL}")
    desk(f"run random greedy {SMALL} --name kept")
    tables = ("tournament", "entrant", "division", "batch", "game", "move", "output", "source_file")

    def rows():
        return [desk.sql(f"SELECT * FROM {table}", db="results/other.db") for table in tables]

    before = rows()
    desk(f"""run ada.py greedy {SMALL} --name "'); DROP TABLE game; --" """)
    desk("""delete "'); DROP TABLE game; --" """, 1, typed="n\n")
    assert "'); DROP TABLE game; --" in desk("list").out
    desk("""delete "'); DROP TABLE game; --" """, typed="y\n")
    assert rows() == before


@pytest.mark.slow
def test_the_docs_describe_every_table(desk):
    desk(f"run random greedy {SMALL}")
    tables = {name for (name,) in desk.sql("SELECT name FROM sqlite_master WHERE type = 'table'")}
    described = set(re.findall(r"^\| `(\w+)` \|", page("database"), re.MULTILINE))
    assert tables - {"alembic_version", "sqlite_sequence"} == described
    assert desk.sql(blocks(page("database"), "sql")[0][1])[0][:2] == ("play", 6 * 48)


def test_a_connection_that_ctrl_c_left_checked_out_goes_quietly(tmp_path, caplog):
    with writing(tmp_path / "arena.db", create=True) as database:
        database.session.close()
        left = database.session.get_bind().pool.connect()
    del left
    assert caplog.text == ""
