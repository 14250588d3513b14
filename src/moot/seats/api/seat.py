"""A model behind an HTTP API, as a seat."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from moot.engine.ports import Completion, Listener, Request, Seat
from moot.records.errors import Code, Resend, SeatError
from moot.records.events import Notify
from moot.records.text import json_or
from moot.seats.api.dialect import Dialect, Form
from moot.seats.api.endpoint import Endpoint
from moot.seats.api.faults import Rejection, explain
from moot.seats.api.limits import limit_named, room_left
from moot.seats.api.shared import SharedClient
from moot.seats.api.traits import traits_of

SMALLEST_CONTEXT = 500
"""No server cuts a prompt to fewer tokens; a lower count means that it counts in some other way."""
FALLING_OVER = (200, 500, 502)
"""The statuses of an error from a simple server, or its gateway, that met a part which it does not know."""
BUSY = (409, 503)
"""From one's own server, these mean that it has no room for another call, or cannot serve a part."""
BLAMES_THE_REQUEST = re.compile(r"\b(parameter|feature|option)s?\b", re.IGNORECASE)
SHORT_REPLY = 200


class ApiSeat(Seat):
    def __init__(self, endpoint: Endpoint) -> None:
        self.traits = traits_of(endpoint)
        self._endpoint = endpoint
        self._shared: SharedClient | None = None

    def _client(self) -> SharedClient:
        if self._shared is None or not self._shared.on_this_loop:
            self._shared = SharedClient.acquire(self._endpoint)
        return self._shared

    async def prepare(self, notify: Notify) -> None:
        await self._client().adapter()

    async def complete(self, request: Request, listener: Listener) -> Completion:
        client = self._client()
        adapter = await client.adapter()
        request = replace(request, form=max(request.form, client.form))
        known = client.dialect
        dialect = known.in_form(request.form, request)
        if request.budgeted and dialect.limit_field is None:
            raise SeatError(
                Code.BAD_REQUEST,
                f"{self._endpoint.provider} accepts no output limit, so a budget cannot cap it. "
                "Run without --budget, or choose another seat.",
            )
        try:
            completion = await adapter.call(request, dialect, listener)
        except Rejection as rejection:
            error = explain(rejection, self._endpoint)
            error.resend = self._remedy(rejection, request, known)
            if error.billed and error.resend:
                error.retryable = True
            own_is_busy = rejection.status in BUSY and self._endpoint.is_own_server and error.retryable
            error.busy |= own_is_busy
            if rejection.status in FALLING_OVER or own_is_busy:
                error.next_form = Form.PLAINEST
            raise error from None
        if request.schema and dialect.schema and _defeated_by(request.schema, completion):
            completion = replace(completion, next_form=Form.NO_EXTRAS)
            if completion.finish == "length":  # More room would only be filled with blanks too.
                completion = replace(completion, finish="broken")
        elif completion.finish == "stop" and completion.text.strip():
            # A draft is asked for without a schema, so it does not show that the full form works.
            if request.form or request.schema or not self.traits.constrained:
                client.worked(request.form)
            completion = replace(completion, next_form=Form.FULL)
        elif (completion.output_tokens or 0) >= dialect.limit(request):
            completion = replace(completion, finish="length")  # It thought or wrote up to the limit.
        if client.full_form_works or client.form:  # A server that has answered needs no further search.
            plainest = max(client.form, Form.PLAINEST)
            completion = replace(completion, next_form=min(completion.next_form, plainest))
        if dialect.limit_field:
            completion = replace(completion, output_limit=dialect.limit(request))
        return self._with_warnings(completion, request, dialect)

    def _remedy(self, rejection: Rejection, request: Request, known: Dialect) -> Resend | None:
        """What to send next. `known` is what had been learnt of the server when the request left."""
        client, sent = self._client(), known.in_form(request.form, request)
        limit = sent.limit(request)
        if room := room_left(rejection, limit, request.reply_tokens):
            return Resend(max_tokens=room)
        lower = limit_named(rejection, limit) if sent.limit_field else None
        no_wait_helps = (
            rejection.code is Code.RATE_LIMITED
            and rejection.retry_after is None
            and re.search(rf"max\w*tokens\D{{1,12}}{limit}\b", rejection.complaint)
        )
        if lower and (rejection.code is Code.NO_CREDIT or no_wait_helps):  # That changes with each call.
            return Resend(max_tokens=lower)
        # Under these statuses too, the error may be about one part of the request.
        suspect = rejection.status in (403, 404, 500) and not client.full_form_works
        if not (rejection.is_refusal or suspect):
            return None
        part = sent.part_named(rejection.complaint, request)
        learnt = replace(known, ceiling=lower) if lower else known.without(part) if part else known
        if learnt.in_form(request.form, request) != sent:
            if client.dialect is known:  # Otherwise an overlapping call has learnt something newer.
                client.dialect = learnt
            return Resend()
        if rejection.is_refusal:
            return Resend(form=request.form + 1) if request.form < max(Form) else None
        forbidden = rejection.status == 403 and self._endpoint.is_own_server  # Perhaps by its firewall.
        blamed = forbidden or BLAMES_THE_REQUEST.search(rejection.complaint)
        return Resend(form=request.form + 1) if blamed and request.form < Form.PLAINEST else None

    def _with_warnings(self, completion: Completion, request: Request, dialect: Dialect) -> Completion:
        warnings, provider = list(completion.warnings), self._endpoint.provider
        if dialect.limit_field is None:
            warnings.append(f"{provider} accepts no output limit, so its replies have none.")
        if request.effort and not dialect.thinking:
            warnings.append(f"{provider} did not answer a request with an effort, and was asked without.")
        read = completion.input_tokens or 0
        if cut := read >= SMALLEST_CONTEXT and _too_few(read, request.system + request.user):
            warnings.append(
                f"{provider} reported only {read:,} prompt tokens, so it seems to have cut the prompt. "
                "Raise the server's context (OLLAMA_CONTEXT_LENGTH for Ollama), or set context_tokens."
            )
        return replace(completion, warnings=warnings, cut_by_server=cut)

    async def aclose(self) -> None:
        client, self._shared = self._shared, None
        if client:
            await client.release()


def _defeated_by(schema: Mapping[str, Any], completion: Completion) -> bool:
    """Whether a reply under a schema ran on in blanks, or is JSON or a few words with none of its keys."""
    text = completion.text.strip()
    if completion.finish != "stop":
        return completion.finish == "length" and len(completion.text) - len(text) > SHORT_REPLY
    keys = schema.get("properties", ())
    if (said := json_or(text, None)) is not None:
        return bool(keys) and not (isinstance(said, dict) and any(key in said for key in keys))
    return bool(keys) and 0 < len(text) < SHORT_REPLY and not any(key in text for key in keys)


def _too_few(tokens: int, prompt: str) -> bool:
    """Whether no tokenizer could be so thrifty. Runs of spaces and rules compress well, and are left out."""
    if tokens * 5 >= len(prompt):
        return False
    return tokens < max(len(prompt.split()) * 0.8, sum(map(str.isalnum, prompt)) / 8)
