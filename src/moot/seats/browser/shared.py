"""One browser connection for all the web seats of a run."""

import asyncio
from contextlib import AsyncExitStack
from weakref import WeakValueDictionary

from moot.records.errors import SeatError
from moot.seats.browser import routes
from moot.seats.browser.cdp import Connection
from moot.seats.browser.locks import ShowNotice
from moot.settings import Settings


class SharedBrowser:
    """Taken when the first seat needs it, and given back when the last one leaves."""

    def __init__(self, settings: Settings) -> None:
        self.description = ""
        self._settings = settings
        self._users: set[object] = set()
        self._changing = asyncio.Lock()
        self._stack = AsyncExitStack()
        self._connection: Connection | None = None
        self._failure: SeatError | None = None

    async def join(self, user: object, tell: ShowNotice) -> Connection:
        self._users.add(user)
        async with self._changing:
            # Kept, so that a second seat does not put the user through the same wait or question.
            if self._failure:
                raise SeatError(self._failure.code, str(self._failure))
            if self._connection is None or self._connection.closed:
                await self._stack.aclose()
                async with AsyncExitStack() as stack:
                    try:
                        self._connection, self.description = await routes.connect(self._settings, stack, tell)
                    except SeatError as error:
                        self._failure = error
                        raise
                    self._stack = stack.pop_all()
            return self._connection

    async def leave(self, user: object) -> None:
        self._users.discard(user)
        if not self._users:
            async with self._changing:
                self._connection = self._failure = None
                await self._stack.aclose()


# A run has one Settings object. Each entry keeps its Settings alive, so the id cannot be reused.
_by_run: WeakValueDictionary[int, SharedBrowser] = WeakValueDictionary()


def browser_of_run(settings: Settings) -> SharedBrowser:
    return _by_run.setdefault(id(settings), SharedBrowser(settings))
