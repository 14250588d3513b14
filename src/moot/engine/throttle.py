"""Lets many runs share each provider's rate limit."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

SLOTS_AN_ANSWER_OPENS = 0.25


@dataclass
class _Provider:
    slots: float
    """How many calls it is sent at once."""
    busy: int = 0
    closed_until: float = 0.0
    line: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Held by the call that is next, so that calls go in the order in which they came."""
    call_ended: asyncio.Event = field(default_factory=asyncio.Event)


class Throttle:
    """At most so many calls to a provider at once; when one is rate limited, all of them hold off."""

    def __init__(self, calls_per_provider: int) -> None:
        self._most = calls_per_provider
        self._providers: dict[str, _Provider] = defaultdict(lambda: _Provider(calls_per_provider))

    @asynccontextmanager
    async def slot(self, provider: str) -> AsyncIterator[None]:
        state = self._providers[provider]
        async with state.line:
            while (wait := state.closed_until - time.monotonic()) > 0 or state.busy >= int(state.slots):
                state.call_ended.clear()
                await (asyncio.sleep(wait) if wait > 0 else state.call_ended.wait())
            state.busy += 1
        try:
            yield
            state.slots = min(self._most, state.slots + SLOTS_AN_ANSWER_OPENS)
        finally:
            state.busy -= 1
            state.call_ended.set()

    def back_off(self, provider: str, seconds: float, *, again: bool) -> bool:
        """For a call that was rate limited. If that happens to it `again`, the provider may take only a few
        calls at once, so it gets no more than it has now. Returns whether that is fewer than before.
        """
        state = self._providers[provider]
        state.closed_until = max(state.closed_until, time.monotonic() + seconds)
        if crowded := again and 0 < state.busy < int(state.slots):
            state.slots = state.busy
        return crowded
