"""A whole batch, from its file to its exit code."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from moot.batch.local import drive_rows
from moot.batch.plan import FINISHED, Batch
from moot.batch.tally import Tally
from moot.records.errors import StoreError, UsageError
from moot.records.result import Result
from moot.report.text import count


async def run_batch(
    batch: Batch, concurrency: int, show: Callable[[int, Result], None], tell: Callable[[str], None]
) -> int:
    with _alone(batch.settings.data_dir / "batches" / f"{batch.name}.lock"):
        await batch.check()
        finished = sum(entry.status in FINISHED for entry in batch.entries)
        earlier = f", {finished:,} finished earlier" if finished else ""
        tell(f"{count(len(batch.entries), 'row')}{earlier}. Seats: {', '.join(batch.seats)}.")
        tally = Tally(batch, show, tell)
        tally.flush()
        if batch.for_workers:
            from moot.batch.queued import queue_rows

            await queue_rows(batch, tally)
        else:
            await drive_rows(batch, tally, concurrency)
    tell(tally.summary())
    return tally.exit_code


@contextmanager
def _alone(path: Path) -> Iterator[None]:
    """Two processes on one batch would each spend its budget."""
    lock = FileLock(path, blocking=False)
    try:
        path.parent.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        lock.acquire()
    except Timeout:
        raise UsageError("This batch is running in another process. Wait for that, or stop it.") from None
    except OSError as error:
        raise StoreError(f"Cannot write {path}: {error.strerror}. Set MOOT_HOME to another folder.") from None
    try:
        yield
    finally:
        lock.release()
