import subprocess
import sys
from pathlib import PurePosixPath, PureWindowsPath

import pytest

from arena.store import schema
from arena.store.database import file_uri, writing
from tests.store import make_schema


def test_the_schema_file_is_what_the_migrations_make():
    assert schema.FILE.read_text() == make_schema.text(), "run: python -m tests.store.make_schema"


@pytest.mark.parametrize("is_stale", [False, True])
def test_a_new_database_is_the_same_as_a_migrated_one(tmp_path, monkeypatch, is_stale):
    if is_stale:
        monkeypatch.setattr(schema, "FILE", tmp_path / "schema.sql")
        schema.FILE.write_text("-- of other migrations\nCREATE TABLE wrong (a);\n")
    with writing(tmp_path / "a.db", create=True) as database:
        assert make_schema.statements(database.sql) == make_schema.migrated()


@pytest.mark.slow
def test_a_new_database_does_not_import_alembic(tmp_path):
    code = "from arena.store.database import writing\nwith writing('a.db', create=True): pass\n"
    subprocess.run(
        [sys.executable, "-c", f"{code}import sys; assert 'alembic' not in sys.modules"],
        cwd=tmp_path,
        check=True,
    )


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (PureWindowsPath(r"\\server\class 1\a.db"), "file:////server/class%201/a.db"),
        (PureWindowsPath(r"C:\Zoë\a.db"), "file:///C:/Zo%C3%AB/a.db"),
        (PurePosixPath("/a?b#c/a.db"), "file:///a%3Fb%23c/a.db"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*as_uri:DeprecationWarning")
def test_a_database_s_uri_names_no_host(path, uri):
    assert file_uri(path) == uri
