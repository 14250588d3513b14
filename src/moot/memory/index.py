"""Searching one shelf of the store, by meaning and by keywords."""

import time
from dataclasses import dataclass

import numpy as np

from moot.memory import decisions, ranking, vectors, words
from moot.memory.encoder import Encoder, load_encoder
from moot.memory.keywords import passages_holding
from moot.memory.notes import Shelf, titled
from moot.records.errors import SeatError
from moot.records.events import Notice, Notify
from moot.records.text import storable
from moot.store.database import Database, placeholders

CATCH_UP_SECONDS = 20
"""How long a search spends on missing vectors before it goes on without them."""


@dataclass(frozen=True, kw_only=True)
class Hit:
    id: str
    text: str
    date: str | None
    source: str | None
    score: float


def search(
    database: Database, shelf: Shelf, query: str, limit: int, model: str, notify: Notify
) -> tuple[list[Hit], list[str]]:
    """The related notes, best first, and warnings. Blocks."""
    if not database.execute("SELECT 1 FROM passages WHERE shelf = ? LIMIT 1", [shelf]):
        return [], []
    query = storable(query)[: ranking.QUERY_CHARS]
    warnings = []
    try:
        encoder = load_encoder(model, notify)
    except SeatError as error:
        encoder = None
        warnings.append(ranking.keywords_only(error))

    while True:
        snapshot = _snapshot(database, shelf, encoder, notify)
        passages = _related_passages(database, snapshot, query, encoder, max(100, 5 * limit))
        if passages is not None:
            break
        vectors.forget(shelf)  # Deleting a run takes its passages along without a new revision.
    if snapshot.missing:
        warnings.append(
            f"{snapshot.missing:,} passages have no embedding yet and were searched by keywords alone. "
            "Each search makes more of them, and `moot notes import` makes all those of notes."
        )
    return _hits(database, passages, limit, distinct=shelf == "notes"), warnings


def _snapshot(database: Database, shelf: Shelf, encoder: Encoder | None, notify: Notify) -> vectors.Snapshot:
    if current := vectors.held(database, shelf, encoder):
        return current
    if encoder and (missing := vectors.count_missing(database, shelf, encoder)):
        if missing > vectors.EMBED_PAGE:
            notify(Notice(text=f"Embedding {missing:,} passages that have not been searched before"))
        deadline = time.monotonic() + CATCH_UP_SECONDS
        for _ in vectors.fill(database, shelf, encoder):
            if time.monotonic() > deadline:
                break
    return vectors.load(database, shelf, encoder)


def _related_passages(
    database: Database, snapshot: vectors.Snapshot, query: str, encoder: Encoder | None, size: int
) -> dict[str, list[ranking.Scored]] | None:
    """Score, place and text by note id; None if the snapshot names a passage that is gone."""
    if not len(snapshot.seqs):
        return {}
    holders = {
        term: snapshot.positions(np.fromstring(passages_holding(database, term.phrase), np.int64, sep=","))
        for term in words.terms(query)
    }
    if encoder and holders:
        # Not `@`: for one vector, BLAS's threads gain little and stall badly on a busy machine.
        cosines = np.einsum("ij,j->i", snapshot.vectors, encoder.encode_whole(query))
    else:
        cosines = np.full(len(snapshot.seqs), np.nan, np.float32)
    ranked = ranking.Ranking(query, holders, cosines, encoder)
    positions = {int(snapshot.seqs[at]): at for at in ranked.shortlist(size)}
    if not positions:
        return {}
    rows = database.execute(
        "SELECT p.seq, p.note_id, n.title, p.text FROM passages p JOIN notes n ON n.id = p.note_id "
        f"WHERE p.seq IN ({placeholders(list(positions))}) ORDER BY p.seq DESC",
        list(positions),
    )
    if len(rows) < len(positions):
        return None
    related: dict[str, list[ranking.Scored]] = {}
    for seq, note_id, title, text in rows:
        if (score := ranked.score(positions[seq], titled(title, text))) is not None:
            related.setdefault(note_id, []).append((score, seq, text))
    return related


def _hits(
    database: Database, passages: dict[str, list[ranking.Scored]], limit: int, *, distinct: bool
) -> list[Hit]:
    """With `distinct`, of several notes with the same text only the first is given."""
    hits: dict[str, Hit] = {}
    for note_id in sorted(passages, key=lambda note_id: -max(passages[note_id])[0]):
        if len(hits) == limit:
            break
        found = passages[note_id]
        for text, date, source in database.execute(
            "SELECT text, date, source FROM notes WHERE id = ?", [note_id]
        ):
            shown = decisions.marked_like(text, ranking.excerpt(text, found))
            score = round(max(found)[0], 4)
            hit = Hit(id=note_id, text=shown, date=date, source=source, score=score)
            hits.setdefault(text if distinct else note_id, hit)
    return list(hits.values())
