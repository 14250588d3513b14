"""The Floor that a protocol is handed: it names, reuses and journals turns, and tracks who is left."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import replace
from typing import Any

from moot.engine.clock import OutOfTime
from moot.engine.context import RunContext
from moot.engine.lanes import Lanes
from moot.engine.ports import Seat
from moot.engine.reuse import as_read_today, digest_of
from moot.engine.turn import TurnTaker
from moot.protocols.floor import Ask, Memory, Referee
from moot.protocols.scoring import score, transcript_of
from moot.protocols.spec import StepSpec
from moot.records.brief import LOCAL_REFEREE, Brief
from moot.records.errors import Code, SeatError, StoreError
from moot.records.events import TurnEnded, TurnStarted
from moot.records.reply import Reply
from moot.records.result import Result
from moot.records.stop import Stop
from moot.records.turn import Turn


class LiveFloor:
    def __init__(
        self,
        brief: Brief,
        seats: Mapping[str, Seat],
        entailment: Referee,
        memory: Memory | None,
        context: RunContext,
        unready: Mapping[str, SeatError],
    ) -> None:
        self.brief, self.entailment, self.memory = brief, entailment, memory
        self.sandbox, self.checker = context.sandbox, context.checker
        self.transcript = transcript_of(brief, spent=context.journal.spent)
        self._seats, self._journal, self._context = seats, context.journal, context
        self._faults = dict(unready)
        """Seats that failed to get ready, or were lost: their turns fail without a call."""
        self._chats = {name: asyncio.Lock() for name in seats}
        self._lanes = {name: Lanes(seat.traits) for name, seat in seats.items()}
        self._lost: set[str] = set()
        self._limit: Stop | None = None
        self.tasks: dict[str, asyncio.Task[Turn]] = {}

    def present(self, seats: Iterable[str]) -> list[str]:
        return [seat for seat in seats if seat not in self._lost]

    def holders(self, role: str) -> list[str]:
        return self.present(dict.fromkeys([self.brief.roles[role], *self.brief.panel]))

    def is_overridden(self, step: StepSpec) -> bool:
        return self._context.prompts.is_overridden(step.name)

    def limit(self, steps_ahead: int = 0) -> Stop | None:
        out_of_time = steps_ahead and not self._context.clock.has_time_for(steps_ahead)
        return self._limit or (Stop.TIME if out_of_time else None)

    def start(self, ask: Ask) -> None:
        if ask.seat not in self._lost:
            self._task_for(ask)

    async def ask(self, ask: Ask) -> Reply | None:
        return (await self._task_for(ask)).reply

    async def ask_all(self, asks: Iterable[Ask]) -> None:
        await asyncio.gather(*[self._task_for(ask) for ask in asks])

    async def together(self, *work: Awaitable[object]) -> None:
        await asyncio.gather(*work)

    def result(self, stop: str) -> Result:
        return score(self.transcript, stop)

    async def consult(
        self,
        step: StepSpec,
        blank: Turn,
        work: Callable[[Turn], Awaitable[Turn]],
        *,
        given: Sequence[str] = (),
        again: bool = False,
    ) -> Reply | None:
        clock = self._context.clock
        if given:
            blank = replace(blank, prompt_hash=digest_of(given))

        async def take() -> Turn:
            self._context.emit(
                TurnStarted(name=blank.name, step=blank.step, round=blank.round, seat=blank.seat)
            )
            started_at = time.time()
            left = clock.end_for(step) - clock.now()
            seconds = max(step.least_seconds, left if step.limits_itself else min(clock.turn_timeout, left))
            try:
                if fault := self._faults.get(blank.seat):
                    raise fault
                async with asyncio.timeout(seconds):
                    turn = await work(blank)
            except TimeoutError:
                late = f"No answer within {seconds:.0f} s. Resume to try again."
                if step.limits_itself:
                    late = f"The run's {clock.limits.timeout:g} s left no time for it. Raise --timeout."
                turn = replace(blank, error=SeatError(Code.TIMEOUT, late).fault)
            except SeatError as error:
                turn = replace(blank, error=error.fault, lost=blank.seat == LOCAL_REFEREE)
            except StoreError as error:
                turn = replace(blank, error=SeatError(Code.UNAVAILABLE, str(error)).fault)
            turn = replace(turn, started_at=started_at, duration_ms=round((time.time() - started_at) * 1000))
            await self._journal.save(turn)
            return turn

        earlier = None if again else self._journal.finished(blank.name, blank.prompt_hash)
        return (await self._once(blank.name, earlier, take)).reply

    def _task_for(self, ask: Ask) -> asyncio.Task[Turn]:
        seat = self._seats[ask.seat]
        rests_on = self.transcript.before(ask.step.name, ask.round) if ask.rests_on is None else ask.rests_on
        lanes = None if ask.shows is None else self._lanes[ask.seat]
        taker = TurnTaker(self._context, seat, ask, rests_on, lanes)

        def its_turn() -> AbstractAsyncContextManager[object]:
            if lanes:
                return lanes.one()
            # Between two calls or attempts of a blind answer, a chat must not be shown another turn's peers.
            return self._chats[ask.seat] if seat.traits.chats and not ask.fresh else nullcontext()

        async def take() -> Turn:
            async with its_turn():
                return await taker.take(self._faults.get(ask.seat))

        earlier = self._journal.finished(ask.name, taker.prompt_hash, rests_on)
        return self._once(ask.name, earlier and as_read_today(earlier, ask), take)

    def _once(
        self, name: str, earlier: Turn | None, take: Callable[[], Coroutine[Any, Any, Turn]]
    ) -> asyncio.Task[Turn]:
        async def reuse_or_take() -> Turn:
            turn = earlier or await take()
            self._journal.check_lease()
            self._enter(turn, reused=earlier is not None)
            return turn

        if name not in self.tasks:
            self.tasks[name] = asyncio.create_task(reuse_or_take())
        return self.tasks[name]

    def _enter(self, turn: Turn, *, reused: bool) -> None:
        clock = self._context.clock
        self.transcript.add(turn)
        lost_to = self._faults[turn.seat].code if turn.seat in self._lost else None
        if turn.error is None:
            if turn.seat in self._seats:
                took = turn.duration_ms / 1000
                clock.finished(turn.step, turn.round, turn.seat, took, reused=reused, part=turn.part)
        elif turn.lost:
            self._lost.add(turn.seat)
            fault = self._faults[turn.seat] = SeatError(turn.error.code, turn.error.message)
            for deadline in clock.deadlines:
                if deadline.seat == turn.seat and not deadline.queue:  # Its other parts may yet be answered.
                    deadline.cut(fault)
        elif turn.error.code == Code.BUDGET_SPENT:
            self._limit = Stop.BUDGET
        elif turn.error == OutOfTime(clock.limits.timeout).fault:
            self._limit = Stop.TIME
        repeats = bool(turn.error and turn.error.code == lost_to)
        looking_ms = self._journal.looking_ms(turn)
        self._context.emit(TurnEnded(turn=turn, reused=reused, looking_ms=looking_ms, repeats_fault=repeats))
