"""Writing and deleting what can be searched."""

import hashlib
import os
import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from typing import Literal

from moot.evidence import mask_secrets
from moot.memory.chunks import chunks, without_encoded_data
from moot.memory.words import tokens
from moot.records.errors import UsageError
from moot.records.text import storable
from moot.store.database import Database, Row, Session

Shelf = Literal["notes", "runs"]

MAX_NOTE_CHARS = 2_000_000
DELETE_PAGE = 1000
LONGEST_GAP_SECONDS = 0.15
"""A writer that waits for SQLite tries the lock every 0.1 s."""


@dataclass(frozen=True, kw_only=True)
class Note:
    id: str
    text: str
    title: str = ""
    """Searched along with every passage."""
    date: str | None = None
    source: str | None = None
    origin: str | None = None
    run_id: str | None = None
    digest: str = ""
    """Equal for two imports of the same content."""


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def passages_of(text: str) -> list[str]:
    """Masked before it is cut, since half of a private key is not recognised as one."""
    return chunks(without_encoded_data(mask_secrets(text)[0]))


def titled(title: str, passage: str) -> str:
    return f"{title}\n{passage}" if title else passage


@contextmanager
def bulk_transaction(database: Database) -> Iterator[Session]:
    """One of many in a row. SQLite keeps no queue, so without gaps a run's own writes would time out."""
    with database.transaction() as session:
        began = time.monotonic()
        yield session
    if database.dialect == "sqlite":
        time.sleep(min((time.monotonic() - began) / 4, LONGEST_GAP_SECONDS))


def put(session: Session, shelf: Shelf, notes: Sequence[Note]) -> None:
    """Add or replace. Call it in a transaction. Vectors are made later."""
    _remove(session, shelf, [note.id for note in notes])
    session.execute_many(
        "INSERT INTO notes (id, shelf, run_id, title, text, date, source, origin, digest) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [(n.id, shelf, n.run_id, n.title, n.text, n.date, n.source, n.origin, n.digest) for n in notes],
    )
    session.execute_many(
        "INSERT INTO passages (note_id, shelf, text, tokens) VALUES (?, ?, ?, ?)",
        [
            (n.id, shelf, piece, tokens(titled(n.title, piece)))
            for n in notes
            for piece in passages_of(n.text)
        ],
    )


def add_note(database: Database, text: str, written: date | None = None) -> tuple[str, bool]:
    """The note's id, and whether it is new. The same text again keeps its date, unless one is given."""
    text = storable(text).replace("\r\n", "\n").strip()
    if not text:
        raise UsageError("The note is empty. Give its text, or - to read it from standard input.")
    if len(text) > MAX_NOTE_CHARS:
        raise UsageError(f"The note has {len(text):,} characters; the limit is {MAX_NOTE_CHARS:,}. Split it.")
    note = Note(id=fingerprint(text), text=text, date=(written or date.today()).isoformat())
    with database.transaction() as session:
        new = not session.execute("SELECT 1 FROM notes WHERE id = ?", [note.id])
        if new or written:
            put(session, "notes", [note])
    return note.id, new


def imported_notes(database: Database) -> list[Row]:
    """The id, origin and digest of each note that came from a file."""
    return database.execute("SELECT id, origin, digest FROM notes WHERE origin IS NOT NULL")


def is_within(origin: str, path: str) -> bool:
    return origin == path or origin.startswith(path.rstrip(os.sep) + os.sep)


def notes_named(database: Database, name: str) -> list[str]:
    """The ids of the notes imported from the file or folder `name`; else the one id that starts with it."""
    name = storable(name)
    if not name.strip():
        raise UsageError("An empty name matches no note. Give an id, or a path that was imported.")
    path = storable(os.path.realpath(os.path.expanduser(name)))  # noqa: PTH111
    if ids := [note_id for note_id, origin, _ in imported_notes(database) if is_within(origin, path)]:
        return ids
    rows = database.execute(
        "SELECT id FROM notes WHERE shelf = 'notes' AND substr(id, 1, ?) = ? LIMIT 2",
        [len(name), name.lower()],
    )
    if not rows:
        raise UsageError(f"No note has the id or path {name!r}. `moot notes search` shows the ids.")
    if len(rows) > 1:
        raise UsageError(f"{name!r} starts several ids. Give more of it.")
    return [rows[0][0]]


def delete_notes(database: Database, ids: Sequence[str]) -> None:
    for start in range(0, len(ids), DELETE_PAGE):
        with bulk_transaction(database) as session:
            _remove(session, "notes", ids[start : start + DELETE_PAGE])


def begin_change(session: Session, shelf: Shelf) -> None:
    """Marks copies in memory as stale. Call it first: this row's lock makes a shelf's writers take turns."""
    session.execute(
        "INSERT INTO shelves (shelf, revision) VALUES (?, ?) "
        "ON CONFLICT (shelf) DO UPDATE SET revision = excluded.revision",
        [shelf, secrets.token_hex(8)],
    )


def _remove(session: Session, shelf: Shelf, ids: Sequence[str]) -> None:
    begin_change(session, shelf)
    session.execute_many("DELETE FROM notes WHERE id = ?", [(note_id,) for note_id in ids])
