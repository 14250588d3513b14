"""The thoughts that a reply cites."""

import re
from typing import Literal

from moot.judging.reading import schemas
from moot.judging.reading.choices import Labels
from moot.judging.reading.parts import Allowed, Part
from moot.judging.reading.values import Fields, items_of
from moot.judging.reading.wording import Wording
from moot.records.reply import Citation

_STANCE: Wording[Literal["supports", "conflicts"]] = Wording(
    {"supports": "supports, support, for", "conflicts": "conflicts, conflict, contradicts, against"}
)
_NUMBERED = re.compile(r"\A(?:thought ?)?#?t?(\d+)\Z", re.I)


class Citations(Part):
    field = "citations"

    def schema(self, allowed: Allowed, small: bool) -> schemas.Schema:
        entry = {
            "id": schemas.one_of(allowed.ids),
            "quote": schemas.quote(allowed.quotable, small),
            "stance": schemas.one_of(["for", "against"] if small else ["supports", "conflicts"]),
        }
        return schemas.array_of(schemas.object_of(entry), least=1, most=len(allowed.ids))

    def read(self, fields: Fields, allowed: Allowed) -> list[Citation]:
        """Unknown ids are kept, so that they can be shown as not found."""
        ids, listed = Labels(allowed.ids), items_of(fields.get("citations"))
        entries = [Fields(entry if isinstance(entry, dict) else {"id": entry}) for entry in listed]
        only = allowed.ids[0] if len(allowed.ids) == 1 else ""
        return [
            Citation(
                id=ids.match(id) or ids.match(_NUMBERED.sub(r"T\1", id)) or id,
                quote=entry.text("quote") or None,
                stance=_STANCE.of(entry.get("stance")),
            )
            for entry in entries
            if (id := entry.text("id", "thoughtid", "thought") or only)
        ]
