"""A worker's hold on one run: it waits out the database, and makes no call once the run may be another's."""

import asyncio
import threading
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any, TypeVar

from moot.engine.throttle import Throttle
from moot.records.events import LiveTurn
from moot.records.result import Result
from moot.records.turn import Turn
from moot.store.database import Outage
from moot.store.leases import LEASE_SECONDS, RunLease

T = TypeVar("T")

PATIENCE_SECONDS = 60.0
RETRY_SECONDS = 0.5
SURE_SECONDS = LEASE_SECONDS * 2 / 3
"""For this long after a renewal, nobody else can have been given the run."""


def patiently(stopping: threading.Event, action: Callable[[], T]) -> T:
    """Blocks, and tries again through an outage."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            return action()
        except Outage:
            if time.monotonic() > deadline or stopping.wait(RETRY_SECONDS):
                raise


class WorkerLease(Throttle):
    """The run's lease, and the throttle that each of its calls must pass, in front of the worker's own."""

    def __init__(self, lease: RunLease, shared: Throttle, stopping: threading.Event) -> None:
        self._lease, self._shared, self._stopping = lease, shared, stopping
        self._renewed_at = time.monotonic()
        self.calls: set[asyncio.Task[Any]] = set()
        self.stored: Result | None = None
        """Set once the run has its result in the store."""

    def save(self, turn: Turn, released_usd: float) -> None:
        patiently(self._stopping, lambda: self._lease.save(turn, released_usd))

    def hold(self, usd: float) -> None:
        patiently(self._stopping, lambda: self._lease.hold(usd))

    def renew(self, live: list[LiveTurn] | None = None) -> bool:
        asked_at = time.monotonic()
        cancel = self._lease.renew(live)
        self._renewed_at = asked_at
        return cancel

    def finish(self, result: Result) -> None:
        """An interrupted run is not over: it goes to the next worker."""
        if result.status != "interrupted":
            patiently(self._stopping, lambda: self._lease.finish(result))
            self.stored = result

    @asynccontextmanager
    async def slot(self, provider: str) -> AsyncIterator[None]:
        async with self._shared.slot(provider):
            while time.monotonic() - self._renewed_at > SURE_SECONDS:
                await asyncio.to_thread(patiently, self._stopping, self.renew)
            call = asyncio.current_task()
            assert call
            self.calls.add(call)
            try:
                yield
            finally:
                self.calls.discard(call)

    def back_off(self, provider: str, seconds: float, *, again: bool) -> bool:
        return self._shared.back_off(provider, seconds, again=again)
