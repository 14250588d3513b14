"""Tells the JSON that a reply gives as its answer from the JSON that it only shows."""

import re
from bisect import bisect
from dataclasses import dataclass

from moot.judging.reading.complaints import says_all_clear
from moot.judging.reading.objects import Span, objects_in
from moot.judging.reading.parts import Part
from moot.judging.reading.prose import Prose
from moot.judging.reading.values import Fields, decoded

NEARBY = 300
"""How many characters before or after an object are looked at."""

_FENCE = re.compile(r"^[ \t]*+(?:`{3,}+|~{3,}+)[ \t]*+(\w*+)", re.M)
_FENCED = re.compile(r"```\w*+(.*)```", re.S)
_PLAIN_LANGUAGES = ("", "json", "jsonc", "json5", "text", "txt", "markdown", "md")
_CODE_BEFORE = re.compile(r"(?:[=({]|=>|\breturn)[ \t'\"]*+\Z")
_BARE_KEY = re.compile(r"\{\s*+\w")
_CSS_POSITION = re.compile(r"(?:absolute|relative|fixed|sticky|static)\s*+(?:[;!]|\Z)")
_OTHER_ANSWER_KEYS = ("reasoning", "rationale", "conclusion", "responses", "citations", "confidence")

_SENTENCE_GOES_ON = re.compile(r"""[`'"]?(?: [a-z]|[,;)])""")
_OPENING_MARKS = re.compile(r"(?:(?:```|~~~)\w{0,10}+|<\w{1,20}+>|[\s`*\[]){0,40}+\Z")
_SENTENCE_END = re.compile(r"[.!?]\s|\n")
_OWN_ANSWER = re.compile(
    r"\bmy (?:\w+ )?(?:review|answer|reply|response|verdict|assessment|critique)\b", re.I
)
_SHOWS = re.compile(
    r"\b(?:fixtures?|examples?|samples?|snippet|stub|mock|tests?|contains?|holds?|returns?|prints?|emits?|says"
    r"|reads|writes|expects?|asserts?|hard-?code[sd]|quoted?|e\.g|such as|like|would|if|tells|asks|wants)\b",
    re.I,
)
_POINTS_BELOW = re.compile(r"\b(?:fixture|example|sample|snippet)\b.{0,60}\b(?:below|follows)\b", re.I)
_ANNOUNCES = re.compile(
    r"\b(?:here|i|review|result|answer|reply|response|json|verdict|objections|findings|conclusion|output"
    r"|assessment|critique|summary|therefore|so|thus|hence|final|overall|sure|okay|ok|requested|analysis)\b",
    re.I,
)


@dataclass(frozen=True)
class Layout:
    answers: list[Fields]
    """The objects that hold the deciding key, and are no code samples."""
    around: Prose
    """All the rest."""
    may_be_quoted: bool = False
    """Each answer stands in code or in a sentence that could be citing it."""


def layout_of(text: str, deciding: Part) -> Layout:
    fences = list(_FENCE.finditer(text))
    found = [
        (span, fields)
        for span in objects_in(text)
        if (fields := _unwrapped(span.value, deciding)).has(*deciding.keys)
        and not _in_block_quote(text, span)
    ]
    answers = [(span, fields) for span, fields in found if not _is_sample(text, span, fields, fences)]
    # With nothing else to go by, what is written as JSON is the answer wherever it stands.
    answers = answers or [(span, fields) for span, fields in found if not _BARE_KEY.match(text, span.start)]
    if not answers and (listed := _list_alone(text, deciding)) is not None:
        return Layout([Fields({deciding.key: listed})], Prose(""))
    edges = [0, *(edge for span, _ in answers for edge in (span.start, span.end)), len(text)]
    return Layout(
        [fields for _, fields in answers],
        Prose("".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))),
        all(_in_code(text, span, fences) or _in_a_citing_sentence(text, span) for span, _ in answers),
    )


def _unwrapped(value: dict[str, object], deciding: Part) -> Fields:
    """The inner object of {"reply": {...}}."""
    fields = Fields(value)
    if len(value) == 1 and not fields.has(*deciding.keys):
        (inner,) = map(decoded, value.values())
        return Fields(inner) if isinstance(inner, dict) else fields
    return fields


def _list_alone(text: str, deciding: Part) -> list[object] | None:
    """A reply that is nothing but the deciding list, or one item of it."""
    fenced = _FENCED.fullmatch(text.strip())
    value = decoded(fenced[1] if fenced else text)
    if not deciding.is_list or isinstance(value, str):
        return None
    items = value if isinstance(value, list) else [value]
    return (
        items if all(isinstance(item, dict) and deciding.is_entry(Fields(item)) for item in items) else None
    )


def _before(text: str, span: Span) -> str:
    return text[max(span.start - NEARBY, 0) : span.start]


def _in_block_quote(text: str, span: Span) -> bool:
    return text[text.rfind("\n", 0, span.start) + 1 : span.start].lstrip().startswith(">")


def _in_code(text: str, span: Span, fences: list[re.Match[str]]) -> bool:
    """After an operator, or among other lines in the fence of a programming language."""
    passed = bisect(fences, span.start, key=re.Match.start)
    fence = fences[passed - 1] if passed % 2 else None
    if fence and fence[1].lower() not in _PLAIN_LANGUAGES and text[fence.end() : span.start].strip():
        return True
    return bool(_CODE_BEFORE.search(_before(text, span)))


def _is_sample(text: str, span: Span, fields: Fields, fences: list[re.Match[str]]) -> bool:
    """Code may have a `position` or an `answer`. What has a verdict or objections is never set aside."""
    if fields.has("verdict", "objections", *_OTHER_ANSWER_KEYS):
        return False
    position = fields.values.get("position")
    if isinstance(position, str) and _CSS_POSITION.match(position):
        return True
    is_script = _BARE_KEY.match(text, span.start) and (
        len(fields.values) > 1 or _before(text, span).endswith("`")
    )
    return bool(is_script) or _in_code(text, span, fences)


def _in_a_citing_sentence(text: str, span: Span) -> bool:
    if _SENTENCE_GOES_ON.match(text, span.end):
        return True
    before = _OPENING_MARKS.sub("", _before(text, span))
    sentence = _SENTENCE_END.split(before)[-1]
    if not any(map(str.isalpha, sentence)) or _OWN_ANSWER.search(sentence) or says_all_clear(sentence):
        return False
    on_its_own_line = "\n" in _before(text, span)[len(before) :]
    if sentence.endswith((".", "!", "。")) or (on_its_own_line and not sentence.endswith((":", "："))):
        return bool(_POINTS_BELOW.search(sentence))
    return bool(_SHOWS.search(sentence)) or not _ANNOUNCES.search(sentence)
