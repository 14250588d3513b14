import json
import sqlite3
from contextlib import closing

from moot import memory
from moot.memory.notes import add_note
from moot.settings import Settings
from moot.store.history import History
from moot.store.runs import Runs
from moot.store.sqlite import SqliteDatabase
from tests.support.stored import AWKWARD, brief, expire_leases, finished, turn


def test_a_local_store_is_copied_whole_and_only_once(command, runs, home, write_config):
    write_config('embedding_model = "no/such/model"')
    local = Runs(SqliteDatabase(home / "moot.db"))
    finished(local, brief("a1", AWKWARD))
    History(local).record_outcome("a1", "right", "It held")
    busy = local.create(brief("a2", day=2), batch="night")
    busy.save(turn("b"), 0)
    busy.save(turn("a"), 0)
    add_note(local.database, "ADR-12 chose Postgres.")
    local.database.execute("INSERT INTO vectors SELECT seq, 'm', ? FROM passages", [b"\0\1"])
    add_note(runs.database, "A note that the team has already.")

    def copy():
        return json.loads(command("copy-store", "--json").out)

    def found(query):
        return memory.search_notes(Settings.load(), runs.database, query, 5, print).thoughts

    assert found("ADR-12") == []
    assert copy() == {"runs": 1, "notes": 1, "alreadyThere": 0, "stillRunning": 1}
    expire_leases(local.database)
    assert copy() == {"runs": 1, "notes": 0, "alreadyThere": 2, "stillRunning": 0}

    assert runs.newest(5) == local.newest(5) and runs.statuses("night") == {"a2": "interrupted"}
    for id in ("a1", "a2"):
        for part in (Runs.brief, Runs.turns, Runs.result):
            assert part(runs, id) == part(local, id)
    assert [each.text for each in found("ADR-12")] == ["ADR-12 chose Postgres."]
    assert runs.database.execute("SELECT passage, vector FROM vectors") == [(2, b"\0\1")]


def test_copying_needs_both_stores(command, runs, monkeypatch, tmp_path):
    missing = command("copy-store")
    assert missing.code == 2 and "There is no store at" in missing.err
    foreign = tmp_path / "other.db"
    with closing(sqlite3.connect(foreign)) as connection:
        connection.execute("CREATE TABLE recipes (name)")
    before = foreign.read_bytes()
    assert command("copy-store", foreign).code == 2 and foreign.read_bytes() == before
    monkeypatch.delenv("MOOT_DATABASE_URL")
    assert "Set MOOT_DATABASE_URL" in command("copy-store").err
