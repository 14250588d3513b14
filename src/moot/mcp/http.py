"""MCP over HTTP. The app that mounts it checks the token, Host and Origin."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from starlette.types import ASGIApp

from moot.api.host import Host
from moot.mcp.server import build_server
from moot.mcp.tools import Tools

MOST_SESSIONS = 1000


@asynccontextmanager
async def mcp_endpoint(host: Host) -> AsyncIterator[ASGIApp]:
    """An app for `Route("/mcp", app)`. Leaving it interrupts the host's runs, which stay resumable."""
    tools = Tools(host, local=False)

    async def open_tools() -> Tools:
        return tools

    # With sessions and event streams: the other modes lose older clients' cancellations, or progress.
    sessions = StreamableHTTPSessionManager(build_server(open_tools, local=False), max_sessions=MOST_SESSIONS)
    async with sessions.run():
        try:
            yield StreamableHTTPASGIApp(sessions)
        finally:
            await host.aclose()  # Before the open calls are dropped, which would mark their runs cancelled.
