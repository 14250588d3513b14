"""Reading what the tools answer. An answer that cannot be read is an error, never an empty memory."""

import json
import re
from datetime import datetime
from typing import Any

from moot.memory import decisions
from moot.memory.notes import fingerprint
from moot.memory.openbrain.connection import ToolFailed
from moot.records.evidence import Thought

Row = dict[str, Any]

_UNTRUSTED = re.compile(r"^ *<(untrusted-data-[\w-]+)>\n(.*)\n *</\1>$", re.M | re.S)
"""Supabase's server leaves its notice indented if a row holds a Unicode line separator and then a space."""
_ROW_KEYS = ("result", "rows", "data", "results", "thoughts", "searchDocs", "nodes")
_FOUND = re.compile(r"Found (\d+) thoughts?\b")
_NONE_FOUND = re.compile(r"No (matching )?(thoughts|results|matches|memories|notes)\b")
_LISTED = re.compile(r"(\d+) recent thoughts?\b")
_LISTED_HEADER = r"^{number}\. \[([\d/.-]+)\] \(.*\)\n"
_HEADER = r"^--- Result {number} \((-?[\d.]+)% match\) ---\n"


def rows(text: str) -> list[Row]:
    """The rows inside however many wrappers: JSON in JSON, and Supabase's "untrusted data" notice."""
    value: Any = text
    while not isinstance(value, list):
        if isinstance(value, dict) and (key := next((key for key in _ROW_KEYS if key in value), None)):
            value = value[key]
        elif isinstance(value, str):
            fenced = _UNTRUSTED.search(value)
            try:
                value = json.loads(fenced[2] if fenced else value)
            except ValueError:
                break
        else:
            break
    if isinstance(value, list) and all(isinstance(row, dict) for row in value):
        return value
    raise ToolFailed("its answer is in a form that moot cannot read")


def allowed_rows(text: str) -> list[Row]:
    """A search's rows, without the restricted ones."""
    return [] if _NONE_FOUND.match(text) else list(filter(_is_allowed, rows(text)))


def text_of(row: Row) -> str | None:
    return next((row[key] for key in ("content", "text") if isinstance(row.get(key), str)), None)


def found_thoughts(text: str) -> list[Thought]:
    """The answer of `search_thoughts`: prose from Open Brain's own server, JSON from some variants."""
    if count := _FOUND.match(text):
        return _from_prose(text, int(count[1]))
    thoughts = []
    for row in allowed_rows(text):
        if (content := text_of(row)) is None:
            raise ToolFailed("its results hold no `content` or `text`")
        score = row.get("similarity", row.get("score"))
        date = str(row.get("created_at") or "")
        thoughts.append(_thought(content, date, score if isinstance(score, float | int) else None))
    return thoughts


def listed_thoughts(text: str) -> list[Thought]:
    """The answer of `list_thoughts`."""
    if not (count := _LISTED.match(text)):
        return found_thoughts(text)
    return [_thought(body, header[1], None) for header, body in _entries(text, _LISTED_HEADER, int(count[1]))]


def iso_date(text: str) -> str | None:
    for form in ("%Y-%m-%d", "%m/%d/%Y"):
        try:
            return datetime.strptime(text.strip()[:10], form).date().isoformat()
        except ValueError:
            continue
    return None


def _is_allowed(row: Row) -> bool:
    """A server's own filter may look at only one of the two places where a thought is marked."""
    marked = (each for each in (row, row.get("metadata")) if isinstance(each, dict))
    return all(each.get("sensitivity_tier") != "restricted" for each in marked)


def _from_prose(text: str, count: int) -> list[Thought]:
    thoughts = []
    for header, body in _entries(text, _HEADER, count):
        fields, _, content = body.partition("\n\n")
        captured = re.search(r"^Captured: (.*)", fields, re.M)
        thoughts.append(_thought(content, captured[1] if captured else "", float(header[1]) / 100))
    return thoughts


def _entries(text: str, header_form: str, count: int) -> list[tuple[re.Match[str], str]]:
    """Headers are taken in their order, so a thought that quotes one is seldom cut in two."""
    headers: list[re.Match[str]] = []
    for number in range(1, count + 1):
        pattern = re.compile(header_form.format(number=number), re.M)
        if not (header := pattern.search(text, headers[-1].end() if headers else 0)):
            raise ToolFailed("its answer is in a form that moot cannot read")
        headers.append(header)
    ends = [*(later.start() for later in headers[1:]), len(text)]
    return [(header, text[header.end() : end]) for header, end in zip(headers, ends, strict=False)]


def _thought(content: str, date: str, score: float | None) -> Thought:
    return Thought(
        id=fingerprint(content.strip()),
        text=content.strip(),
        kind=decisions.kind_of(content),
        date=iso_date(date),
        source="Open Brain",
        score=score,
    )
