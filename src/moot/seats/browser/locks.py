"""The queue for a browser. The system frees a file lock when its holder dies, however it dies."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from hashlib import sha256
from pathlib import Path
from urllib.parse import urlsplit

import filelock
import platformdirs

from moot.records.errors import Code, SeatError

ShowNotice = Callable[[str], None]


def profile_lock(profile: Path) -> Path:
    return profile / "moot.lock"


def address_lock(url: str) -> Path:
    """Not under MOOT_HOME: two homes can name one browser."""
    parts = urlsplit(url)
    host = "127.0.0.1" if parts.hostname in ("localhost", "::1") else parts.hostname
    name = sha256(f"{host}:{parts.port}".encode()).hexdigest()[:16]
    return platformdirs.user_cache_path("moot", appauthor=False) / "locks" / f"browser-{name}.lock"


@asynccontextmanager
async def exclusive_lock(path: Path, tell: ShowNotice) -> AsyncIterator[None]:
    lock = filelock.AsyncFileLock(path, run_in_executor=False)
    try:
        try:
            await lock.acquire(blocking=False)
        except filelock.Timeout:
            tell("Waiting for the browser, which another moot command is using.")
            await lock.acquire()
    except OSError as error:
        raise SeatError(
            Code.UNAVAILABLE, f"Cannot lock {path}: {error.strerror}. Make that folder writable."
        ) from None
    try:
        yield
    finally:
        await lock.release()
