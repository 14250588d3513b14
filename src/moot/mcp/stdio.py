"""MCP over stdin and stdout."""

import asyncio
import os
import sys
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import IO, TYPE_CHECKING

import anyio
from mcp.server.stdio import stdio_server

from moot.mcp.server import build_server
from moot.support.background import in_background

if TYPE_CHECKING:
    from moot.mcp.tools import Tools


async def serve_stdio(models: Sequence[str]) -> None:
    """Until stdin ends or this is cancelled. Either way, unfinished runs are left `interrupted`."""
    tools = _LazyTools(models)
    serving = asyncio.create_task(_serve(tools))
    try:
        await asyncio.shield(serving)
    finally:
        await tools.aclose()  # Before the open calls are dropped, which would mark their runs cancelled.
        serving.cancel()
        await asyncio.wait([serving])


async def _serve(tools: "_LazyTools") -> None:
    server = build_server(tools.open, local=True)
    incoming, outgoing = _take_standard_streams()
    try:
        async with stdio_server(_Requests(incoming, tools.aclose), anyio.wrap_file(outgoing)) as streams:
            await server.run(streams[0], streams[1], server.create_initialization_options())
    except* (OSError, anyio.BrokenResourceError):
        pass  # The client went away while it was being written to.
    finally:
        with suppress(OSError):
            outgoing.close()


class _LazyTools:
    """The engine, the config and the store wait for the first call, so that the handshake does not.

    A bad config is thus a tool error, which the user gets to see, and it is read again at the next call.
    """

    def __init__(self, models: Sequence[str]) -> None:
        self._models = models
        self._tools: Tools | None = None
        self._opening = asyncio.Lock()

    async def open(self) -> "Tools":
        async with self._opening:
            self._tools = self._tools or await in_background(self._load)
            return self._tools

    async def aclose(self) -> None:
        if self._tools:
            await self._tools.host.aclose()

    def _load(self) -> "Tools":
        from moot.api.host import Host
        from moot.mcp.tools import Tools
        from moot.settings import Settings

        return Tools(Host(Settings.load(), self._models), local=True)


class _Requests(anyio.AsyncFile[str]):
    """Read on a thread that nothing waits for, so that a signal ends a server whose stdin is still open."""

    def __init__(self, file: IO[str], at_end: Callable[[], Awaitable[None]]) -> None:
        super().__init__(file)
        self._at_end = at_end

    async def readline(self) -> str:
        line = await in_background(self.wrapped.readline)
        if not line:
            await self._at_end()
        return line


def _take_standard_streams() -> tuple[IO[str], IO[str]]:
    """Private copies for the protocol. Whatever else reads stdin gets nothing, and prints go to stderr.

    The SDK does this too, but undoes it on the way out, just before C and Python flush what they buffered.
    """
    incoming = os.fdopen(os.dup(0), encoding="utf-8-sig", errors="replace")
    outgoing = os.fdopen(os.dup(1), "w", encoding="utf-8", newline="\n")
    nothing = os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)
    os.close(nothing)
    os.dup2(2, 1)
    if sys.platform == "win32":
        from mcp.os.win32.utilities import rebind_std_handle_to_fd

        rebind_std_handle_to_fd(0)
        rebind_std_handle_to_fd(1)
    return incoming, outgoing
