"""Reads a seat's request to look things up, and says what its results add to the evidence."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from moot.judging.reading import Unreadable, without_thinking
from moot.judging.reading.objects import objects_in
from moot.records.evidence import Document, Receipt
from moot.records.lookups import Excerpt, Lookup, Verb
from moot.records.text import storable
from moot.records.turn import Turn

MAX_TARGET_CHARS = 500
MAX_PREAMBLE_CHARS = 600

_SCOPES: dict[Verb, str] = {"read": "lines", "search": "in", "list": ""}
_REQUEST = re.compile(r"""\{\s*["'“]?look[-_]?ups?["'”]?\s*:\s*(?:\[\s*)?\{""", re.I)
_FORM = 'each look-up must be one of {"read": PATH}, {"search": TEXT} and {"list": FOLDER}'


def requested(reply: str, draft: str | None = None) -> list[Lookup]:
    """Empty if the reply is an answer. One that also asks for something is not yet an answer.

    `draft` is given where the answer is a free text, in which such an object may be mere content.
    """
    said = without_thinking(storable(reply))
    if not re.search(r"""(?i)\b(?:look[-_]?ups?|read|search|list)["'”]?\s*:""", said):
        return []
    try:
        spans = list(objects_in(said))
    except Unreadable:
        spans = []
    asking = [(span, items) for span in spans if (items := _items(span.value, alone=draft is None))]
    around = len(said) - sum(span.end - span.start for span, _ in asking)
    if draft is not None and (_REQUEST.search(draft) or around > MAX_PREAMBLE_CHARS):
        return []
    if not spans and _REQUEST.search(said):
        raise Unreadable("the JSON object with your look-ups is cut off or malformed")
    return list({each.gist: each for _, items in asking for each in map(_lookup, items)}.values())


def _items(value: Mapping[str, object], *, alone: bool) -> Sequence[object]:
    """With `alone`, a look-up that lacks its wrapping counts too."""
    fields = {re.sub("[-_]|s$", "", key.lower()): each for key, each in value.items()}
    if listed := fields.get("lookup"):
        return listed if isinstance(listed, list) else [listed]
    is_lookup = value.keys() & _SCOPES.keys() and value.keys() <= {*_SCOPES, *_SCOPES.values()}
    return [value] if alone and is_lookup else []


def _lookup(item: object) -> Lookup:
    fields = {key.lower(): each for key, each in item.items()} if isinstance(item, dict) else {}
    verbs = [verb for verb in _SCOPES if fields.get(verb) is not None]
    if len(verbs) != 1 or not isinstance(target := fields[verbs[0]], str):
        raise Unreadable(f"{_FORM}; nothing can be run" if "run" in fields else _FORM)
    scope = fields.get(_SCOPES[verbs[0]])
    if isinstance(scope, list):
        scope = ("-" if verbs[0] == "read" else ",").join(map(str, scope))
    return Lookup(
        verb=verbs[0],
        target=storable(target)[:MAX_TARGET_CHARS],
        scope=storable(str(scope))[:MAX_TARGET_CHARS] if scope else None,
    )


def with_lookups(schema: Mapping[str, Any], most: int) -> dict[str, Any]:
    """For a seat that is held to a schema. The list comes first, and is empty when the seat answers."""

    def one(verb: Verb, scope: str) -> dict[str, Any]:
        fields = {verb: {"type": "string"}} | ({scope: {"type": ["string", "null"]}} if scope else {})
        return {"type": "object", "properties": fields, "required": [*fields], "additionalProperties": False}

    listed = {"type": "array", "items": {"anyOf": [one(*each) for each in _SCOPES.items()]}, "maxItems": most}
    fields = {"lookups": listed, **schema["properties"]}
    return {**schema, "properties": fields, "required": ["lookups", *schema["required"]]}


def quotable(turns: Iterable[Turn]) -> list[Document]:
    """Each file with only the lines that were looked up, at their own numbers."""
    documents = []
    for name, (excerpt, lines) in _by_file(turns).items():
        text = "\n".join(lines.get(number, "") for number in range(1, max(lines, default=0) + 1))
        documents.append(Document(name=name, text=text, role="reference", places=excerpt.places))
    return documents


def receipts_for(turns: Iterable[Turn], given: Sequence[Receipt]) -> Iterator[Receipt]:
    """A file that was sent as evidence has its receipt already."""
    sent = {each.path for each in given if each.state == "sent"} - {None}
    for name, (excerpt, lines) in sorted(_by_file(turns).items()):
        if excerpt.path not in sent:
            yield Receipt(
                name=name,
                state="read",
                chars=sum(map(len, lines.values())),
                path=excerpt.path,
                sha256=excerpt.sha256,
                origin=excerpt.origin,
                masked=excerpt.masked,
            )


def _by_file(turns: Iterable[Turn]) -> dict[str, tuple[Excerpt, dict[int, str]]]:
    files: dict[str, tuple[Excerpt, dict[int, str]]] = {}
    for excerpt in (excerpt for turn in turns for each in turn.lookups for excerpt in each.excerpts):
        lines = files.setdefault(excerpt.name, (excerpt, {}))[1]
        # A search shows less of a long line than a read does.
        lines |= {number: line for number, line in excerpt.lines if len(line) >= len(lines.get(number, ""))}
    return files
