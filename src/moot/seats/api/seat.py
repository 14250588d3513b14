"""A model behind an HTTP API, as a seat."""

from dataclasses import replace

from moot.engine.ports import Completion, Listener, Request, Seat
from moot.records.errors import Resend
from moot.records.events import Notify
from moot.seats.api.dialect import Dialect, room_left
from moot.seats.api.endpoint import Endpoint
from moot.seats.api.faults import Rejection, explain
from moot.seats.api.shared import SharedClient
from moot.seats.api.traits import traits_of

SMALLEST_CONTEXT = 500
"""No server cuts a prompt to fewer tokens; a lower count means that it counts in some other way."""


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
        dialect = client.dialect
        try:
            completion = await adapter.call(request, dialect, listener)
        except Rejection as rejection:
            error = explain(rejection, self._endpoint)
            if room := room_left(rejection, dialect.limit(request)):
                error.resend = Resend(max_tokens=room)
            elif learnt := dialect.after(rejection, request):
                error.resend = Resend()
                if client.dialect is dialect:  # Otherwise an overlapping call has learnt something newer.
                    client.dialect = learnt
            raise error from None
        return self._with_warnings(completion, request, dialect)

    def _with_warnings(self, completion: Completion, request: Request, dialect: Dialect) -> Completion:
        warnings, provider = list(completion.warnings), self._endpoint.provider
        if dialect.limit_field is None:
            warnings.append(
                f"{provider} accepts no output limit, so a reply may cost more than was reserved."
            )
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


def _too_few(tokens: int, prompt: str) -> bool:
    """Whether no tokenizer could be so thrifty. Runs of spaces and rules compress well, and are left out."""
    if tokens * 5 >= len(prompt):
        return False
    return tokens < max(len(prompt.split()) * 0.8, sum(map(str.isalnum, prompt)) / 8)
