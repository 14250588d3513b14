"""A reply's verdict, in its JSON or in its prose."""

import re
from collections.abc import Mapping, Sequence

from moot.judging.reading import prose, schemas
from moot.judging.reading.parts import Allowed, Part
from moot.judging.reading.values import Fields, Unreadable
from moot.judging.reading.wording import Wording, bare

_CONDITIONS = r"if|unless|once|provided|until|when|after|as long as"
_SENTENCE_END = re.compile(r"(?<=[^.][.!]) +")
_UNFINISHED = re.compile(
    r"(?:n't|\b(?:not|never|no|cannot|to|would|could|will|should|may|might|can|a|say|than|or))[\s:*_]*+\Z",
    re.I,
)


class Verdict(Part):
    field = "verdict"

    def __init__(self, verdicts: Mapping[str, Sequence[str]]) -> None:
        """Each verdict, with the other words that surely mean it. The first is the one that approves."""
        self._verdicts = list(verdicts)
        self.approval, *others = verdicts
        self._wording = Wording(
            {each: ", ".join([each, *words]) for each, words in verdicts.items()},
            lenient=[self.approval],
            filler=re.compile(r"\A(?:final )?verdict "),
            suspect=re.compile(
                rf"[?{{}}\"]|\b(?:{'|'.join([_CONDITIONS, *map(re.escape, others)])})\b", re.I
            ),
        )

    def schema(self, allowed: Allowed, small: bool) -> schemas.Schema:
        return schemas.one_of(self._verdicts)

    def read(self, fields: Fields, allowed: Allowed) -> str:
        if verdict := self._wording.of(fields.get("verdict")):
            return verdict
        raise Unreadable(f'"verdict" must be exactly one of {", ".join(self._verdicts)}')

    def in_prose(self, said: prose.Prose, allowed: Allowed) -> str | None:
        """An approval must be labelled as the verdict, or close the reply."""
        lines = [line.strip() for line in said.lines]
        stated = {self._wording.of(value) for value in prose.labelled_verdicts(lines)}
        alone = {self._unlabelled(line) for line in lines if self._wording.exactly(line)} - {None}
        stated |= (alone - {self.approval}) | ({self._closing(lines)} - {None})
        if None in stated or len(stated | alone) > 1:
            raise Unreadable(f"the verdict is not clear; give exactly one of {', '.join(self._verdicts)}")
        return next(iter(stated), None)

    def is_stated_by(self, line: str) -> bool:
        return bool(self._unlabelled(line.strip()))

    def _closing(self, lines: list[str]) -> str | None:
        last = max((number for number, line in enumerate(lines) if line.strip("-=*_")), default=None)
        if last is None:
            return None
        line, before = lines[last], lines[last - 1] if last else ""
        sentence = _SENTENCE_END.split(line)[-1]
        if sentence != line and (labelled := prose.labelled_verdicts([sentence])):
            return self._wording.of(labelled[0])
        verdict = self._unlabelled(line)
        if verdict is None:
            verdict = self._unlabelled(sentence)
            in_passing = self.approval.isupper() and self.approval not in sentence
        else:
            # It may be the last word of a sentence that was wrapped.
            in_passing = bool(_UNFINISHED.search(before[-40:])) or (line.islower() and before[-1:].isalnum())
        return None if verdict == self.approval and in_passing else verdict

    def _unlabelled(self, text: str) -> str | None:
        """Only the verdict's own word counts; before a remark, only in capitals."""
        if text.endswith(('"', "”", "'")) or not (found := self._wording.leading(text)):
            return None
        verdict, remark = found
        phrase = text[: len(text) - len(remark)]
        if verdict == self.approval and bare(phrase) != verdict.lower():
            return None
        return verdict if phrase.isupper() or (not remark and bare(phrase) == verdict.lower()) else None
