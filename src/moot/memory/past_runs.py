"""Searching past runs. They are indexed when a search is made, so that ending a run loads no model."""

from dataclasses import fields, replace

from moot.memory.notes import Note, bulk_transaction, put
from moot.records.codec import Record, record
from moot.records.errors import UsageError
from moot.records.events import Notify
from moot.store.database import Database
from moot.store.history import Filter, History
from moot.store.runs import Runs

INDEX_PAGE = 200
INDEXED_CHARS = 20_000

_TEXT = f"substr(r.question, 1, {INDEXED_CHARS}) || ? || substr(r.conclusion, 1, {INDEXED_CHARS})"
_UNFINISHED = ("running", "interrupted", "cancelled", "failed")


@record
class FoundRun(Record):
    id: str
    kind: str
    question: str
    status: str
    conclusion: str
    outcome: str | None
    """What `moot outcome` recorded."""
    created_at: str
    score: float

    @property
    def decided(self) -> bool:
        return bool(self.conclusion) and self.status not in _UNFINISHED


@record
class FoundRuns(Record):
    runs: list[FoundRun]
    warnings: list[str]


def find_runs(database: Database, query: str, limit: int, model: str, notify: Notify) -> FoundRuns:
    from moot.memory.index import search

    _index_runs(database)
    hits, warnings = search(database, "runs", query, limit, model, notify)
    runs = [
        FoundRun(
            id=hit.id.removeprefix("run:"),
            kind=kind,
            question=question,
            status=status,
            conclusion=conclusion,
            outcome=outcome,
            created_at=created_at,
            score=hit.score,
        )
        for hit in hits
        for kind, question, status, conclusion, outcome, created_at in database.execute(
            "SELECT kind, question, status, conclusion, outcome, created_at FROM runs WHERE id = ?",
            [hit.id.removeprefix("run:")],
        )
    ]
    return FoundRuns(runs=runs, warnings=warnings)


def with_exact_matches(found: FoundRuns, database: Database, query: str, limit: int) -> FoundRuns:
    """The index holds only questions and conclusions. The history's search also finds a choice or an
    objection, and such a run takes the place of one that is merely near."""
    try:
        exact = History(Runs(database)).page(Filter(text=query), limit).runs
    except UsageError:  # Too many words for that search.
        return found
    holding, near = {run.id for run in exact}, {run.id for run in found.runs}
    names = [each.name for each in fields(FoundRun) if each.name != "score"]
    missed = [
        FoundRun(**{name: getattr(run, name) for name in names}, score=0.0)
        for run in exact
        if run.id not in near
    ]
    kept = [run for run in found.runs if run.id in holding]
    others = [run for run in found.runs if run.id not in holding]
    return replace(found, runs=[*kept, *missed, *others][:limit]) if missed else found


def _index_runs(database: Database) -> None:
    stale = (
        f"SELECT r.id, {_TEXT} FROM runs r LEFT JOIN notes n ON n.run_id = r.id "
        f"WHERE r.id > ? AND (n.id IS NULL OR n.text <> {_TEXT}) ORDER BY r.id LIMIT ?"
    )
    after = ""
    # Looked for outside the transaction first, so that a search with nothing to do takes no write lock.
    while database.execute(stale, ["\n\n", after, "\n\n", 1]):
        with bulk_transaction(database) as session:
            rows = session.execute(stale, ["\n\n", after, "\n\n", INDEX_PAGE])
            put(
                session, "runs", [Note(id=f"run:{run_id}", run_id=run_id, text=text) for run_id, text in rows]
            )
        after = rows[-1][0] if rows else after
