import os
import resource
import shutil
import signal
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.desk import ANY_LEGAL, ROOT, SMALL, wait_for


@pytest.fixture
def stored(desk):
    """A database of the first format."""
    path = desk.folder / "results/arena.db"
    path.parent.mkdir()
    shutil.copy(ROOT / "tests/store/released/v1.db", path)
    return path


@pytest.mark.slow
def test_a_backup_during_a_run_is_whole_and_resumes_to_the_same_games(desk):
    desk.write("slow.py", f"import time\ntime.sleep(0.15)\n{ANY_LEGAL}")
    with desk.started(f"run slow.py greedy {SMALL} --players 2-4 --workers 1") as runner:
        wait_for(desk.stored_games)
        made = desk("backup 'old copies/é.db' --json").json
        runner.communicate()
    assert runner.returncode == 0 and 0 < made["games"] < 27
    assert [path.name for path in (desk.folder / "old copies").iterdir()] == ["é.db"]
    desk("resume --db 'old copies/é.db'")
    assert desk.games("--db 'old copies/é.db'") == desk.games()


def test_it_holds_what_is_only_in_the_side_file_and_nothing_uncommitted(desk, stored):
    stored.chmod(0o600)
    with closing(sqlite3.connect(stored, isolation_level=None)) as writer:
        writer.executescript("PRAGMA journal_mode = WAL; UPDATE tournament SET name = 'kept' || id")
        writer.execute("BEGIN")
        writer.execute("UPDATE tournament SET name = 'half done' || id")
        assert "Copied" in desk("backup copy.db").out
    assert {name[:4] for (name,) in desk.sql("SELECT name FROM tournament", db="copy.db")} == {"kept"}
    assert desk.sql("PRAGMA journal_mode", db="copy.db") == [("delete",)]
    assert (desk.folder / "copy.db").stat().st_mode & 0o777 == 0o600


def test_an_older_format_is_copied_as_it_is(desk, stored):
    before = stored.read_bytes()
    desk("backup copy.db")
    assert stored.read_bytes() == before
    assert desk.sql("SELECT * FROM alembic_version", db="copy.db") == [("1",)]
    assert desk.games("whole --db copy.db") == desk.games("whole")


def test_nothing_is_overwritten_unasked(desk, stored):
    desk.write("old.db", "precious")
    (desk.folder / "link.db").symlink_to(stored)
    desk.refuses("backup old.db", 2, "old.db already exists", "--replace")
    for target in ("results/arena.db", "link.db", "results/arena.db-wal"):
        desk.refuses(f"backup {target} --replace", 2, "the database itself")
    desk.refuses("backup results --replace", 2, "not a plain file")
    desk.refuses("backup new.db --db old.db", 1, "not a Card Arena database")
    desk.refuses("backup new.db --db absent.db", 1, "There is no database")
    wal = desk.write("old.db-wal", "")
    desk.refuses("backup old.db --replace", 2, "in use")
    wal.unlink()
    games = desk("backup old.db --replace --json").json["games"]
    assert desk.sql("SELECT count(*) FROM game", db="old.db") == [(games,)]


def test_a_damaged_database_does_not_replace_a_good_backup(desk, stored):
    desk("backup copy.db")
    data = stored.read_bytes()
    stored.write_bytes(data[: len(data) // 2] + b"\xff" * (len(data) - len(data) // 2))
    desk.refuses("backup copy.db --replace", 1, "arena.db is damaged")


@pytest.mark.parametrize("locked", ["results", "results/arena.db"])
def test_an_older_database_is_read_where_it_cannot_be_migrated(desk, stored, monkeypatch, locked):
    shutil.copy(stored, desk.folder / "free.db")
    expected = desk.games("whole --db free.db")
    before, access = desk.contents(), os.access
    # Root may write anywhere, so a mode would not do.
    monkeypatch.setattr(os, "access", lambda path, mode: access(path, mode) and Path(path) != Path(locked))
    assert desk.games("whole") == expected
    assert desk.contents() == before


def test_a_migration_s_backup_is_as_private_as_the_database(desk, stored):
    stored.chmod(0o600)
    desk("list")
    assert {path.name: path.stat().st_mode & 0o777 for path in stored.parent.iterdir()} == {
        "arena.db": 0o600,
        "arena.db.v1.bak": 0o600,
    }


@pytest.mark.slow
@pytest.mark.parametrize("earlier", [None, "an earlier backup"])
def test_a_full_disk_leaves_no_part_of_a_migration_s_backup(desk, stored, earlier):
    if earlier:
        desk.write("results/arena.db.v1.bak", earlier)
    before = desk.contents()
    ran = desk.spawn("list", 1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192)))
    assert "arena.db.v1.bak" in ran.err and "room" in ran.err and "Traceback" not in ran.err
    assert desk.contents() == before


@pytest.mark.slow
def test_a_migration_that_is_killed_in_its_backup_leaves_nothing_for_others_to_read(desk, stored):
    def killed_past_8_kb():
        resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    stored.chmod(0o600)
    code = "import arena, signal; signal.signal(signal.SIGXFSZ, signal.SIG_DFL); arena.list_tournaments()"
    desk.spawn("", -signal.SIGXFSZ, command=(sys.executable, "-B", "-c", code), preexec_fn=killed_past_8_kb)
    left = set(stored.parent.rglob("*")) - {stored}
    assert left and [path for path in left if path.suffix == ".bak" or path.stat().st_mode & 0o077] == []
