"""Whether a rewritten text keeps the marks that stand for secrets, so that the values can be put back."""

import re
from collections import Counter
from collections.abc import Collection

MARK = r"\[masked(?:-\d+)?\]"
# Also what a model may make of a numbered mark: another case, other brackets, escapes, a space.
LOOSE_MARK = r"(?i)(?:\\?[\[<{(] ?)?masked(?:\\?[^a-z0-9\n]){0,3}(?P<number>\d{1,9})(?: ?\\?[\]>})])?"
_UNNUMBERED_MARK = r"(?i)[\[<{] ?masked(?![^a-z0-9\n]{0,6}\d)[^\]>}\n]{0,20}[\]>}]"


def numbers_used(text: str) -> set[int]:
    return {int(match["number"]) for match in re.finditer(LOOSE_MARK, text)}


def numbered_marks(text: str) -> set[str]:
    return set(re.findall(MARK, text)) - {"[masked]"}


def mangled_mark(revised: str, earlier: str, marks: Collection[str]) -> str | None:
    """What is wrong, as in "has '[MASKED-1]' where...". `marks` are those of `earlier` that have values."""
    if not marks:
        return None
    ours = numbers_used(" ".join(marks))
    own = numbers_used(earlier) - ours
    unmarked = re.sub(MARK, lambda mark: "\n" if mark[0] in marks else mark[0], revised)
    for match in re.finditer(LOOSE_MARK, unmarked):
        number = int(match["number"])
        if number in ours and not _is_prose(match[0]):
            return f"has {match[0]!r} where the draft had [masked-{number}]"
        if number not in own and not _is_prose(match[0]):
            return f"has {match[0]!r}, a mark that the draft did not have"
    before, after = (Counter(re.findall(_UNNUMBERED_MARK, text)) for text in (earlier, revised))
    for mark in after - before:
        return f"has {mark!r} without the number that says which value it is"
    return None


def _is_prose(words: str) -> bool:
    """As in "we masked 2 columns"."""
    return bool(re.fullmatch(r"(?i)masked[.,:;]? \d+\)?", words))
