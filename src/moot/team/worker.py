"""Procrastinate's worker, a sweep for the runs of lost workers, and a watch for having been frozen."""

import asyncio
import logging
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import combinations

from procrastinate import App, JobContext
from procrastinate.exceptions import ConnectorException

from moot.engine.throttle import Throttle
from moot.records.errors import StoreError, UsageError
from moot.seats.catalog import open_seat
from moot.settings import Settings
from moot.store import open_database
from moot.store.jobs import TASK, Jobs, queue_for
from moot.store.leases import LEASE_SECONDS
from moot.team.connector import PatientConnector
from moot.team.driver import Driver

SWEEP_SECONDS = 2.0
MOST_OFFERS = 8
FORGET_WORKER_SECONDS = 30 * 86_400
"""Procrastinate gives no job to a worker that it has forgotten, so one that slept must still be known."""


async def work(
    settings: Settings, offers: Sequence[str], concurrency: int, calls: int, tell: Callable[[str], None]
) -> None:
    """Until it is cancelled; then its runs go back to the queue. `calls` is the limit for each provider."""
    offered = _checked(offers, settings)
    jobs = Jobs(open_database(settings))
    driver = Driver(settings, jobs, offered, Throttle(calls), tell)
    # In an outage each run can have a thread waiting to write, and others waiting to call.
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(10 * concurrency + 8))
    logging.getLogger("psycopg").setLevel(logging.ERROR)  # The sweep tells of an outage, once.
    app = App(connector=PatientConnector(jobs.database.address, driver.stopping))

    @app.task(name=TASK, pass_context=True)
    async def drive(context: JobContext, run_id: str) -> None:
        assert context.job.id
        await driver.take(run_id, context.job.id)

    async with app.open_async():
        fetching = asyncio.create_task(
            app.run_worker_async(
                queues=[
                    queue_for(needs) for n in range(len(offered) + 1) for needs in combinations(offered, n)
                ],
                concurrency=concurrency,
                fetch_job_polling_interval=2,
                delete_jobs="always",
                install_signal_handlers=False,
                stalled_worker_timeout=FORGET_WORKER_SECONDS,
            )
        )
        sweeping = asyncio.create_task(_sweep(jobs, tell))
        seats = ", ".join(["API and embedded seats", *sorted(offered)])
        tell(f"Working for {jobs.database.location}: up to {concurrency} runs at once, with {seats}.")
        try:
            with _on_waking(driver.let_go):
                await asyncio.wait([fetching, sweeping], return_when=asyncio.FIRST_COMPLETED)
        finally:
            driver.stopping.set()
            fetching.cancel()
            sweeping.cancel()
            driver.let_go()
            endings = await asyncio.gather(fetching, sweeping, return_exceptions=True)
    error = next((each for each in endings if isinstance(each, Exception)), None)
    cause = error.__cause__ if isinstance(error, ConnectorException) else error
    raise StoreError(f"The queue stopped this worker: {cause or 'see above'}. Start it again.")


def _checked(offers: Sequence[str], settings: Settings) -> set[str]:
    offered = set()
    for spec in offers:
        traits = open_seat(spec, settings).traits
        if traits.metered:
            raise UsageError(
                f"--offer is for cli: and web: seats. Every worker takes {spec}, so leave it out."
            )
        offered.add(traits.provider)
    if len(offered) > MOST_OFFERS:
        raise UsageError(f"A worker offers up to {MOST_OFFERS} seats. Share them among several workers.")
    return offered


async def _sweep(jobs: Jobs, tell: Callable[[str], None]) -> None:
    """A run is rescued at its second sighting: its worker may be about to claim it, or to reconnect."""
    suspects: set[tuple[str, int]] = set()
    failing = False
    while True:
        try:
            stranded = await asyncio.to_thread(jobs.stranded)
            for run_id, job_id in sorted(stranded & suspects):
                if await asyncio.to_thread(jobs.rescue, run_id, job_id):
                    tell(f"{run_id} lost its worker, and is first in the queue")
            await asyncio.to_thread(jobs.forget_old_jobs)
        except StoreError as error:
            if not failing:
                tell(f"{error} Waiting for it.")
            suspects, failing = set(), True
        else:
            if failing:
                tell("The store is back.")
            suspects, failing = stranded, False
        await asyncio.sleep(SWEEP_SECONDS)


@contextmanager
def _on_waking(action: Callable[[], None]) -> Iterator[None]:
    """Calls `action` when the process has stood still for as long as a lease lasts."""
    seen = time.time()  # The monotonic clock stands still too while the machine sleeps.

    def look(*_: object) -> None:
        nonlocal seen
        slept, seen = time.time() - seen, time.time()
        if slept > LEASE_SECONDS:
            action()

    async def keep_looking() -> None:
        while True:
            await asyncio.sleep(0.5)
            look()

    timer = asyncio.create_task(keep_looking())
    # The handler runs before any task does. A paused machine sends no signal, and is left to the timer.
    previous = signal.signal(signal.SIGCONT, look)
    try:
        yield
    finally:
        timer.cancel()
        signal.signal(signal.SIGCONT, previous)
