"""Progress notifications for one tool call."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from itertools import count

from moot.records.events import Event, Notice, OnEvent, RunEnded, RunStarted
from moot.report.progress import describe
from moot.report.text import one_line

Report = Callable[[float, float | None, str | None], Awaitable[None]]
"""Takes the progress, its total and a message."""

HEARTBEAT_SECONDS = 5.0
"""Some clients restart their timeout at each notification."""
LAST_LINES_SECONDS = 1.0
LINE_CHARS = 400


class Progress:
    def __init__(self) -> None:
        self.lines: asyncio.Queue[str] = asyncio.Queue()
        self._began = time.monotonic()
        self._download = ""

    def __call__(self, event: Event) -> None:
        if line := describe(event):
            self._download = ""
            self.lines.put_nowait(line)
        elif isinstance(event, Notice) and event.done is not None:
            self._download = f"{event.text} ({event.done / 1e6:,.0f} MB so far)"

    async def send(self, report: Report) -> None:
        """There is no total: a run stops as soon as its seats agree."""
        for number in count(1):
            try:
                async with asyncio.timeout(HEARTBEAT_SECONDS):
                    line = await self.lines.get()
            except TimeoutError:
                idle = f"Still working after {time.monotonic() - self._began:.0f} s."
                self.lines.put_nowait(self._download or idle)
                line = self.lines.get_nowait()
            await report(number, None, one_line(line, LINE_CHARS))
            self.lines.task_done()


@asynccontextmanager
async def reporting(report: Report) -> AsyncIterator[Progress]:
    progress = Progress()
    tasks = [asyncio.create_task(progress.send(report))]
    try:
        yield progress
        tasks.append(asyncio.create_task(progress.lines.join()))
        await asyncio.wait(tasks, timeout=LAST_LINES_SECONDS, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()


class Feed:
    """Hands one run's events to whichever calls are waiting for it. It is in `feeds` while the run goes."""

    def __init__(self, feeds: dict[str, "Feed"]) -> None:
        self.listeners: set[OnEvent] = set()
        self._feeds = feeds

    def __call__(self, event: Event) -> None:
        if isinstance(event, RunStarted):
            self._feeds[event.id] = self
        elif isinstance(event, RunEnded):
            self._feeds.pop(event.result.id, None)
        for listener in self.listeners:
            listener(event)
