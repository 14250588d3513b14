"""A lock for turns that share the processor."""

import asyncio
import threading
from collections.abc import AsyncIterator
from concurrent.futures import Future
from contextlib import asynccontextmanager


class FifoLock:
    """A first-come lock which, unlike asyncio's, serves any number of event loops."""

    def __init__(self) -> None:
        self._guard = threading.Lock()
        self._last: Future[None] = Future()
        self._last.set_result(None)

    @asynccontextmanager
    async def hold(self) -> AsyncIterator[None]:
        mine: Future[None] = Future()
        mine.set_running_or_notify_cancel()  # So that a cancelled follower cannot cancel it.
        with self._guard:
            ahead, self._last = self._last, mine
        try:
            await asyncio.wrap_future(ahead)
            yield
        finally:
            ahead.add_done_callback(lambda _: mine.set_result(None))
