"""Lets many runs share each provider's rate limit."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class Throttle:
    """At most so many calls to a provider at once; when one is rate limited, all of them hold off."""

    def __init__(self, calls_per_provider: int) -> None:
        self._slots: dict[str, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(calls_per_provider))
        self._closed_until: dict[str, float] = defaultdict(float)

    @asynccontextmanager
    async def slot(self, provider: str) -> AsyncIterator[None]:
        async with self._slots[provider]:
            while (wait := self._closed_until[provider] - time.monotonic()) > 0:
                await asyncio.sleep(wait)
            yield

    def back_off(self, provider: str, seconds: float) -> None:
        self._closed_until[provider] = max(self._closed_until[provider], time.monotonic() + seconds)
