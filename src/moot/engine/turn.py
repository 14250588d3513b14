"""One turn of one seat: its prompt, its look-ups, its attempts and their reading."""

import asyncio
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from zlib import crc32

from moot.engine.calls import Calls
from moot.engine.clock import OutOfTime
from moot.engine.context import RunContext
from moot.engine.fitting import Prompt, fit, output_limit
from moot.engine.lanes import Lanes
from moot.engine.looking import Looking
from moot.engine.ports import Completion, Request, Seat
from moot.engine.retry import form_for_retry, wait_before_retry
from moot.engine.reuse import prompt_hash
from moot.engine.running import Runner
from moot.engine.share import Share
from moot.engine.thinking import LONG_THOUGHT, had_less_room, thought_long, with_room_to_think
from moot.judging.lookups import requested, with_lookups
from moot.judging.reading import DraftReply, Unreadable, without_thinking
from moot.protocols.floor import Ask
from moot.records.errors import Code, Resend, SeatError
from moot.records.events import LookedUp, Retrying
from moot.records.lookups import Lookup
from moot.records.reply import Reply
from moot.records.text import storable
from moot.records.turn import Model, Turn, Usage
from moot.support.tokens import BYTES_PER_TOKEN

POLL_SECONDS = 0.1


class TurnTaker:
    def __init__(
        self, run: RunContext, seat: Seat, ask: Ask, rests_on: Sequence[Turn], lanes: Lanes | None = None
    ) -> None:
        """`lanes` are the seat's, for a turn that is one of many. It must have one to be taken."""
        self._lanes = lanes
        self._run, self._seat, self._ask, self._traits = run, seat, ask, seat.traits
        assert ask.step.reply, "a step that a model takes describes its reply"
        self._reply = ask.step.reply
        small = self._traits.embedded
        self._schema = self._reply.schema(ask.allowed, small=small) if self._traits.constrained else None
        self._context = self._traits.context_tokens
        self._max_tokens = self._traits.output_tokens
        if small:
            self._max_tokens = self._reply.small_output_limit(self._max_tokens, ask.allowed)
        runner = Runner(run.sandbox, ask.draft) if run.sandbox else None
        self._looking = Looking(run.prompts, run.workspace, self._traits, runner)
        may_look = run.has_lookups and ask.step.lookups == "makes"
        self._whole = run.prompts.build(ask, compact=small).for_seat(self._traits)
        if ask.step.lookups:
            self._whole = self._looking.with_earlier(self._whole, rests_on)
        # The seat's context is part of a turn's input only where it makes the prompt give way.
        gives_way = self._must_give_way(self._whole)
        if may_look:
            self._whole = self._looking.offered(self._whole, self._room)
        self._prompt = self._whole
        self.prompt_hash = prompt_hash(self._whole.digest, self._context if gives_way else None)
        self._calls = Calls(run, seat, ask)
        self._warnings: list[str] = []
        self._cut_by_server = False
        self._last_line: str | None = None
        """What the seat has been asked to end with, since its server does not say when a reply is whole."""
        self._unread: list[Unreadable] = []
        """Why earlier attempts could not be read, and what they plainly raised."""

    async def take(self, known_fault: SeatError | None = None) -> Turn:
        """The turn, once it is in the journal."""
        reply, failure = None, known_fault
        self._calls = Calls(self._run, self._seat, self._ask)
        if not failure:
            try:
                reply = await self._until_answered()
            except SeatError as error:
                failure = error
        if reply and self._lanes:
            self._lanes.answered()
        turn = replace(
            self._entry(self._looking.done),
            reply=reply,
            error=failure.fault if failure else None,
            lost=failure is not None and self._loses_the_seat(failure, is_new=failure is not known_fault),
            cut=bool(self._prompt.unseen),
            unseen=list(self._prompt.unseen),
            task_cut=self._prompt.task_cut,
            cut_by_server=self._cut_by_server,
            warnings=list(dict.fromkeys([*self._prompt.warnings, *self._looking.warnings, *self._warnings])),
        )
        await self._run.journal.save(turn, self._calls.held)
        return turn

    def _entry(self, lookups: Sequence[Lookup]) -> Turn:
        ask, calls, traits = self._ask, self._calls, self._traits
        return Turn(
            step=ask.step.name,
            round=ask.round,
            seat=ask.seat,
            about=ask.about,
            part=ask.part,
            batch=ask.batch,
            labels=ask.labels,
            prompt_hash=self.prompt_hash,
            text=without_thinking("".join(calls.deltas)),
            lookups=list(lookups),
            usage=Usage.total(calls.usages),
            charged_usd=calls.charged,
            started_at=calls.started_at,
            duration_ms=round((time.monotonic() - calls.began) * 1000),
            answered_by=Model(model=traits.model, family=traits.family, embedded=traits.embedded),
            conversation_url=self._seat.conversation_url,
        )

    async def _until_answered(self) -> Reply:
        """Each step of look-ups is journalled twice: as it is asked for, and with its results."""
        began = time.monotonic()
        share = Share(self._run, self._ask.step, self._traits.price, self._whole.size)
        for step in {each.lookups[0].step: each for each in self._run.journal.begun(self._ask.name)}.values():
            await self._look(step, share)
        while True:
            async with self._calls.deadline.running():
                said = await self._until_read()
            if isinstance(said, Reply):
                if self._looking.steps:
                    self._run.clock.paced(time.monotonic() - began)
                return said
            asked = [replace(each, step=self._looking.steps + 1) for each in said]
            step, held = replace(self._entry(asked), looking=True), self._calls.held
            self._calls = Calls(self._run, self._seat, self._ask)
            await self._run.journal.save(step, held)
            await self._look(step, share)

    async def _look(self, step: Turn, share: Share) -> None:
        if step.lookups[0].state == "asked":
            async with self._calls.deadline.running():
                self._calls.queued()  # The time that this takes is not the seat's.
                step = replace(step, lookups=await self._looking.look(step.lookups, self._room, share))
            await self._run.journal.save(replace(step, usage=Usage(), charged_usd=0.0))
            self._run.emit(LookedUp(name=step.name, seat=step.seat, lookups=step.lookups))
        self._whole = self._looking.with_step(self._whole, step, self._room, share)
        self._calls = Calls(self._run, self._seat, self._ask)

    def _loses_the_seat(self, failure: SeatError, *, is_new: bool) -> bool:
        if isinstance(failure, OutOfTime) or failure.code == Code.BUDGET_SPENT:
            return False
        if self._lanes:
            return not is_new or self._lanes.failed(failure.code)
        if self._ask.step.spares_the_seat and failure.code != Code.TIMEOUT:
            return False
        # A seat that works but garbled one reply stays in, unless that leaves it with no position.
        return failure.code not in (Code.UNREADABLE, Code.TRUNCATED) or self._ask.step.sets_position

    async def _until_read(self) -> Reply | list[Lookup]:
        failures: Counter[Code] = Counter()
        form = 0
        while True:
            request = replace(self._request(attempt=failures.total()), form=form)
            request = with_room_to_think(request, self._traits, self._context)
            try:
                return self._read(request, await self._calls.pay_for(request, self._prompt.size))
            except SeatError as error:
                if error.code == Code.PROMPT_TOO_LARGE:
                    error.retryable = self._shrink()
                wait = wait_before_retry(error, failures[error.code])
                if wait is None and await self._waited_for_other_seats(error):
                    continue
                if wait is None:
                    raise
                if wait >= self._calls.deadline.seconds_left:
                    raise SeatError(
                        error.code, f"{error} A wait of {wait:.0f} s does not fit the time left."
                    ) from None
                form = max(form, form_for_retry(error, failures[error.code]))
                failures[error.code] += await self._wait(error, wait, again=failures[error.code] > 0)

    async def _waited_for_other_seats(self, error: SeatError) -> bool:
        """A server that takes one call at a time refuses this seat for as long as another's call lasts."""
        under_way, provider = self._run.calls_under_way, self._traits.provider
        if not error.busy or self._lanes or not under_way[provider]:
            return False
        if (named_wait := error.retry_after or 0) >= self._calls.deadline.seconds_left:
            return False
        self._calls.notice(f"{provider} is still busy, so this turn waits for the other seats' calls.")
        self._calls.queued()
        await asyncio.sleep(named_wait)
        while under_way[provider]:
            await asyncio.sleep(POLL_SECONDS)
        self._calls.started()
        return True

    async def _wait(self, error: SeatError, seconds: float, *, again: bool) -> bool:
        """Returns whether the attempt counts. One that other parts or other runs crowded out does not."""
        self._run.emit(
            Retrying(name=self._ask.name, seat=self._ask.seat, reason=f"{error.code}: {error}", wait=seconds)
        )
        crowded_out = False
        if error.busy and self._run.throttle:
            crowded_out = self._run.throttle.back_off(self._traits.provider, seconds, again=again)
        if error.busy and self._lanes:
            self._calls.queued()
            gave_way = await self._lanes.give_way(seconds)
            self._calls.started()
            return not (gave_way or crowded_out)
        self._calls.deadline.alive(seconds)
        await asyncio.sleep(seconds)
        return not crowded_out

    @property
    def _output_limit(self) -> int:
        return output_limit(self._max_tokens, self._context)

    def _request(self, attempt: int) -> Request:
        max_tokens = self._output_limit
        prompt = self._prompt = fit(self._whole, self._context - max_tokens) if self._context else self._whole
        schema, looking = self._schema, self._looking
        return Request(
            system=prompt.system,
            stable=prompt.stable,
            rest=(*prompt.looked_up, *prompt.history, prompt.task),
            sequel=prompt.sequel,
            max_tokens=max_tokens,
            effort=self._run.effort or self._traits.effort,
            schema=with_lookups(schema, looking.allowance.lookups_a_step, may_run=bool(looking.runner))
            if schema and looking.is_open
            else schema,
            fresh=self._ask.fresh,
            thread=self._ask.thread,
            seed=crc32(f"{self._run.run_id}/{self._ask.name}/{attempt}".encode()) >> 1,
        )

    def _shrink(self) -> bool:
        """The seat takes less than was thought. Returns whether anything is left to give way."""
        tokens = self._prompt.measure(*self._prompt.blocks) // BYTES_PER_TOKEN * 6 // 10
        self._context = tokens + min(self._max_tokens, tokens)
        prompt = self._prompt
        return bool(prompt.looked_up or prompt.history or prompt.sequel or prompt.evidence)

    def _read(self, request: Request, completion: Completion) -> Reply | list[Lookup]:
        self._warnings += completion.warnings
        self._cut_by_server |= completion.cut_by_server
        if completion.finish == "length":
            raise self._cut_off(request, completion)
        completion = self._without_last_line(completion)
        if completion.finish == "broken":
            raise self._broken_off(completion)
        if not completion.text.strip():
            raise _empty(request, completion)
        try:
            if lookups := self._lookups_in(completion.text):
                return lookups
            reply = self._reply.read(completion.text, self._ask.allowed)
            for earlier in self._unread:
                earlier.check_nothing_lost(reply)
            return reply
        except Unreadable as reason:
            self._unread.append(reason)
            self._ask_again(without_thinking(completion.text), str(reason))
            message = (
                f"The reply could not be read: {str(reason).rstrip('.')}. Resume, or try a stronger model."
            )
            raise SeatError(
                Code.UNREADABLE, message, retryable=True, next_form=completion.next_form
            ) from None

    def _without_last_line(self, completion: Completion) -> Completion:
        text = completion.text.rstrip()
        if not (self._last_line and text.endswith(self._last_line)):
            return completion
        text = text.removesuffix(self._last_line).rstrip("\r\n")
        self._calls.deltas[:] = [text]
        return replace(completion, text=text, finish="stop")

    def _broken_off(self, completion: Completion) -> SeatError:
        """Even complete JSON may have been followed by a correction, so only the last line shows the end."""
        message = "The reply broke off before its end. Resume to try again."
        if completion.closed_cleanly and completion.text.strip():
            message = (
                "The server gave no finish reason, so the reply may be cut off. "
                "Resume to try again, or choose another seat."
            )
            if not self._last_line:
                self._last_line = f"=== END {self._run.run_id} ==="  # No draft or evidence holds this.
                asked = self._run.prompts.render("forms/last_line", False, line=self._last_line)
                self._whole = self._whole.ending_with(asked)
        return SeatError(Code.TRUNCATED, message, retryable=True, next_form=completion.next_form)

    def _cut_off(self, request: Request, completion: Completion) -> SeatError:
        cure = "`output_tokens` for this seat in the config."
        message = f"The reply ran into its output limit. Raise {cure}"
        if only_thought := thought_long(request, completion):
            message = f"Thinking used up the output limit. Use a lower --effort, or raise {cure}"
        if had_less_room(request, completion):
            only_thought |= not completion.text.strip()
            message = (
                f"The reply needed more than the {completion.output_limit:,} tokens that the server allows. "
                "Use a lower --effort or less evidence, or choose another seat."
            )
        if only_thought:  # Another attempt would pay for the whole thought again.
            return SeatError(Code.TRUNCATED, message)
        self._max_tokens *= 2
        return SeatError(Code.TRUNCATED, message, retryable=True)

    def _lookups_in(self, text: str) -> list[Lookup]:
        draft = (self._ask.allowed.draft or "") if isinstance(self._reply, DraftReply) else None
        lookups = requested(text, draft) if self._run.has_lookups else []
        if lookups and not self._looking.is_open:
            raise Unreadable("it asks for look-ups, and no more can be done; answer with what you have")
        return lookups

    def _ask_again(self, unread: str, reason: str) -> None:
        """The seat is shown what it wrote, where there is room, so that it mends that and loses nothing."""
        prompts, small, whole = self._run.prompts, self._traits.embedded, self._whole
        again = prompts.render("again", small, reason=reason)
        shown = prompts.render("forms/unread", small, reply=storable(unread))
        reminded = whole.ending_with(f"{again}\n\n{shown}")
        has_room = not (small or self._must_give_way(reminded))
        self._whole = reminded if unread and has_room else whole.ending_with(again)

    @property
    def _room(self) -> int | None:
        """The bytes that look-ups may take. Only earlier turns' look-ups give way to them."""
        if not self._context:
            return None
        taken = replace(self._whole, looked_up=()).room_taken
        return (self._context - self._output_limit) * BYTES_PER_TOKEN - taken

    def _must_give_way(self, prompt: Prompt) -> bool:
        return bool(self._context and prompt.exceeds(self._context - self._output_limit))


def _empty(request: Request, completion: Completion) -> SeatError:
    """Each plainer form that the seat offers is tried, unless that would pay for a long thought again."""
    form, message = completion.next_form, "The reply was empty. Resume, or try another model."
    goes_on = form > request.form and (completion.output_tokens or 0) < LONG_THOUGHT
    resend = Resend(form=form) if goes_on else None
    return SeatError(Code.EMPTY_REPLY, message, retryable=True, resend=resend, next_form=form)
