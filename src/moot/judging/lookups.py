"""Reads a seat's request to look things up, and says what its results add to the evidence."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from moot.judging.reading import Unreadable, without_thinking
from moot.judging.reading.objects import Span, objects_in
from moot.judging.reading.schemas import object_of
from moot.judging.reading.scripts import script_of
from moot.judging.reading.values import items_of
from moot.records.evidence import Document, Receipt
from moot.records.lookups import Excerpt, Lookup, Verb
from moot.records.scripts import MAX_SCRIPT_CHARS
from moot.records.text import storable
from moot.records.turn import Turn

MAX_TARGET_CHARS = 500
MAX_PREAMBLE_CHARS = 600

_SCOPES: dict[Verb, str] = {"read": "lines", "search": "in", "list": "", "run": "on"}
_SIDES: dict[str, Sequence[str | None]] = {
    "after": [None],
    "current": [None],
    "new": [None],
    "old": ["before"],
    "both": ["before", None],
}
_REQUEST = re.compile(r"""\{\s*["'“]?look[-_]?ups?["'”]?\s*:\s*(?:\[\s*)?\{""", re.I)
_FORM = 'each look-up must be one of {"read": PATH}, {"search": TEXT} and {"list": FOLDER}'
_RANGE = re.compile(r"\d+\s*[-–]\s*\d+")
_NOTHING: tuple[object, ...] = (None, "", "null", "none", [], {}, [{}])
"""What models fill a field with when they have no use for it."""


def requested(reply: str, draft: str | None = None) -> list[Lookup]:
    """Empty if the reply is an answer. One that also asks for something is not yet an answer.

    `draft` is given where the answer is a free text, in which such an object may be mere content.
    """
    said = without_thinking(storable(reply))
    if not re.search(r"""(?i)\b(?:look[-_]?ups?|read|search|list|run)["'”]?\s*:""", said):
        return []
    try:
        spans = list(objects_in(said))
    except Unreadable:
        spans = []
    asking = [span for span in spans if _items(span.value)]
    if draft is not None and _is_content(said, asking, draft):
        return []
    items = [item for span in asking for item in _items(span.value)]
    # Beside an answer, an unwrapped {"read": ...} is a sample of code.
    if not items and draft is None and all(_is_unwrapped(span.value) for span in spans):
        items = [span.value for span in spans]
    if not items and not spans and _REQUEST.search(said):
        raise Unreadable("the JSON object with your look-ups is cut off or malformed")
    return list(
        {(each.verb, each.target, each.scope): each for item in items for each in _lookups(item)}.values()
    )


def _is_content(said: str, asking: Sequence[Span], draft: str) -> bool:
    """A request is new, and either ends the reply or is most of it."""
    if not asking:
        return len(said) > MAX_PREAMBLE_CHARS or bool(_REQUEST.search(draft))
    if all(said[span.start : span.end] in draft for span in asking):
        return True
    around = len(said) - sum(span.end - span.start for span in asking)
    return around > MAX_PREAMBLE_CHARS and bool(said[asking[-1].end :].strip("` \r\n"))


def _items(value: Mapping[str, object]) -> Sequence[object]:
    """The request may be inside another object, as when a model imitates a tool call."""
    for key, each in value.items():
        if re.fullmatch("(?i)look[-_]?ups?", key) and each not in _NOTHING:
            return items_of(each)
        if isinstance(each, dict) and (inner := _items(each)):
            return inner
    return []


def _is_unwrapped(value: Mapping[str, object]) -> bool:
    return bool(value.keys() & _SCOPES.keys()) and value.keys() <= {*_SCOPES, *_SCOPES.values()}


def _lookups(item: object) -> list[Lookup]:
    """One item may name several verbs, targets or ranges."""
    fields = _fields(item)
    scripts = _scripts(fields.pop("run"), fields.get("on")) if "run" in fields else []
    targets = [(verb, target) for verb in _SCOPES if verb in fields for target in items_of(fields[verb])]
    if not (targets or scripts) or not all(type(target) in (str, int) for _, target in targets):
        raise Unreadable(_FORM)
    return scripts + [
        Lookup(verb=verb, target=_short(target), scope=_short(scope) or None)
        for verb, target in targets
        for scope in _scopes(verb, fields)
    ]


def _scripts(written: object, on: object) -> list[Lookup]:
    """One that is too long keeps a character more than the limit, so that it is refused and not cut."""
    script = (script_of(written, "a look-up") or "")[: MAX_SCRIPT_CHARS + 1]
    named = [_short(each).strip().lower() for each in items_of(on or "after")]
    return [
        Lookup(verb="run", target=script, scope=side) for each in named for side in _SIDES.get(each, [each])
    ]


def _fields(item: object) -> dict[str, object]:
    """In the form that was asked for, from {"type": "read", "path": …} and {"read": {"path": …}} too."""
    written = {key.lower(): each for key, each in item.items()} if isinstance(item, dict) else {}
    fields = {
        key: each for key, each in written.items() if each not in _NOTHING or (key == "search" and each)
    }
    script = "command" if "command" in fields else "script"
    for verb, key in (("read", "path"), ("search", "query"), ("list", "path"), ("run", script)):
        if isinstance(inner := fields.get(verb), dict):
            fields = _fields(inner | {"type": verb})
        elif verb in (fields.get("type"), fields.get("action"), fields.get("tool")) and key in fields:
            fields.setdefault(verb, fields[key])
    return {"list": "."} if "list" in written and not fields else fields


def _scopes(verb: Verb, fields: Mapping[str, object]) -> list[str]:
    if verb != "read":
        globs = fields.get("in") or fields.get("glob") if verb == "search" else None
        return [",".join(map(str, items_of(globs or "")))]
    lines = fields.get("lines") or fields
    if isinstance(lines, dict):
        ends = [lines.get(end) or lines.get(f"{end}_line") or "" for end in ("start", "end")]
        lines = ends if any(ends) else ""
    ranges = _RANGE.findall(str(lines))
    return ranges if len(ranges) > 1 else ["-".join(map(str, items_of(lines)))]


def _short(value: object) -> str:
    return storable(str(value))[:MAX_TARGET_CHARS]


def with_lookups(schema: Mapping[str, Any], most: int, *, may_run: bool = False) -> dict[str, Any]:
    """For a seat that is held to a schema. The list comes first, and is empty when the seat answers."""

    def one(verb: Verb, scope: str) -> dict[str, Any]:
        optional = {scope: {"type": ["string", "null"]}} if scope else {}
        return object_of({verb: {"type": "string"}, **optional})

    verbs = [one(verb, scope) for verb, scope in _SCOPES.items() if may_run or verb != "run"]
    listed = {"type": "array", "items": {"anyOf": verbs}, "maxItems": most}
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
