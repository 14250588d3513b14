"""One connection to Chrome's DevTools protocol. It attaches only to tabs that it made.

Written by hand because Playwright and its like attach to every tab of the browser, which may be the
user's everyday one, and bring a large driver for the few commands that are needed.
"""

import asyncio
import json
import logging
from contextlib import suppress
from itertools import count
from typing import Any

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, WebSocketException

from moot.records.errors import Code, SeatError

CALL_TIMEOUT = 45
CLOSE_TIMEOUT = 3


class NoConnection(Exception):
    """Nothing there accepted a DevTools connection. The message is the reason, without the address."""


class CommandError(Exception):
    """Chrome answered a command with an error, as it does while a page is being replaced."""


class TabLost(SeatError):
    def __init__(self, what: str) -> None:
        cure = "Leave Chrome and moot's tabs open during a run; `moot resume` carries on."
        super().__init__(Code.UNAVAILABLE, f"{what}. {cure}")


class Connection:
    def __init__(self, socket: ClientConnection) -> None:
        self._socket = socket
        self._ids = count(1)
        self._waiting: dict[int, tuple[str | None, asyncio.Future[Any]]] = {}
        self._lost: dict[str | None, str] = {}
        self._made: list[asyncio.Task[Any]] = []
        self._reader = asyncio.create_task(self._read())

    @staticmethod
    async def open(url: str, timeout: float) -> "Connection":
        # At debug level the library logs every frame, and frames hold the conversation.
        silent = logging.Logger("moot.cdp", logging.CRITICAL + 1)
        try:
            socket = await connect(
                url,
                proxy=None,
                logger=silent,
                max_size=None,
                compression=None,
                ping_interval=None,
                open_timeout=timeout,
                close_timeout=1,
            )
        except TimeoutError:
            raise NoConnection(f"no answer in {timeout:g} s") from None
        except OSError:
            raise NoConnection("nothing is listening") from None
        except WebSocketException:
            raise NoConnection("the connection was turned down") from None
        return Connection(socket)

    @property
    def closed(self) -> bool:
        return self._reader.done()

    async def call(self, method: str, session: str | None = None, **params: Any) -> Any:
        if what := self._lost.get(None) or self._lost.get(session):
            raise TabLost(what)
        number = next(self._ids)
        message = {"id": number, "method": method, "params": params}
        future = asyncio.get_running_loop().create_future()
        self._waiting[number] = session, future
        try:
            async with asyncio.timeout(CALL_TIMEOUT):
                await self._socket.send(json.dumps(message | ({"sessionId": session} if session else {})))
                answer = await future
        except ConnectionClosed:
            raise TabLost("Chrome was closed") from None
        except TimeoutError:
            raise TabLost(f"moot's tab did not respond for {CALL_TIMEOUT} s") from None
        finally:
            del self._waiting[number]
        if "lost" in answer:
            raise TabLost(answer["lost"])
        if "error" in answer:
            raise CommandError(answer["error"].get("message", ""))
        return answer["result"]

    async def new_target(self) -> str:
        # Shielded and remembered, so that a cancel at this moment leaves no stray tab behind.
        task = asyncio.create_task(self.call("Target.createTarget", url="about:blank", background=True))
        self._made.append(task)
        return str((await asyncio.shield(task))["targetId"])

    async def quietly(self, method: str, **params: Any) -> None:
        """For tidying up, where the tab or Chrome may be gone already."""
        with suppress(TabLost, CommandError, TimeoutError):
            async with asyncio.timeout(CLOSE_TIMEOUT):
                await self.call(method, **params)

    async def aclose(self) -> None:
        """Close moot's tabs and hang up."""
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(CLOSE_TIMEOUT):
                    for made in await asyncio.gather(*self._made, return_exceptions=True):
                        if isinstance(made, dict):
                            await self.quietly("Target.closeTarget", targetId=made["targetId"])
        finally:
            await self._socket.close()
            await self._reader

    async def _read(self) -> None:
        try:
            with suppress(ConnectionClosed):
                async for frame in self._socket:
                    self._receive(json.loads(frame))
        finally:
            self._lose(None, "Chrome was closed")

    def _receive(self, message: dict[str, Any]) -> None:
        if message.get("id") in self._waiting:
            _, future = self._waiting[message["id"]]
            if not future.done():
                future.set_result(message)
        elif message.get("method") == "Target.detachedFromTarget":
            self._lose(message["params"]["sessionId"], "moot's tab was closed")
        elif message.get("method") == "Inspector.targetCrashed":
            self._lose(message["sessionId"], "moot's tab crashed")

    def _lose(self, session: str | None, what: str) -> None:
        self._lost[session] = what
        for owner, future in self._waiting.values():
            if session in (None, owner) and not future.done():
                future.set_result({"lost": what})
