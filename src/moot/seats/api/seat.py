from dataclasses import replace

from moot.engine.ports import Completion, Listener, Request, Seat
from moot.records.events import Notify
from moot.seats.api.dialect import Dialect, room_left
from moot.seats.api.endpoint import Endpoint
from moot.seats.api.faults import NotStreamed, Rejection, explain
from moot.seats.api.link import Link
from moot.seats.api.traits import traits_of

SMALLEST_CONTEXT = 500
"""No server cuts a prompt to fewer tokens; a lower count means that it counts in some other way."""


class ApiSeat(Seat):
    def __init__(self, endpoint: Endpoint) -> None:
        self.traits = traits_of(endpoint)
        self._endpoint = endpoint
        self._link: Link | None = None

    def _held_link(self) -> Link:
        if self._link is None or not self._link.usable:
            self._link = Link.hold(self._endpoint)
        return self._link

    async def prepare(self, notify: Notify) -> None:
        await self._held_link().caller()

    async def complete(self, request: Request, listener: Listener) -> Completion:
        """Asks again only with a changed request, after a refusal that cost nothing."""
        link = self._held_link()
        caller = await link.caller()
        await link.take_turns()
        while True:
            dialect = link.dialect
            try:
                completion = await caller.call(request, dialect, listener)
            except NotStreamed as error:  # That reply was paid for, so the retry is the engine's.
                link.dialect = replace(link.dialect, stream=False)
                raise explain(error, self._endpoint) from None
            except Rejection as error:
                if room := room_left(error, dialect.limit(request)):
                    request = replace(request, max_tokens=room)
                elif not (learnt := dialect.after(error, request)):
                    raise explain(error, self._endpoint) from None
                elif link.dialect is dialect:  # Otherwise an overlapping call has learnt it already.
                    link.dialect = learnt
            else:
                return self._with_doubts(completion, request, dialect)

    def _with_doubts(self, completion: Completion, request: Request, dialect: Dialect) -> Completion:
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
        link, self._link = self._link, None
        if link:
            await link.release()


def _too_few(tokens: int, prompt: str) -> bool:
    """Whether no tokenizer could be so thrifty. Runs of spaces and rules compress well, and are left out."""
    if tokens * 5 >= len(prompt):
        return False
    return tokens < max(len(prompt.split()) * 0.8, sum(map(str.isalnum, prompt)) / 8)
