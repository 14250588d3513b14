"""Runs that go on in the background of a server, shared by MCP and the web page."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from moot.api.drafts import DraftValues
from moot.api.history import cancel_run, open_runs, result_of
from moot.api.launch import Launcher
from moot.api.material import Sources
from moot.api.next_draft import values_of
from moot.api.panel import needs_of
from moot.engine.run import Replay, Run
from moot.records.brief import Brief
from moot.records.errors import UsageError
from moot.records.events import OnEvent
from moot.records.plan import Plan
from moot.records.result import Result
from moot.settings import Settings
from moot.store import need_team_store
from moot.store.database import Outage

log = logging.getLogger("moot")

MOST_RUNS_AT_ONCE = 16
MOST_RUNS_QUEUED = 1000
MOST_DRAFTS_KEPT = 200
POLL_SECONDS = 0.25
CANCEL_SECONDS = 10.0


class Host:
    """`models` is the owner's default panel. What a caller may name is for the server to check.

    With `queue` set under [server], workers drive the runs: follow them in the store, as no events come.
    """

    def __init__(self, settings: Settings, models: Sequence[str] = ()) -> None:
        if settings.config.server.queue:
            need_team_store(settings, f"`queue` under [server] in {settings.config_file}")
        self.settings = settings
        self.models = list(models)
        self.runs = open_runs(settings)
        self._active: dict[str, tuple[Run | Replay, asyncio.Task[Result]]] = {}
        self._starting = 0
        self._values: dict[str, DraftValues] = {}

    def reload(self) -> None:
        """Blocks. A server calls it before it checks a request for a run, so that a mended seat counts.

        A broken config raises UsageError and changes nothing. Runs that are going keep their settings.
        """
        self.settings = self.settings.reloaded()

    def restored(self, result: Result) -> Result:
        """With what was masked in its draft put back, if this server masked it."""
        return self._values.get(result.id, DraftValues()).restored(result)

    def values_for(self, brief: Brief, within: Sequence[Path]) -> DraftValues:
        """Blocks. Those that this server kept, or else those that the draft's file still has."""
        return self._values.get(brief.id) or values_of(self.runs, brief, within)

    async def plan(
        self, kind: str, question: str, options: Mapping[str, Any], sources: Sources, on_event: OnEvent
    ) -> Plan:
        launcher = Launcher(on_event, settings=self.settings, for_workers=self.settings.config.server.queue)
        return await launcher.plan(kind, question, self._with_panel(options), sources)

    async def start(
        self,
        kind: str,
        question: str,
        options: Mapping[str, Any],
        sources: Sources,
        on_event: OnEvent | None = None,
    ) -> str:
        options = self._with_panel(options)
        if self.settings.config.server.queue:
            launcher = Launcher(on_event, settings=self.settings, for_workers=True)
            brief = await launcher.brief(kind, question, options, sources)
            self._keep_values(brief.id, launcher.values)
            return await asyncio.to_thread(self._queue, brief, resumed=False)
        return await self._drive_here(
            lambda launcher: launcher.start(kind, question, options, sources), on_event
        )

    async def resume(
        self, id: str, limits: Mapping[str, Any], on_event: OnEvent | None = None, within: Sequence[Path] = ()
    ) -> str:
        if self.settings.config.server.queue:
            launcher = Launcher(settings=self.settings, for_workers=True)
            if finished := launcher.replay(id, limits):
                return finished.id
            brief = launcher.brief_to_resume(id, limits)
            return await asyncio.to_thread(self._queue, brief, resumed=True)
        return await self._drive_here(lambda launcher: launcher.resume(id, limits, within), on_event)

    async def wait(self, id: str, seconds: float) -> Result:
        """The result as soon as the run ends, whichever process drives it; else what it has so far."""
        return self.restored(await self.wait_for_stored(id, seconds))

    async def wait_for_stored(self, id: str, seconds: float) -> Result:
        """The same, with the marks in place of a draft's secrets."""
        if id in self._active:
            task = self._active[id][1]
            await asyncio.wait([task], timeout=seconds)
            if task.done() and not task.cancelled() and not task.exception():
                return task.result()  # It reaches the caller even if it could not be stored.
        else:
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    while await asyncio.to_thread(self._may_be_running, id):
                        await asyncio.sleep(POLL_SECONDS)
        return await asyncio.to_thread(result_of, self.runs, id)

    async def cancel(self, id: str) -> Result:
        if id in self._active:
            self._active[id][0].cancel()
        else:
            await asyncio.to_thread(cancel_run, self.runs, id)
        return await self.wait(id, CANCEL_SECONDS)

    async def aclose(self) -> None:
        """Leaves every run that it drives `interrupted`, and so resumable."""
        tasks = [task for _, task in self._active.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _with_panel(self, options: Mapping[str, Any]) -> dict[str, Any]:
        return {**options, "models": options.get("models") or self.models}

    def _keep_values(self, id: str, values: DraftValues) -> None:
        if values.masked or (values.gone and id not in self._values):
            self._values[id] = values
        if len(self._values) > MOST_DRAFTS_KEPT:
            del self._values[next(iter(self._values))]

    def _may_be_running(self, id: str) -> bool:
        try:
            return self.runs.summary(id).status == "running"
        except Outage:
            return True

    def _queue(self, brief: Brief, *, resumed: bool) -> str:
        from moot.store.jobs import Jobs

        jobs = Jobs(self.runs.database)
        if jobs.unfinished_singles() >= MOST_RUNS_QUEUED:
            raise UsageError(
                f"{MOST_RUNS_QUEUED:,} runs are queued, which is the limit. Start `moot worker`, or wait."
            )
        jobs.submit(brief, needs_of(brief, self.settings), resumed=resumed)
        return brief.id

    async def _drive_here(
        self, open_run: Callable[[Launcher], Awaitable[Run | Replay]], on_event: OnEvent | None
    ) -> str:
        if len(self._active) + self._starting >= MOST_RUNS_AT_ONCE:
            raise UsageError(f"{MOST_RUNS_AT_ONCE} runs are going, which is the limit. Wait, or cancel one.")
        self._starting += 1
        try:
            # With a listener the run publishes its turns often enough for the live page.
            launcher = Launcher(on_event or (lambda event: None), settings=self.settings)
            run = await open_run(launcher)
        finally:
            self._starting -= 1
        self._keep_values(run.id, launcher.values)
        task = asyncio.create_task(run.drive())
        self._active[run.id] = run, task
        task.add_done_callback(lambda _: self._forget(run.id, task))
        await asyncio.sleep(0)  # Once `drive` has begun, a cancel still stores the run and frees its lease.
        return run.id

    def _forget(self, id: str, task: asyncio.Task[Result]) -> None:
        if id in self._active and self._active[id][1] is task:
            del self._active[id]
        if not task.cancelled() and (error := task.exception()):
            log.error("Run %s stopped: %s", id, error)
