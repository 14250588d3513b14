"""One turn of one seat: its attempts, their completeness, their reading and their cost."""

import asyncio
import json
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from zlib import crc32

from moot.engine.budget import FRAMING_TOKENS, Budget, cost_of, most_it_can_cost
from moot.engine.clock import Clock, OutOfTime, TurnDeadline
from moot.engine.fitting import Prompt, fit, output_limit
from moot.engine.ports import Completion, Request, Seat
from moot.engine.prompts import Prompts
from moot.engine.retry import call_seat, wait_before_retry
from moot.engine.reuse import prompt_hash
from moot.engine.throttle import Throttle
from moot.judging.reading import Unreadable, without_thinking
from moot.protocols.floor import Ask
from moot.records.errors import Code, SeatError
from moot.records.events import Notice, OnEvent, Retrying, TextArrived, TurnStarted
from moot.records.reply import Reply
from moot.records.text import storable
from moot.records.turn import Model, Turn, Usage
from moot.support.tokens import BYTES_PER_TOKEN

LEAST_USEFUL_OUTPUT = 1000
"""A budget may lower a call's output limit this far; below it the reply would only be cut off."""


@dataclass(frozen=True, kw_only=True)
class RunContext:
    """What the turns of one run share."""

    run_id: str
    clock: Clock
    prompts: Prompts
    emit: OnEvent
    budget: Budget | None
    hold: Callable[[float], Awaitable[None]]
    """Records a reservation durably, so that it counts even if the process is killed."""
    throttle: Throttle | None


class TurnTaker:
    """Takes one turn, and listens to the seat while it does."""

    def __init__(self, run: RunContext, seat: Seat, ask: Ask) -> None:
        self._run, self._seat, self._ask, self._traits = run, seat, ask, seat.traits
        self.name = ask.name
        assert ask.step.reply, "a step that a model takes describes its reply"
        self._reply = ask.step.reply
        small = self._traits.embedded
        self._schema = self._reply.schema(ask.allowed, small=small) if self._traits.constrained else None
        self.held = 0.0
        self._whole = run.prompts.build(ask, compact=small)
        self._prompt = self._whole
        self._context = self._traits.context_tokens
        self._max_tokens = self._traits.output_tokens
        if small:
            self._max_tokens = self._reply.small_output_limit(self._max_tokens, ask.allowed)
        # The seat's context is part of a turn's input only where it makes the prompt give way.
        gives_way = self._must_give_way(self._whole)
        self.prompt_hash = prompt_hash(self._whole.digest, self._context if gives_way else None)
        self._deadline = TurnDeadline(run.clock, ask.step, ask.round, ask.seat)
        self._deltas: list[str] = []
        self._usages: list[Usage] = []
        self._charged = 0.0
        self._warnings: list[str] = []
        self._cut_by_server = False
        self._objected = False
        """An earlier attempt could not be read, but plainly raised an objection."""

    async def take(self, known_fault: SeatError | None = None) -> Turn:
        started_at, began = time.time(), time.monotonic()
        reply, failure, traits = None, known_fault, self._traits
        if not failure:
            try:
                async with self._deadline.running():
                    reply = await self._until_read()
            except SeatError as error:
                failure = error
        return Turn(
            step=self._ask.step.name,
            round=self._ask.round,
            seat=self._ask.seat,
            about=self._ask.about,
            labels=self._ask.labels,
            prompt_hash=self.prompt_hash,
            text=without_thinking("".join(self._deltas)),
            reply=reply,
            error=failure.fault if failure else None,
            lost=failure is not None and self._loses_the_seat(failure),
            cut=bool(self._prompt.unseen),
            unseen=list(self._prompt.unseen),
            cut_by_server=self._cut_by_server,
            usage=Usage.total(self._usages),
            charged_usd=self._charged,
            started_at=started_at,
            duration_ms=round((time.monotonic() - began) * 1000),
            answered_by=Model(model=traits.model, family=traits.family, embedded=traits.embedded),
            conversation_url=self._seat.conversation_url,
            warnings=list(dict.fromkeys([*self._prompt.warnings, *self._warnings])),
        )

    def _loses_the_seat(self, failure: SeatError) -> bool:
        if isinstance(failure, OutOfTime) or failure.code == Code.BUDGET_SPENT:
            return False
        # A seat that works but garbled one reply stays in, unless that leaves it with no position.
        return failure.code not in (Code.UNREADABLE, Code.TRUNCATED) or self._ask.step.sets_position

    async def _until_read(self) -> Reply:
        failures: Counter[Code] = Counter()
        while True:
            request = self._request(attempt=failures.total())
            try:
                return self._read(await self._pay_for(request))
            except SeatError as error:
                if error.code == Code.PROMPT_TOO_LARGE:
                    error.retryable = self._shrink()
                wait = wait_before_retry(error, failures[error.code])
                if wait is None:
                    raise
                if wait >= self._deadline.seconds_left:
                    raise SeatError(
                        error.code, f"{error} A wait of {wait:.0f} s does not fit the time left."
                    ) from None
                failures[error.code] += 1
                await self._wait(error, wait)

    async def _wait(self, error: SeatError, seconds: float) -> None:
        self._run.emit(
            Retrying(name=self.name, seat=self._ask.seat, reason=f"{error.code}: {error}", wait=seconds)
        )
        if error.code == Code.RATE_LIMITED and self._run.throttle:
            self._run.throttle.back_off(self._traits.provider, seconds)
        self._deadline.alive(seconds)
        await asyncio.sleep(seconds)

    @property
    def _output_limit(self) -> int:
        return output_limit(self._max_tokens, self._context)

    def _request(self, attempt: int) -> Request:
        max_tokens = self._output_limit
        prompt = self._prompt = fit(self._whole, self._context - max_tokens) if self._context else self._whole
        return Request(
            system=prompt.system,
            stable=prompt.stable,
            rest=(*prompt.history, prompt.task),
            max_tokens=max_tokens,
            schema=self._schema,
            fresh=self._ask.step.fresh,
            seed=crc32(f"{self._run.run_id}/{self.name}/{attempt}".encode()) >> 1,
        )

    def _shrink(self) -> bool:
        """The seat takes less than was thought. Returns whether anything is left to give way."""
        tokens = self._prompt.size // BYTES_PER_TOKEN * 6 // 10
        self._context = tokens + min(self._max_tokens, tokens)
        return bool(self._prompt.history or self._prompt.evidence)

    async def _pay_for(self, request: Request) -> Completion:
        budget, price, throttle = self._run.budget, self._traits.price, self._run.throttle
        async with AsyncExitStack() as stack:
            if throttle:
                self._deadline.queued()
                await stack.enter_async_context(throttle.slot(self._traits.provider))
                self._deadline.started()
            if not (budget and price):
                return await self._call(request, reserved=0.0)

            size = self._prompt.size + len(json.dumps(request.schema or ""))
            price = price.at(size + FRAMING_TOKENS)
            most = most_it_can_cost(price, size, request.max_tokens)
            least = most_it_can_cost(price, size, min(request.max_tokens, LEAST_USEFUL_OUTPUT))
            self._deadline.queued()
            reserved = await budget.reserve(most, least)
            before = self._charged
            stack.callback(lambda: budget.settle(reserved, self._charged - before))
            self._deadline.started()
            if reserved < most:
                affordable = (reserved - most_it_can_cost(price, size, 0)) * 1e6 / price.output
                request = replace(request, max_tokens=int(affordable))
            self.held += reserved
            await self._run.hold(reserved)
            return await self._call(request, reserved)

    async def _call(self, request: Request, reserved: float) -> Completion:
        ask = self._ask
        self._deltas.clear()
        self._run.emit(TurnStarted(name=self.name, step=ask.step.name, round=ask.round, seat=ask.seat))
        # Until the far end says otherwise, the call may have been charged for and its cost is unknown.
        completion = Completion(text="")
        try:
            completion = await call_seat(self._seat, request, self)
            self._deltas[:] = [completion.text]
            self._warnings += completion.warnings
            self._cut_by_server |= completion.cut_by_server
            return completion
        except SeatError as error:
            if not error.billed:
                completion = Completion(text="", input_tokens=0, output_tokens=0)
            raise
        except Exception as error:
            # A seat's own bug must not take the other seats' work with it. Its text could hold a key.
            message = f"The seat raised {type(error).__name__}, which is a bug in moot. Please report it."
            raise SeatError(Code.INTERNAL, message) from error
        finally:
            cost = cost_of(completion, self._traits.price)
            self._charged += reserved if cost is None else cost if self._traits.metered else 0.0
            self._usages.append(
                Usage(
                    calls=1,
                    input_tokens=completion.input_tokens,
                    output_tokens=completion.output_tokens,
                    cost_usd=cost,
                )
            )

    def _read(self, completion: Completion) -> Reply:
        if completion.finish == "length":
            self._max_tokens *= 2
            message = (
                "The reply ran into its output limit. Raise `output_tokens` for this seat in the config."
            )
            raise SeatError(Code.TRUNCATED, message, retryable=True)
        if completion.finish == "broken":
            raise SeatError(
                Code.TRUNCATED, "The reply broke off before its end. Resume to try again.", retryable=True
            )
        if not completion.text.strip():
            raise SeatError(
                Code.EMPTY_REPLY, "The reply was empty. Resume, or try another model.", retryable=True
            )
        try:
            reply = self._reply.read(completion.text, self._ask.allowed)
            if self._objected and not reply.objections:
                raise Unreadable("its first reply raised an objection, and its second raises none")
            return reply
        except Unreadable as reason:
            self._objected |= reason.objects
            self._ask_again(without_thinking(completion.text), str(reason))
            message = (
                f"The reply could not be read: {str(reason).rstrip('.')}. Resume, or try a stronger model."
            )
            raise SeatError(Code.UNREADABLE, message, retryable=True) from None

    def _ask_again(self, unread: str, reason: str) -> None:
        """The seat is shown what it wrote, where there is room, so that it mends that and loses nothing."""
        prompts, small, whole = self._run.prompts, self._traits.embedded, self._whole
        again = prompts.render("again", small, reason=reason)
        shown = prompts.render("forms/unread", small, reply=storable(unread))
        reminded = replace(whole, task=f"{whole.task}\n\n{again}\n\n{shown}")
        has_room = not (small or self._must_give_way(reminded))
        self._whole = reminded if unread and has_room else replace(whole, task=f"{whole.task}\n\n{again}")

    def _must_give_way(self, prompt: Prompt) -> bool:
        return bool(self._context and prompt.size > (self._context - self._output_limit) * BYTES_PER_TOKEN)

    # The Listener port

    def queued(self) -> None:
        self._deadline.queued()

    def started(self) -> None:
        self._deadline.started()

    def alive(self) -> None:
        self._deadline.alive()

    def text(self, delta: str) -> None:
        self._deadline.alive()
        self._deltas.append(delta)
        self._run.emit(TextArrived(name=self.name, seat=self._ask.seat, text=delta))

    def notice(self, text: str) -> None:
        self._run.emit(Notice(text=f"{self._ask.seat}: {text}"))
