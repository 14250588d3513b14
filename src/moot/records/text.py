"""Small helpers for text that every layer needs."""

import json
import re
from collections.abc import Sequence
from hashlib import sha256

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def well_formed(text: str) -> str:
    """Halves of a surrogate pair are joined, and a lone one, which UTF-8 refuses, becomes U+FFFD."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def storable(text: str) -> str:
    """Without the NULs and lone surrogates that databases and UTF-8 refuse."""
    return (text if text.isascii() else well_formed(text)).replace("\0", "")


def without_unstorable(text: str) -> str:
    """As `storable`, but a surrogate leaves no mark in its place."""
    return _UNSTORABLE.sub("", text)


def byte_size(text: str) -> int:
    """In UTF-8."""
    return len(text) if text.isascii() else len(text.encode(errors="replace"))


def shortened(text: str, width: int) -> str:
    """At most `width` characters, the last of which is an ellipsis if anything was cut."""
    return text if len(text) <= width else f"{text[: width - 1].rstrip()}…"


def trimmed(text: str) -> str:
    """Without the space round it, unless it opens with indented code and goes on in prose."""
    kept = re.sub(r"\A\s*\n", "", text).rstrip()
    return kept if kept.startswith(("    ", "\t")) and re.search(r"\n\S", kept) else kept.lstrip()


def text_digest(text: str) -> str:
    """The same however its last line ends."""
    return sha256(text.rstrip("\n").encode(errors="replace")).hexdigest()


def json_or(text: str, otherwise: object) -> object:
    """The value of a text that is strict JSON and nothing else."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return otherwise


def fence(text: str, language: str = "") -> str:
    """The fence is longer than any inside the text, so the text cannot close it and needs no escaping."""
    bar = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", text))])
    return f"{bar}{language}\n{text}\n{bar}"


def as_code(text: str) -> str:
    """Within a sentence."""
    bar, gap = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1), " " * ("`" in text)
    return f"{bar}{gap}{text}{gap}{bar}"


def some_of(items: Sequence[object], most: int) -> str:
    """Such as "a, b and 7 more"."""
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(str, items[:most])) + more


def numbered(noun: str, numbers: Sequence[int], most: int) -> str:
    """Such as "line 4" or "lines 4, 9 and 7 more"."""
    return f"{noun}{'s' * (len(numbers) > 1)} {some_of(numbers, most)}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
