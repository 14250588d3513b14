"""Drives one run from its brief to a stored result, however it ends."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar

from moot.engine.budget import Budget
from moot.engine.clock import Clock
from moot.engine.context import RunContext
from moot.engine.floor import LiveFloor
from moot.engine.foresight import (
    foreseen_receipts,
    notice_of_project,
    notices_of_size,
)
from moot.engine.journal import Journal
from moot.engine.ports import Lease, Seat, Workspace
from moot.engine.prompts import Prompts
from moot.engine.throttle import Throttle
from moot.protocols import protocol_named
from moot.protocols.floor import Checker, Floor, Memory, Referee, Sandbox
from moot.protocols.options import EFFORT
from moot.protocols.scoring import score_unfinished, transcript_of
from moot.records.brief import LOCAL_REFEREE, Brief
from moot.records.errors import SeatError
from moot.records.events import Event, Notice, OnEvent, RunEnded, RunStarted, TurnEnded
from moot.records.result import Result
from moot.records.turn import Turn, busy_ms

log = logging.getLogger("moot")

S = TypeVar("S", Sandbox, Checker)


class Broadcast:
    """Hands events to listeners on the event loop. A listener's bug never harms the run."""

    def __init__(self, on_event: OnEvent | None) -> None:
        self.listeners = [on_event] if on_event else []
        self.watched = on_event is not None
        self._loop = asyncio.get_running_loop()

    def __call__(self, event: Event) -> None:
        for listener in list(self.listeners):
            try:
                if asyncio.iscoroutine(pending := listener(event)):
                    asyncio.run_coroutine_threadsafe(pending, self._loop)
            except Exception:
                self.listeners.remove(listener)
                log.exception("on_event raised, and gets no more events")

    def notify(self, notice: Notice) -> None:
        if not self._loop.is_closed():
            self._loop.call_soon_threadsafe(self, notice)


@dataclass(kw_only=True)
class Run:
    """A stored run that this process holds the lease on. Call `drive` once."""

    brief: Brief
    seats: Mapping[str, Seat]
    referee: Referee
    memory: Memory | None
    prompts: Prompts
    lease: Lease
    emit: Broadcast
    earlier: list[Turn] = field(default_factory=list)
    budget: Budget | None = None
    throttle: Throttle | None = None
    workspace: Workspace | None = None
    sandbox: Sandbox | None = None
    checker: Checker | None = None
    protocol: Callable[[Floor], Awaitable[str]] | None = None
    """In place of the protocol of the brief's kind."""
    _cancelled: asyncio.Event = field(default_factory=asyncio.Event, init=False)
    _floor: LiveFloor | None = field(default=None, init=False)

    @property
    def id(self) -> str:
        return self.brief.id

    def cancel(self) -> None:
        """`drive` returns a `cancelled` result. Cancelling its task instead leaves it `interrupted`."""
        self._cancelled.set()

    async def drive(self) -> Result:
        brief, began = self.brief, time.monotonic()
        journal = Journal(self.lease, self.earlier)
        self.emit.listeners.append(journal.observe)
        self.emit(_started(brief))
        work = asyncio.create_task(self._work(journal))
        pulse = asyncio.create_task(journal.keep_lease(watched=self.emit.watched))
        cancel = asyncio.create_task(self._cancelled.wait())
        done: set[asyncio.Task[object]] = set()
        try:
            done, _ = await asyncio.wait([work, pulse, cancel], return_when=asyncio.FIRST_COMPLETED)
        finally:
            ending = asyncio.create_task(self._end(journal, [work, pulse, cancel], done, began))
            result = await _await_despite_cancel(ending)
        for task in done:
            task.result()  # A lost lease, or a bug.
        return result

    async def _work(self, journal: Journal) -> Result:
        for notice in filter(None, self._notices()):
            self.emit(Notice(text=notice))
        unready = await self._prepare()
        sandbox = await self._prepare_sandbox(self.sandbox, "No script can be run.")
        checker = await self._prepare_sandbox(self.checker, "No check can be run.")
        context = RunContext(
            run_id=self.brief.id,
            seats=len(self.seats),
            clock=Clock(self.brief.limits),
            effort=EFFORT.value_in(self.brief),
            prompts=self.prompts,
            emit=self.emit,
            budget=self.budget,
            journal=journal,
            throttle=self.throttle,
            project=self.brief.project,
            workspace=self.workspace,
            sandbox=sandbox,
            checker=checker,
        )
        floor = self._floor = LiveFloor(self.brief, self.seats, self.referee, self.memory, context, unready)
        stop = await (self.protocol or protocol_named(self.brief.kind).procedure.run)(floor)
        await asyncio.gather(*floor.tasks.values())
        return floor.result(stop)

    def _notices(self) -> list[str | None]:
        """What the user is told before the first call."""
        brief, traits = self.brief, {name: seat.traits for name, seat in self.seats.items()}
        return [
            *notices_of_size(brief, traits, self.prompts, foreseen_receipts(brief, traits, self.prompts)),
            notice_of_project(brief, is_open=bool(self.workspace), may_run=bool(self.sandbox)),
            *protocol_named(brief.kind).procedure.notices(brief),
        ]

    async def _prepare(self) -> dict[str, SeatError]:
        """Downloads and imports come before the clock starts. A seat that fails here fails its turns."""
        brief = self.brief
        if protocol_named(brief.kind).is_idle(brief):
            return {}
        parts: dict[str, Seat | Referee] = dict(self.seats)
        if LOCAL_REFEREE in brief.roles.values() and not brief.options:
            parts[LOCAL_REFEREE] = self.referee
        unready = {}
        for name, part in parts.items():
            try:
                await part.prepare(self.emit.notify)
            except SeatError as error:
                unready[name] = error
        return unready

    async def _prepare_sandbox(self, sandbox: S | None, if_unusable: str) -> S | None:
        """What is amiss in it is told before the first call, and again in the result."""
        try:
            warnings: list[str] = await sandbox.prepare(self.emit.notify) if sandbox else []
        except SeatError as error:
            sandbox, warnings = None, [f"{if_unusable} {error}"]
        for warning in warnings:
            self.emit(Notice(text=warning))
        self.brief = replace(self.brief, warnings=[*self.brief.warnings, *warnings])
        return sandbox

    async def _end(
        self,
        journal: Journal,
        tasks: list[asyncio.Task[object]],
        done: set[asyncio.Task[object]],
        began: float,
    ) -> Result:
        work = tasks[0]
        leftovers = [*tasks, *(self._floor.tasks.values() if self._floor else ())]
        for task in leftovers:
            task.cancel()
        outcomes = await asyncio.gather(*leftovers, return_exceptions=True)
        await asyncio.gather(*(seat.aclose() for seat in self.seats.values()), return_exceptions=True)
        for sandbox in (self.sandbox, self.checker):
            if sandbox:
                sandbox.close()

        if isinstance(outcomes[0], Result):
            result = outcomes[0]
        else:
            asked_to_stop = done and work not in done and not any(task.exception() for task in done)
            transcript = (
                self._floor.transcript
                if self._floor
                else transcript_of(self.brief, self.earlier, journal.spent)
            )
            result = score_unfinished(transcript, "cancelled" if asked_to_stop else "interrupted")
        duration_ms = busy_ms(self.earlier) + round((time.monotonic() - began) * 1000)
        result = await journal.finish(replace(result, duration_ms=duration_ms))
        self.emit(RunEnded(result=result))
        return result


@dataclass(frozen=True)
class Replay:
    """A resumed run that has its verdict. It is told again as it was stored, and nothing can change it."""

    brief: Brief
    result: Result
    emit: Broadcast

    @property
    def id(self) -> str:
        return self.brief.id

    def cancel(self) -> None:
        """There is nothing to stop."""

    async def drive(self) -> Result:
        self.emit(_started(self.brief))
        for turn in self.result.rounds:
            self.emit(TurnEnded(turn=turn, reused=True))
        self.emit(RunEnded(result=self.result))
        return self.result


def _started(brief: Brief) -> RunStarted:
    return RunStarted(
        id=brief.id, kind=brief.kind, question=brief.question, members=brief.members, roles=brief.roles
    )


async def _await_despite_cancel(task: asyncio.Task[Result]) -> Result:
    """Await a task to its end even if the caller is cancelled meanwhile; the cancel is raised after."""
    cancelled = None
    while not task.done():
        try:
            await asyncio.wait([task])
        except asyncio.CancelledError as error:
            cancelled = error
    if cancelled:
        raise cancelled
    return task.result()
