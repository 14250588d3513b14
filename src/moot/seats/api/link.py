"""What the seats on one endpoint share: connections, the SDK's client and the server's dialect."""

import asyncio
import threading
from typing import TYPE_CHECKING

from moot.seats.api.dialect import Dialect
from moot.seats.api.endpoint import Endpoint

if TYPE_CHECKING:
    import httpx2

    from moot.seats.api.library import Caller

SEATS_PER_LINK = 32
"""A pool walks all of its connections twice for each request. With 600 in one, that doubled a call's cost."""

PASSES_TO_SEND = 2

_gates: dict[asyncio.AbstractEventLoop, asyncio.Lock] = {}
_links: set["Link"] = set()
# Two threads that import the same package at once can each see it half made.
_importing = threading.Lock()


class Link:
    def __init__(self, endpoint: Endpoint) -> None:
        limit_field = endpoint.vendor.limit_field if endpoint.vendor else "max_tokens"
        self.dialect = Dialect(wire=endpoint.wire, limit_field=limit_field)
        self._endpoint = endpoint
        self._loop = asyncio.get_running_loop()
        self._holders = 0
        self._opening = asyncio.Lock()
        self._opened: tuple[httpx2.AsyncClient, Caller] | None = None

    @staticmethod
    def hold(endpoint: Endpoint) -> "Link":
        _links.difference_update([link for link in list(_links) if link._loop.is_closed()])
        for loop in [loop for loop in list(_gates) if loop.is_closed()]:
            _gates.pop(loop, None)
        fitting = (link for link in list(_links) if link.usable and link._endpoint == endpoint)
        link = next((link for link in fitting if link._holders < SEATS_PER_LINK), None) or Link(endpoint)
        link._holders += 1
        _links.add(link)
        return link

    @property
    def usable(self) -> bool:
        """Connections belong to the event loop that opened them."""
        return self._loop is asyncio.get_running_loop()

    async def caller(self) -> "Caller":
        async with self._opening:
            self._opened = self._opened or await asyncio.to_thread(self._open)
        return self._opened[1]

    async def take_turns(self) -> None:
        """Let calls leave one at a time.

        Hundreds that start together would advance in lockstep, and each would wait for all the others'
        CPU time at every step. Once staggered, that time hides behind the server's latency.
        """
        async with _gates.setdefault(self._loop, asyncio.Lock()):
            for _ in range(PASSES_TO_SEND):
                await asyncio.sleep(0)

    def _open(self) -> tuple["httpx2.AsyncClient", "Caller"]:
        with _importing:
            from moot.seats.api.http import open_client
            from moot.seats.api.library import Caller

            http = open_client(self._endpoint)
            return http, Caller(self._endpoint, http)

    async def release(self) -> None:
        self._holders -= 1
        if not self._holders:
            _links.discard(self)
            if self._opened and self.usable:
                await self._opened[0].aclose()
