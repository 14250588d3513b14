"""Counts a draft's words, characters and lines, which models cannot."""

import re

from moot.records.text import count

_HAN_AND_KANA = re.compile(
    "[\u3005-\u3007\u3041-\u3096\u309d-\u309f\u30a1-\u30fa\u30fc-\u30ff\u31f0-\u31ff\u3400-\u4dbf"
    "\u4e00-\u9fff\uf900-\ufaff\uff66-\uff9d\U00020000-\U000323af]"
)
_OTHERS_WITHOUT_SPACES = re.compile("[\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff]")
"""Thai, Lao, Tibetan, Burmese and Khmer."""
_WORD_BREAK = re.compile(r"[\s—]+")


def counts_of(text: str) -> str:
    """Such as "3 words, 16 characters (14 without white space) and 1 line"."""
    visible = sum(map(len, text.split()))
    characters = f"{count(len(text), 'character')} ({visible:,} without white space)"
    lines = text.removesuffix("\n").count("\n") + 1
    rest = f"{characters} and {count(lines, 'line')}"
    if 2 * len(_OTHERS_WITHOUT_SPACES.findall(text)) > visible:
        return f"{rest}; its words were not counted, since its script puts no spaces between them"
    spaced, unspaced = _HAN_AND_KANA.subn(" ", text)
    # A bullet, a dash or a heading's # is no word.
    words = sum(any(map(str.isalnum, each)) for each in _WORD_BREAK.split(spaced))
    if not unspaced:
        return f"{count(words, 'word')}, {rest}"
    return (
        f"{count(words + unspaced, 'word')} (taking each of its {unspaced:,} Chinese or Japanese characters "
        f"as one, and no punctuation), {rest}"
    )
