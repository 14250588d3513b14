"""Finds the JSON objects in a reply.

Slips that leave the meaning certain are read: bare keys, single or curly quotes, unescaped quotes, comments,
missing or extra commas. Nothing is ever closed or filled in, which is what JSON repair libraries do, and how
a reply that was cut off becomes an approval.
"""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from moot.judging.reading.values import Unreadable, as_object

MAX_OBJECTS = 200
MAX_DEPTH = 40
LONGEST_SAMPLE = 2000

_NAMES = "position|answer|verdict|objections|responses|reasoning|conclusion|citations|findings|severity"
_GAP = r"(?:\s++|//[^\n]{0,300}+|/\*[^*]{0,300}+\*/){0,20}+"
_QUOTED_KEY = r"""["'“][^"'“”\n]{0,80}+["'”]"""
_KEY = rf"(?:{_QUOTED_KEY}|\w{{1,40}}+)\s*+:"

START = rf"\{{(?={_GAP}(?:{_QUOTED_KEY}|(?i:{_NAMES}|rationale))\s*+:)"
_START = re.compile(START)
_REPLY_KEY = re.compile(rf"""\b(?:{_NAMES})["'”]?\s*+:""", re.I)
_SWALLOWED_KEY = re.compile(rf"""(?<!\\)"(?:{_NAMES}|text|quote|decision)"\s*+:""", re.I)
# Code has bare keys such as `position` and `severity` too.
_KEY_OF_NO_CODE = re.compile(
    rf"""["'“](?:{_NAMES})["'”]\s*+:|\b(?:verdict|objections|responses|reasoning|conclusion|findings)\s*+:""",
    re.I,
)
_BRACE = re.compile(r'"(?:[^"\\\n]|\\.)*+"|[{}]')
_SKIP = re.compile(rf"{_GAP}(?:,{_GAP})?")
_KEY_AT = re.compile(_KEY)
_BARE = re.compile(r"""[^,:{}\[\]\n"]++""")
_ESCAPE = re.compile(r"""(?:\\u[0-9a-fA-F]{4})++|\\["'\\/nrt]""")
_LITERALS = {"true": True, "false": False, "null": None, "none": None}
_QUOTES = {'"': re.compile(r'\\.|"', re.S), "'": re.compile(r"\\.|'", re.S), "“": re.compile(r'\\.|[”"]')}
# A quotation mark ends its string only when what follows continues the object or array around it.
_AFTER_STRING = {
    "}": re.compile(
        rf"""{_GAP}(?:,?{_GAP}\}}(?!["'])|,?{_GAP}{_QUOTED_KEY}\s*+:|,{_GAP}\w{{1,40}}+:\s*+["'\[{{]"""
        rf"""|,{_GAP}(?i:{_NAMES}):|,{_GAP}(?:line|quote|fix|of|confidence):\s*+(?:\d|null))"""
    ),
    "]": re.compile(rf"""[ \t]*+\n\s*+"|{_GAP}(?:,?{_GAP}\](?!["'])|,{_GAP}["'“{{\[])"""),
}
_STRICT = json.JSONDecoder(strict=False, object_pairs_hook=as_object, parse_float=str, parse_constant=str)


class Span(NamedTuple):
    value: dict[str, object]
    start: int
    end: int


class Broken(Exception):
    def __init__(self, at: int) -> None:
        self.at = at


def objects_in(text: str) -> Iterator[Span]:
    """The outermost objects. A damaged one is passed over only if it is plainly not the reply."""
    at = 0
    for _ in range(MAX_OBJECTS):
        if not (match := _START.search(text, at)):
            return
        sample_end = _end_of_sample(text, match.start())
        try:
            span = object_at(text[:sample_end], match.start())
        except Broken as broken:
            if sample_end:
                at = sample_end
                continue
            at = max(broken.at, match.end())
            if _REPLY_KEY.search(text, match.start(), at):
                raise Unreadable("the JSON object is cut off or malformed") from None
        else:
            at = span.end
            yield span
    raise Unreadable("the reply holds many JSON objects, not one")


def _end_of_sample(text: str, start: int) -> int | None:
    """Where a short object ends that may be code. It is read no further, lest it swallow the reply."""
    depth = 0
    for mark in _BRACE.finditer(text, start, start + LONGEST_SAMPLE):
        depth += {"{": 1, "}": -1}.get(mark[0], 0)
        if not depth:
            return None if _KEY_OF_NO_CODE.search(text, start, mark.end()) else mark.end()
    return None


def object_at(text: str, start: int) -> Span:
    try:
        value, end = _STRICT.raw_decode(text, start)
    except (ValueError, RecursionError):
        parser = _Lenient(text, start)
        value, end = parser.members(0), parser.at
    return Span(value, start, end)


class _Lenient:
    def __init__(self, text: str, at: int) -> None:
        self.text = text
        self.at = at

    def members(self, depth: int) -> dict[str, object]:
        self.at += 1
        pairs = []
        while not self._closes("}"):
            key = self._take(_KEY_AT)[:-1].strip().strip("\"'“”")
            pairs.append((key, self._value("}", depth)))
        return as_object(pairs)

    def _items(self, depth: int) -> list[object]:
        self.at += 1
        items = []
        while not self._closes("]"):
            items.append(self._value("]", depth))
        return items

    def _value(self, closer: str, depth: int) -> object:
        while self.text[self.at : self.at + 1].isspace():
            self.at += 1
        first = self.text[self.at : self.at + 1]
        if depth > MAX_DEPTH:
            raise Broken(len(self.text))
        if first == "{":
            return self.members(depth + 1)
        if first == "[":
            return self._items(depth + 1)
        if first in _QUOTES:
            return self._string(first, closer)
        word = self._take(_BARE).partition(" //")[0].strip()
        return _LITERALS.get(word.lower(), word)

    def _string(self, opener: str, closer: str) -> str:
        for mark in _QUOTES[opener].finditer(self.text, self.at + 1):
            if len(mark[0]) == 1 and _AFTER_STRING[closer].match(self.text, mark.end()):
                body = self.text[self.at + 1 : mark.start()]
                self.at = mark.end()
                if opener == '"' and _SWALLOWED_KEY.search(body):
                    raise Broken(self.at)
                return _ESCAPE.sub(_unescaped, body)
        raise Broken(len(self.text))

    def _closes(self, closer: str) -> bool:
        self._take(_SKIP)
        closes = self.text.startswith(closer, self.at)
        self.at += closes
        return closes

    def _take(self, pattern: re.Pattern[str]) -> str:
        if not (match := pattern.match(self.text, self.at)):
            raise Broken(self.at)
        self.at = match.end()
        return match[0]


def _unescaped(escape: re.Match[str]) -> str:
    return "'" if escape[0] == "\\'" else str(json.loads(f'"{escape[0]}"'))
