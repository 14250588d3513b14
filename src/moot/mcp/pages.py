"""A whole result, cut into pages."""

import json
from collections.abc import Iterator
from typing import Any, TypedDict

from moot.records.result import Result
from moot.support.tokens import clip, fitting, tokens_in

PAGE_TOKENS = 2600
"""A page is sent twice, as data and as text, since clients show their model one or the other."""
LEAST_PIECE_TOKENS = 100
_FIRST = ("conclusion", "disagreements", "objections", "warnings")
_LAST = ("drafts", "rounds")


class Entry(TypedDict):
    key: str
    """Its place in the result, as `objections[2]`. The texts of entries with one key join up to the whole."""
    about: str
    text: str


def paginate(result: dict[str, Any]) -> list[list[Entry]]:
    pages: list[list[Entry]] = [[]]
    room = PAGE_TOKENS
    for key, about, text in _texts(result):
        start = 0
        while True:
            label = f"{about}, continued".removeprefix(", ") if start else about
            frame = tokens_in(Entry(key=key, about=label, text=""))
            if room - frame < LEAST_PIECE_TOKENS:
                pages.append([])
                room = PAGE_TOKENS
            allowed = room - frame
            end = fitting(text, allowed, start)
            while (cost := tokens_in([text[start:end]])) > room - frame:  # JSON's escapes cost more.
                allowed = allowed * (room - frame) // cost - 1
                end = fitting(text, allowed, start)
            pages[-1].append(Entry(key=key, about=label, text=text[start:end]))
            if end == len(text):
                room -= frame + cost
                break
            start, room = end, 0
    return pages


def outline_and_pages(result: Result) -> tuple[dict[str, Any], list[list[Entry]]]:
    """The result as data for an answer, with only the outline of each turn; and all of it as pages."""
    whole = result.to_dict()
    return whole | {"rounds": list(map(_outline, whole["rounds"]))}, paginate(whole)


def _outline(turn: dict[str, Any]) -> dict[str, Any]:
    """A turn without its bookkeeping, and without the reply that was read from its text."""
    outline = {key: turn[key] for key in ("step", "round", "seat", "text")}
    return outline | ({"error": {"code": turn["error"]["code"]}} if turn["error"] else {})


def first_pages(pages: list[list[Entry]]) -> dict[str, int]:
    """The page on which each key of the result begins."""
    first: dict[str, int] = {}
    for number, page in enumerate(pages, 1):
        for entry in page:
            first.setdefault(entry["key"].partition("[")[0], number)
    return first


def _texts(result: dict[str, Any]) -> Iterator[tuple[str, str, str]]:
    """Texts are exact. Anything else is JSON."""
    middle = [key for key in result if key not in (*_FIRST, *_LAST)]
    for key in (*_FIRST, *middle, *_LAST):
        value = result[key]
        if key == "rounds":
            for index, turn in enumerate(value):
                about = f"{turn['step']}, round {turn['round']}, {clip(turn['seat'], 40)}"
                failed = f", failed with {turn['error']['code']}" if turn["error"] else ""
                yield f"rounds[{index}]", about + failed, turn["text"]
        elif isinstance(value, list):
            yield from ((f"{key}[{index}]", "", _as_text(item)) for index, item in enumerate(value))
        elif value and isinstance(value, str | dict) and key not in ("id", "kind", "status", "createdAt"):
            yield key, "", _as_text(value)


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
