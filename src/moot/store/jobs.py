"""Runs that are handed to workers. Procrastinate's job carries only the id; the lease says whose run it is.

A job is never given out twice. A run that changes hands gets a new one, and only its newest job can claim
it, so nothing that a woken worker does with an old job matters.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256

from procrastinate import SyncPsycopgConnector
from procrastinate.exceptions import ConnectorException
from procrastinate.jobs import Job
from procrastinate.manager import JobManager

from moot.records.brief import Brief
from moot.store.database import Database
from moot.store.leases import LEASE_SECONDS, QUEUE, RunLease, new_token
from moot.store.postgres import PostgresDatabase, PostgresSession
from moot.store.runs import Runs

TASK = "moot.run"
# Priorities: a run that was begun, then one that a person is waiting for, then a batch's.
_BEGUN, _SINGLE, _IN_BATCH = 2, 1, 0


def queue_for(needs: Iterable[str]) -> str:
    """One queue for each set of seats that not every worker has. A digest, since a name must be short."""
    names = "+".join(sorted(set(needs)))
    return f"moot-{sha256(names.encode()).hexdigest()[:16]}" if names else "moot"


@dataclass(frozen=True)
class Claim:
    lease: RunLease
    cancelled: bool
    losses: int


class Jobs:
    def __init__(self, database: Database) -> None:
        assert isinstance(database, PostgresDatabase), "need_team_store comes first"
        self.database = database
        self._manager = JobManager(SyncPsycopgConnector())

    def submit(self, brief: Brief, needs: Iterable[str], *, resumed: bool, batch: str | None = None) -> None:
        """The run and its job are stored together or not at all."""
        runs, queue = Runs(self.database), queue_for(needs)
        with self.database.transaction() as session:
            if resumed:
                runs.reset(session, brief)
                session.execute("DELETE FROM leases WHERE run_id = ?", [brief.id])
            else:
                runs.insert(session, brief, batch)
            job_id = self._defer(session, brief.id, queue, _IN_BATCH if batch else _SINGLE)
            session.execute(
                "INSERT INTO leases (run_id, token, process, expires_at, job_id, queue) "
                "VALUES (?, '', ?, 0, ?, ?)",
                [brief.id, QUEUE, job_id, queue],
            )

    def claim(self, run_id: str, job_id: int) -> Claim | None:
        """None if the run has ended, or has a newer job."""
        token = new_token()
        rows = self.database.execute(
            f"UPDATE leases SET token = ?, expires_at = {self.database.now} + ? "
            "WHERE run_id = ? AND job_id = ? RETURNING cancel, losses",
            [token, LEASE_SECONDS, run_id, job_id],
        )
        return Claim(RunLease(self.database, run_id, token), bool(rows[0][0]), rows[0][1]) if rows else None

    def hand_back(self, lease: RunLease, *, lost: bool) -> bool:
        """False if the run is no longer this lease's."""
        return self._requeue(lease.run_id, "token = ?", lease.token, lost=lost)

    def stranded(self) -> set[tuple[str, int]]:
        """The run and job of each run that neither awaits a worker nor has a live one."""
        rows = self.database.execute(
            "SELECT run_id, job_id FROM leases "
            f"WHERE job_id IS NOT NULL AND expires_at < {self.database.now} "
            "AND NOT EXISTS (SELECT 1 FROM procrastinate_jobs WHERE id = job_id AND status = 'todo')"
        )
        return {(run_id, job_id) for run_id, job_id in rows}

    def rescue(self, run_id: str, job_id: int) -> bool:
        """False if its worker came back, or another was quicker."""
        return self._requeue(run_id, f"job_id = ? AND expires_at < {self.database.now}", job_id, lost=True)

    def cancel_waiting_rows(self, run_id: str) -> None:
        """Those of this run's batch that no worker has. Each ends as `cancelled` when its job comes up."""
        self.database.execute(
            "UPDATE leases SET cancel = 1 WHERE token = '' AND cancel = 0 AND run_id IN "
            "(SELECT id FROM runs WHERE batch = (SELECT batch FROM runs WHERE id = ?))",
            [run_id],
        )

    def forget_old_jobs(self) -> None:
        """Workers delete the jobs that they end. These are those of workers that died."""
        self.database.execute(
            "DELETE FROM procrastinate_jobs j WHERE status <> 'todo' "
            "AND NOT EXISTS (SELECT 1 FROM leases WHERE job_id = j.id) "
            "AND NOT EXISTS (SELECT 1 FROM procrastinate_workers w "
            "WHERE w.id = j.worker_id AND last_heartbeat > now() - interval '1 minute')"
        )

    def unfinished_singles(self) -> int:
        """How many runs outside batches the workers have or are still to take."""
        sql = (
            "SELECT count(*) FROM leases JOIN runs ON id = run_id WHERE job_id IS NOT NULL AND batch IS NULL"
        )
        return int(self.database.execute(sql)[0][0])

    def _requeue(self, run_id: str, condition: str, value: object, *, lost: bool) -> bool:
        with self.database.transaction() as session:
            rows = session.execute(
                f"SELECT queue, token FROM leases WHERE run_id = ? AND {condition} FOR UPDATE",
                [run_id, value],
            )
            for queue, token in rows:
                session.execute(
                    "UPDATE leases SET token = '', expires_at = 0, live = '[]', job_id = ?, "
                    "losses = losses + ? WHERE run_id = ?",
                    [self._defer(session, run_id, queue, _BEGUN), int(lost and bool(token)), run_id],
                )
        return bool(rows)

    def _defer(self, session: PostgresSession, run_id: str, queue: str, priority: int) -> int | None:
        job = Job(
            queue=queue,
            task_name=TASK,
            task_kwargs={"run_id": run_id},
            priority=priority,
            lock=None,
            queueing_lock=None,
        )
        try:
            return self._manager.defer_job(job, connection=session.connection).id
        except ConnectorException as error:
            raise error.__cause__ or error from None  # The transaction explains psycopg's own errors.
