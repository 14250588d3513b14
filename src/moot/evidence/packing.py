"""Fits the inputs into the size limit, masks them, and writes the receipts."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import get_args

from moot.evidence.items import MAX_CHARS, Item, Omission
from moot.evidence.secrets import mask_secrets
from moot.records.evidence import Document, Evidence, Receipt, Role
from moot.records.text import some_of

CUT_MARK = "[the rest was cut for size]\n"
NOT_SHOWN = "Not shown"
"""How each warning about something missing begins."""
_NAMES_SHOWN = 5
_LONGEST_SECRET = 20_000
_LEAST_SHARE = 200
"""In characters. Less than this of a file tells a seat nothing."""


def pack(items: Sequence[Item], allow_secrets: bool, most_chars: int = MAX_CHARS) -> Evidence:
    """Each role gets the room that those before it have left: subject, reference, generated."""
    items, room, fitted = list(_distinctly_named(items)), most_chars, []
    cure = "Give less, or set files aside with --exclude."
    no_room = Omission(f"past the limit of {most_chars:,} characters in all", cure, for_size=True)
    for role in get_args(Role):
        group = [item for item in items if item.role == role]
        share = _share([len(item.text) for item in group], room)
        room -= sum(min(len(item.text), share) for item in group)
        fitted += [_by_rule_if_generated(_fitted(item, share, no_room, allow_secrets)) for item in group]
    documents = {item.name: _document(item) for item in fitted if not item.withheld}
    return Evidence(
        documents=list(documents.values()),
        receipts=[_receipt(item, documents.get(item.name)) for item in fitted],
        warnings=_warnings(fitted),
    )


def _distinctly_named(items: Sequence[Item]) -> Iterator[Item]:
    taken, copies = {item.name for item in items}, Counter[str]()
    for item in items:
        name = item.name
        copies[item.name] += 1
        while copies[item.name] > 1 and (name := f"{item.name} ({copies[item.name]})") in taken:
            copies[item.name] += 1
        taken.add(name)
        yield replace(item, name=name)


def _share(lengths: list[int], room: int) -> int:
    """The most that one document may keep, so that a huge file costs the small ones nothing."""
    for done, length in enumerate(sorted(lengths)):
        if length > (share := room // (len(lengths) - done)):
            return share
        room -= length
    return max(lengths, default=0)


def _fitted(item: Item, share: int, no_room: Omission, allow_secrets: bool) -> Item:
    cut = len(item.text) > share
    if item.withheld or (cut and share < _LEAST_SHARE):
        return item.without(item.withheld or no_room)
    # Masking comes before the cut, which could otherwise leave half a secret that matches nothing.
    kept = replace(item, text=item.text[: share + _LONGEST_SECRET])
    kept = kept if allow_secrets else with_secrets_masked(kept)
    if not cut:
        return kept
    reason = f"{kept.gap.reason}; {no_room.reason}" if kept.gap else no_room.reason
    gap = replace(no_room, reason=reason, marked_in_text=True)
    return replace(kept, text=_head(kept.text, share) + CUT_MARK, gap=gap)


def with_secrets_masked(item: Item) -> Item:
    """A heading or a sheet's name gets into places and notes too."""

    def clean(texts: Sequence[str]) -> list[str]:
        return mask_secrets("\n".join(texts))[0].split("\n") if texts else []

    text, count = mask_secrets(item.text) if item.kind == "file" else (item.text, item.masked)
    labels = clean([label for _, label in item.places])
    return replace(
        item,
        text=text,
        masked=count,
        places=[(line, label) for (line, _), label in zip(item.places, labels, strict=True)],
        notes=clean(item.notes),
        gap=item.gap and replace(item.gap, reason=mask_secrets(item.gap.reason)[0]),
    )


def _head(text: str, limit: int) -> str:
    """Whole lines, unless that would lose most of the room."""
    end = text.rfind("\n", limit // 2, limit)
    return text[: limit if end < 0 else end] + "\n"


def _by_rule_if_generated(item: Item) -> Item:
    def excused(omission: Omission | None) -> Omission | None:
        if not (omission and omission.cure):
            return omission
        return replace(omission, reason=f"generated, and {omission.reason}", cure=None, for_size=False)

    if item.role != "generated":
        return item
    return replace(item, withheld=excused(item.withheld), gap=excused(item.gap))


def _document(item: Item) -> Document:
    """Remarks follow a file's text and come before a diff's, so that no line changes its number."""
    remarks = [f"[note: {note}]" for note in item.notes]
    if item.gap and not item.gap.marked_in_text:
        remarks.append(f"[not shown: {item.gap.reason}]")
    text = item.text
    if remarks and item.kind == "diff":
        first, _, rest = text.partition("\n")
        text = "\n".join([first, *remarks, rest])
    elif remarks:
        text = "\n".join([text.removesuffix("\n"), *remarks, ""])
    return Document(name=item.name, text=text, kind=item.kind, role=item.role, places=list(item.places))


def _receipt(item: Item, document: Document | None) -> Receipt:
    omission = item.withheld or item.gap
    reasons = [omission.reason if omission else None, "secrets masked" if item.masked else None]
    reasons += [note.removeprefix(f"{item.name}: ").removesuffix(".") for note in item.notes]
    return Receipt(
        name=item.name,
        state="withheld" if item.withheld else "cut" if item.gap else "sent",
        reason="; ".join(filter(None, reasons)) or None,
        chars=len(document.text) if document else 0,
        for_size=bool(omission and omission.for_size),
        path=_storable(item.path),
        sha256=item.sha256,
        origin=item.origin,
        link=_storable(item.link),
        missing=bool(omission and omission.cure),
        changed=item.kind == "diff",
        masked=item.masked,
    )


def _storable(path: Path | None) -> str | None:
    return str(path) if path and str(path).encode(errors="ignore").decode() == str(path) else None


def _warnings(items: Sequence[Item]) -> list[str]:
    """What is missing comes first, each cause once."""
    lacking: dict[tuple[str, Omission], list[str]] = defaultdict(list)
    for item in items:
        if omission := item.withheld or item.gap:
            how = f"{NOT_SHOWN} whole" if item.gap else NOT_SHOWN if omission.cure else "Withheld"
            lacking[how, omission].append(item.name)
    warnings = [
        f"{how}: {some_of(names, _NAMES_SHOWN)}: {omission.reason}. {omission.cure or ''}".rstrip()
        for (how, omission), names in sorted(lacking.items(), key=lambda each: not each[0][1].cure)
    ]
    if masked := [item.name for item in items if item.masked]:
        warnings.append(f"Secrets masked (--allow-secrets sends them): {some_of(masked, _NAMES_SHOWN)}.")
    return [*warnings, *(said for item in items for said in (*item.notes, item.warning) if said)]
