"""The pieces of a JSON schema for seats whose decoding can be constrained."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

Schema = dict[str, Any]

# A small model that has started to loop never closes its string. This is far past an honest reply.
RUNAWAY_CHARS = 600
MOST_QUOTABLE_CHARS = 20_000
_PASSAGE_END = re.compile(r"\n|(?<=[.!?])\s+|(?<=[。！？])")
_DIFF_HEADER = re.compile(r"diff --git |index [0-9a-f]+\.\.|@@ |--- |\+\+\+ |new file mode ")


def string(small: bool) -> Schema:
    return {"type": "string", **({"minLength": 1, "maxLength": RUNAWAY_CHARS} if small else {})}


def sentences(small: bool) -> Schema:
    """Asked for JSON, a small model may write more of it inside a string."""
    return {**string(small), "pattern": r"^[^{\[]"} if small else string(small)


def short_answer() -> Schema:
    """For a small model. If it wants to write a number and may not, it writes a string of stray marks."""
    return {"anyOf": [string(small=True), {"type": "number"}]}


def quote(quotable: Sequence[str], small: bool) -> Schema:
    """A small model invents quotes, so it picks one."""
    return (passage_of(quotable) or string(small)) if small else or_null(string(small))


def passage_of(texts: Sequence[str]) -> Schema | None:
    """A choice among the texts' lines and sentences. After half of one, a small model writes the rest."""
    if sum(map(len, texts)) > MOST_QUOTABLE_CHARS:
        return None
    passages = (
        " ".join(passage.lstrip("+-#* ").split())[:RUNAWAY_CHARS]
        for text in texts
        for passage in _PASSAGE_END.split(text)
        if not _DIFF_HEADER.match(passage)
    )
    choices = list(dict.fromkeys(passage for passage in passages if len(passage) >= 12))
    return one_of(choices) if choices else None


def object_of(properties: dict[str, Schema]) -> Schema:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def array_of(items: Schema, *, least: int = 0, most: int) -> Schema:
    return {"type": "array", "items": items, "minItems": least, "maxItems": most}


def one_of(values: Iterable[str]) -> Schema:
    return {"type": "string", "enum": list(values)}


def or_null(schema: Schema) -> Schema:
    return {"anyOf": [schema, {"type": "null"}]}
