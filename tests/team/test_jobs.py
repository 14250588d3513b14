"""A queued run's life in the store, with no worker."""

import asyncio
import os
import threading
import time

import pytest

from moot.api.history import cancel_run
from moot.api.host import Host
from moot.engine.throttle import Throttle
from moot.records.errors import LeaseLost, UsageError
from moot.settings import Settings
from moot.store.jobs import Jobs
from moot.team import worker, worker_lease
from tests.support.stored import brief, expire_leases, result, turn


@pytest.fixture
def jobs(runs):
    jobs = Jobs(runs.database)
    jobs.submit(brief(), [], resumed=False)
    return jobs


def fetch(jobs):
    """As Procrastinate gives out the next job."""
    sql = "SELECT args ->> 'run_id', id FROM procrastinate_fetch_job_v2(NULL, NULL)"
    return jobs.database.execute(sql)[0]


def test_a_waiting_run_is_running_until_it_is_cancelled(runs, jobs):
    assert (runs.summary("aa01").status, jobs.stranded()) == ("running", set())
    with pytest.raises(UsageError, match="still running"):
        jobs.submit(brief(), [], resumed=True)

    cancel_run(runs, "aa01")
    assert runs.result("aa01").status == runs.summary("aa01").status == "cancelled"

    jobs.submit(brief(), [], resumed=True)
    assert jobs.claim(*fetch(jobs)) is None
    assert not jobs.claim(*fetch(jobs)).cancelled


def test_a_rescued_run_goes_first_and_its_old_worker_can_do_nothing_to_it(runs, jobs):
    job = fetch(jobs)
    old = jobs.claim(*job).lease
    jobs.submit(brief("bb02"), [], resumed=False)
    assert jobs.stranded() == set() and not jobs.rescue(*job)
    cancel_run(runs, "aa01")

    expire_leases(jobs.database)
    assert (runs.summary("aa01").status, jobs.stranded()) == ("running", {job})
    assert jobs.rescue(*job) and not jobs.rescue(*job)
    new = jobs.claim(*fetch(jobs))
    assert (new.lease.run_id, new.losses, new.cancelled) == ("aa01", 1, True)

    with pytest.raises(LeaseLost):
        old.finish(result(brief(), conclusion="stale"))
    assert not jobs.hand_back(old, lost=True)
    assert jobs.claim(*job) is None
    new.lease.save(turn(), 0)
    jobs.forget_old_jobs()
    assert jobs.database.execute("SELECT count(*) FROM procrastinate_jobs") == [(2,)]


def test_a_run_whose_job_ended_without_a_stored_result_is_queued_again(jobs):
    job = fetch(jobs)
    jobs.claim(*job)
    jobs.database.execute("SELECT procrastinate_finish_job_v1(?, 'succeeded', true)", [job[1]])
    expire_leases(jobs.database)
    assert jobs.stranded() == {job} and jobs.rescue(*job)
    assert jobs.claim(*fetch(jobs))


async def test_a_worker_that_cannot_be_sure_of_its_claim_checks_before_it_calls(jobs, monkeypatch):
    job = fetch(jobs)
    held = worker_lease.WorkerLease(jobs.claim(*job).lease, Throttle(1), threading.Event())
    expire_leases(jobs.database)
    jobs.rescue(*job)
    monkeypatch.setattr(worker_lease, "SURE_SECONDS", 0)
    with pytest.raises(LeaseLost):
        async with held.slot("openai"):
            pytest.fail("the call was let through")


async def test_a_result_and_its_caller_wait_for_the_database_to_come_back(postgres, jobs):
    held = worker_lease.WorkerLease(jobs.claim(*fetch(jobs)).lease, Throttle(1), threading.Event())
    host = Host(Settings.load())
    postgres.stop()
    try:
        waiting = asyncio.create_task(host.wait("aa01", 60))
        finishing = asyncio.create_task(asyncio.to_thread(held.finish, result(brief())))
        await asyncio.sleep(0.2)
    finally:
        postgres.start()
    await finishing
    assert (await waiting).status == "consensus"


@pytest.mark.skipif(os.name == "nt", reason="workers need SIGCONT")
async def test_a_worker_notices_that_its_machine_was_asleep(monkeypatch):
    woken, now = asyncio.Event(), time.time
    with worker._on_waking(woken.set):
        monkeypatch.setattr(time, "time", lambda: now() + 3600)  # The monotonic clock stands still in sleep.
        await asyncio.wait_for(woken.wait(), 10)
