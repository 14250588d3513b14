"""Finding Chrome, and starting and ending the dedicated one."""

import asyncio
import os
import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import psutil

from moot.records.errors import Code, SeatError
from moot.seats.browser.profile import PORT_FILE, advertised_socket
from moot.settings import Settings
from moot.support.processes import find_program, start_detached

START_TIMEOUT = 45
QUIT_TIMEOUT = 5
PID_FILE = "moot-chrome.pid"
ANY_PORT = "--remote-debugging-port=0"
PROGRAMS = ("google-chrome", "google-chrome-stable", "chromium", "chromium-browser", "chrome")
# Its stdin is a pipe from moot, which closes however moot ends, even by SIGKILL.
WATCHDOG = "import os, signal, sys; sys.stdin.read(); os.kill(int(sys.argv[1]), signal.SIGTERM)"


def find_chrome(settings: Settings, platform: str = sys.platform) -> str:
    env = settings.env
    if chosen := settings.config.browser.chrome:
        places = [os.path.expanduser(chosen)]  # noqa: PTH111 - Path's raises for ~nobody
    elif platform == "win32":
        roots = [env[name] for name in ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA") if name in env]
        apps = ("Google/Chrome", "Chromium")
        places = [*(f"{root}/{app}/Application/chrome.exe" for app in apps for root in roots), *PROGRAMS]
    elif platform == "darwin":
        roots = ["/Applications", str(Path.home() / "Applications")]
        apps = ("Google Chrome", "Chromium")
        places = [*(f"{root}/{app}.app/Contents/MacOS/{app}" for app in apps for root in roots), *PROGRAMS]
    else:
        places = list(PROGRAMS)
    for place in places:
        if found := find_program(place, env):
            return str(found)
    raise SeatError(
        Code.UNAVAILABLE,
        f"{f'{chosen} is not a program' if chosen else 'Chrome was not found'}. Install Chrome or Chromium, "
        f"or give its path as `chrome` under [browser] in {settings.config_file}.",
    )


def has_screen(settings: Settings) -> bool:
    return sys.platform in ("win32", "darwin") or bool({"DISPLAY", "WAYLAND_DISPLAY"} & settings.env.keys())


def spawn(settings: Settings, profile: Path, *arguments: str) -> subprocess.Popen[bytes]:
    command = [
        find_chrome(settings),
        f"--user-data-dir={profile}",
        "--no-first-run",
        "--no-default-browser-check",
        "--disable-background-networking",
        "--disable-sync",
    ]
    if not has_screen(settings):
        command += ["--headless", "--disable-gpu"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--no-sandbox")  # Chrome will not start as root with its sandbox.
    try:
        return _detached([*command, *arguments], subprocess.DEVNULL)
    except OSError as error:
        raise SeatError(
            Code.UNAVAILABLE, f"Cannot start {command[0]}: {error.strerror}. Check Chrome's installation."
        ) from None


def did_not_start(process: subprocess.Popen[bytes], profile: Path) -> SeatError:
    code = process.poll()
    what = f"opened no debugging port in {START_TIMEOUT} s" if code is None else f"exited (code {code})"
    return SeatError(
        Code.UNAVAILABLE,
        f"Chrome {what}. If a Chrome is open on the profile {profile}, as after `moot login`, quit it and "
        "try again. The profile must not be Chrome's default one.",
    )


@asynccontextmanager
async def owned(process: subprocess.Popen[bytes]) -> AsyncIterator[None]:
    """Chrome ends with this block, or with this process."""
    watchdog = None
    try:
        watchdog = _detached([sys.executable, "-I", "-S", "-c", WATCHDOG, str(process.pid)], subprocess.PIPE)
        yield
    finally:
        try:
            if process.poll() is None:
                await end(process.pid)
                process.poll()
        finally:
            if watchdog:
                watchdog.kill()
                watchdog.communicate()


@asynccontextmanager
async def started(settings: Settings, profile: Path) -> AsyncIterator[tuple[str, subprocess.Popen[bytes]]]:
    """A Chrome for one run, and its DevTools address. The caller holds the profile's lock."""
    (profile / PORT_FILE).unlink(missing_ok=True)
    process = spawn(settings, profile, ANY_PORT, "about:blank")
    async with owned(process):
        (profile / PID_FILE).write_text(str(process.pid), encoding="ascii")
        deadline = asyncio.get_running_loop().time() + START_TIMEOUT
        while not (socket := advertised_socket(profile)):
            if process.poll() is not None or asyncio.get_running_loop().time() > deadline:
                raise did_not_start(process, profile)
            await asyncio.sleep(0.05)
        yield socket, process
    for name in (PID_FILE, PORT_FILE):
        (profile / name).unlink(missing_ok=True)


async def end_leftover(profile: Path) -> None:
    """End a Chrome that an earlier moot started and could not end. The caller holds the profile's lock."""
    with suppress(OSError, ValueError, psutil.Error):
        pid = int((profile / PID_FILE).read_text(encoding="ascii"))
        command = " ".join(psutil.Process(pid).cmdline())
        # The number may since have gone to another program, or to a Chrome that the user started.
        if f"--user-data-dir={profile} " in command and ANY_PORT in command:
            await end(pid)
    (profile / PID_FILE).unlink(missing_ok=True)


async def end(pid: int) -> None:
    """Ask Chrome to quit; kill what is left of it after a wait, or at once on a cancel."""
    with suppress(psutil.Error):
        main = psutil.Process(pid)
        family = [main, *main.children(recursive=True)]
        try:
            main.terminate()
            await gone(pid)
        finally:
            for member in family:
                with suppress(psutil.Error):
                    member.kill()
        await gone(pid)


async def gone(pid: int) -> None:
    """Wait, for a few seconds at most, until the process has ended."""
    with suppress(TimeoutError, psutil.Error):
        async with asyncio.timeout(QUIT_TIMEOUT):
            while psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
                await asyncio.sleep(0.02)


def _detached(command: list[str], stdin: int) -> subprocess.Popen[bytes]:
    """Off moot's streams too, which may carry MCP."""
    return start_detached(command, stdin=stdin, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
