"""Drives a batch in this process."""

import asyncio
from collections.abc import Iterator

from moot.batch.plan import Batch, Entry
from moot.batch.tally import Tally
from moot.batch.waiting import Waiting
from moot.records.errors import Code, StoreError, UsageError


async def drive_rows(batch: Batch, tally: Tally, concurrency: int) -> None:
    if batch.budget:
        batch.budget.spent = batch.committed_usd()
    waiting = (entry for entry in batch.entries if entry.to_start)
    lanes = [asyncio.create_task(_lane(batch, tally, waiting)) for _ in range(concurrency)]
    try:
        await asyncio.wait(lanes, return_when=asyncio.FIRST_EXCEPTION)
    finally:
        for lane in lanes:
            lane.cancel()
        endings = await asyncio.gather(*lanes, return_exceptions=True)
    for ending in endings:
        if isinstance(ending, Exception):
            raise ending
    await Waiting(batch, tally).until_all_end()


async def _lane(batch: Batch, tally: Tally, waiting: Iterator[Entry]) -> None:
    """A run is made only when a lane is free, so its clock does not count the wait."""
    for entry in waiting:
        if tally.halt:
            tally.skip(entry, tally.halt)
            continue
        launcher = batch.launcher()
        try:
            brief = await batch.prepare(entry, launcher)
            run = launcher.open(brief, resumed=entry.status is not None, batch=batch.name)
        except UsageError as error:
            tally.skip(entry, str(error))
            continue
        except StoreError as error:
            tally.stop(str(error))
            tally.skip(entry, str(error))
            continue
        result = await run.drive()
        tally.ended(entry, result)
        if batch.budget and any(
            turn.error and turn.error.code == Code.BUDGET_SPENT for turn in result.rounds
        ):
            tally.stop(f"The ${batch.budget.cap:g} budget does not cover another call. Raise --budget.")
