"""Listens, serves, and stops promptly."""

import asyncio
import errno
import re
import secrets
import socket
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from urllib.parse import quote

import uvicorn
from starlette.types import ASGIApp

from moot.api.host import Host
from moot.api.panel import panel_specs
from moot.mcp.http import mcp_endpoint
from moot.records.errors import UsageError
from moot.seats.catalog import describe, open_seat
from moot.settings import Settings
from moot.web.app import build_app
from moot.web.guard import MCP_PATH, Guard, host_name

LAST_WORDS_SECONDS = 0.4
_EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


@dataclass(frozen=True)
class Listening:
    page: str
    """With the token."""
    mcp: str
    loopback: bool


async def serve(
    settings: Settings, models: Sequence[str], address: str, port: int, on_ready: Callable[[Listening], None]
) -> None:
    """Serves until it is cancelled, which leaves the runs that it was driving resumable."""
    token = _token(settings)
    _check_settings(settings, models)
    with _listen(address, port) as listener:
        # asyncio sets this only on sockets of its own making. Without it every answer waits 40 ms.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        bound, port = listener.getsockname()[:2]
        name = _EVERY_ADDRESS.get(bound, address)
        root = f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"
        listening = Listening(
            page=f"{root}/?token={quote(token, safe='')}",
            mcp=root + MCP_PATH,
            loopback=bound.startswith("127.") or bound == "::1",
        )
        host = Host(settings, models)
        async with mcp_endpoint(host) as mcp:
            hosts = [name, *settings.config.server.allow_hosts]
            server = _uvicorn(Guard(build_app(host, mcp), token=token, hosts=hosts, port=port))
            await server.startup([listener])
            try:
                on_ready(listening)
                await server.main_loop()
            finally:
                await _stop(server, host)


def _uvicorn(app: ASGIApp) -> uvicorn.Server:
    """Made ready by hand, since `Server.serve` would take the signals over."""
    config = uvicorn.Config(
        app,
        http="h11",
        ws="none",
        lifespan="off",
        log_config=None,
        log_level="error",
        access_log=False,  # It would record the token.
        server_header=False,
        proxy_headers=False,
        timeout_graceful_shutdown=2,
    )
    config.load()
    server = uvicorn.Server(config)
    server.lifespan = config.lifespan_class(config)
    return server


async def _stop(server: uvicorn.Server, host: Host) -> None:
    for each in server.servers:
        each.close()
    await host.aclose()  # First, or an MCP caller's closed connection would cancel its run.
    if requests := server.server_state.tasks:
        await asyncio.wait(requests, timeout=LAST_WORDS_SECONDS)
    for connection in list(server.server_state.connections):
        connection.transport.abort()  # An event stream never ends by itself.
    await server.shutdown()
    await host.aclose()  # What a request had begun to start meanwhile.


def _token(settings: Settings) -> str:
    token = settings.env.get("MOOT_TOKEN") or secrets.token_urlsafe(24)
    if not re.fullmatch("[!-~]+", token):
        raise UsageError("MOOT_TOKEN cannot be sent in a header. Use ASCII letters, digits and punctuation.")
    return token


def _check_settings(settings: Settings, models: Sequence[str]) -> None:
    check = describe if settings.config.server.queue else open_seat  # Workers bring their own keys.
    for spec in panel_specs(models, settings) if models else ():
        check(spec, settings)
    for name in settings.config.server.allow_hosts:
        if not host_name(name):
            raise UsageError(
                f"allow_hosts in {settings.config_file} holds {name!r}. Give a bare host name or address."
            )


def _listen(address: str, port: int) -> socket.socket:
    if not address.strip():
        raise UsageError("--host is empty. Give an address of this machine, such as 127.0.0.1.")
    try:
        return socket.create_server(
            (address, port), family=socket.AF_INET6 if ":" in address else socket.AF_INET
        )
    except (OSError, TypeError) as error:  # TypeError: a name that cannot be encoded.
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise UsageError(
                f"Port {port} is in use. Stop what listens there, or give another --port; 0 picks a free one."
            ) from None
        raise UsageError(
            f"Cannot listen on {address}, port {port}: {error}. "
            "Give --host an address of this machine, and --port a number above 1023."
        ) from None
