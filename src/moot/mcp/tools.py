"""The tools: one for each protocol, and five more."""

import asyncio
import math
import time
from collections.abc import Callable, Coroutine, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from moot.api.destination import Destination, inputs_of
from moot.api.host import Host
from moot.api.launch import memory_for
from moot.api.material import Sources
from moot.api.panel import panel_specs
from moot.mcp import answers
from moot.mcp.arguments import (
    BrowserDebate,
    GetRun,
    ListRuns,
    Recall,
    Request,
    RunId,
    for_an_agent,
    known_only,
    parse,
    parse_request,
)
from moot.mcp.browser import for_the_tool
from moot.mcp.drafts import check_not_a_name
from moot.mcp.outputs import Outputs
from moot.mcp.policy import WEB_SEATS, Policy
from moot.mcp.progress import Feed, Progress, Report, reporting
from moot.mcp.reviews import of_objection
from moot.mcp.shortening import Answer
from moot.protocols import PROTOCOLS, protocol_named
from moot.protocols.challenge import CHALLENGE
from moot.protocols.debate import DEBATE
from moot.protocols.options import DRAFT
from moot.protocols.spec import ProtocolSpec
from moot.records.errors import MootError, SeatError, UsageError
from moot.records.events import Notice
from moot.records.result import Result
from moot.records.severity import Severity
from moot.store.history import Filter, History

Start = Callable[[Feed], Coroutine[Any, Any, str]]
LISTED_RUNS = 15


class Tools:
    def __init__(self, host: Host, *, local: bool) -> None:
        self.host = host
        self._policy = Policy(host, local=local)
        self._outputs = Outputs(host, self._policy.folders)
        self._feeds: dict[str, Feed] = {}
        self._stopping: set[asyncio.Task[None]] = set()

    async def call(self, name: str, given: Mapping[str, Any], report: Report) -> Answer:
        given = known_only(name, given, local=self._policy.local)
        try:
            # Finding a run, waiting for it or stopping it works even while the config is broken.
            if name not in ("get_run", "cancel_run", "list_runs") or given.get("resume"):
                await asyncio.to_thread(self.host.reload)
            async with reporting(report) as progress:
                match name:
                    case "get_run":
                        return await self._get_run(parse(GetRun, given), progress)
                    case "cancel_run":
                        return await self._cancel_run(parse(RunId, given))
                    case "list_runs":
                        return await asyncio.to_thread(self._list_runs, parse(ListRuns, given))
                    case "recall":
                        return await self._recall(parse(Recall, given), progress)
                    case "browser_ai_debate":
                        return await self._browser_debate(parse(BrowserDebate, given), progress)
                return await self._protocol(PROTOCOLS[name], given, progress)
        except UsageError as error:
            raise for_an_agent(error, name) from None

    async def _protocol(self, protocol: ProtocolSpec, given: Mapping[str, Any], progress: Progress) -> Answer:
        kind, request, host = protocol.name, parse_request(protocol, given), self.host
        self._policy.check_start(protocol, request.options)
        sources = await asyncio.to_thread(self._sources, request)
        if request.dry_run:
            plan = await host.plan(kind, request.question, request.options, sources, progress)
            return answers.of_plan(plan)
        to = None
        if request.output:
            to = await asyncio.to_thread(
                self._outputs.destination, request.output, inputs_of(request.options)
            )

        async def start(feed: Feed) -> str:
            id = await host.start(kind, request.question, request.options, sources, feed)
            self._outputs.write_at_the_end(id, to)
            return id

        return await self._answer(await self._run(start, request.wait, progress))

    def _sources(self, request: Request) -> Sources:
        folders, draft = self._policy.folders(), request.options.get(DRAFT.name)
        if isinstance(draft, Path) and not folders:
            raise UsageError("draft_file: this server reads no file. Give the file's text as `draft_text`.")
        if isinstance(draft, str) and not request.draft_is_text:
            check_not_a_name(draft, folders)
        return Sources(
            uploads=request.uploads,
            within=folders,
            output=self._outputs.checked(request.output) if request.output else None,
            draft_is_text=request.draft_is_text,
        )

    async def _answer(self, result: Result) -> Answer:
        gate = await self._gate(result)
        return await asyncio.to_thread(answers.of_result, await self._outputs.with_output(result), gate=gate)

    async def _gate(self, result: Result) -> Severity | None:
        if result.status == "running" or not protocol_named(result.kind).judges_evidence:
            return None
        return (await asyncio.to_thread(self.host.runs.brief, result.id)).fail_on

    def _list_runs(self, asked: ListRuns) -> Answer:
        if asked.kind and asked.kind not in PROTOCOLS:
            raise UsageError(f"kind: use one of {', '.join(PROTOCOLS)}, or leave it out.")
        folder = self._policy.folder_named(asked.repo) if asked.repo else None
        wanted = Filter(kind=asked.kind or "", folder=str(folder or ""))
        return answers.of_runs(History(self.host.runs).page(wanted, LISTED_RUNS))

    async def _browser_debate(self, asked: BrowserDebate, progress: Progress) -> Answer:
        self._policy.check_browser()
        options = {**asked.options, "models": WEB_SEATS}
        result = await self._run(
            lambda feed: self.host.start(DEBATE.name, asked.question, options, Sources(within=[]), feed),
            math.inf,
            progress,
        )
        return await asyncio.to_thread(answers.of_result, for_the_tool(result), browser=True)

    async def _get_run(self, asked: GetRun, progress: Progress) -> Answer:
        if asked.limits and not asked.resume:
            raise UsageError(f"Only a resumed run takes {', '.join(asked.limits)}. Add resume: true.")
        if asked.page and asked.objection:
            raise UsageError("Give page or objection, not both.")
        runs = self.host.runs
        id = await self._resolve(asked)
        to = await asyncio.to_thread(self._destination, id, asked.output) if asked.output else None
        if asked.resume and (await asyncio.to_thread(runs.summary, id)).status != "running":
            limits = self._policy.limits_to_resume(await asyncio.to_thread(runs.brief, id), asked.limits)

            async def resume(feed: Feed) -> str:
                await self.host.resume(id, limits, feed, self._policy.folders())
                self._outputs.write_at_the_end(id, to)
                return id

            result = await self._run(resume, asked.wait, progress)
        else:
            if to:
                self._outputs.write_at_the_end(id, to)
            listeners = self._feeds[id].listeners if id in self._feeds else set()
            listeners.add(progress)
            try:
                result = await self.host.wait(id, asked.wait)
            finally:
                listeners.discard(progress)
        if asked.page:
            return await asyncio.to_thread(
                answers.of_page, await self._outputs.with_output(result), asked.page
            )
        if asked.objection:
            return await asyncio.to_thread(of_objection, result, asked.objection, await self._gate(result))
        return await self._answer(result)

    def _destination(self, id: str, output: str) -> Destination:
        if not protocol_named(kind := self.host.runs.summary(id).kind).concludes_with_draft:
            raise UsageError(f"output: run {id} is a {kind}, which has no final text. Leave it out.")
        return self._outputs.destination(output)

    async def _cancel_run(self, asked: RunId) -> Answer:
        return await self._answer(await self.host.cancel(await self._resolve(asked)))

    async def _resolve(self, asked: RunId) -> str:
        try:
            return await asyncio.to_thread(self.host.runs.resolve, asked.id)
        except UsageError as error:
            raise UsageError(f"id: {error}") from None

    async def _recall(self, asked: Recall, progress: Progress) -> Answer:
        settings, loop = self.host.settings, asyncio.get_running_loop()

        def notify(notice: Notice) -> None:
            if not loop.is_closed():
                loop.call_soon_threadsafe(progress, notice)

        # The search that `challenge` would make: OpenAI sees the query only if it is on that panel.
        panel = panel_specs(self.host.models, settings, CHALLENGE)
        try:
            memory = memory_for(panel, settings, notify)
            return answers.of_recalled(await memory.recall(asked.query, asked.limit, context=False))
        except SeatError as error:
            raise MootError(f"The user's memory could not be read. {error}") from None

    async def _run(self, start: Start, wait: float, progress: Progress) -> Result:
        """Sets a run going and waits. Cancelling that cancels the run, whose id the caller may not have."""
        deadline, feed = time.monotonic() + wait, Feed(self._feeds)
        feed.listeners.add(progress)
        starting = asyncio.create_task(start(feed))
        try:
            id = await asyncio.shield(starting)
            return await self.host.wait(id, max(0, deadline - time.monotonic()))
        except asyncio.CancelledError:
            stopping = asyncio.create_task(self._stop(starting))
            self._stopping.add(stopping)
            stopping.add_done_callback(self._stopping.discard)
            raise
        finally:
            feed.listeners.discard(progress)

    async def _stop(self, starting: asyncio.Task[str]) -> None:
        with suppress(MootError):  # It never started.
            await self.host.cancel(await starting)
