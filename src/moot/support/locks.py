"""Keeps a piece of work to one process on this machine."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from moot.records.errors import StoreError, UsageError


@contextmanager
def exclusive_lock(data_dir: Path, name: str, work: str) -> Iterator[None]:
    """Refuses at once if another process has `name`, a path in the data folder. A kill frees it."""
    path = data_dir / f"{name}.lock"
    lock = FileLock(path, blocking=False)
    try:
        data_dir.mkdir(parents=True, exist_ok=True, mode=0o700)
        lock.acquire()
    except Timeout:
        raise UsageError(f"{work} is running in another process. Wait for it to end, or stop it.") from None
    except OSError as error:
        raise StoreError(f"Cannot write {path}: {error.strerror}. Set MOOT_HOME to another folder.") from None
    try:
        yield
    finally:
        lock.release()
