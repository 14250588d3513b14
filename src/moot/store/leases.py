"""One process drives a run at a time. Every write checks that it still holds the lease."""

import json
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from moot.records.errors import LeaseLost
from moot.store.database import Database, Session

if TYPE_CHECKING:
    from moot.records.events import LiveTurn
    from moot.records.result import Result
    from moot.records.turn import Turn

LEASE_SECONDS = 15


@cache
def _machine() -> str:
    """Containers can share a host name but not process ids, so the pid namespace is part of this."""
    namespace = ""
    with suppress(OSError):
        namespace = str(Path("/proc/self/ns/pid").readlink())
    return f"{socket.gethostname()}{namespace}"


def _this_process() -> str:
    return f"{os.getpid()}@{_machine()}"


def is_held(process: str | None, unexpired: object) -> bool:
    """A lease ends when it expires, or at once when its process is known to be gone."""
    if not process or not unexpired:
        return False
    pid, _, machine = process.partition("@")
    if machine != _machine() or process == _this_process():
        return True
    import psutil

    try:
        return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
    except psutil.AccessDenied:
        return True


class RunLease:
    def __init__(self, database: Database, session: Session, run_id: str) -> None:
        """Takes the lease, inside the caller's transaction, from whoever had it."""
        self._database, self._run_id = database, run_id
        self._token = os.urandom(12).hex()
        session.execute("DELETE FROM leases WHERE run_id = ?", [run_id])
        session.execute(
            f"INSERT INTO leases (run_id, token, process, expires_at) VALUES (?, ?, ?, {database.now} + ?)",
            [run_id, self._token, _this_process(), LEASE_SECONDS],
        )

    def save(self, turn: "Turn", released_usd: float) -> None:
        with self._fenced() as session:
            session.execute("INSERT INTO turns (run_id, turn) VALUES (?, ?)", [self._run_id, turn.to_json()])
            if released_usd:
                self._hold(session, -released_usd)

    def hold(self, usd: float) -> None:
        with self._fenced() as session:
            self._hold(session, usd)

    def renew(self, live: "list[LiveTurn]") -> bool:
        return self._extend(self._database, json.dumps([turn.to_dict() for turn in live]))

    def finish(self, result: "Result") -> None:
        with self._fenced() as session:
            session.execute(
                "UPDATE runs SET status = ?, conclusion = ?, confidence = ?, cost_usd = ? WHERE id = ?",
                [result.status, result.conclusion, result.confidence, result.usage.cost_usd, self._run_id],
            )
            session.execute(
                "INSERT INTO results (run_id, result) VALUES (?, ?)", [self._run_id, result.to_json()]
            )
            session.execute("DELETE FROM leases WHERE run_id = ?", [self._run_id])

    def _hold(self, session: Session, usd: float) -> None:
        session.execute("UPDATE runs SET held_usd = held_usd + ? WHERE id = ?", [usd, self._run_id])

    @contextmanager
    def _fenced(self) -> Iterator[Session]:
        with self._database.transaction() as session:
            self._extend(session)
            yield session

    def _extend(self, session: Session, live: str | None = None) -> bool:
        rows = session.execute(
            f"UPDATE leases SET expires_at = {self._database.now} + ?, live = COALESCE(?, live) "
            "WHERE run_id = ? AND token = ? RETURNING cancel",
            [LEASE_SECONDS, live, self._run_id, self._token],
        )
        if not rows:
            raise LeaseLost(f"Another process took over or deleted run {self._run_id}. See `moot list`.")
        return bool(rows[0][0])
