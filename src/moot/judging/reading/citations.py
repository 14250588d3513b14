"""What a reply says of the user's thoughts: what to search for, which it cites, and what they hold."""

import re
from typing import Literal

from moot.judging.reading import schemas
from moot.judging.reading.choices import Labels, position_of
from moot.judging.reading.parts import Allowed, Part, Position
from moot.judging.reading.values import Fields, Unreadable, items_of, plain, text_of
from moot.judging.reading.wording import Wording
from moot.records.reply import Citation

MOST_SEARCHES = 6
SEARCH_CHARS = 200
MOST_FOR_SMALL = 3

_STANCE: Wording[Literal["supports", "conflicts"]] = Wording(
    {"supports": "supports, support, for", "conflicts": "conflicts, conflict, contradicts, against"}
)
_NUMBERED = re.compile(r"\A(?:thought ?)?#?t? ?0*(\d+)\Z", re.I)
_NAMED = re.compile(r"\b(?:T ?|thought ?#?)\d+\b|(?<![^,# ])\d{1,2}\b(?=[\d,# ]*\Z)", re.I)


class Searches(Part):
    field = "searches"
    other_keys = ("queries",)
    is_list = True

    def schema(self, allowed: Allowed, small: bool) -> schemas.Schema:
        if small:
            return schemas.array_of(schemas.sentences(small) | {"maxLength": 80}, least=1, most=2)
        return schemas.array_of(schemas.string(small), least=1, most=MOST_SEARCHES)

    def read(self, fields: Fields, allowed: Allowed) -> list[str]:
        searches = (" ".join(each.split())[:SEARCH_CHARS] for each in fields.texts(*self.keys))
        return list(dict.fromkeys(searches))[:MOST_SEARCHES]


class Citations(Part):
    field = "citations"

    def schema(self, allowed: Allowed, small: bool) -> schemas.Schema:
        id, most = schemas.one_of(allowed.ids), len(allowed.ids)
        entry = {
            "id": id,
            "quote": schemas.quote(allowed.quotable, small),
            "stance": schemas.one_of(["for", "against"] if small else ["supports", "conflicts"]),
        }
        if small:
            return schemas.array_of(schemas.object_of(entry), least=1, most=min(most, MOST_FOR_SMALL))
        entry |= {"contradicts": schemas.array_of(id, most=most), "decides": {"type": "boolean"}}
        return schemas.array_of(
            schemas.object_of(entry), least=0 if allowed.may_decline else 1, most=most + 2
        )

    def read(self, fields: Fields, allowed: Allowed) -> list[Citation]:
        """Unknown ids are kept, so that they can be shown as not found. A quote may come with no id."""
        ids, listed = Labels(allowed.ids), items_of(fields.get("citations"))
        entries = [Fields(entry if isinstance(entry, dict) else {"id": entry}) for entry in listed]
        only = allowed.ids[0] if len(allowed.ids) == 1 else ""

        def known(id: str) -> str:
            return ids.match(id) or ids.match(_NUMBERED.sub(r"T\1", id)) or id

        return [
            Citation(
                id=known(id),
                quote=entry.text("quote") or None,
                stance=_STANCE.of(entry.get("stance")),
                contradicts=[
                    known(each) for text in entry.texts("contradicts") for each in _NAMED.findall(text)
                ],
                decides=plain(text_of(entry.get("decides"))) in ("true", "yes"),
            )
            for entry in entries
            if (id := entry.text("id", "thoughtid", "thought") or only) or entry.text("quote")
        ]


class ThoughtsPosition(Position):
    """The position that the thoughts hold. There may be none, if none of them bears on the question.

    A small model can turn a note into its opposite, so it picks a sentence of the notes.
    """

    def schema(self, allowed: Allowed, small: bool) -> schemas.Schema:
        schema = super().schema(allowed, small)
        if not small:
            return schemas.or_null(schema) if allowed.may_decline else schema
        return schema if allowed.options else schemas.passage_of(allowed.quotable) or schema

    def read(self, fields: Fields, allowed: Allowed) -> str | None:
        if not allowed.may_decline or position_of(fields.get(*self.keys), allowed.options):
            return super().read(fields, allowed)
        if Citations().read(fields, allowed):
            raise Unreadable('it cites thoughts but gives no "position"; give theirs, or cite none')
        return None
