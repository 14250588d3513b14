"""Decides, once for a run, the parts in which a subject that does not fit every seat is shown."""

from collections.abc import Mapping, Sequence

from moot.engine.fitting import tokens_for_prompt
from moot.engine.outline import outline_room
from moot.engine.ports import Traits
from moot.engine.prompts import Prompts
from moot.engine.related import bundles_of
from moot.judging.pieces import RuleSizes, pieces_of, size_of
from moot.records.brief import Brief
from moot.records.errors import OptionName, UsageError
from moot.records.evidence import Document
from moot.records.parts import Piece, Split
from moot.support.tokens import BYTES_PER_TOKEN

MOST_BYTES = 240_000
"""Of the subject in one prompt, however large or unknown a context is. It leaves a model of 128,000 tokens
room for its look-ups and its reply."""
LEAST_BYTES = 1000
"""A smaller part would tell a seat too little to be worth a call."""
MOST_PARTS = 500
INSTRUCTION_BYTES = 5000
"""Of a task. It is twice that where scripts may be run."""
COMPACT_INSTRUCTION_BYTES = 500
OBJECTION_BYTES = 24_000
LOOKUP_BYTES = 60_000
PART_NOTE_BYTES = 700


def split_of(brief: Brief, traits: Mapping[str, Traits], prompts: Prompts) -> Split | None:
    """None where every prompt shows all of the evidence, as far as it fits."""
    unchanged, in_patch = set(brief.unchanged), brief.unchanged_in_patch
    judged = [each for each in brief.evidence.documents if not each.is_background]
    due = [each for each in judged if each.name not in unchanged]
    is_all_due = len(due) == len(judged) and not in_patch
    written = {each.name: each for each in due if each.role != "generated"}
    sizes = {name: size_of(Piece(name=name), each) for name, each in written.items()}
    rules = RuleSizes(brief.evidence)
    rooms = [_Room(brief, each, prompts, rules) for each in traits.values()]
    if is_all_due and sum(sizes.values()) <= min(each.for_the_whole for each in rooms):
        return None
    room = min(each.for_a_part for each in rooms)
    if room < LEAST_BYTES and is_all_due:
        return None
    room = max(room, LEAST_BYTES)
    parts = _Parts(room, rules, joins_pieces=bool(in_patch))
    for bundle in bundles_of(list(written.values()), sizes, room):
        whole, size = [Piece(name=name) for name in bundle], sum(sizes[name] for name in bundle)
        if size + rules.excess(whole) <= room and not in_patch:
            parts.add(whole, size)
            continue
        for piece in (piece for name in bundle for piece in pieces_of(written[name], room, in_patch)):
            parts.add([piece], size_of(piece, written[piece.name]))
    parts.fill_up_with([each for each in due if each.role == "generated"])
    if len(parts.pieces) == 1 and is_all_due:
        return None
    return Split(parts=parts.pieces, room=room, objection_room=min(each.for_objections for each in rooms))


class _Room:
    """How many bytes of the subject one seat has room for."""

    def __init__(self, brief: Brief, traits: Traits, prompts: Prompts, rules: RuleSizes) -> None:
        self.for_the_whole = self.for_a_part = MOST_BYTES
        self.for_objections = OBJECTION_BYTES
        if not (tokens := tokens_for_prompt(traits)):
            return
        opening = prompts.opening(compact=traits.embedded)
        sizes = {block.name: opening.measure(block.text) for block in opening.evidence}
        background = brief.evidence.background
        to_consult = sum(sizes[each.name] for each in background if not each.rules)
        all_rules = sum(sizes[each.name] for each in background if each.rules)
        room = tokens * BYTES_PER_TOKEN
        self.for_objections = min(OBJECTION_BYTES, room // 8)
        instructions = COMPACT_INSTRUCTION_BYTES if traits.embedded else INSTRUCTION_BYTES
        instructions *= 2 if brief.began_with_scripts else 1
        task = instructions + self.for_objections
        # Other parts' objections are listed in a task. Look-ups may also take what a task does not.
        more = self.for_objections // 2 + min(LOOKUP_BYTES, room // 8) * traits.looks_up
        if traits.chats:  # What follows the opening has a room of its own.
            task = more = 0
        room -= opening.measure(opening.system, opening.question) + task
        self.for_the_whole = min(MOST_BYTES, room - to_consult - all_rules)
        room -= more + PART_NOTE_BYTES
        room -= outline_room(room)
        # References that would leave too little are cut, as in any prompt, and the run is partial.
        self.for_a_part = min(MOST_BYTES, max(room - to_consult - rules.reserved, room // 5))


class _Parts:
    def __init__(self, room: int, rules: RuleSizes, *, joins_pieces: bool) -> None:
        """With `joins_pieces`, a part may hold several pieces of one document."""
        self._room, self._rules, self._joins_pieces = room, rules, joins_pieces
        self.pieces: list[list[Piece]] = []
        self._sizes: list[int] = []

    def add(self, pieces: list[Piece], size: int) -> None:
        if self._added_where_there_is_room(pieces, size):
            return
        if len(self.pieces) == MOST_PARTS:
            raise UsageError(
                f"This is over the limit of {MOST_PARTS} parts, since the smallest seat has room for only "
                f"{self._room:,} bytes in each. Seat models with larger contexts, or set files aside with ",
                OptionName("exclude"),
                ".",
            )
        self.pieces.append(pieces)
        self._sizes.append(size)

    def fill_up_with(self, generated: Sequence[Document]) -> None:
        """Generated text costs no call of its own, unless there is nothing else to show."""
        whole = [Piece(name=each.name) for each in generated]
        if whole and not self.pieces:
            self.pieces.append(whole)
            return
        for piece, document in zip(whole, generated, strict=True):
            self._added_where_there_is_room([piece], size_of(piece, document))

    def _added_where_there_is_room(self, pieces: list[Piece], size: int) -> bool:
        """The latest part that has room, since it holds the nearest files."""
        for at in reversed(range(len(self._sizes))):
            left = self._room - self._sizes[at] - size
            is_same_file = self.pieces[at][-1].name == pieces[0].name and not self._joins_pieces
            if left >= 0 and not is_same_file and self._rules.excess([*self.pieces[at], *pieces]) <= left:
                self.pieces[at] += pieces
                self._sizes[at] += size
                return True
        return False
