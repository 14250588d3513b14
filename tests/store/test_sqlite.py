import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from moot import store
from moot.records.errors import StoreError
from moot.store import sqlite
from moot.store.runs import Runs
from moot.store.sqlite import SqliteDatabase
from tests.support.stored import brief, finished, turn


@pytest.fixture
def path(tmp_path):
    return tmp_path / "moot.db"


def test_a_file_that_is_no_database_is_named_and_left_alone(path):
    path.write_text("Dear diary. " * 100)
    with pytest.raises(StoreError, match=r"moot\.db.*Move that file away"):
        SqliteDatabase(path)
    assert path.read_text() == "Dear diary. " * 100


def test_a_read_only_store_can_be_read_and_says_why_it_cannot_be_written(path):
    database = SqliteDatabase(path)
    finished(Runs(database), brief())
    database.close()
    path.chmod(0o400)
    runs = Runs(SqliteDatabase(path))
    if os.access(path, os.W_OK):  # Permissions do not bind root; SQLite refuses in the same way.
        runs.database.execute("PRAGMA query_only = ON")
    assert runs.summary("aa01").status == "consensus"
    with pytest.raises(StoreError, match="Make the file and its folder writable"):
        runs.create(brief("bb02"))


def test_a_locked_store_can_be_read_and_is_written_once_it_is_free(path, monkeypatch):
    monkeypatch.setattr(sqlite, "LOCK_WAIT_SECONDS", 0.05)
    runs = Runs(SqliteDatabase(path))
    with closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert runs.newest(5) == []
        with pytest.raises(StoreError, match="Close the program that holds it locked"):
            runs.create(brief())
    assert runs.summary(finished(runs, brief())).status == "consensus"


def test_a_full_store_loses_nothing_and_takes_the_write_when_there_is_room(path):
    runs = Runs(SqliteDatabase(path))
    lease, long = runs.create(brief()), turn("b", "x" * 100_000)
    lease.save(turn(), 0)
    runs.database.execute("PRAGMA max_page_count = 1")
    with pytest.raises(StoreError, match="Free some disk space"):
        lease.save(long, 0)
    runs.database.execute("PRAGMA max_page_count = 100000")
    lease.save(long, 0)
    assert runs.turns("aa01") == [turn(), long]


def test_an_older_store_is_migrated_with_its_runs(path):
    first = Path(store.__file__).parent / "migrations/sqlite/001_runs.sql"
    with closing(sqlite3.connect(path, isolation_level=None)) as old:
        old.executescript(f"{first.read_text()} PRAGMA user_version = 1;")
        old.execute(
            "INSERT INTO runs (id, kind, question, status, created_at) VALUES (1, 2, 'Old?', 'passed', 3)"
        )
    runs = Runs(SqliteDatabase(path))
    finished(runs, brief())
    assert {each.question for each in runs.newest(5)} == {"Old?", "Which queue?"}


def test_a_sqlite_that_is_too_old_is_named_before_anything_is_written(path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(StoreError, match=r"SQLite 3\.35 or later"):
        SqliteDatabase(path)
    assert not path.exists()
