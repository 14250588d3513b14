"""Sorts objections into turns, each with the documents that its prompt must show for them."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from moot.judging.pieces import RuleSizes, pieces_of, size_of
from moot.protocols.floor import Ask
from moot.records.brief import Brief
from moot.records.objections import Objection
from moot.records.parts import Piece
from moot.records.text import byte_size

OBJECTION_FRAME_BYTES = 150


@dataclass(frozen=True)
class Group:
    objections: list[Objection]
    shows: Sequence[Piece] | None = None
    """As in an `Ask`."""
    part: int | None = None
    tag: str | None = None
    """Tells it from the other groups of its part, or of none."""

    def put_to(self, ask: Ask) -> Ask:
        """The same turn, showing this group's documents, and under a name of its own."""
        return replace(ask, shows=self.shows, part=self.part, batch=self.tag)


def by_part(
    brief: Brief, objections: Sequence[Objection], raised_in: Mapping[str, Collection[int | None]]
) -> list[Group]:
    """Each goes with the part that holds its place, or else with one that it was raised in.

    `raised_in` is by id. Where the subject is not split, there is one group, which is shown all of it.
    """
    if not brief.split:
        return [Group(list(objections))] if objections else []
    parts, texts = brief.split.numbered, brief.evidence.texts
    holders: dict[str | None, list[tuple[int | None, Piece]]] = defaultdict(list)
    for number, pieces in parts.items():
        for piece in pieces:
            holders[piece.name].append((number, piece))
    placed: dict[int | None, list[Objection]] = defaultdict(list)
    others, in_patch = [], brief.unchanged_in_patch
    for each in objections:
        origins = [number for number in raised_in.get(each.id, ()) if number in parts]
        if each.against and each.path in in_patch:
            others.append(each)
        elif found := holders.get(each.against):
            number, _ = max(found, key=lambda at: (_holds(at[1], texts, each), at[0] in origins))
            placed[number].append(each)
        elif origins and each.against not in brief.unchanged:
            placed[origins[0]].append(each)
        else:
            others.append(each)
    groups = [Group(placed[number], pieces, number) for number, pieces in parts.items() if number in placed]
    return [batch for group in groups for batch in _batches(brief, group)] + by_file(brief, others)


def by_file(brief: Brief, objections: Sequence[Objection]) -> list[Group]:
    """As few groups as fit the seats, each showing only the files that its objections are about.

    Of a file that is too large, that is the piece with the objection's place. References go with every group.
    """
    if not objections:
        return []
    documents = {each.name: each for each in brief.evidence.documents if not each.is_background}
    texts = {name: each.text for name, each in documents.items()}
    room = brief.split.room if brief.split else None

    @cache
    def pieces(name: str) -> list[Piece]:
        return pieces_of(documents[name], room) if room else [Piece(name=name)]

    about: dict[Piece | None, list[Objection]] = defaultdict(list)
    for each in objections:
        name = next((name for name in (each.against, each.path) if name in documents), None)
        about[max(pieces(name), key=lambda at: _holds(at, texts, each)) if name else None].append(each)
    groups: list[Group] = []
    left, rules = 0, RuleSizes(brief.evidence)
    for piece in sorted(about, key=lambda each: (each.name, each.start) if each else ("", 0)):
        size = size_of(piece, documents[piece.name]) if piece else 0
        new = [piece] if piece else []
        if not groups or (room and size + rules.excess([*(groups[-1].shows or ()), *new]) > left):
            groups.append(Group([], [], tag=f"files {len(groups) + 1}"))
            left = room or 0
        last = groups[-1]
        shows = [*(last.shows or ()), *new]
        groups[-1], left = replace(last, objections=last.objections + about[piece], shows=shows), left - size
    return [batch for group in groups for batch in _batches(brief, group)]


def quotable_in(brief: Brief, shows: Sequence[Piece] | None) -> list[str]:
    """The texts of a prompt that `shows` these, as in an `Ask`."""
    evidence = brief.evidence
    if shows is None:
        return [each.text for each in evidence.documents]
    return [
        *(each.of(evidence.texts[each.name]) for each in shows),
        *(each.text for each in evidence.background),
    ]


def _holds(piece: Piece, texts: Mapping[str, str], objection: Objection) -> tuple[bool, bool]:
    """Whether it has the objection's line, and the words that were found there."""
    if piece.end is None:
        return True, True
    has_line = bool(piece.lines and objection.line and piece.lines[0] <= objection.line <= piece.lines[1])
    words = (objection.excerpt or "").partition("\n")[0].strip("…")
    return has_line, bool(words) and texts[piece.name].find(words, piece.start, piece.end) >= 0


def _batches(brief: Brief, group: Group) -> Iterator[Group]:
    """Objections that one prompt has no room for go in further turns."""
    if not brief.split:
        yield group
        return
    batches: list[list[Objection]] = []
    left = 0
    for each in group.objections:
        said = [each.title, each.text, each.quote, each.fix, *(remark.text for remark in each.remarks)]
        size = OBJECTION_FRAME_BYTES + sum(byte_size(text) for text in said if text)
        if size > left:
            batches.append([])
            left = brief.split.objection_room
        batches[-1].append(each)
        left -= size
    for number, batch in enumerate(batches, 1):
        tag = group.tag if number == 1 else f"{group.tag or 'batch'} {number}"
        yield replace(group, objections=batch, tag=tag)
