"""Copies a local store into PostgreSQL. What is there already is left alone, so it can be run again."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from moot.memory.notes import begin_change
from moot.records.codec import Record, record
from moot.records.errors import UsageError
from moot.store.database import Database, Row, Session, placeholders
from moot.store.runs import Runs
from moot.store.sqlite import SqliteDatabase

NOTES_AT_ONCE = 50

_RUN_TABLES = {
    "briefs": "run_id, brief",
    "results": "run_id, result",
    "turns": "run_id, turn",
}
_RUN = (
    "id, kind, question, status, conclusion, confidence, cost_usd, created_at, follows, outcome, "
    "outcome_note, held_usd, batch"
)
_NOTE = "id, shelf, title, text, date, source, origin, digest"


@record
class Copied(Record):
    runs: int
    notes: int
    already_there: int
    still_running: int
    """Runs that were left out, since they are not finished being written."""


def open_source(path: Path) -> Database:
    """Looks before it opens, since opening would add moot's tables to another program's database."""
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as connection:
            connection.execute("SELECT run_id, brief FROM briefs LIMIT 0")
    except sqlite3.Error as error:
        raise UsageError(f"There is no store at {path} ({error}). Name a moot.db file.") from None
    return SqliteDatabase(path)


def copy_store(source: Database, target: Database) -> Copied:
    summaries = Runs(source).newest(10**9)
    idle = [each.id for each in reversed(summaries) if each.status != "running"]
    runs = sum(_copy_run(source, target, id) for id in idle)
    # The other shelf is made again from the runs, by the first search.
    ids = [id for (id,) in source.execute("SELECT id FROM notes WHERE shelf = 'notes' ORDER BY rowid")]
    notes = sum(
        _copy_notes(source, target, ids[at : at + NOTES_AT_ONCE]) for at in range(0, len(ids), NOTES_AT_ONCE)
    )
    return Copied(
        runs=runs,
        notes=notes,
        already_there=len(idle) + len(ids) - runs - notes,
        still_running=len(summaries) - len(idle),
    )


def _copy_run(source: Database, target: Database, id: str) -> bool:
    with target.transaction() as session:
        found = source.execute(f"SELECT {_RUN} FROM runs WHERE id = ?", [id])
        if not _added(session, "runs", _RUN, found):
            return False
        for table, columns in _RUN_TABLES.items():
            rows = source.execute(f"SELECT {columns} FROM {table} WHERE run_id = ? ORDER BY rowid", [id])
            session.execute_many(_insert(table, columns), rows)
    return True


def _copy_notes(source: Database, target: Database, ids: Sequence[str]) -> int:
    copied = 0
    with target.transaction() as session:
        begin_change(session, "notes")
        for id in ids:
            if _added(
                session, "notes", _NOTE, source.execute(f"SELECT {_NOTE} FROM notes WHERE id = ?", [id])
            ):
                _copy_passages(source, session, id)
                copied += 1
    return copied


def _copy_passages(source: Database, session: Session, note_id: str) -> None:
    columns = "note_id, shelf, text, tokens"
    for old, *passage in source.execute(
        f"SELECT seq, {columns} FROM passages WHERE note_id = ? ORDER BY seq", [note_id]
    ):
        [(new,)] = session.execute(f"{_insert('passages', columns)} RETURNING seq", passage)
        vectors = source.execute("SELECT ?, model, vector FROM vectors WHERE passage = ?", [new, old])
        session.execute_many(_insert("vectors", "passage, model, vector"), vectors)


def _added(session: Session, table: str, columns: str, found: list[Row]) -> bool:
    sql = f"{_insert(table, columns)} ON CONFLICT (id) DO NOTHING RETURNING id"
    return any(session.execute(sql, row) for row in found)


def _insert(table: str, columns: str) -> str:
    return f"INSERT INTO {table} ({columns}) VALUES ({placeholders(columns.split(','))})"
