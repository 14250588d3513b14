"""One process drives a run at a time. Every write checks that it still holds the lease."""

import json
import os
import socket
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING
from zlib import crc32

from moot.records.errors import LeaseLost
from moot.store import listings
from moot.store.database import Database, Session

if TYPE_CHECKING:
    from moot.records.events import LiveTurn
    from moot.records.result import Result
    from moot.records.turn import Turn

LEASE_SECONDS = 15
QUEUE = "queue"
"""Holds a run from when it is handed to workers until it ends. The expiry is that of one worker's claim."""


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
    if process == QUEUE:
        return True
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


def new_token() -> str:
    return os.urandom(12).hex()


def take_lease(database: Database, session: Session, run_id: str) -> "RunLease":
    """Inside the caller's transaction, from whoever had it."""
    token = new_token()
    session.execute("DELETE FROM leases WHERE run_id = ?", [run_id])
    session.execute(
        f"INSERT INTO leases (run_id, token, process, expires_at) VALUES (?, ?, ?, {database.now} + ?)",
        [run_id, token, _this_process(), LEASE_SECONDS],
    )
    return RunLease(database, run_id, token)


class RunLease:
    """A `save` or `hold` that failed may be made again next: if it did commit, it is not applied twice."""

    def __init__(self, database: Database, run_id: str, token: str) -> None:
        self._database, self.run_id, self.token = database, run_id, token
        self._writes = 0

    def save(self, turn: "Turn", released_usd: float) -> None:
        self._write(turn.to_json(), -released_usd)

    def hold(self, usd: float) -> None:
        self._write(None, usd)

    def renew(self, live: "list[LiveTurn] | None" = None) -> bool:
        shown = None if live is None else json.dumps([turn.to_dict() for turn in live])
        return self._extend(self._database, shown)

    def finish(self, result: "Result") -> None:
        text = result.to_json()
        with self._database.transaction() as session:
            self._extend(session)
            session.execute(
                "UPDATE runs SET outcome = NULL WHERE id = ? AND outcome IS NOT NULL AND conclusion <> ?",
                [self.run_id, result.conclusion],
            )
            session.execute(
                "UPDATE runs SET status = ?, conclusion = ?, confidence = ?, cost_usd = ? WHERE id = ?",
                [result.status, result.conclusion, result.confidence, result.usage.cost_usd, self.run_id],
            )
            session.execute("INSERT INTO results (run_id, result) VALUES (?, ?)", [self.run_id, text])
            listings.set_result(session, self.run_id, result)
            session.execute("DELETE FROM leases WHERE run_id = ?", [self.run_id])

    def _write(self, turn: str | None, usd: float) -> None:
        name = f"{self.token}/{self._writes}/{usd}/{crc32((turn or '').encode())}"
        with self._database.transaction() as session:
            if session.execute(
                f"UPDATE leases SET expires_at = {self._database.now} + ?, last_write = ? "
                "WHERE run_id = ? AND token = ? AND last_write <> ? RETURNING 1",
                [LEASE_SECONDS, name, self.run_id, self.token, name],
            ):
                if turn:
                    session.execute("INSERT INTO turns (run_id, turn) VALUES (?, ?)", [self.run_id, turn])
                if usd:
                    session.execute(
                        "UPDATE runs SET held_usd = held_usd + ? WHERE id = ?", [usd, self.run_id]
                    )
            else:
                self._extend(session)  # Either the lease is lost, or this write is stored already.
        self._writes += 1

    def _extend(self, session: Session, live: str | None = None) -> bool:
        rows = session.execute(
            f"UPDATE leases SET expires_at = {self._database.now} + ?, live = COALESCE(?, live) "
            "WHERE run_id = ? AND token = ? RETURNING cancel",
            [LEASE_SECONDS, live, self.run_id, self.token],
        )
        if not rows:
            raise LeaseLost(f"Another process took over or deleted run {self.run_id}. See `moot list`.")
        return bool(rows[0][0])
