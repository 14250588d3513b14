"""How many of one seat's turns are under way at once, where it is given one for each part of a subject."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from moot.engine.ports import Traits
from moot.records.errors import Code

AT_ONCE = 32
PROGRAMS_AT_ONCE = 4
"""Each call of an agent CLI is a process, and counts against a subscription."""
STALLS_IN_A_ROW = 3

_OF_THE_SEAT = (
    Code.AUTH_REQUIRED,
    Code.NO_CREDIT,
    Code.MODEL_NOT_FOUND,
    Code.UNAVAILABLE,
    Code.PAGE_CHANGED,
    Code.BOT_CHECK,
)
"""Faults that every other part would meet too."""
_STALLS = (Code.TIMEOUT, Code.RATE_LIMITED, Code.UNREACHABLE)


def turns_at_once(traits: Traits) -> int:
    if traits.chats or traits.embedded:
        return 1
    return AT_ONCE if traits.metered else PROGRAMS_AT_ONCE


class Lanes:
    """A turn's clock starts once it has a lane.

    A rate limit closes that turn's lane and the idle ones, and each answer opens one again.
    """

    def __init__(self, traits: Traits) -> None:
        self._most = self._open = turns_at_once(traits)
        self._free = asyncio.Semaphore(self._most)
        self._stalls = 0

    @asynccontextmanager
    async def one(self) -> AsyncIterator[None]:
        async with self._free:
            yield

    async def give_way(self, seconds: float) -> bool:
        """For a turn that has a lane and was rate limited: it waits, and then queues for another.

        Returns whether it gave way to other turns, which may have caused the limit.
        """
        while not self._free.locked():
            await self._free.acquire()
            self._open -= 1
        if self._open == 1:
            await asyncio.sleep(seconds)
            return False
        self._open -= 1
        try:
            await asyncio.sleep(seconds)
            await self._free.acquire()
        except asyncio.CancelledError:
            self._open += 1  # The turn now frees the lane that it had closed.
            raise
        return True

    def answered(self) -> None:
        self._stalls = 0
        if self._open < self._most:
            self._open += 1
            self._free.release()

    def failed(self, code: Code) -> bool:
        """Returns whether the seat is lost. One part's failure leaves it its other parts."""
        self._stalls += code in _STALLS
        return code in _OF_THE_SEAT or (code in _STALLS and self._stalls >= STALLS_IN_A_ROW)
