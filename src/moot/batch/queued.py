"""Hands a batch to the workers, and waits for it. They go on whether or not this process does."""

import asyncio
from dataclasses import replace

from moot.api.panel import needs_of
from moot.batch.plan import Batch
from moot.batch.tally import Tally
from moot.batch.waiting import Waiting
from moot.records.errors import UsageError
from moot.records.text import count
from moot.store.jobs import Jobs


async def queue_rows(batch: Batch, tally: Tally) -> None:
    jobs = Jobs(batch.runs.database)
    waiting = Waiting(batch, tally)
    to_start = [entry for entry in batch.entries if entry.to_start]
    share = _share(batch, tally, len(to_start))
    for entry in to_start:
        await waiting.look()
        if tally.halt:
            tally.skip(entry, tally.halt)
            continue
        resumed = entry.status is not None
        try:
            brief = await batch.prepare(entry, batch.launcher())
            if share is not None:
                spent = batch.runs.charged_usd(entry.id) if resumed else 0.0
                brief = replace(brief, limits=replace(brief.limits, budget=spent + share))
            await asyncio.to_thread(
                jobs.submit, brief, needs_of(brief, batch.settings), resumed=resumed, batch=batch.name
            )
        except UsageError as error:
            tally.skip(entry, str(error))
        else:
            waiting.rows[entry.id] = entry
    if waiting.rows:
        tally.tell(
            f"The workers have {count(len(waiting.rows), 'row')}. They go on if you stop this command."
        )
    await waiting.until_all_end()


def _share(batch: Batch, tally: Tally, rows: int) -> float | None:
    """Workers cannot see each other's spending, so each row gets an equal part of what is left."""
    if not (batch.budget and rows):
        return None
    left = batch.budget.cap - batch.committed_usd()
    if left <= 0 < batch.budget.cap or left < 0:
        tally.stop(f"The ${batch.budget.cap:g} budget is spent or promised to running rows. Raise --budget.")
    else:
        tally.tell(
            f"${left:.4f} of the budget is left: each of {count(rows, 'row')} may spend ${left / rows:.4f}."
        )
    return left / rows
