"""The routes."""

from starlette.applications import Starlette
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from moot.api.host import Host
from moot.web.guard import MCP_PATH


def build_app(host: Host, mcp: ASGIApp) -> ASGIApp:
    pages = Starlette(routes=list[Route]())
    pages.state.host = host

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        await (mcp if scope["path"] == MCP_PATH else pages)(scope, receive, send)

    return app
