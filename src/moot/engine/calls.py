"""The attempts at one reply: each is queued, paid for and listened to, all under one deadline."""

import json
import time
from contextlib import AsyncExitStack
from dataclasses import replace

from moot.engine.budget import FRAMING_TOKENS, cost_of, most_it_can_cost
from moot.engine.clock import TurnDeadline
from moot.engine.context import RunContext
from moot.engine.ports import Completion, Request, Seat
from moot.engine.retry import call_seat
from moot.engine.thinking import had_less_room
from moot.protocols.floor import Ask
from moot.records.errors import Code, SeatError
from moot.records.events import Notice, TextArrived, TurnStarted
from moot.records.turn import Usage


class Calls:
    def __init__(self, run: RunContext, seat: Seat, ask: Ask) -> None:
        self._run, self._seat, self._ask, self._traits = run, seat, ask, seat.traits
        queue = None if ask.shows is None else seat.traits.provider
        self.deadline = TurnDeadline(run.clock, ask.step, ask.round, ask.seat, part=ask.part, queue=queue)
        self.started_at, self.began = time.time(), time.monotonic()
        self.deltas: list[str] = []
        """The text of the latest attempt."""
        self.usages: list[Usage] = []
        self.charged = 0.0
        self.held = 0.0
        """What was reserved in the journal, to be released when the calls are saved."""

    async def pay_for(self, request: Request, size: int) -> Completion:
        """`size` is the prompt's, in bytes."""
        budget, price, throttle = self._run.budget, self._traits.price, self._run.throttle
        async with AsyncExitStack() as stack:
            if throttle:
                self.deadline.queued()
                await stack.enter_async_context(throttle.slot(self._traits.provider))
                self.deadline.started()
            if not (budget and price):
                return await self._call(request, reserved=0.0)

            seat, measures = self._ask.seat, self._run.measures
            if seat in measures.unreported and price.output:  # It is charged for all the room that it gets.
                request = request.limited_to(request.reply_tokens)
            tokens = measures.most_tokens(seat, request, size) + len(json.dumps(request.schema or ""))
            price = price.at(tokens + FRAMING_TOKENS)
            most = most_it_can_cost(price, tokens, request.max_tokens)
            useful = measures.least_useful_output(price, budget.cap)
            least = most_it_can_cost(price, tokens, min(request.max_tokens, useful))
            self.deadline.queued()
            reserved = await budget.reserve(most, least)
            before = self.charged
            stack.callback(lambda: budget.settle(reserved, self.charged - before))
            self.deadline.started()
            if reserved < most:
                affordable = (reserved - most_it_can_cost(price, tokens, 0)) * 1e6 / price.output
                request = request.limited_to(int(affordable))
            self.held += reserved
            await self._run.journal.hold(reserved)
            completion = await self._call(replace(request, budgeted=price.output > 0), reserved)
            measures.note(seat, request, completion)
            if reserved < most and completion.finish == "length" and not had_less_room(request, completion):
                raise SeatError(
                    Code.BUDGET_SPENT,
                    f"The reply needed more than the {request.max_tokens:,} tokens that were left of the "
                    f"${budget.cap:g} budget. Resume with a higher --budget.",
                )
            return completion

    async def _call(self, request: Request, reserved: float) -> Completion:
        ask = self._ask
        self.deltas.clear()
        self._run.emit(
            TurnStarted(
                name=self._ask.name, step=ask.step.name, round=ask.round, seat=ask.seat, part=ask.part
            )
        )
        # Until the far end says otherwise, the call may have been charged for and its cost is unknown.
        completion = Completion(text="")
        self._run.calls_under_way[self._traits.provider] += 1
        try:
            completion = await call_seat(self._seat, request, self)
            self.deltas[:] = [completion.text]
            if self.deadline.queue:
                self._run.clock.served(self.deadline.queue)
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
            self._run.calls_under_way[self._traits.provider] -= 1
            cost = cost_of(completion, self._traits.price)
            self.charged += reserved if cost is None else cost if self._traits.metered else 0.0
            self.usages.append(
                Usage(
                    calls=1,
                    input_tokens=completion.input_tokens,
                    output_tokens=completion.output_tokens,
                    cost_usd=cost,
                )
            )

    # The Listener port

    def queued(self) -> None:
        self.deadline.queued()

    def started(self) -> None:
        self.deadline.started()

    def alive(self) -> None:
        self.deadline.alive()

    def pinged(self, *, until_text: bool = False) -> None:
        self.deadline.pinged(lasting=until_text)

    def text(self, delta: str) -> None:
        self.deadline.wrote()
        self.deltas.append(delta)
        self._run.emit(TextArrived(name=self._ask.name, seat=self._ask.seat, text=delta))

    def notice(self, text: str) -> None:
        self._run.emit(Notice(text=f"{self._ask.seat}: {text}"))
