"""A whole batch, from its file to its exit code."""

from collections.abc import Callable

from moot.api.sheets import SEE_ALL
from moot.batch.local import drive_rows
from moot.batch.plan import Batch
from moot.batch.tally import Tally
from moot.records.result import VERDICTS, Result
from moot.records.text import count
from moot.support.locks import exclusive_lock
from moot.support.tables import bad_rows


async def run_batch(
    batch: Batch, concurrency: int, show: Callable[[int, Result], None], tell: Callable[[str], None]
) -> int:
    # Two processes on one batch would each spend its budget.
    with exclusive_lock(batch.settings.data_dir, f"batches/{batch.name}", "This batch"):
        await batch.check()
        for warning in batch.warnings:
            tell(warning)
        if batch.table.faults:
            raise bad_rows(batch.table.path, batch.table.faults, SEE_ALL)
        finished = sum(entry.status in VERDICTS for entry in batch.entries)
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
