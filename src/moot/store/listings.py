"""What the history shows and searches of a run, kept apart so that listing reads no brief or result.

Whoever writes a listing has locked the run's row first. A run that an earlier release stored, or that was
copied from another store, has none until `catch_up` makes it.
"""

from collections.abc import Iterable, Sequence

from moot.records.brief import Brief
from moot.records.evidence import Receipt
from moot.records.read_from import read_from
from moot.records.result import Result
from moot.store.database import Database, Session, placeholders
from moot.store.words import searchable

RUNS_AT_ONCE = 50
FINDING_CHARS = 160


def add(session: Session, brief: Brief) -> None:
    names = [each.name for each in brief.evidence.receipts]
    typed = [brief.question, *brief.options, *brief.criteria, brief.context, brief.thoughts]
    asked = searchable([*typed, brief.draft_name, *names])
    project = brief.project.path if brief.project else None
    session.execute(
        "INSERT INTO listings (run_id, project, asked) VALUES (?, ?, ?)", [brief.id, project, asked]
    )
    _set_files(session, brief.id, brief.evidence.receipts)


def set_result(session: Session, id: str, result: Result) -> None:
    answered = searchable(
        [
            result.choice,
            result.conclusion,
            *(each.position for each in result.courses),
            *(
                text
                for each in result.objections
                for text in (each.title, each.text, each.fix, each.location)
            ),
            *result.conditions,
            *result.rationale,
            *result.disagreements,
            *result.reservations,
            *result.remaining_risks,
            *result.next_actions,
            *result.open_questions,
            *result.audit.findings,
        ]
    )
    findings = (" ".join((each.title or each.text).split())[:FINDING_CHARS] for each in result.objections)
    if session.execute(
        "UPDATE listings SET choice = ?, answered = ?, findings = ? WHERE run_id = ? RETURNING 1",
        [result.choice, answered, "\n".join(findings), id],
    ):
        _set_files(session, id, result.evidence)


def set_note(session: Session, id: str, note: str | None) -> None:
    session.execute("UPDATE listings SET noted = ? WHERE run_id = ?", [searchable([note]), id])


def catch_up(database: Database, ids: Sequence[str] | None = None) -> None:
    """Lists those of these runs, or of all, that are not listed. With none to list it writes nothing."""
    unlisted = "SELECT id FROM runs WHERE NOT EXISTS (SELECT 1 FROM listings WHERE run_id = id)"
    if ids is not None:
        rows = database.execute(f"{unlisted} AND id IN ({placeholders(ids)})", ids)
    elif database.execute("SELECT (SELECT COUNT(*) FROM runs) > (SELECT COUNT(*) FROM listings)")[0][0]:
        rows = database.execute(unlisted)
    else:
        return
    missing = sorted(id for (id,) in rows)  # Two processes then lock rows in the same order.
    for at in range(0, len(missing), RUNS_AT_ONCE):
        with database.transaction() as session:
            for id in missing[at : at + RUNS_AT_ONCE]:
                _list_stored(session, id)


def _list_stored(session: Session, id: str) -> None:
    locked = session.execute("UPDATE runs SET held_usd = held_usd WHERE id = ? RETURNING outcome_note", [id])
    if not locked or session.execute("SELECT 1 FROM listings WHERE run_id = ?", [id]):
        return  # Another process has deleted or listed it meanwhile.
    try:
        [(brief,)] = session.execute("SELECT brief FROM briefs WHERE run_id = ?", [id])
        stored = session.execute("SELECT result FROM results WHERE run_id = ?", [id])
        brief, results = Brief.from_json(brief), [Result.from_json(text) for (text,) in stored]
    except ValueError:  # One damaged run must not hide the others, and its own row can still be searched.
        [texts] = session.execute("SELECT question, conclusion FROM runs WHERE id = ?", [id])
        session.execute("INSERT INTO listings (run_id, asked) VALUES (?, ?)", [id, searchable(texts)])
    else:
        add(session, brief)
        for result in results:
            set_result(session, id, result)
    if note := locked[0][0]:
        set_note(session, id, note)


def _set_files(session: Session, id: str, receipts: Iterable[Receipt]) -> None:
    session.execute("DELETE FROM seen_files WHERE run_id = ?", [id])
    session.execute_many(
        "INSERT INTO seen_files (run_id, path, origin, link, sha256) VALUES (?, ?, ?, ?, ?)",
        {(id, *file, each.sha256) for each in receipts if (file := read_from(each))},
    )
