"""Stored runs."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from moot.records.brief import Brief
from moot.records.codec import camel
from moot.records.errors import UsageError
from moot.records.events import LiveTurn
from moot.records.result import Result
from moot.records.turn import Turn
from moot.store import listings
from moot.store.database import Database, Row, Session, placeholders
from moot.store.leases import QUEUE, RunLease, is_held, take_lease

T = TypeVar("T")

IDS_AT_ONCE = 1000
"""In one statement. A database takes only so many parameters."""

_COLUMNS = (
    "id, kind, question, status, conclusion, confidence, cost_usd, created_at, follows, outcome, outcome_note"
)


@dataclass(frozen=True)
class Summary:
    id: str
    kind: str
    question: str
    status: str
    conclusion: str
    confidence: float | None
    cost_usd: float | None
    created_at: str
    follows: str | None
    outcome: str | None
    outcome_note: str | None

    def to_dict(self) -> dict[str, object]:
        return {camel(name): value for name, value in vars(self).items()}


class Runs:
    def __init__(self, database: Database) -> None:
        self.database = database

    def create(self, brief: Brief, batch: str | None = None) -> RunLease:
        with self.database.transaction() as session:
            self.insert(session, brief, batch)
            return take_lease(self.database, session, brief.id)

    def reopen(self, brief: Brief) -> RunLease:
        """Take a run that is not running, to drive it again under this brief's limits."""
        with self.database.transaction() as session:
            self.reset(session, brief)
            return take_lease(self.database, session, brief.id)

    def insert(self, session: Session, brief: Brief, batch: str | None) -> None:
        """Like `reset`, it leaves the caller to give the run a lease in the same transaction."""
        session.execute(
            "INSERT INTO runs (id, kind, question, status, created_at, follows, batch) "
            "VALUES (?, ?, ?, 'running', ?, ?, ?)",
            [brief.id, brief.kind, brief.question, brief.created_at, brief.follows, batch],
        )
        session.execute("INSERT INTO briefs (run_id, brief) VALUES (?, ?)", [brief.id, brief.to_json()])
        listings.add(session, brief)

    def reset(self, session: Session, brief: Brief) -> None:
        self._lock_idle(session, brief.id)
        # A conclusion with an outcome stays, so that the run's end can tell whether the outcome still holds.
        session.execute(
            "UPDATE runs SET status = 'running', confidence = NULL, "
            "conclusion = CASE WHEN outcome IS NULL THEN '' ELSE conclusion END WHERE id = ?",
            [brief.id],
        )
        session.execute("UPDATE briefs SET brief = ? WHERE run_id = ?", [brief.to_json(), brief.id])
        session.execute("DELETE FROM results WHERE run_id = ?", [brief.id])

    def delete(self, id: str) -> None:
        with self.database.transaction() as session:
            self._lock_idle(session, id)
            session.execute("DELETE FROM runs WHERE id = ?", [id])

    def ask_to_cancel(self, id: str) -> RunLease | None:
        """Tells the process that drives the run. One that awaits a worker has none, so the caller gets its
        lease, and must finish it."""
        with self.database.transaction() as session:
            holders = session.execute(
                "UPDATE leases SET cancel = 1 WHERE run_id = ? "
                f"RETURNING process, expires_at > {self.database.now}",
                [id],
            )
            return take_lease(self.database, session, id) if holders == [(QUEUE, False)] else None

    def resolve(self, prefix: str) -> str:
        """The id that starts with `prefix`."""
        start = prefix.strip().lower()
        rows = []
        if re.fullmatch("[0-9a-f]+", start):
            sql = "SELECT id FROM runs WHERE id >= ? AND id < ? ORDER BY id LIMIT 4"
            rows = self.database.execute(sql, [start, start + "g"])
        if not rows:
            raise UsageError(f"No run has an id that starts with {prefix!r}. `moot list` shows the ids.")
        if len(rows) > 1:
            ids = ", ".join(row[0] for row in rows)
            raise UsageError(f"{prefix!r} starts several ids ({ids}). Give more of it.")
        return str(rows[0][0])

    def summary(self, id: str) -> Summary:
        return self._one(self._summaries(self.database, "WHERE id = ?", [id]), id)

    def newest(self, limit: int) -> list[Summary]:
        return self._summaries(self.database, "ORDER BY created_at DESC LIMIT ?", [limit])

    def summaries(self, ids: Sequence[str]) -> list[Summary]:
        """Of those that exist, in the same order."""
        found: dict[str, Summary] = {}
        for at in range(0, len(ids), IDS_AT_ONCE):
            some = ids[at : at + IDS_AT_ONCE]
            clause = f"WHERE id IN ({placeholders(some)})"
            found |= {each.id: each for each in self._summaries(self.database, clause, some)}
        return [found[id] for id in ids if id in found]

    def driven(self) -> set[str]:
        """The ids of the runs that are really running: a live process or the queue has them."""
        rows = self.database.execute(f"SELECT run_id, process, expires_at > {self.database.now} FROM leases")
        return {id for id, *lease in rows if is_held(*lease)}

    def statuses(self, batch: str) -> dict[str, str]:
        """Of every run that the batch has made, by id."""
        rows = self.database.execute(
            f"SELECT id, status, process, expires_at > {self.database.now} "
            "FROM runs LEFT JOIN leases ON run_id = id WHERE batch = ?",
            [batch],
        )
        return {id: _status(*state) for id, *state in rows}

    def first_of(self, batch: str) -> Brief | None:
        rows = self.database.execute(
            "SELECT id FROM runs WHERE batch = ? ORDER BY created_at LIMIT 1", [batch]
        )
        return self.brief(rows[0][0]) if rows else None

    def brief(self, id: str) -> Brief:
        return Brief.from_json(
            self._one(self.database.execute("SELECT brief FROM briefs WHERE run_id = ?", [id]), id)[0]
        )

    def turns(self, id: str) -> list[Turn]:
        """Every turn ever taken for the run, oldest first."""
        rows = self.database.execute("SELECT turn FROM turns WHERE run_id = ? ORDER BY seq", [id])
        return [Turn.from_json(text) for (text,) in rows]

    def result(self, id: str) -> Result | None:
        """None while the run is running, and after its process died."""
        rows = self.database.execute("SELECT result FROM results WHERE run_id = ?", [id])
        return Result.from_json(rows[0][0]) if rows else None

    def live(self, id: str) -> list[LiveTurn]:
        rows = self.database.execute("SELECT live FROM leases WHERE run_id = ?", [id])
        return [LiveTurn.from_json(json.dumps(turn)) for (text,) in rows for turn in json.loads(text)]

    def charged_usd(self, id: str) -> float:
        """What counts against the run's budget, including calls that a kill left unaccounted for."""
        held = self._one(self.database.execute("SELECT held_usd FROM runs WHERE id = ?", [id]), id)[0]
        return max(float(held), 0.0) + sum(turn.charged_usd for turn in self.turns(id))

    def _lock_idle(self, session: Session, id: str) -> None:
        # These take the rows' locks, in the order in which a lease's holder does.
        session.execute("UPDATE leases SET cancel = cancel WHERE run_id = ?", [id])
        session.execute("UPDATE runs SET status = status WHERE id = ?", [id])
        if self._one(self._summaries(session, "WHERE id = ?", [id]), id).status == "running":
            raise UsageError(f"Run {id} is still running. Wait for it to end, or stop it first.")

    def _summaries(self, session: Session, clause: str, params: Sequence[object]) -> list[Summary]:
        rows = session.execute(
            f"SELECT {_COLUMNS}, process, expires_at > {self.database.now} "
            f"FROM runs LEFT JOIN leases ON run_id = id {clause}",
            params,
        )
        return [_summary(row) for row in rows]

    @staticmethod
    def _one(rows: list[T], id: str) -> T:
        if not rows:
            raise UsageError(f"There is no run {id}. `moot list` shows the ids.")
        return rows[0]


def _summary(row: Row) -> Summary:
    *fields, process, unexpired = row
    fields[3] = _status(fields[3], process, unexpired)
    return Summary(*fields)


def _status(stored: str, process: str | None, unexpired: object) -> str:
    return "interrupted" if stored == "running" and not is_held(process, unexpired) else stored
