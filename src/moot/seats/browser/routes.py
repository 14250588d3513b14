"""The three ways to a browser: a given address, the everyday Chrome, a dedicated one."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from urllib.parse import urlsplit

import httpx2

from moot.records.errors import Code, SeatError, UsageError
from moot.seats.browser import chrome
from moot.seats.browser.cdp import Connection, NoConnection
from moot.seats.browser.locks import ShowNotice, address_lock, exclusive_lock, profile_lock
from moot.seats.browser.profile import (
    advertised_socket,
    chosen_profile,
    dedicated_profile,
    everyday_profiles,
    prepare_profile,
)
from moot.settings import Settings
from moot.support.network import is_address

ALLOW_TIMEOUT = 60
HTTP_TIMEOUT = 5


def given_address(settings: Settings) -> str | None:
    url = settings.env.get("BROWSER_AI_CDP_URL") or settings.config.browser.cdp_url
    if not url:
        return None
    if not is_address(url, ("http", "https", "ws", "wss")):
        raise UsageError(
            "BROWSER_AI_CDP_URL (or browser.cdp_url) must be an address such as http://127.0.0.1:9222."
        )
    return url


def host_and_port(url: str) -> str:
    """The rest of a DevTools address can be a token."""
    return urlsplit(url).netloc.rpartition("@")[2]


def everyday_sockets(settings: Settings) -> list[str]:
    return [socket for folder in everyday_profiles(settings) if (socket := advertised_socket(folder))]


async def connect(settings: Settings, stack: AsyncExitStack, tell: ShowNotice) -> tuple[Connection, str]:
    """A connection, and which browser it leads to. Unwinding `stack` gives back all that was taken."""
    if url := given_address(settings):
        where = f"Chrome at {host_and_port(url)}"
        try:
            return await stack.enter_async_context(_attached(url, settings, tell)), where
        except NoConnection as error:
            raise SeatError(
                Code.UNREACHABLE,
                f"No CDP connection to {where}: {error}. Run `moot login --debug`, or allow debugging at "
                "chrome://inspect/#remote-debugging, or unset BROWSER_AI_CDP_URL to let moot start Chrome.",
            ) from None
    for socket in [] if chosen_profile(settings) else everyday_sockets(settings):
        try:
            return await stack.enter_async_context(_attached(socket, settings, tell)), "your everyday Chrome"
        except NoConnection as error:
            tell(f"Your everyday Chrome is not open to moot ({error}).")
    return await _dedicated(settings, stack, tell), "the dedicated Chrome"


async def _dedicated(settings: Settings, stack: AsyncExitStack, tell: ShowNotice) -> Connection:
    profile = dedicated_profile(settings)
    prepare_profile(profile)
    await stack.enter_async_context(exclusive_lock(profile_lock(profile), tell))
    await chrome.end_leftover(profile)
    if socket := advertised_socket(profile):
        try:
            return await stack.enter_async_context(_attached(socket, settings, tell))
        except NoConnection:
            pass  # The port file outlived its Chrome.
    socket, process = await stack.enter_async_context(chrome.started(settings, profile))
    try:
        connection = await stack.enter_async_context(_attached(socket, settings, tell))
    except NoConnection:
        raise chrome.did_not_start(process, profile) from None

    async def quit_in_order() -> None:
        """So that Chrome saves its cookies: on Windows a signal gives it no chance."""
        await connection.quietly("Browser.close")
        await chrome.gone(process.pid)

    stack.push_async_callback(quit_in_order)
    return connection


@asynccontextmanager
async def _attached(url: str, settings: Settings, tell: ShowNotice) -> AsyncIterator[Connection]:
    async with exclusive_lock(address_lock(url), tell):
        socket = url if urlsplit(url).scheme.startswith("ws") else await socket_behind(url, settings)
        hint = "Waiting for Chrome. If it asks whether to allow remote debugging, choose Allow."
        reminder = asyncio.get_running_loop().call_later(2, tell, hint)
        try:
            connection = await Connection.open(socket, ALLOW_TIMEOUT)
        finally:
            reminder.cancel()
        try:
            yield connection
        finally:
            await connection.aclose()


async def socket_behind(url: str, settings: Settings) -> str:
    """The DevTools address behind an HTTP one, always on the same host and port."""
    parts = urlsplit(url)
    version = parts._replace(path=f"{parts.path.rstrip('/')}/json/version").geturl()
    try:
        # The bare transport: a client would log the address, which can hold a token, and obey proxy settings.
        async with asyncio.timeout(HTTP_TIMEOUT), httpx2.AsyncHTTPTransport() as transport:
            response = await transport.handle_async_request(httpx2.Request("GET", version))
            await response.aread()
    except (httpx2.HTTPError, httpx2.InvalidURL, TimeoutError):
        raise NoConnection("nothing answers there") from None
    if response.status_code == 404:
        # Debugging was allowed at chrome://inspect, which serves the socket alone.
        known = [*everyday_sockets(settings), advertised_socket(dedicated_profile(settings)) or ""]
        paths = [urlsplit(socket).path for socket in known if socket and urlsplit(socket).port == parts.port]
        path = paths[0] if paths else "/devtools/browser"
    else:
        try:
            path = urlsplit(response.json()["webSocketDebuggerUrl"]).path
        except (ValueError, KeyError, TypeError):
            raise NoConnection("what answers there is not Chrome") from None
    return parts._replace(scheme=parts.scheme.replace("http", "ws"), path=path).geturl()
