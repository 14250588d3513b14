"""JSON schemas for seats whose decoding can be constrained. Reasons come before conclusions."""

import re
from collections.abc import Sequence
from typing import Any

from moot.protocols.floor import Ask
from moot.records.brief import SEVERITIES

Schema = dict[str, Any]

# A small model that has started to loop never closes its string. This is far past an honest reply.
RUNAWAY_CHARS = 600
MOST_QUOTABLE_CHARS = 20_000
_PASSAGE_END = re.compile(r"\n|(?<=[.!?])\s+|(?<=[。！？])")
_DIFF_HEADER = re.compile(r"diff --git |index [0-9a-f]+\.\.|@@ |--- |\+\+\+ |new file mode ")

_DECISIONS = {
    "critique": ["maintain", "withdraw"],
    "revise": ["accept", "rebut"],
    "audit": ["objection", "rebuttal"],
    "assess": ["fixed", "open"],
    "examine": ["confirm", "refute"],
}


def schema_for(ask: Ask, *, compact: bool) -> Schema | None:
    """None for a draft, which is plain Markdown. A compact schema asks for less of everything."""
    form = ask.form
    string: Schema = {"type": "string", **({"minLength": 1, "maxLength": RUNAWAY_CHARS} if compact else {})}
    # Asked for JSON, a small model may write more of it inside a string.
    text = {**string, "pattern": r"^[^{\[]"} if compact else string
    position = _one_of(form.options) if form.options else string
    quote = (_passage_of(ask.quotable) or string) if compact else _or_null(string)
    texts = _array(text, most=1 if compact else 6)

    # Under a key as bland as "text", a small model repeats what it has read. The reader knows each name.
    reason = {("rebuttal" if form.step == "revise" else "reason") if compact else "text": text}
    fault = {"objection" if compact else "text": text}
    responses = {}
    if form.ids and form.step in _DECISIONS:
        response = _object(id=_one_of(form.ids), **reason, decision=_one_of(_DECISIONS[form.step]))
        responses["responses"] = _array(response, least=1, most=min(len(form.ids), 2 if compact else 100))
    against = {"against": _one_of(form.targets)} if len(form.targets) > 1 else {}
    objection = _object(**against, quote=quote, **fault, severity=_one_of(list(SEVERITIES)))

    match form.step:
        case "revise" if compact:
            # Left free, a small model rewords its position, which reads as a change of mind. And straight
            # after an objection, its reasons argue against itself.
            return _object(**responses, position=_one_of(form.options or form.held), reasoning=text)
        case "answer" | "challenge" | "revise":
            return _object(**responses, reasoning=text, position=position)
        case "critique":
            most = 1 if compact else 3 * len(form.targets)
            return _object(**responses, objections=_array(objection, most=most))
        case "inspect":
            return _object(objections=_array(objection, most=2 if compact else 12))
        case "examine":
            return _object(**responses)
        case "assess":
            objections = _array(objection, most=2 if compact else 12)
            return _object(**responses, objections=objections, verdict=_one_of(["PASS", "REVISE"]))
        case "conclude" if compact:
            # A small model's text drifts from a position that it has not yet chosen.
            rationale = {"rationale": _object(**dict.fromkeys(form.criteria, text))} if form.criteria else {}
            return _object(position=_one_of(form.held), conclusion=text, **rationale, remainingRisks=texts)
        case "conclude":
            lists = dict.fromkeys(
                ["rationale", "agreements", "disagreements", "remainingRisks", "nextActions"], texts
            )
            return _object(**lists, conclusion=text, position=_or_null(_one_of(form.options or form.held)))
        case "audit" if compact:
            return _object(reasoning=text, verdict=_one_of(["upheld", "rejected"]))
        case "audit":
            return _object(**responses, findings=texts, verdict=_one_of(["upheld", "rejected"]))
        case "referee":
            return _object(reasoning=text, verdict=_one_of(["same", "partly", "opposed", "unclear"]))
        case "advocate" if compact:
            # A small model can turn a note into its opposite, so the position is a sentence of the notes.
            citation = _object(id=_one_of(form.ids), quote=quote, stance=_one_of(["for", "against"]))
            held = position if form.options else _passage_of(ask.quotable) or position
            return _object(citations=_array(citation, least=1, most=len(form.ids)), position=held)
        case "advocate":
            citation = _object(id=_one_of(form.ids), quote=quote, stance=_one_of(["supports", "conflicts"]))
            citations = _array(citation, least=1, most=len(form.ids))
            return _object(citations=citations, reasoning=text, position=position)
        case _:
            return None


def _passage_of(texts: Sequence[str]) -> Schema | None:
    """A choice among the texts' lines and sentences. After half of one, a small model writes the rest."""
    if sum(map(len, texts)) > MOST_QUOTABLE_CHARS:
        return None
    passages = (
        " ".join(passage.lstrip("+-#* ").split())[:RUNAWAY_CHARS]
        for text in texts
        for passage in _PASSAGE_END.split(text)
        if not _DIFF_HEADER.match(passage)
    )
    choices = list(dict.fromkeys(passage for passage in passages if len(passage) >= 12))
    return _one_of(choices) if choices else None


def _object(**properties: Schema) -> Schema:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def _array(items: Schema, *, least: int = 0, most: int) -> Schema:
    return {"type": "array", "items": items, "minItems": least, "maxItems": most}


def _one_of(values: list[str]) -> Schema:
    return {"type": "string", "enum": values}


def _or_null(schema: Schema) -> Schema:
    return {"anyOf": [schema, {"type": "null"}]}
