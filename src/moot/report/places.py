"""The files and lines behind an objection's places."""

from collections.abc import Sequence
from typing import NamedTuple

from moot.records.evidence import Document
from moot.records.objections import Objection


class Spot(NamedTuple):
    label: str
    path: str
    line: int | None
    """None for a slide, a row or the like."""


def spots_of(objection: Objection, documents: Sequence[Document]) -> list[Spot]:
    """Its one place if that is certain; else every place where it may be."""
    if objection.location and objection.path:
        return [Spot(objection.location, objection.path, objection.line)]
    labels = [objection.location] if objection.location else objection.places
    return [_read(label, documents) for label in labels]


def _read(label: str, documents: Sequence[Document]) -> Spot:
    """A label is `path:line`, or `name, place` in a converted file, where the place may end in anything."""
    converted = [each.name for each in documents if each.places and label.startswith(f"{each.name}, ")]
    if converted:
        return Spot(label, max(converted, key=len), None)
    path, colon, line = label.rpartition(":")
    return Spot(label, path, int(line)) if colon and line.isdecimal() else Spot(label, label, None)
