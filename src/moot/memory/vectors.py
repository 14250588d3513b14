"""Passages' vectors: made when they are missing, stored with their model's name, searched in memory."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from moot.memory.encoder import Encoder, Floats
from moot.memory.notes import Shelf, titled
from moot.store.database import Database

STORED = np.dtype("<f2")
EMBED_PAGE = 128
LOAD_PAGE = 4096

_WITHOUT_VECTOR = (
    "p.shelf = ? AND NOT EXISTS (SELECT 1 FROM vectors v WHERE v.passage = p.seq AND v.model = ?)"
)


@dataclass(frozen=True)
class Snapshot:
    """One shelf as it was at `revision`."""

    revision: str
    seqs: NDArray[np.int64]
    """Ascending."""
    vectors: Floats
    """A row for each of `seqs`; NaN where the vector is missing."""
    missing: int

    def positions(self, seqs: NDArray[np.int64]) -> NDArray[np.intp]:
        """Where these passages are. Those of other shelves or later revisions are left out."""
        found = np.searchsorted(self.seqs, seqs).clip(max=len(self.seqs) - 1)
        return np.compress(self.seqs[found] == seqs, found)


# One snapshot for each shelf in the process. Revisions are random, so two stores are never confused.
_snapshots: dict[Shelf, tuple[Encoder | None, Snapshot]] = {}
_lock = threading.Lock()


def count_missing(database: Database, shelf: Shelf, encoder: Encoder) -> int:
    sql = f"SELECT count(*) FROM passages p WHERE {_WITHOUT_VECTOR}"
    return int(database.execute(sql, [shelf, encoder.name])[0][0])


def fill(database: Database, shelf: Shelf, encoder: Encoder) -> Iterator[int]:
    """Make the missing vectors, yielding how many are done. Stopping early loses nothing."""
    after = done = 0
    while rows := database.execute(
        "SELECT p.seq, n.title, p.text FROM passages p JOIN notes n ON n.id = p.note_id "
        f"WHERE {_WITHOUT_VECTOR} AND p.seq > ? ORDER BY p.seq LIMIT ?",
        [shelf, encoder.name, after, EMBED_PAGE],
    ):
        vectors = encoder.encode([titled(title, text) for _, title, text in rows]).astype(STORED)
        with database.transaction() as session:
            session.execute_many(
                "INSERT INTO vectors (passage, model, vector) SELECT seq, ?, ? FROM passages WHERE seq = ? "
                "ON CONFLICT DO NOTHING",
                [(encoder.name, vector.tobytes(), row[0]) for row, vector in zip(rows, vectors, strict=True)],
            )
        after = rows[-1][0]
        done += len(rows)
        yield done


def held(database: Database, shelf: Shelf, encoder: Encoder | None) -> Snapshot | None:
    """The snapshot in memory, if it is whole and current."""
    made_with, snapshot = _snapshots.get(shelf, (None, None))
    if snapshot and made_with is encoder and not snapshot.missing:
        return snapshot if snapshot.revision == _revision(database, shelf) else None
    return None


def load(database: Database, shelf: Shelf, encoder: Encoder | None) -> Snapshot:
    with _lock:
        if current := held(database, shelf, encoder):
            return current
        forget(shelf)  # Before the new one is built, so that both are never in memory.
        revision = _revision(database, shelf)
        rows = database.execute("SELECT seq FROM passages WHERE shelf = ? ORDER BY seq", [shelf])
        seqs = np.array([seq for (seq,) in rows], np.int64)
        del rows
        vectors = np.full((len(seqs), encoder.dimensions if encoder else 0), np.nan, np.float32)
        missing = len(seqs) - _read(database, encoder.name, seqs, vectors) if encoder else 0
        snapshot = Snapshot(revision, seqs, vectors, missing)
        _snapshots[shelf] = (encoder, snapshot)
        return snapshot


def forget(shelf: Shelf) -> None:
    _snapshots.pop(shelf, None)


def _revision(database: Database, shelf: Shelf) -> str:
    rows = database.execute("SELECT revision FROM shelves WHERE shelf = ?", [shelf])
    return str(rows[0][0]) if rows else ""


def _read(database: Database, model: str, seqs: NDArray[np.int64], into: Floats) -> int:
    found = 0
    for start in range(0, len(seqs), LOAD_PAGE):
        page = {int(seq): start + offset for offset, seq in enumerate(seqs[start : start + LOAD_PAGE])}
        rows = database.execute(
            "SELECT passage, vector FROM vectors WHERE passage BETWEEN ? AND ? AND model = ?",
            [min(page), max(page), model],
        )
        rows = [row for row in rows if row[0] in page]
        data = np.frombuffer(b"".join(vector for _, vector in rows), STORED)
        into[[page[seq] for seq, _ in rows]] = data.reshape(len(rows), into.shape[1])
        found += len(rows)
    return found
