"""What a reply says about earlier objections."""

from collections.abc import Iterator
from typing import NamedTuple

from moot.judging.reading import prose, schemas
from moot.judging.reading.choices import Labels
from moot.judging.reading.parts import Allowed, Part
from moot.judging.reading.values import Fields, items_of, meaning
from moot.records.reply import Response


class Decision(NamedTuple):
    word: str
    stands: bool
    """Whether it says that the objection holds."""
    synonyms: str = ""
    """Other words that surely mean it, with commas between them."""


class Responses(Part):
    """One for each known id. Without a certain decision there is none, so the objection stays open.

    `small_key` is what a small model's reason is called. `shorthand` is a key that may just list the ids
    which hold.
    """

    field = "responses"
    other_keys = ("objections", "verdict")

    def __init__(self, *decisions: Decision, small_key: str = "reason", shorthand: str | None = None) -> None:
        self._decisions, self._small_key, self._shorthand = decisions, small_key, shorthand
        self._words = {
            word: each for each in decisions for word in filter(None, [each.word, *each.synonyms.split(", ")])
        }

    def schema(self, allowed: Allowed, small: bool) -> schemas.Schema | None:
        if not allowed.ids:
            return None
        entry = {
            "id": schemas.one_of(allowed.ids),
            self._small_key if small else "text": schemas.sentences(small),
            "decision": schemas.one_of(each.word for each in self._decisions),
        }
        most = min(len(allowed.ids), 2 if small else 100)
        return schemas.array_of(schemas.object_of(entry), least=1, most=most)

    def read(self, fields: Fields, allowed: Allowed) -> list[Response]:
        ids = Labels(allowed.ids)
        found: dict[str, Response | None] = {}
        for entry in _entries(fields.get("responses")):
            if (id := ids.match(entry.get("id", "objectionid", "objection"))) is None:
                continue
            decision = meaning(entry.get("decision", "status", "verdict", "action"), self._words)
            if decision is None:
                continue
            response = Response(id=id, stands=decision.stands, text=entry.text("text", "reason", "rebuttal"))
            earlier = found.setdefault(id, response)
            if earlier and earlier.stands != response.stands:
                found[id] = None
        for id in filter(None, map(ids.match, items_of(self._shorthand and fields.get(self._shorthand)))):
            found.setdefault(id, Response(id=id, stands=True))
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
