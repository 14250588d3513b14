"""What a reply says about earlier objections."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from moot.judging.reading import prose, schemas
from moot.judging.reading.choices import Labels
from moot.judging.reading.parts import Allowed, Part
from moot.judging.reading.values import Fields, Unreadable, items_of, meaning
from moot.records.brief import SEVERITIES
from moot.records.reply import Response

_EXTRAS = ("quote", "line", "of", "severity")


class Decision(NamedTuple):
    word: str
    stands: bool
    """Whether it says that the objection holds."""
    synonyms: str = ""
    """Other words that surely mean it, with commas between them."""


class Responses(Part):
    """One for each known id. Without a certain decision there is none, so the objection stays open.

    `small_key` is what a small model's reason is called. `shorthand` is a key that may just list the ids
    which hold. `extras` are the further keys that the step asks for: `quote`, `line`, `of` and `severity`.
    """

    field = "responses"
    other_keys = ("objections", "verdict")

    def __init__(
        self,
        *decisions: Decision,
        small_key: str = "reason",
        shorthand: str | None = None,
        extras: Sequence[str] = (),
    ) -> None:
        self._extras = extras
        self._decisions, self._small_key, self._shorthand = decisions, small_key, shorthand
        self._words = {
            word: each for each in decisions for word in filter(None, [each.word, *each.synonyms.split(", ")])
        }

    def schema(self, allowed: Allowed, small: bool) -> schemas.Schema | None:
        if not allowed.ids:
            return None
        # A small model cannot be trusted to name a duplicate, or to weigh a fault again.
        extras = [key for key in self._extras if key == "quote" or not small]
        decisions = [each.word for each in self._decisions if not (small and each.word == "duplicate")]
        entry = {
            "id": schemas.one_of(allowed.ids),
            self._small_key if small else "text": schemas.sentences(small),
            "quote": schemas.quote(allowed.quotable, small),
            "line": schemas.or_null({"type": "integer"}),
            "decision": schemas.one_of(decisions),
            "of": schemas.or_null(schemas.one_of([*allowed.ids, *allowed.own_ids])),
            "severity": schemas.or_null(schemas.one_of(SEVERITIES)),
        }
        asked = {key: each for key, each in entry.items() if key in extras or key not in _EXTRAS}
        most = min(len(allowed.ids), max(2, len(allowed.required)) if small else 100)
        return schemas.array_of(schemas.object_of(asked), least=1, most=most)

    def read(self, fields: Fields, allowed: Allowed) -> list[Response]:
        ids = Labels(allowed.ids)
        found: dict[str, Response | None] = {}
        for entry in _entries(fields.get("responses")):
            if (id := ids.match(entry.get("id", "objectionid", "objection"))) is None:
                continue
            decision = meaning(entry.get("decision", "status", "verdict", "action"), self._words)
            if decision is None:
                continue
            response = Response(
                id=id,
                stands=decision.stands,
                text=entry.text("text", "reason", "rebuttal"),
                decision=decision.word,
                quote=entry.text("quote") or None,
                line=int(line) if (line := entry.text("line")).isdecimal() and len(line) < 10 else None,
                of=Labels([*allowed.ids, *allowed.own_ids]).match(entry.get("of")),
                severity=meaning(entry.get("severity"), {each: each for each in SEVERITIES}),
            )
            earlier = found.setdefault(id, response)
            if earlier and earlier.stands != response.stands:
                found[id] = None
        for id in filter(None, map(ids.match, items_of(self._shorthand and fields.get(self._shorthand)))):
            found.setdefault(id, Response(id=id, stands=True, decision=self._decisions[0].word))
        if silent := [id for id in allowed.required if not found.get(id)]:
            raise Unreadable(f"it gives no decision on {', '.join(silent)}")
        return [response for response in found.values() if response]

    def in_prose(self, said: prose.Prose, allowed: Allowed) -> object:
        lines = list(prose.response_lines(said.lines))
        return lines if self.read(Fields({"responses": lines}), allowed) else None


def _entries(value: object) -> Iterator[Fields]:
    for entry in items_of(value):
        if isinstance(entry, str):
            yield from map(Fields, prose.response_lines(entry.splitlines()))
        elif isinstance(entry, dict) and (fields := Fields(entry)).has("id", "objectionid", "objection"):
            yield fields
        elif isinstance(entry, dict):
            for id, said in entry.items():
                yield Fields({**said, "id": id} if isinstance(said, dict) else {"id": id, "decision": said})
