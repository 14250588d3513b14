"""The description of a step's reply, which gives both its schema and its reading."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from moot.judging.reading import prose, schemas, unlisted
from moot.judging.reading.layout import Layout, layout_of
from moot.judging.reading.objections import Objections
from moot.judging.reading.parts import Allowed, Part, Text
from moot.judging.reading.responses import Responses, decided
from moot.judging.reading.tagged import Listing, listing_of
from moot.judging.reading.thinking import without_thinking
from moot.judging.reading.values import Fields, Unreadable, plain
from moot.judging.reading.verdicts import Verdict
from moot.records.reply import Reply
from moot.records.text import json_or, storable

_REASONING = Text("reasoning")


class ReplySpec(ABC):
    def read(self, text: str, allowed: Allowed) -> Reply:
        """Raises Unreadable unless what the reply decides is certain."""
        said = self._answer_in(storable(text), allowed).lstrip("\ufeff")
        if not said.strip():
            raise Unreadable("the reply holds no answer outside its thinking")
        try:
            return self._read(said, allowed)
        except RecursionError:
            raise Unreadable("the JSON is nested too deeply") from None

    def _answer_in(self, text: str, allowed: Allowed) -> str:
        return without_thinking(text)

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
        if unknown := self._read_parts.keys() - Reply.__dataclass_fields__.keys():
            raise ValueError(
                f"A Reply has no field {min(unknown)!r}. Add it, with a default, in records/reply.py."
            )
        self._objections = next((part for part in parts if isinstance(part, Objections)), None)

    def schema(self, allowed: Allowed, *, small: bool) -> schemas.Schema:
        offered = {part.key: part.schema(allowed, small) for part in (self._small if small else self._parts)}
        return schemas.object_of({key: schema for key, schema in offered.items() if schema})

    def small_output_limit(self, usual: int, allowed: Allowed) -> int:
        return usual + sum(part.small_tokens(allowed) for part in self._small)

    def _answer_in(self, text: str, allowed: Allowed) -> str:
        """Some servers encode the object once more, as a string."""
        said = without_thinking(text)
        inner = _json_alone(said)
        return storable(inner) if isinstance(inner, str) and isinstance(_json_alone(inner), dict) else said

    def _read(self, said: str, allowed: Allowed) -> Reply:
        try:
            layout = layout_of(said, self._deciding)
            if layout.answers:
                return self._from_objects(layout, allowed)
            return self._from_prose(layout.around, allowed)
        except Unreadable as unreadable:
            unreadable.raised_one = bool(self._objections) and (
                unreadable.raised_one or unlisted.raises_an_objection(said, allowed)
            )
            unreadable.raised_a_high = unreadable.raised_one and unlisted.names_a_high(said)
            raise

    def _from_objects(self, layout: Layout, allowed: Allowed) -> Reply:
        *earlier, reply = (self._from_fields(fields, allowed) for fields in layout.answers)
        if any(_decided(other) != _decided(reply) for other in earlier):
            raise Unreadable("the reply holds JSON objects that disagree; give exactly one")
        stated = self._deciding.in_prose(layout.around, allowed) if reply.verdict else None
        if stated not in (None, reply.verdict):
            raise Unreadable("the verdict in the JSON object differs from the one outside it")
        if isinstance(responses := self._read_parts.get("responses"), Responses):
            self._check_responses(responses, layout, reply, allowed)
        if not self._objections:
            if isinstance(self._deciding, Verdict) and not self._holds_back(reply):
                unlisted.check_no_veto(layout.around)
            return reply
        listing = self._listing(layout.around, beside_json=True)
        if reply.objections:
            unlisted.check_restated(listing, reply)
        else:
            reply = replace(reply, objections=self._objections.read(_as_fields(listing), allowed))
        unlisted.check_beside_json(layout, listing, reply, self._holds_back(reply))
        return reply

    def _from_prose(self, said: prose.Prose, allowed: Allowed) -> Reply:
        found = {part.key: part.in_prose(said, allowed) for part in self._read_parts.values()}
        listing = self._listing(said, beside_json=False) if self._objections else None
        if listing:
            found["objections"] = listing.entries or None
        if found[self._deciding.key] is None:
            raise Unreadable(f'the reply holds no JSON object with "{self._deciding.key}"')
        reply = self._from_fields(Fields(found), allowed)
        if listing:
            unlisted.check_prose(said, listing, reply, self._holds_back(reply))
        return replace(reply, **dict[str, Any]({self._prose.field: said.text.strip()}))

    def _from_fields(self, fields: Fields, allowed: Allowed) -> Reply:
        values: dict[str, Any] = {
            field: part.read(fields, allowed) for field, part in self._read_parts.items()
        }
        return Reply(**values)

    def _check_responses(self, part: Responses, layout: Layout, reply: Reply, allowed: Allowed) -> None:
        closed = {response.id for response in reply.responses if not response.stands}
        for outside in part.certain_in(layout.around.lines, allowed):
            if outside.stands and outside.id in closed:
                raise Unreadable(f"it gives two different decisions on {outside.id}; give one")
        unanswered = part is self._deciding and allowed.ids and not reply.responses
        if unanswered and any(fields.text(*part.other_keys) for fields in layout.answers):
            raise Unreadable('the reply must hold "responses", with a decision on each objection')

    def _listing(self, said: prose.Prose, *, beside_json: bool) -> Listing:
        def is_taken(line: str) -> bool:
            return prose.is_verdict_label(line) or any(part.is_stated_by(line) for part in self._parts)

        lines = ["" if line and is_taken(line) else line for line in said.lines]
        return listing_of(lines, beside_json=beside_json)

    def _holds_back(self, reply: Reply) -> bool:
        """Whether this reading already keeps the work from passing."""
        if isinstance(self._deciding, Verdict) and reply.verdict != self._deciding.approval:
            return True
        return any(objection.severity == "high" for objection in reply.objections)


def _json_alone(text: str) -> object:
    """The value of a text that is strict JSON and nothing else, fenced or not."""
    if (text := text.strip()).endswith("```"):
        text = text.removesuffix("```").removeprefix("```").removeprefix("json")
    return json_or(text, None)


def _as_fields(listing: Listing) -> Fields:
    return Fields({"objections": listing.entries})


def _decided(reply: Reply) -> object:
    rulings = {response.id: decided(response) for response in reply.responses}
    return plain(reply.position or ""), reply.verdict, reply.objections, rulings, sorted(reply.courses or [])
