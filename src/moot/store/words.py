"""Words as the history's search compares them. Stores keep them, so a change needs a migration."""

import re
from collections.abc import Iterable

from moot.records.text import storable
from moot.support.folding import fold

# What a keyboard has in place of letters that are not a base and an accent, and of typographic marks.
_TYPED_AS = {
    **{"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "ħ": "h", "æ": "ae", "œ": "oe", "þ": "th"},
    **dict.fromkeys("‐–−", "-"),
    **dict.fromkeys("‘’ʼ", "'"),
    **dict.fromkeys("\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufe0f\ufeff", ""),
    **dict.fromkeys("—。、・「」『』【】《》〈〉“”„«»¿¡،؟।", " "),
}
_UNTYPED = re.compile(f"[{''.join(_TYPED_AS)}]")
_AROUND = ",;:!?\"'`*()[]{}"


def words_in(text: str) -> list[str]:
    """Each once, without case, accents or the punctuation round it. `c++`, `.net` and `100%` stay whole."""
    folded = _UNTYPED.sub(lambda found: _TYPED_AS[found[0]], fold(storable(text)))
    bare = (word.lstrip(_AROUND).rstrip(f"{_AROUND}.") for word in dict.fromkeys(folded.split()))
    return [word for word in dict.fromkeys(bare) if word]


def searchable(texts: Iterable[str | None]) -> str:
    """A search looks for its words inside these, so a script that has no spaces needs nothing more."""
    return " ".join(words_in(" ".join(filter(None, texts))))
