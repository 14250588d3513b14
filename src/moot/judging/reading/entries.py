"""The lists in a reply: objections, responses and citations."""

import re
from collections.abc import Iterator, Mapping
from typing import Literal

from moot.judging.reading import prose
from moot.judging.reading.choices import Labels
from moot.judging.reading.values import Fields, items_of, meaning, plain, text_of
from moot.records.brief import Severity
from moot.records.reply import Citation, Form, RawObjection, Response, Step

_SEVERITIES: dict[str, Severity] = {
    "high": "high", "critical": "high", "blocker": "high", "blocking": "high", "major": "high",
    "severe": "high", "fatal": "high", "medium": "medium",
    "low": "low", "minor": "low", "nit": "low", "trivial": "low", "info": "low",
}  # fmt: skip
_STANCES: dict[str, Literal["supports", "conflicts"]] = {
    "supports": "supports", "support": "supports", "for": "supports",
    "conflicts": "conflicts", "conflict": "conflicts", "contradicts": "conflicts", "against": "conflicts",
}  # fmt: skip


def _decisions(stands: str, falls: str) -> dict[str, bool]:
    return dict.fromkeys(stands.split(), True) | dict.fromkeys(falls.split(), False)


_DECISIONS: dict[Step, dict[str, bool]] = {
    "revise": _decisions("accept accepted concede conceded", "rebut rebutted reject rejected"),
    "critique": _decisions("maintain maintained", "withdraw withdrawn"),
    "examine": _decisions("confirm confirmed", "refute refuted"),
    "assess": _decisions("open unresolved unfixed", "fixed resolved") | {"not fixed": True},
    "audit": _decisions("objection", "rebuttal"),
    "redraft": _decisions("fixed accepted", "disputed rebutted"),
}
_TEXT = ("text", "objection", "issue", "problem", "description", "message", "comment", "reason")
_TARGET = ("against", "target", "file", "path")
_SEVERITY = ("severity", "priority", "level")
_NOTHING = ("", "none", "null", "n/a")


def objections(value: object, form: Form) -> list[RawObjection]:
    targets = Labels(form.targets)
    points = (_point(entry, form, targets) for entry in _objection_entries(value, targets))
    return [point for point in points if point.text]


def _objection_entries(value: object, targets: Labels) -> Iterator[Fields]:
    for entry in items_of(value):
        if isinstance(entry, list):
            yield from _objection_entries(entry, targets)
        elif not isinstance(entry, dict):
            text = text_of(entry)
            severity, said = prose.tagged(text.partition("\n")[0]) or ("", "")
            rest = text.partition("\n")[2]
            yield Fields({"severity": severity, "text": f"{said}\n{rest}" if said else text})
        elif all(meaning(key, _SEVERITIES) or targets.match(key) for key in entry):
            for key, group in entry.items():
                for fields in _objection_entries(group, targets):
                    name = "severity" if meaning(key, _SEVERITIES) else "against"
                    yield Fields(fields.values | {name: fields.text(name) or key})
        else:
            yield Fields(entry)


def _point(entry: Fields, form: Form, targets: Labels) -> RawObjection:
    quote = entry.text("quote")
    rest = {key: value for key, value in entry.values.items() if key not in (*_TARGET, *_SEVERITY, "quote")}
    severity = entry.text(*_SEVERITY)
    level = meaning(re.split(r"[\s(:,]", severity, maxsplit=1)[0], _SEVERITIES)
    return RawObjection(
        text=entry.text(*_TEXT) or text_of(rest) or quote or (severity and "(no reason given)"),
        severity=level or "medium",
        quote=None if not quote or quote.lower() in _NOTHING else quote,
        against=_target(entry.text(*_TARGET), form, targets),
    )


def _target(written: str, form: Form, targets: Labels) -> str | None:
    if form.step == "inspect" and not form.targets:
        return None if plain(written) in _NOTHING else written
    return targets.match(written) or targets.match(re.sub(r"\A(?:\./|[ab]/)|:[\d-]{1,20}\Z", "", written))


def responses(value: object, form: Form, because: object = None) -> list[Response]:
    """One for each known id. Without a certain decision there is none, so the objection stays open."""
    ids = Labels(form.ids)
    found: dict[str, Response | None] = {}
    for entry in _response_entries(value):
        if (id := ids.match(entry.get("id", "objectionid", "objection"))) is None:
            continue
        stands = _decision(entry, _DECISIONS[form.step])
        if stands is None:
            continue
        earlier = found.setdefault(
            id, Response(id=id, stands=stands, text=entry.text("text", "reason", "rebuttal"))
        )
        if earlier and earlier.stands != stands:
            found[id] = None
    for id in filter(None, map(ids.match, items_of(because))):
        found.setdefault(id, Response(id=id, stands=True))
    return [response for response in found.values() if response]


def _decision(entry: Fields, words: Mapping[str, bool]) -> bool | None:
    return meaning(entry.get("decision", "status", "verdict", "action"), words)


def _response_entries(value: object) -> Iterator[Fields]:
    for entry in items_of(value):
        if isinstance(entry, str):
            yield from map(Fields, prose.response_lines(entry.splitlines()))
        elif isinstance(entry, dict) and (fields := Fields(entry)).has("id", "objectionid", "objection"):
            yield fields
        elif isinstance(entry, dict):
            for id, said in entry.items():
                yield Fields({**said, "id": id} if isinstance(said, dict) else {"id": id, "decision": said})


def citations(value: object, form: Form) -> list[Citation]:
    """Unknown ids are kept, so that they can be shown as not found."""
    ids = Labels(form.ids)
    entries = [Fields(entry if isinstance(entry, dict) else {"id": entry}) for entry in items_of(value)]
    return [
        Citation(
            id=ids.match(id) or id,
            quote=entry.text("quote") or None,
            stance=meaning(entry.get("stance"), _STANCES),
        )
        for entry in entries
        if (id := entry.text("id"))
    ]
