"""Time: the run's deadline, each turn's, and the grace given to a silent seat."""

import asyncio
import math
from collections import defaultdict, deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from moot.protocols.spec import StepSpec
from moot.records.brief import Limits
from moot.records.errors import Code, SeatError

LEAST_GRACE = 60.0
GRACE_TIMES_SLOWEST = 3
GRACES_WHILE_PINGING = 8
"""Pings may hide a long thought or a hung server, so they stretch the grace but do not renew it."""
PACE_MARGIN = 1.2
CLOSING_STEPS = 2


class OutOfTime(SeatError):
    """The run's limit cut a turn. That is no fault of the seat, which stays in."""

    def __init__(self, timeout: float) -> None:
        message = f"The run's {timeout:g} s left no time for this turn. Resume it, or raise --timeout."
        super().__init__(Code.TIMEOUT, message, billed=True)


@dataclass(frozen=True)
class _Finish:
    at: float
    took: float


class Clock:
    """One run's clock, started when it is made."""

    def __init__(self, limits: Limits) -> None:
        self.now = asyncio.get_running_loop().time
        self.limits = limits
        self.turn_timeout = limits.turn_timeout or limits.timeout / 4
        self.longest_turn = limits.turn_timeout or limits.timeout / 2
        """For a seat that is still at work when `turn_timeout` is up."""
        self.end = self.now() + limits.timeout
        self.deadlines: set[TurnDeadline] = set()
        self._finished: dict[tuple[str, int, int | None], dict[str, _Finish]] = defaultdict(dict)
        self._recent: deque[float] = deque(maxlen=16)

    def has_time_for(self, steps: int) -> bool:
        return self.now() + steps * self._pace < self.end

    def finished(
        self, step: str, round: int, seat: str, took: float, *, reused: bool, part: int | None = None
    ) -> None:
        self._finished[step, round, part][seat] = _Finish(self.now(), took)
        if not reused:
            self._recent.append(took)
        for deadline in self.deadlines:
            deadline.rearm()

    def served(self, queue: str) -> None:
        """A server that takes few calls at once keeps the rest waiting without a word. So when it has
        answered one, those that have had no reply yet start their time again."""
        for deadline in list(self.deadlines):
            if deadline.queue == queue and deadline.may_be_waiting:
                deadline.started()

    def paced(self, seconds: float) -> None:
        """A turn of several calls took this long in all."""
        self._recent.append(seconds)

    def end_for(self, step: StepSpec) -> float:
        if step.gives_way:
            return self.end - min(self.limits.timeout / 3, CLOSING_STEPS * self._pace)
        return self.end

    def grace_for(self, step: str, round: int, seat: str, part: int | None) -> tuple[float, float] | None:
        """Since when, and for how long, a silent seat is awaited; None until two others are done."""
        others = [finish for name, finish in self._finished[step, round, part].items() if name != seat]
        if len(others) < 2:
            return None
        default = max(LEAST_GRACE, math.ceil(GRACE_TIMES_SLOWEST * max(each.took for each in others)))
        return others[1].at, default if self.limits.grace is None else self.limits.grace

    @property
    def _pace(self) -> float:
        return PACE_MARGIN * max(self._recent, default=0.0)


class TurnDeadline:
    """Ends one turn at the first deadline that it meets."""

    def __init__(
        self,
        clock: Clock,
        step: StepSpec,
        round: int,
        seat: str,
        *,
        part: int | None = None,
        queue: str | None = None,
    ) -> None:
        """`queue` names the provider, for a turn that is one of many which it may be sent at once."""
        self._clock, self._step, self._round, self.seat = clock, step, round, seat
        self._part, self.queue, self._has_written = part, queue, False
        self._started = self._last_sign = clock.now()
        self._last_ping = -math.inf
        self._timer: asyncio.TimerHandle | None = None
        self._scope = asyncio.timeout(None)
        self._cause: SeatError | None = None

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        if self._clock.now() >= self._clock.end_for(self._step):
            raise OutOfTime(self._clock.limits.timeout)
        self._clock.deadlines.add(self)
        try:
            async with self._scope:
                self.rearm()
                yield
        except TimeoutError:
            if self._cause is None:
                raise
            raise self._cause from None
        finally:
            self._clock.deadlines.discard(self)
            if self._timer:
                self._timer.cancel()

    @property
    def seconds_left(self) -> float:
        return min(self._clock.end_for(self._step), self._started + self._turn_seconds) - self._clock.now()

    @property
    def _turn_seconds(self) -> float:
        clock = self._clock
        if self._started == math.inf:
            return clock.turn_timeout
        busy_for = max(self._last_sign, self._last_ping) - self._started
        quiet = min(LEAST_GRACE, clock.turn_timeout)
        return min(clock.longest_turn, max(clock.turn_timeout, busy_for + quiet))

    @property
    def may_be_waiting(self) -> bool:
        return self._started < math.inf and not self._has_written

    def queued(self) -> None:
        self._started = self._last_sign = math.inf

    def started(self) -> None:
        self._started = self._last_sign = self._clock.now()
        self.rearm()

    def alive(self, for_seconds: float = 0.0) -> None:
        self._last_sign = self._clock.now() + for_seconds

    def pinged(self, *, lasting: bool) -> None:
        self._last_ping = max(self._last_ping, math.inf if lasting else self._clock.now())

    def wrote(self) -> None:
        self._has_written = True
        self._last_sign = self._last_ping = self._clock.now()

    def cut(self, cause: SeatError) -> None:
        if self._cause is None:
            self._cause = cause
            self._scope.reschedule(self._clock.now())

    def rearm(self) -> None:
        """Signs of life only move a deadline later, so the timer just looks again when it fires."""
        if self._timer:
            self._timer.cancel()
        if self not in self._clock.deadlines:
            return
        when, cause = self._first_deadline()
        if when <= self._clock.now():
            self.cut(cause)
        else:
            self._timer = asyncio.get_running_loop().call_at(when, self.rearm)

    def _first_deadline(self) -> tuple[float, SeatError]:
        clock = self._clock
        allowed = self._turn_seconds
        late = f"No complete reply within {round(allowed, 1):g} s. Check the seat, or raise --turn-timeout."
        deadlines: list[tuple[float, SeatError]] = [
            (clock.end_for(self._step), OutOfTime(clock.limits.timeout)),
            (self._started + allowed, SeatError(Code.TIMEOUT, late, billed=True)),
        ]
        if grace := clock.grace_for(self._step.name, self._round, self.seat, self._part):
            since, seconds = max(grace[0], self._last_sign), grace[1]
            if self._last_ping > since:
                seconds = min(self._last_ping - since + seconds, GRACES_WHILE_PINGING * seconds)
            silent = (
                f"Silent for {round(seconds, 1):g} s after two others finished. "
                "Check the seat, or raise --grace."
            )
            deadlines.append((since + seconds, SeatError(Code.TIMEOUT, silent, billed=True)))
        return min(deadlines, key=lambda deadline: deadline[0])
