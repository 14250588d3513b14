"""A document as it reads with its tracked changes accepted, so that it can be quoted without their marks."""

import re
from dataclasses import replace

from moot.judging.quotes.sources import Source

_AUTHOR = r" by [^:\n]{1,80}"
_WORDS = r"(?:[^\[\]]|\[[^\[\]]*+\])*+"
_NOT_LIVE = re.compile(
    rf"\[(?:deleted|moved away|struck out|hidden|comment)(?:{_AUTHOR})?: {_WORDS}\]|\[footnote \d+\]"
)
_ADDED = re.compile(rf"\[(?:inserted|moved here)(?:{_AUTHOR})?: ({_WORDS})\]")
_SIGNED = re.compile(rf"\[(?:deleted|inserted|moved \w+|comment){_AUTHOR}: ")


def as_live_text(source: Source) -> Source | None:
    """The source with only its present words to search. None if nothing in it is marked."""
    # Outside a converted file, a mark with no author may be code, as in `where([deleted: false])`.
    if not (source.document.places or _SIGNED.search(source.document.text)):
        return None
    rows = [_ADDED.sub(r"\1", _NOT_LIVE.sub("", line)) for line in source.bare_lines]
    return replace(source, searched=rows) if rows != source.bare_lines else None
