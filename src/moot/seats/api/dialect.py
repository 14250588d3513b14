"""The form of request that a server takes, and what to try when it will not take one.

A refusal that names one optional part costs that part. Any other leads to plainer requests, whatever its
words. Refusals are free, so the forms that lose least come first.
"""

import re
from dataclasses import dataclass, replace
from enum import IntEnum

from moot.engine.ports import Request
from moot.seats.vendors import Wire

OTHER_NAME = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}
MODEST_LIMIT = 4096
NAMES = {
    "limit": r"max_?(completion_|output_?|new_)?tokens",
    "schema": r"response_format|schema",
    "thinking": r"effort|thinking|thoughts",
    "cache": r"cache",
    "stream_options": r"stream_options|include_usage",
    "stream": r"\bstream(ing)?\b",
    "system": r"\b(system|developer)",
}
"""Each optional part of a request, and the words that it goes by on the wire."""


class Form(IntEnum):
    FULL = 0
    NO_EXTRAS = 1
    """No schema, effort, thinking summary or cache mark. It also gets past a refusal that was chance."""
    PLAINEST = 2
    """Nor a stream or a system message."""
    STREAMED = 3
    """The plainest as a stream, with no room to think."""
    NO_LIMIT = 4
    """The plainest with no output limit; with a modest one where there must be one."""
    STREAMED_NO_LIMIT = 5
    """The same as a stream."""
    OTHER_LIMIT_NAME = 6
    """The plainest with the limit under its other name. It is last, and never used under a budget, since a
    server that ignores that name would have no limit."""


@dataclass(frozen=True, kw_only=True)
class Dialect:
    wire: Wire
    limit_field: str | None
    """None once the server has refused the output limit under both of its names."""
    renamed: bool = False
    ceiling: int | None = None
    schema: bool = True
    thinking: bool = True
    cache: bool = True
    stream: bool = True
    stream_options: bool = True
    system: bool = True

    def limit(self, request: Request) -> int:
        return min(request.max_tokens, self.ceiling or request.max_tokens)

    def in_form(self, form: int, request: Request) -> "Dialect":
        if form == Form.FULL:
            return self
        no_extras = replace(self, schema=False, thinking=False, cache=False)
        if form == Form.NO_EXTRAS:
            return no_extras
        stream = form in (Form.STREAMED, Form.STREAMED_NO_LIMIT)
        plainest = replace(no_extras, stream=stream, stream_options=False, system=False)
        if form == Form.PLAINEST:
            return plainest
        if form == Form.STREAMED:
            return replace(plainest, ceiling=min(self.limit(request), request.reply_tokens))
        if self.wire == "openai" and not request.budgeted:
            return (
                plainest.without("limit")
                if form == Form.OTHER_LIMIT_NAME
                else replace(plainest, limit_field=None)
            )
        return replace(plainest, ceiling=min(self.limit(request), MODEST_LIMIT))

    def part_named(self, said: str, request: Request) -> str | None:
        """The one part still in use that an error names."""
        named = [
            part
            for part, words in NAMES.items()
            if self._uses(part, request) and re.search(words, said, re.IGNORECASE)
        ]
        return named[0] if len(named) == 1 else None

    def _uses(self, part: str, request: Request) -> bool:
        match part:
            case "limit":
                return self.wire == "openai" and self.limit_field is not None
            case "schema":
                return self.schema and request.schema is not None
            case "stream_options":
                return self.wire == "openai" and self.stream and self.stream_options
        return bool(getattr(self, part))

    def without(self, part: str) -> "Dialect":
        if part != "limit":
            return replace(self, **{part: False})  # type: ignore[arg-type]
        other = OTHER_NAME[self.limit_field] if self.limit_field and not self.renamed else None
        # A figure in a refusal of the field itself, such as an error's number, was no limit.
        return replace(self, limit_field=other, renamed=True, ceiling=None)
