"""Loosely typed JSON values, to the text and lists that a reply holds."""

import json
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress

from moot.records.reply import Reply
from moot.records.text import storable

CONTRADICTED = object()
"""Stands for the value of a key that one object gives twice, differently."""

_LINE = re.compile(r"(?:lines? |l)?(\d{1,9})(?: ?[-–;] ?l?\d{1,9})?", re.I)
_WRAPPING = " \"'`*_“”‘’«»「」"


class Unreadable(Exception):
    """The message is short, and is shown to the model when it is asked again."""

    def __init__(self, reason: str, *, raised_one: bool = False) -> None:
        super().__init__(reason)
        self.raised_one = raised_one
        """The reply plainly raised an objection, so a second one that raises none is not taken either."""
        self.raised_a_high = False
        """It called an objection high."""
        self.listed = 0
        """How many objections it held, where they could be counted."""

    def check_nothing_lost(self, again: Reply) -> None:
        """A seat that is asked again must mend its reply, not thin it. A high objection blocks either way."""
        if any(each.severity == "high" for each in again.objections):
            return
        if self.raised_one and not again.objections:
            raise Unreadable("its first reply raised an objection, and its second raises none")
        if self.raised_a_high or len(again.objections) < self.listed:
            raise Unreadable("its second reply drops or lowers an objection that its first one raised")


def as_object(pairs: Iterable[tuple[str, object]]) -> dict[str, object]:
    found: dict[str, object] = {}
    for key, value in pairs:
        found[key] = value if found.get(key, value) == value else CONTRADICTED
    return found


class Fields:
    """An object whose keys match in any letter case, and in camel or snake form."""

    def __init__(self, value: dict[str, object]) -> None:
        self.values = as_object((re.sub(r"[\W_]", "", key).lower(), item) for key, item in value.items())

    def has(self, *names: str) -> bool:
        return any(name in self.values for name in names)

    def get(self, *names: str) -> object:
        """The value of the first of these keys that is there."""
        for name in names:
            if name in self.values:
                if self.values[name] is CONTRADICTED:
                    raise Unreadable(f'"{name}" is given twice, with different values')
                return self.values[name]
        return None

    def text(self, *names: str) -> str:
        return next(filter(None, (text_of(self.get(name)) for name in names)), "")

    def texts(self, *names: str) -> list[str]:
        return [text for item in items_of(self.get(*names)) if (text := text_of(item))]


def items_of(value: object) -> list[object]:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def text_of(value: object) -> str:
    if value is CONTRADICTED:
        raise Unreadable("a key is given twice, with different values")
    if isinstance(value, dict):
        parts = {storable(key): text for key, item in value.items() if (text := text_of(item))}
        return "; ".join(text if len(parts) == 1 else f"{key}: {text}" for key, text in parts.items())
    if isinstance(value, list):
        return "; ".join(filter(None, map(text_of, value)))
    return "" if value is None else storable(str(value)).strip()


def plain(text: str) -> str:
    """For comparing: one case and width, without wrapping quotes, emphasis or end punctuation."""
    folded = " ".join(unicodedata.normalize("NFKC", text).casefold().split()).replace("’", "'")
    return folded.lstrip(_WRAPPING).rstrip(_WRAPPING + ".!,;:。")


def decoded(value: object) -> object:
    """A list or an object that was written as a string of JSON. Any other value is returned as it is."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        with suppress(ValueError):
            return json.loads(value, strict=False, object_pairs_hook=as_object)
    return value


def line_of(value: object) -> int | None:
    """The first line in 12, "L12" or "12-14". It only chooses among a quote's places, so it may be lost."""
    found = _LINE.fullmatch(text_of(value))
    return int(found[1]) if found else None


def quote_of(value: object) -> str | None:
    """A list is taken as the quote's lines."""
    quote = "\n".join(text_of(item) for item in items_of(value) if not isinstance(item, bool)).strip()
    return None if quote.lower() in ("", "none", "null", "n/a") else quote
