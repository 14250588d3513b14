"""The description of a step's reply, which gives both its schema and its reading."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from moot.judging.reading import prose, schemas
from moot.judging.reading.objections import Objections
from moot.judging.reading.objects import objects_in
from moot.judging.reading.parts import Allowed, Part, Text, Verdict
from moot.judging.reading.thinking import without_thinking
from moot.judging.reading.values import Fields, Unreadable, plain
from moot.records.reply import Reply
from moot.records.text import storable

_REASONING = Text("reasoning")


class ReplySpec(ABC):
    def read(self, text: str, allowed: Allowed) -> Reply:
        """Raises Unreadable unless what the reply decides is certain."""
        said = without_thinking(storable(text)).lstrip("\ufeff")
        if not said.strip():
            raise Unreadable("the reply holds no answer outside its thinking")
        try:
            return self._read(said, allowed)
        except RecursionError:
            raise Unreadable("the JSON is nested too deeply") from None

    @abstractmethod
    def _read(self, said: str, allowed: Allowed) -> Reply: ...

    @abstractmethod
    def schema(self, allowed: Allowed, *, small: bool) -> schemas.Schema | None: ...

    @abstractmethod
    def small_output_limit(self, usual: int, allowed: Allowed) -> int:
        """In tokens, for an embedded model, whose usual limit is tight."""


class JsonReply(ReplySpec):
    """One JSON object. List the parts with reasons before conclusions: a model writes them in that order.

    `deciding` is the part without which there is no reply. `prose` gets the whole text of a reply that
    ignores JSON. `small` is what an embedded model is asked for, if that differs.
    """

    def __init__(
        self, *parts: Part, deciding: Part, prose: Text = _REASONING, small: Sequence[Part] | None = None
    ) -> None:
        self._parts, self._small = parts, small or parts
        self._deciding, self._prose = deciding, prose
        self._read_parts = {part.field: part for part in (_REASONING, *self._small, *parts)}
        self._verdicts = deciding.words if isinstance(deciding, Verdict) else {}

    def schema(self, allowed: Allowed, *, small: bool) -> schemas.Schema:
        offered = {part.key: part.schema(allowed, small) for part in (self._small if small else self._parts)}
        return schemas.object_of({key: schema for key, schema in offered.items() if schema})

    def small_output_limit(self, usual: int, allowed: Allowed) -> int:
        return usual + sum(part.small_tokens(allowed) for part in self._small)

    def _read(self, said: str, allowed: Allowed) -> Reply:
        objects, around = _split(said, self._deciding.keys)
        rest = prose.Prose(around, self._verdicts)
        return self._from_objects(objects, rest, allowed) if objects else self._from_prose(rest, allowed)

    def _from_objects(self, objects: list[Fields], around: prose.Prose, allowed: Allowed) -> Reply:
        *earlier, reply = (self._from_fields(fields, allowed) for fields in objects)
        if any(_decided(other) != _decided(reply) for other in earlier):
            raise Unreadable("the reply holds JSON objects that disagree; give exactly one")
        if prose.closing_verdict(around.lines, self._verdicts) not in (None, reply.verdict):
            raise Unreadable("the verdict in the JSON object differs from the one outside it")
        if isinstance(part := self._read_parts.get("objections"), Objections) and not reply.objections:
            outside = Fields({"objections": part.in_prose(around, allowed) or []})
            return replace(reply, objections=part.read(outside, allowed))
        return reply

    def _from_prose(self, said: prose.Prose, allowed: Allowed) -> Reply:
        found = {part.key: part.in_prose(said, allowed) for part in self._read_parts.values()}
        if found[self._deciding.key] is None:
            raise Unreadable(f'the reply holds no JSON object with "{self._deciding.key}"')
        return self._from_fields(Fields(found | {self._prose.key: said.text}), allowed)

    def _from_fields(self, fields: Fields, allowed: Allowed) -> Reply:
        values: dict[str, Any] = {
            field: part.read(fields, allowed) for field, part in self._read_parts.items()
        }
        return Reply(**values)


def _split(text: str, deciding: tuple[str, ...]) -> tuple[list[Fields], str]:
    """The objects that hold the deciding key, and the prose around them."""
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
    return objects, "".join([*around, text[at:]])


def _decided(reply: Reply) -> object:
    stands = {response.id: response.stands for response in reply.responses}
    return plain(reply.position or ""), reply.verdict, reply.objections, stands
