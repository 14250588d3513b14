"""Masking that can be undone, for a text that seats rewrite and the user gets back."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping

from moot.evidence.secrets.finding import find_secrets
from moot.evidence.secrets.marks import LOOSE_MARK, MARK, numbers_used, unused_marks, with_marks
from moot.records.errors import UsageError

_UNNUMBERED_MARK = r"(?i)[\[<{] ?masked(?![^a-z0-9\n]{0,6}\d)[^\]>}\n]{0,20}[\]>}]"


class MaskedDraft:
    """`text` has a numbered mark for each distinct value, and `count` says how many secrets were found.

    The values live in this object alone. It is no dataclass, so that nothing prints or stores them.
    """

    __slots__ = ("_values", "count", "text")

    def __init__(self, text: str, count: int, values: Mapping[str, str]) -> None:
        self.text, self.count, self._values = text, count, values

    def __repr__(self) -> str:
        return f"MaskedDraft({len(self.text)} characters, {self.count} masked)"

    def restore(self, revised: str) -> str:
        """The revised text with the user's values back. A mangled or invented mark is a UsageError."""
        if self._values and (doubt := self._doubt(revised)):
            raise UsageError(
                f"The masked values cannot be put back: the revised text {doubt}. "
                "Copy them in by hand, or run again with --allow-secrets."
            )
        return re.sub(MARK, lambda mark: self._values.get(mark[0], mark[0]), revised)

    def dropped(self, revised: str) -> list[str]:
        """The marks that are nowhere in the revised text, whose values `restore` would lose."""
        present = set(re.findall(MARK, revised))
        return [mark for mark in self._values if mark not in present]

    def _doubt(self, revised: str) -> str | None:
        ours = numbers_used(" ".join(self._values))
        own = numbers_used(self.text) - ours
        unmarked = re.sub(MARK, lambda mark: "\n" if mark[0] in self._values else mark[0], revised)
        for match in re.finditer(LOOSE_MARK, unmarked):
            number = int(match["number"])
            if number in ours and not _is_prose(match[0]):
                return f"has {match[0]!r} where the draft had [masked-{number}]"
            if number not in own and not _is_prose(match[0]):
                return f"has {match[0]!r}, a mark that the draft did not have"
        before, after = (Counter(re.findall(_UNNUMBERED_MARK, text)) for text in (self.text, revised))
        for mark in after - before:
            return f"has {mark!r} without the number that says which value it is"
        return None


def _is_prose(words: str) -> bool:
    """As in "we masked 2 columns"."""
    return bool(re.fullmatch(r"(?i)masked[.,:;]? \d+\)?", words))


def mask_draft(text: str) -> MaskedDraft:
    """The same text always gives the same marks. Numbers that the text itself uses are passed over."""
    secrets = find_secrets(text)
    fresh = unused_marks(numbers_used(text))
    marks: dict[str, str] = defaultdict(lambda: next(fresh))
    masked = with_marks(text, ((span, marks[text[slice(*span)]]) for secret in secrets for span in secret))
    return MaskedDraft(masked, len(secrets), {mark: value for value, mark in marks.items()})
