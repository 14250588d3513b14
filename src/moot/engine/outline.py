"""The map of a whole subject, for a prompt that shows only some of it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from moot.judging.quotes.patches import split_patch
from moot.judging.quotes.sources import Source
from moot.records.brief import Brief
from moot.records.evidence import Document
from moot.records.parts import Piece
from moot.records.text import byte_size, count, numbered

MOST_BYTES = 8000
PARTS_NAMED = 6

_FATE = re.compile(r"^(?:(new|deleted) file|rename from (.*))", re.MULTILINE)
_RENAMED_TO = re.compile(r"\Adiff --git .*\nsimilarity .*\nrename from .*\nrename to (.*)")


class _Entry(NamedTuple):
    name: str
    is_diff: bool
    added: int
    removed: int
    fate: str
    """Whether the file is new, deleted or renamed. The last two are what breaks code in other parts."""
    where: list[int | str]
    """The numbers of the parts that show it, or why none does."""


def outline_room(room_for_subject: int) -> int:
    return max(0, min(MOST_BYTES, room_for_subject // 10))


def outline_of(brief: Brief) -> str:
    """A line for each file; where that is too long, for each folder, as deep as fits."""
    entries = list(_entries(brief))
    room = outline_room(brief.split.room) if brief.split else MOST_BYTES
    changes = any(each.is_diff for each in entries)
    lines: list[str] = []
    for depth in range(max((each.name.count("/") for each in entries), default=0) + 1, -1, -1):
        groups: dict[str, list[_Entry]] = defaultdict(list)
        for entry in entries:
            *folders, _ = entry.name.split("/")
            groups[entry.name if len(folders) < depth else "/".join(folders[:depth]) + "/"].append(entry)
        lines = [_line(name, group, changes) for name, group in sorted(groups.items())]
        if byte_size("\n".join(lines)) <= room:
            break
    return "\n".join(lines)


def _entries(brief: Brief) -> Iterator[_Entry]:
    shown: dict[str, list[tuple[int | None, Piece]]] = defaultdict(list)
    for number, pieces in brief.parts.items():
        for piece in pieces:
            shown[piece.name].append((number, piece))
    unchanged, in_patch = set(brief.unchanged), brief.unchanged_in_patch
    for document in (each for each in brief.evidence.documents if not each.is_background):
        for start, file in _files_in(document):
            end = start + len(file.text)
            where: list[int | str] = [
                number
                for number, piece in shown[document.name]
                if number and (piece.end is None or (piece.start < end and start < piece.end))
            ]
            if document.name in unchanged or file.name in in_patch:
                where.append("as at the last review")
            elif brief.split and not shown[document.name]:
                where.append("generated")
            yield _Entry(file.name, file.kind == "diff", *_lines_of(file), _fate_of(file), where)


def _files_in(document: Document) -> list[tuple[int, Document]]:
    """Itself; or of a patch that was piped in or saved, each file's diff, with the offset where it starts."""
    files, start = [], 0
    for source in split_patch(Source.of(document)):
        text = "\n".join(source.lines)
        if name := source.path if source.is_diff else next(iter(_RENAMED_TO.findall(text)), None):
            files.append((start, Document(name=name, text=text, kind="diff")))
        start += len(text) + 1
    return files or [(0, document)]


def _lines_of(document: Document) -> tuple[int, int]:
    if document.kind != "diff":
        return document.text.count("\n"), 0
    hunks = document.text.partition("\n@@ ")[2]
    return hunks.count("\n+"), hunks.count("\n-")


def _fate_of(document: Document) -> str:
    found = document.kind == "diff" and _FATE.search(document.text.partition("\n@@ ")[0])
    return found[1] or f"renamed from {found[2]}" if found else ""


def _line(name: str, group: list[_Entry], changes: bool) -> str:
    added, removed = sum(each.added for each in group), sum(each.removed for each in group)
    where = {each for entry in group for each in entry.where}
    numbers = sorted(each for each in where if isinstance(each, int))
    facts = [
        _files(group) if name.endswith("/") else group[0].fate,
        f"+{added} -{removed}" if changes else count(added, "line"),
        numbered("part", numbers, PARTS_NAMED) if numbers else "",
        *sorted(each for each in where if isinstance(each, str)),
    ]
    return f"{'./' if name == '/' else name}: {'; '.join(filter(None, facts))}"


def _files(group: list[_Entry]) -> str:
    fates = Counter(each.fate.split()[0] for each in group if each.fate)
    return ", ".join([count(len(group), "file"), *(f"{fates[each]} {each}" for each in sorted(fates))])
