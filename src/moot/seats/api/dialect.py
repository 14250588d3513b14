"""What a server has turned out not to accept, learnt from its complaints."""

import re
from dataclasses import dataclass, replace

from moot.engine.ports import Request
from moot.records.errors import Code
from moot.seats.api.faults import OVER_ALLOWANCE, NotStreamed, Rejection
from moot.seats.vendors import Wire

LEAST_USEFUL_LIMIT = 256
LIMIT = r"max_?(completion_|output_?|new_)?tokens"
SCHEMA = r"response_format|schema|grammar|structured.output|guided|initialize samplers"
CANNOT_STREAM = r"\bstream(ing)? (is )?(not |un)(supported|implemented)|not support stream(ing)?\b"
"""Believed under any status, since simple servers say it with a 500 or 501."""
OTHER_NAME = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}


@dataclass(frozen=True, kw_only=True)
class Dialect:
    wire: Wire
    limit_field: str | None
    """None once the server has refused the output limit under both of its names."""
    renamed: bool = False
    ceiling: int | None = None
    schema: bool = True
    stream: bool = True
    stream_options: bool = True

    def limit(self, request: Request) -> int:
        return min(request.max_tokens, self.ceiling or request.max_tokens)

    def after(self, error: Rejection, request: Request) -> "Dialect | None":
        """What to try next, if the error names something that was sent. Each step gives something up."""
        said = error.message.lower()
        if self.stream and (isinstance(error, NotStreamed) or re.search(CANNOT_STREAM, said)):
            return replace(self, stream=False)
        if error.code is not Code.BAD_REQUEST:
            return None
        if self.limit_field and re.search(LIMIT, said):
            allowed = [n for n in _numbers(said) if LEAST_USEFUL_LIMIT <= n < self.limit(request)]
            if allowed:
                return replace(self, ceiling=max(allowed) - ("exclusive" in said))
            if self.wire == "openai":
                return replace(
                    self, limit_field=None if self.renamed else OTHER_NAME[self.limit_field], renamed=True
                )
        if self.schema and request.schema and self.wire == "openai" and re.search(SCHEMA, said):
            return replace(self, schema=False)
        if self.stream:
            if (
                self.stream_options
                and self.wire == "openai"
                and re.search("stream_options|include_usage", said)
            ):
                return replace(self, stream_options=False)
            if re.search(r"\bstream(ing)?\b", said):
                return replace(self, stream=False)
        return None


def room_left(error: Rejection, limit: int) -> int | None:
    """A smaller output limit for this call, where the prompt would fit but not with `limit` on top."""
    if error.code is not Code.PROMPT_TOO_LARGE:
        return None
    # Halved at least, since some servers report only a lower bound of the prompt's size.
    room = min(_beside_the_prompt(error.message.lower(), limit), limit // 2)
    return room if room >= LEAST_USEFUL_LIMIT else None


def _beside_the_prompt(said: str, limit: int) -> int:
    if over := OVER_ALLOWANCE.search(said):  # What was "requested" includes the output limit.
        return limit - (int(over[2]) - int(over[1]))
    context = re.search(r"context length (?:is|of) (?:only )?(\d+)|\d \+ \d+ > (\d+)", said)
    prompt = re.search(
        r"(\d+) (?:input tokens|in the messages|of text input|tokens from the input|\+ )", said
    )
    return int(context[1] or context[2]) - int(prompt[1]) if context and prompt else 0


def _numbers(text: str) -> list[int]:
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", text)
    return [int(n) for n in re.findall(r"(?<![\w.-])(?<!code: )(?<!error )\d{1,9}(?![\w-])", text)]
