"""The Floor that a protocol is handed: it names, reuses and journals turns, and tracks who is left."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Mapping
from dataclasses import replace
from hashlib import sha256
from typing import Any

from moot.engine.journal import Journal
from moot.engine.ports import Memory, Referee, Seat
from moot.engine.turn import RunContext, TurnTaker
from moot.judging.score import score
from moot.judging.transcript import Transcript
from moot.protocols.floor import Ask
from moot.records.brief import LOCAL_REFEREE, MEMORY, Brief
from moot.records.errors import Code, SeatError, StoreError
from moot.records.events import TurnEnded, TurnStarted
from moot.records.reply import Form, Reply
from moot.records.stop import Stop
from moot.records.turn import Turn

RECALLED_THOUGHTS = 8
RECALLED_FOR_EMBEDDED = 3
LEAST_SECONDS_TO_REMEMBER = 5.0


class LiveFloor:
    def __init__(
        self,
        brief: Brief,
        seats: Mapping[str, Seat],
        referee: Referee,
        memory: Memory | None,
        journal: Journal,
        means: RunContext,
        unready: Mapping[str, SeatError],
    ) -> None:
        self.brief = brief
        self.transcript = Transcript(brief)
        self._seats, self._referee, self._memory = seats, referee, memory
        self._journal, self._means = journal, means
        self._faults = dict(unready)
        """Seats that failed to get ready, or were lost: their turns fail without a call."""
        self._lost: set[str] = set()
        self._limit: Stop | None = None
        self.tasks: dict[str, asyncio.Task[Turn]] = {}

    def present(self, seats: Iterable[str]) -> list[str]:
        return [seat for seat in seats if seat not in self._lost]

    def holders(self, role: str) -> list[str]:
        return self.present(dict.fromkeys([self.brief.roles[role], *self.brief.panel]))

    def limit(self, steps_ahead: int = 0) -> Stop | None:
        out_of_time = steps_ahead and not self._means.clock.has_time_for(steps_ahead)
        return self._limit or (Stop.TIME if out_of_time else None)

    def start(self, ask: Ask) -> None:
        if ask.seat not in self._lost:
            self._task_for(ask)

    async def ask(self, ask: Ask) -> Reply | None:
        return (await self._task_for(ask)).reply

    async def ask_all(self, asks: Iterable[Ask]) -> None:
        await asyncio.gather(*[self._task_for(ask) for ask in asks])

    async def agree(self, round: int, pairs: Iterable[tuple[str, str]]) -> None:
        unordered = dict.fromkeys(
            (min(pair), max(pair)) for pair in pairs if not self.transcript.settled(*pair)
        )
        await asyncio.gather(*(self._compare(round, first, second) for first, second in unordered))

    async def _compare(self, round: int, first: str, second: str) -> None:
        async def entail(turn: Turn) -> Turn:
            if error := self._faults.get(LOCAL_REFEREE):
                raise error
            return replace(turn, reply=Reply(verdict=await self._referee.compare(first, second)))

        named = self.brief.roles["referee"]
        # A small model is no judge of agreement, so the entailment model stands in for one.
        stand_ins = [
            LOCAL_REFEREE if self._seats[seat].traits.embedded else seat for seat in self.brief.panel
        ]
        for referee in dict.fromkeys([named, *reversed(stand_ins)]):
            if referee in self._lost:
                continue
            if referee == LOCAL_REFEREE:
                await self._serve(
                    Turn(step="referee", round=round, seat=referee, about=[first, second]), entail
                )
            else:
                form = Form(step="referee")
                await self.ask_all(
                    Ask(seat=referee, round=round, form=form, view={"first": a, "second": b}, about=[a, b])
                    for a, b in ((first, second), (second, first))
                )
            if self.transcript.settled(first, second):
                return

    async def recall(self) -> bool:
        async def fetch(turn: Turn) -> Turn:
            embedded = any(member.embedded for member in self.brief.members)
            limit = RECALLED_FOR_EMBEDDED if embedded else RECALLED_THOUGHTS
            recalled = await self._need_memory().recall(self.brief.question, limit)
            return replace(turn, reply=Reply(), thoughts=recalled.thoughts, warnings=recalled.warnings)

        return (await self._serve(Turn(step="recall", round=0, seat=MEMORY), fetch)).reply is not None

    async def measure(self, round: int, first: str, second: str) -> None:
        async def embed(turn: Turn) -> Turn:
            return replace(
                turn, reply=Reply(), similarity=await self._need_memory().similarity(first, second)
            )

        await self._serve(
            Turn(step="measure", round=round, seat=MEMORY, prompt_hash=_digest(first, second)), embed
        )

    async def remember(self, stop: Stop) -> None:
        result = score(self.transcript, stop, self._journal.spent)

        async def write(turn: Turn) -> Turn:
            await self._need_memory().remember(result)
            return replace(turn, reply=Reply())

        outcome = _digest(result.status, result.conclusion)
        await self._serve(
            Turn(step="remember", round=result.rounds[-1].round, seat=MEMORY, prompt_hash=outcome), write
        )

    def _need_memory(self) -> Memory:
        assert self._memory, "a protocol that uses memory is given one"
        return self._memory

    def _task_for(self, ask: Ask) -> asyncio.Task[Turn]:
        taker = TurnTaker(self._means, self._seats[ask.seat], ask)

        async def take() -> Turn:
            turn = await taker.take(self._faults.get(ask.seat))
            await self._journal.save(turn, taker.held)
            return turn

        return self._once(taker.name, taker.prompt_hash, take)

    def _serve(self, blank: Turn, work: Callable[[Turn], Awaitable[Turn]]) -> asyncio.Task[Turn]:
        """A turn of the memory or the entailment model, journalled like any other."""
        clock = self._means.clock

        async def take() -> Turn:
            self._means.emit(
                TurnStarted(name=blank.name, step=blank.step, round=blank.round, seat=blank.seat)
            )
            started_at = time.time()
            least = LEAST_SECONDS_TO_REMEMBER if blank.step == "remember" else 0
            seconds = max(least, min(clock.turn_timeout, clock.end - clock.now()))
            try:
                async with asyncio.timeout(seconds):
                    turn = await work(blank)
            except TimeoutError:
                late = SeatError(Code.TIMEOUT, f"No answer within {seconds:.0f} s. Resume to try again.")
                turn = replace(blank, error=late.fault)
            except SeatError as error:
                turn = replace(blank, error=error.fault, lost=blank.seat == LOCAL_REFEREE)
            except StoreError as error:
                turn = replace(blank, error=SeatError(Code.UNAVAILABLE, str(error)).fault)
            turn = replace(turn, started_at=started_at, duration_ms=round((time.time() - started_at) * 1000))
            await self._journal.save(turn)
            return turn

        return self._once(blank.name, blank.prompt_hash, take)

    def _once(
        self, name: str, prompt_hash: str, take: Callable[[], Coroutine[Any, Any, Turn]]
    ) -> asyncio.Task[Turn]:
        async def reuse_or_take() -> Turn:
            earlier = self._journal.finished(name, prompt_hash)
            turn = earlier or await take()
            self._journal.check_lease()
            self._enter(turn, reused=earlier is not None)
            return turn

        if name not in self.tasks:
            self.tasks[name] = asyncio.create_task(reuse_or_take())
        return self.tasks[name]

    def _enter(self, turn: Turn, *, reused: bool) -> None:
        clock = self._means.clock
        self.transcript.add(turn)
        if turn.error is None:
            if turn.seat in self._seats:
                clock.finished(turn.step, turn.round, turn.seat, turn.duration_ms / 1000, reused=reused)
        elif turn.lost:
            self._lost.add(turn.seat)
            fault = self._faults[turn.seat] = SeatError(turn.error.code, turn.error.message)
            for watch in clock.watches:
                if watch.seat == turn.seat:
                    watch.cut(fault)
        elif turn.error.code == Code.BUDGET_SPENT:
            self._limit = Stop.BUDGET
        elif turn.error.code == Code.TIMEOUT and turn.seat in self._seats:
            self._limit = Stop.TIME  # The run's deadline: any other would have lost the seat.
        self._means.emit(TurnEnded(turn=turn, reused=reused))


def _digest(*texts: str) -> str:
    return sha256("\0".join(texts).encode(errors="replace")).hexdigest()[:16]
