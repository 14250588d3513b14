"""What each step's reply must hold, and how it becomes a Reply."""

from dataclasses import replace

from moot.judging.reading import entries, prose
from moot.judging.reading.choices import position_of
from moot.judging.reading.drafts import read_draft
from moot.judging.reading.objects import objects_in
from moot.judging.reading.thinking import without_thinking
from moot.judging.reading.values import Fields, Unreadable, items_of, meaning, plain, text_of
from moot.records.reply import Form, Reply, Step
from moot.records.text import storable

_POSITION = ("position", "answer", "finalposition", "finalanswer")
_DECIDING: dict[Step, tuple[str, ...]] = {
    "answer": _POSITION,
    "challenge": _POSITION,
    "revise": _POSITION,
    "advocate": _POSITION,
    "conclude": _POSITION,
    "critique": ("objections",),
    "inspect": ("objections",),
    "examine": ("responses", "objections", "verdict"),
    "assess": ("verdict",),
    "audit": ("verdict",),
    "referee": ("verdict",),
}
_VERDICTS: dict[Step, dict[str, str]] = {
    "assess": {"pass": "PASS", "passed": "PASS", "revise": "REVISE"},
    "audit": {"upheld": "upheld", "uphold": "upheld", "rejected": "rejected", "reject": "rejected"},
    "referee": {word: word for word in ("same", "partly", "opposed", "unclear")}
    | {"partial": "partly", "partially": "partly", "opposite": "opposed"},
}
_OBJECTING = ("critique", "inspect", "assess")
_RESPONDING = ("critique", "revise", "examine", "assess", "audit")


def read_reply(text: str, form: Form) -> Reply:
    """Raises Unreadable unless the step's deciding field is certain."""
    said = without_thinking(storable(text)).lstrip("\ufeff")
    if not said.strip():
        raise Unreadable("the reply holds no answer outside its thinking")
    if form.step in ("draft", "redraft"):
        return read_draft(said, form)
    try:
        objects, lines = _split(said, _DECIDING[form.step])
        return _from_objects(objects, lines, form) if objects else _from_prose(said, form)
    except RecursionError:
        raise Unreadable("the JSON is nested too deeply") from None


def _split(text: str, deciding: tuple[str, ...]) -> tuple[list[Fields], list[str]]:
    """The objects that hold the deciding field, and the lines of prose around them."""
    objects, around, at = [], [], 0
    for span in objects_in(text):
        quoted = text[text.rfind("\n", 0, span.start) + 1 : span.start].lstrip().startswith(">")
        fields = Fields(span.value)
        if len(span.value) == 1 and not fields.has(*deciding):
            (inner,) = span.value.values()
            fields = Fields(inner) if isinstance(inner, dict) else fields
        if fields.has(*deciding) and not quoted:
            objects.append(fields)
            around.append(text[at : span.start])
            at = span.end
    return objects, prose.own_lines("".join([*around, text[at:]]))


def _from_objects(objects: list[Fields], lines: list[str], form: Form) -> Reply:
    *earlier, reply = (_from_fields(fields, form) for fields in objects)
    if any(_decided(other) != _decided(reply) for other in earlier):
        raise Unreadable("the reply holds JSON objects that disagree; give exactly one")
    verdicts = _VERDICTS.get(form.step, {})
    if prose.closing_verdict(lines, verdicts) not in (None, reply.verdict):
        raise Unreadable("the verdict in the JSON object differs from the one outside it")
    if form.step in _OBJECTING and not reply.objections:
        return replace(reply, objections=entries.objections(prose.tagged_objections(lines, verdicts), form))
    return reply


def _decided(reply: Reply) -> object:
    stands = {response.id: response.stands for response in reply.responses}
    return plain(reply.position or ""), reply.verdict, reply.objections, stands


def _from_prose(text: str, form: Form) -> Reply:
    lines = prose.own_lines(text)
    deciding = _DECIDING[form.step][0]
    verdicts = _VERDICTS.get(form.step, {})
    objections = prose.tagged_objections(lines, verdicts)
    responses = list(prose.response_lines(lines))
    found: dict[str, object] = {
        "position": prose.stated_position(lines) if deciding == "position" else None,
        "verdict": prose.closing_verdict(lines, verdicts),
        "objections": objections or None,
        "responses": responses if form.step in _RESPONDING and entries.responses(responses, form) else None,
    }
    if found["position"] is None and plain(text) in map(plain, form.options):
        found["position"] = text
    if found[deciding] is None:
        raise Unreadable(f'the reply holds no JSON object with "{deciding}"')
    said = {"conclusion" if form.step == "conclude" else "reasoning": text}
    return _from_fields(Fields(found | said), form)


def _from_fields(fields: Fields, form: Form) -> Reply:
    step = form.step
    reply = Reply(reasoning=fields.text("reasoning"))
    if _DECIDING[step] is _POSITION:
        reply = replace(reply, position=_position(fields, form))
    if step in _VERDICTS:
        reply = replace(reply, verdict=_verdict(fields, _VERDICTS[step]))
    if step in _OBJECTING:
        listed = [*_objection_list(fields, needed=step != "assess"), *items_of(fields.get("issues"))]
        reply = replace(reply, objections=entries.objections(listed, form))
    if step in _RESPONDING:
        because = fields.get("because") if step == "revise" else None
        reply = replace(reply, responses=entries.responses(fields.get("responses"), form, because))
    if step == "advocate":
        return replace(reply, citations=entries.citations(fields.get("citations"), form))
    if step == "audit":
        return replace(reply, findings=fields.texts("findings"))
    if step == "conclude":
        return replace(
            reply,
            conclusion=fields.text("conclusion"),
            rationale=_rationale(fields),
            agreements=fields.texts("agreements"),
            disagreements=fields.texts("disagreements"),
            remaining_risks=fields.texts("remainingrisks", "risks"),
            next_actions=fields.texts("nextactions", "nextsteps"),
        )
    return reply


def _rationale(fields: Fields) -> list[str]:
    """A chair may key its reasons by criterion."""
    if isinstance(keyed := fields.get("rationale"), dict):
        return [f"{text_of(name)}: {text}" for name, reason in keyed.items() if (text := text_of(reason))]
    return fields.texts("rationale")


def _position(fields: Fields, form: Form) -> str | None:
    position = position_of(fields.get(*_POSITION), form.options)
    if position is None and form.step != "conclude":
        raise Unreadable('"position" takes no position; commit to the answer that you think best')
    return position


def _verdict(fields: Fields, verdicts: dict[str, str]) -> str:
    if verdict := meaning(fields.get("verdict"), verdicts):
        return verdict
    raise Unreadable(f'"verdict" must be exactly one of {", ".join(dict.fromkeys(verdicts.values()))}')


def _objection_list(fields: Fields, needed: bool) -> list[object]:
    value = fields.get("objections")
    if isinstance(value, list):
        return value
    said = plain(text_of(value))
    if said in ("none", "no objections"):
        return []
    if said not in ("", "n/a", "null") and not isinstance(value, int):
        return [value]
    if needed or value is True:
        raise Unreadable('"objections" must be a list, empty if you have none')
    return []
