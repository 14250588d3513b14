"""The engine's floor, under two rules that keep arms comparable."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence

from moot.evaluation.faults import unscorable_turns, unusable
from moot.protocols.floor import Ask, Floor
from moot.protocols.spec import StepSpec
from moot.records.reply import Reply
from moot.records.result import Result
from moot.records.stop import Stop
from moot.records.turn import Turn, lost_in


class FairFloor:
    """An unusable reply stands, in every arm and after a resume, where the engine would ask again.

    After any other failure the question cannot be scored, so nobody is left to give another turn to.
    """

    def __init__(self, floor: Floor, earlier: Iterable[Turn]) -> None:
        self._floor = floor
        self.brief, self.transcript = floor.brief, floor.transcript
        self.entailment, self.memory, self.sandbox = floor.entailment, floor.memory, floor.sandbox
        self.checker = floor.checker
        self._unusable = {turn.name: turn for turn in earlier if unusable(turn)}

    def present(self, seats: Iterable[str]) -> list[str]:
        turns = self.transcript.turns
        lost = lost_in(turns)
        return [] if unscorable_turns(turns) else [seat for seat in seats if seat not in lost]

    def holders(self, role: str) -> list[str]:
        return self.present(self._floor.holders(role))

    def start(self, ask: Ask) -> None:
        if self.present([ask.seat]) and not self._failed_before(ask):
            self._floor.start(ask)

    async def ask(self, ask: Ask) -> Reply | None:
        if turn := self._failed_before(ask):
            self.transcript.add(turn)
            return None
        return await self._floor.ask(ask)

    async def ask_all(self, asks: Iterable[Ask]) -> None:
        await asyncio.gather(*[self.ask(ask) for ask in asks])

    def _failed_before(self, ask: Ask) -> Turn | None:
        return self._unusable.get(ask.name)

    def is_overridden(self, step: StepSpec) -> bool:
        return self._floor.is_overridden(step)

    def limit(self, steps_ahead: int = 0) -> Stop | None:
        return self._floor.limit(steps_ahead)

    async def together(self, *work: Awaitable[object]) -> None:
        await self._floor.together(*work)

    async def consult(
        self,
        step: StepSpec,
        blank: Turn,
        work: Callable[[Turn], Awaitable[Turn]],
        *,
        given: Sequence[str] = (),
        again: bool = False,
    ) -> Reply | None:
        return await self._floor.consult(step, blank, work, given=given, again=again)

    def result(self, stop: str) -> Result:
        return self._floor.result(stop)
