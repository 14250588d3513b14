"""The dedicated profile, opened for the user to sign in."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from time import monotonic
from urllib.parse import urlsplit

from moot.records.errors import SeatError, UsageError
from moot.seats.browser import chrome
from moot.seats.browser.cdp import NoConnection
from moot.seats.browser.locks import ShowNotice, exclusive_lock, profile_lock
from moot.seats.browser.profile import PORT_FILE, advertised_socket, dedicated_profile, prepare_profile
from moot.seats.browser.routes import socket_behind
from moot.seats.browser.sites import NAMES, load_site
from moot.settings import Settings


async def sign_in(settings: Settings, tell: ShowNotice) -> None:
    """A plain Chrome, until the user quits it: Google refuses sign-in in an automated one."""
    if not chrome.has_screen(settings):
        raise UsageError("Signing in needs a screen, and DISPLAY is not set. Run `moot login` on a desktop.")
    async with _profile(settings, tell) as profile:
        process = chrome.spawn(settings, profile, *_addresses(settings))
        async with chrome.owned(process):
            tell(f"Opened Chrome on {profile}. Sign in to the sites that you want, then quit that Chrome.")
            while process.poll() is None:
                await asyncio.sleep(0.1)
        if process.returncode:
            raise chrome.did_not_start(process, profile)


async def leave_running(settings: Settings, port: int, tell: ShowNotice) -> str:
    """Start a Chrome that is the user's to close, and return its debugging address."""
    url = f"http://127.0.0.1:{port}"
    async with _profile(settings, tell) as profile:
        if _in_use(port):
            with suppress(NoConnection):
                if advertised_socket(profile) == await socket_behind(url, settings):
                    return url
            raise UsageError(
                f"Port {port} is in use. Quit what listens there, or choose another with --port."
            )
        process = chrome.spawn(settings, profile, f"--remote-debugging-port={port}", *_addresses(settings))
        try:
            deadline = monotonic() + chrome.START_TIMEOUT
            while process.poll() is None and monotonic() < deadline:
                with suppress(NoConnection):
                    path = urlsplit(await socket_behind(url, settings)).path
                    # Chrome writes this file only when it picks the port. With it, runs find this Chrome.
                    (profile / PORT_FILE).write_text(f"{port}\n{path}", encoding="utf-8")
                    return url
                await asyncio.sleep(0.1)
            raise chrome.did_not_start(process, profile)
        except BaseException:
            if process.poll() is None:
                await chrome.end(process.pid)
            raise


@asynccontextmanager
async def _profile(settings: Settings, tell: ShowNotice) -> AsyncIterator[Path]:
    profile = dedicated_profile(settings)
    try:
        prepare_profile(profile)
        async with exclusive_lock(profile_lock(profile), tell):
            await chrome.end_leftover(profile)
            yield profile
    except SeatError as error:
        raise UsageError(str(error)) from None


def _addresses(settings: Settings) -> list[str]:
    urls = [load_site(name, settings).url for name in NAMES]
    return urls if chrome.has_screen(settings) else ["about:blank"]  # Headless Chrome takes only one.


def _in_use(port: int) -> bool:
    with socket.socket() as client:
        client.settimeout(1)
        return client.connect_ex(("127.0.0.1", port)) == 0
