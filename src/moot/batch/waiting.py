"""Follows the rows that other processes drive."""

import asyncio
import time
from dataclasses import replace

from moot.api.history import cancel_run, result_of
from moot.batch.plan import Batch, Entry
from moot.batch.tally import Tally
from moot.records.errors import StoreError

POLL_SECONDS = 0.5
ROWS_POLLED_A_SECOND = 5000
REMIND_SECONDS = 60


class Waiting:
    """Begins with the rows that were running already. It goes on through an outage, as the workers do."""

    def __init__(self, batch: Batch, tally: Tally) -> None:
        self._batch, self._tally = batch, tally
        self.rows: dict[str, Entry] = {each.id: each for each in batch.entries if each.status == "running"}
        self._interval = max(POLL_SECONDS, len(batch.entries) / ROWS_POLLED_A_SECOND)
        self._next_look = 0.0
        self._failing = False

    async def until_all_end(self) -> None:
        last_news = time.monotonic()
        while self.rows or self._failing:
            before = len(self.rows)
            await asyncio.sleep(self._next_look - time.monotonic())
            await self.look()
            if len(self.rows) < before:
                last_news = time.monotonic()
            elif time.monotonic() - last_news > REMIND_SECONDS:
                last_news = time.monotonic()
                self._tally.tell(
                    f"Still waiting for {before:,}. Is a worker that offers their seats running?"
                )

    async def look(self) -> None:
        """Does nothing if the last look was only a moment ago."""
        if time.monotonic() < self._next_look:
            return
        try:
            self._collect(await asyncio.to_thread(self._batch.runs.statuses, self._batch.name))
            self._failing = False
        except StoreError as error:
            if not self._failing:
                self._tally.tell(f"{error} Waiting for it.")
            self._failing = True
        self._next_look = time.monotonic() + self._interval

    def _collect(self, statuses: dict[str, str]) -> None:
        runs, tally = self._batch.runs, self._tally
        halted = tally.halt
        for id in [id for id in self.rows if statuses.get(id) != "running"]:
            if id in statuses:
                result = result_of(runs, id)
                tally.ended(self.rows.pop(id), result)
            else:
                tally.skip(replace(self.rows.pop(id), status=None), "Its run was deleted.")
        if tally.halt and not halted:
            for id in self.rows:
                cancel_run(runs, id)
        tally.flush()
