"""The objections in a reply."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from moot.judging.reading import prose, schemas
from moot.judging.reading.choices import Labels
from moot.judging.reading.parts import Allowed, Part
from moot.judging.reading.values import Fields, Unreadable, items_of, meaning, plain, text_of
from moot.records.brief import SEVERITIES, Severity
from moot.records.reply import RawObjection

_SEVERITIES: dict[str, Severity] = {
    "high": "high", "critical": "high", "blocker": "high", "blocking": "high", "major": "high",
    "severe": "high", "fatal": "high", "medium": "medium",
    "low": "low", "minor": "low", "nit": "low", "trivial": "low", "info": "low",
}  # fmt: skip
_TEXT = ("text", "objection", "issue", "problem", "description", "message", "comment", "reason")
_TARGET = ("against", "target", "file", "path")
_SEVERITY = ("severity", "priority", "level")
_NOTHING = ("", "none", "null", "n/a")


@dataclass(frozen=True, kw_only=True)
class Objections(Part):
    most: int = 12
    """To each target."""
    most_if_small: int = 2
    against_files: bool = False
    """Each names a file, rather than one of the turn's targets."""
    optional: bool = False
    """A reply without the key has none."""

    field = "objections"

    def schema(self, allowed: Allowed, small: bool) -> schemas.Schema:
        entry = {"against": schemas.one_of(allowed.targets)} if len(allowed.targets) > 1 else {}
        if self.against_files and not small:
            entry["against"] = schemas.string(small)
            entry["line"] = schemas.or_null({"type": "integer"})
        entry["quote"] = schemas.quote(allowed.quotable, small)
        # Under a key as bland as "text", a small model repeats what it has read.
        entry["objection" if small else "text"] = schemas.sentences(small)
        if not small:
            entry |= {"title": schemas.string(small), "fix": schemas.or_null(schemas.string(small))}
        entry["severity"] = schemas.one_of(SEVERITIES)
        most = self.most_if_small if small else self.most * max(len(allowed.targets), 1)
        return schemas.array_of(schemas.object_of(entry), most=most)

    def read(self, fields: Fields, allowed: Allowed) -> list[RawObjection]:
        listed, targets = [*self._listed(fields), *items_of(fields.get("issues"))], Labels(allowed.targets)
        objections = (self._objection(entry, allowed, targets) for entry in _entries(listed, targets))
        return [objection for objection in objections if objection.text]

    def in_prose(self, said: prose.Prose, allowed: Allowed) -> object:
        return prose.tagged_objections(said.lines, said.verdicts) or None

    def _listed(self, fields: Fields) -> list[object]:
        value = fields.get("objections")
        if isinstance(value, list):
            return value
        said = plain(text_of(value))
        if said in ("none", "no objections"):
            return []
        if said not in ("", "n/a", "null") and not isinstance(value, int):
            return [value]
        if not self.optional or value is True:
            raise Unreadable('"objections" must be a list, empty if you have none')
        return []

    def _objection(self, entry: Fields, allowed: Allowed, targets: Labels) -> RawObjection:
        quote = entry.text("quote")
        rest = {
            key: value for key, value in entry.values.items() if key not in (*_TARGET, *_SEVERITY, "quote")
        }
        severity = entry.text(*_SEVERITY)
        level = meaning(re.split(r"[\s(:,]", severity, maxsplit=1)[0], _SEVERITIES)
        return RawObjection(
            text=entry.text(*_TEXT) or text_of(rest) or quote or (severity and "(no reason given)"),
            severity=level or "medium",
            title=entry.text("title") or None,
            fix=entry.text("fix") or None,
            line=int(line) if (line := entry.text("line")).isdecimal() and len(line) < 10 else None,
            quote=None if not quote or quote.lower() in _NOTHING else quote,
            against=self._target(entry.text(*_TARGET), allowed, targets),
        )

    def _target(self, written: str, allowed: Allowed, targets: Labels) -> str | None:
        if self.against_files and not allowed.targets:
            return None if plain(written) in _NOTHING else written
        return targets.match(written) or targets.match(re.sub(r"\A(?:\./|[ab]/)|:[\d-]{1,20}\Z", "", written))


def _entries(value: object, targets: Labels) -> Iterator[Fields]:
    for entry in items_of(value):
        if isinstance(entry, list):
            yield from _entries(entry, targets)
        elif not isinstance(entry, dict):
            text = text_of(entry)
            severity, said = prose.tagged(text.partition("\n")[0]) or ("", "")
            rest = text.partition("\n")[2]
            yield Fields({"severity": severity, "text": f"{said}\n{rest}" if said else text})
        elif all(meaning(key, _SEVERITIES) or targets.match(key) for key in entry):
            for key, group in entry.items():
                for fields in _entries(group, targets):
                    name = "severity" if meaning(key, _SEVERITIES) else "against"
                    yield Fields(fields.values | {name: fields.text(name) or key})
        else:
            yield Fields(entry)
