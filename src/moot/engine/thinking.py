"""Room for a model to think. It counts against the output limit, and is paid for even when it is cut off."""

from moot.engine.ports import Completion, Request, Traits
from moot.judging.reading import without_thinking
from moot.records.text import byte_size
from moot.support.tokens import usual_tokens

USUAL_LIMIT = 32_000
HIGH_EFFORT_LIMIT = 64_000
LONG_THOUGHT = 4096


def with_room_to_think(request: Request, traits: Traits, context_tokens: int | None) -> Request:
    """It takes only what the prompt leaves of the context, so no evidence gives way to it."""
    if not traits.room_to_think:
        return request
    wanted = HIGH_EFFORT_LIMIT if request.effort == "high" else USUAL_LIMIT
    wanted = wanted * request.max_tokens // traits.output_tokens  # A second attempt has twice the room.
    if context_tokens:
        wanted = min(wanted, context_tokens - _tokens(request.system + request.user))
    return request.limited_to(max(wanted, request.max_tokens))


def thought_long(request: Request, cut_off: Completion) -> bool:
    limit = cut_off.output_limit or request.max_tokens
    spent = limit if cut_off.output_tokens is None else cut_off.output_tokens
    return spent - _tokens(without_thinking(cut_off.text)) >= LONG_THOUGHT


def had_less_room(request: Request, completion: Completion) -> bool:
    """Whether the server took only a lower output limit than the request's."""
    return (completion.output_limit or request.max_tokens) < request.max_tokens


def _tokens(text: str) -> int:
    return usual_tokens(byte_size(text))
