"""What a worker does with one job: claim the run, drive it, and hand it back if it did not end."""

import asyncio
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from moot.api.history import result_so_far
from moot.api.launch import Launcher
from moot.api.panel import needs_of
from moot.engine.run import Run
from moot.engine.throttle import Throttle
from moot.records.errors import Code, Fault, StoreError, UsageError
from moot.settings import Settings
from moot.store.jobs import Claim, Jobs
from moot.store.runs import Runs
from moot.team.faults import lasting_fault
from moot.team.worker_lease import WorkerLease, patiently

T = TypeVar("T")

MOST_LOSSES = 5
"""A run that has outlived this many workers is probably what ends them."""


class Driver:
    def __init__(
        self,
        settings: Settings,
        jobs: Jobs,
        offers: set[str],
        throttle: Throttle,
        tell: Callable[[str], None],
    ) -> None:
        self._settings, self._jobs, self._runs = settings, jobs, Runs(jobs.database)
        self._offers, self._throttle, self._tell = offers, throttle, tell
        self._driving: dict[WorkerLease, asyncio.Task[Any]] = {}
        self.stopping = threading.Event()

    async def take(self, run_id: str, job_id: int) -> None:
        """Whatever cannot be written here is put right by a sweep, once the claim has expired."""
        with suppress(StoreError):
            if claim := await self._blocking(partial(self._jobs.claim, run_id, job_id)):
                await self._drive_or_hand_back(claim)

    def let_go(self) -> None:
        """Ends every call and run now. Each run goes back to the queue, unless another worker has it."""
        for lease, driving in list(self._driving.items()):
            # The calls too: one could be sent in the turns of the loop that the run takes to reach it.
            for task in (driving, *lease.calls):
                task.cancel()

    async def _drive_or_hand_back(self, claim: Claim) -> None:
        run_id, lease = claim.lease.run_id, WorkerLease(claim.lease, self._throttle, self.stopping)
        driving = self._driving[lease] = asyncio.create_task(self._drive(claim, lease))
        if self.stopping.is_set():
            driving.cancel()
        await asyncio.wait([driving])
        del self._driving[lease]
        error = None if driving.cancelled() else driving.exception()
        if lease.stored:
            self._tell(f"{run_id} {lease.stored.status}")
            if fault := lasting_fault(lease.stored):
                self._tell(f"{run_id}: {fault}")
                await self._blocking(partial(self._jobs.cancel_waiting_rows, run_id))
            return
        if isinstance(error, StoreError):
            self._tell(f"{run_id} stopped: {error}")
        elif error:  # Its text could hold a key.
            self._tell(f"{run_id} raised {type(error).__name__}, which is a bug in moot. Please report it.")
        if await self._blocking(partial(self._jobs.hand_back, claim.lease, lost=error is not None)):
            self._tell(f"{run_id} handed back")

    async def _drive(self, claim: Claim, lease: WorkerLease) -> None:
        run_id = claim.lease.run_id
        if claim.cancelled:
            await self._blocking(lambda: lease.finish(result_so_far(self._runs, run_id, "cancelled")))
        elif claim.losses >= MOST_LOSSES:
            message = (
                f"{MOST_LOSSES} workers were lost while they drove this run. See their logs, then resume."
            )
            await self._blocking(partial(self._fail, run_id, lease, Code.INTERNAL, message))
        else:
            try:
                run = await self._open(run_id, lease)
            except UsageError as error:
                message = f"The worker on {socket.gethostname()} cannot drive this run. {error}"
                await self._blocking(partial(self._fail, run_id, lease, Code.UNAVAILABLE, message))
            else:
                await run.drive()

    async def _open(self, run_id: str, lease: WorkerLease) -> Run:
        runs = self._runs
        brief, earlier, charged = await self._blocking(
            lambda: (runs.brief(run_id), runs.turns(run_id), runs.charged_usd(run_id))
        )
        settings = await asyncio.to_thread(self._settings.reloaded)
        # With a listener the run publishes its turns often enough for the live page.
        launcher = Launcher(lambda event: None, settings=settings, throttle=lease)
        if lacking := needs_of(brief, settings) - self._offers:
            raise UsageError(
                f"Its config makes a seat {', '.join(sorted(lacking))}, which it does not offer. "
                "Give every machine the same [seats]."
            )
        self._tell(f"{run_id} {'continues' if earlier else 'started'}")
        return launcher.build_run(brief)(lease, earlier, charged)

    def _fail(self, run_id: str, lease: WorkerLease, code: Code, message: str) -> None:
        result = result_so_far(self._runs, run_id, "interrupted")
        fault = Fault(code=code, message=message)
        providers = {name: replace(each, error=fault) for name, each in result.providers.items()}
        lease.finish(replace(result, status="failed", stop_reason=message, providers=providers))

    async def _blocking(self, action: Callable[[], T]) -> T:
        return await asyncio.to_thread(patiently, self.stopping, action)
