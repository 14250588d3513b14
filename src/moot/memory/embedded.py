"""The default memory: notes and past runs in moot's own store."""

from moot.memory import decisions
from moot.memory.past_runs import FoundRun, find_runs
from moot.records.errors import Code, SeatError, StoreError
from moot.records.events import Notify
from moot.records.evidence import Recalled, Thought
from moot.store.database import Database

RUNS_CONSIDERED = 30


def find_notes(database: Database, query: str, limit: int, model: str, notify: Notify) -> Recalled:
    from moot.memory.index import search

    hits, warnings = search(database, "notes", query, limit, model, notify)
    thoughts = [
        Thought(
            id=hit.id,
            text=hit.text,
            kind="decision" if decisions.is_marked(hit.text) else "note",
            date=hit.date,
            source=hit.source,
            score=hit.score,
        )
        for hit in hits
    ]
    return Recalled(thoughts=thoughts, warnings=warnings)


def recall(database: Database, query: str, limit: int, model: str, notify: Notify) -> Recalled:
    try:
        notes = find_notes(database, query, limit, model, notify)
        found = find_runs(database, query, RUNS_CONSIDERED, model, notify)
    except StoreError as error:
        raise SeatError(Code.UNAVAILABLE, str(error)) from error
    earlier = [_decision(run) for run in found.runs if run.decided]
    return Recalled(
        thoughts=decisions.most_related(notes.thoughts + earlier, limit),
        warnings=list(dict.fromkeys(notes.warnings + found.warnings)),
    )


def _decision(run: FoundRun) -> Thought:
    status = f"{run.status}; later marked {run.outcome}" if run.outcome else run.status
    return Thought(
        id=run.id,
        text=decisions.summary(run.id, run.question, status, run.conclusion),
        kind="decision",
        date=run.created_at[:10],
        source=f"moot {run.kind} {run.id}",
        score=run.score,
    )
