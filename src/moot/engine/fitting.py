"""Makes a prompt fit a seat's context, openly: it says what gave way.

First go earlier turns' look-ups, then the oldest rounds, then most of the task's scripts and their output,
then this turn's look-ups, then the last documents, then the middle of the longest texts in the task.

A chat site keeps what it was sent. So there the opening (rules, question, evidence) and the rest of a prompt
each have the whole room, and the evidence is cut at the same place in every turn. So is the user's context,
where that alone is too long.
"""

from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

from moot.engine.ports import Traits
from moot.engine.quoted import with_quoted_texts_cut
from moot.engine.reuse import digest_of
from moot.records.errors import Code, SeatError
from moot.records.text import byte_size, some_of
from moot.support.tokens import BYTES_PER_TOKEN, editor_length

CUT_MARK = "[The rest was cut to fit your context.]"
RESULTS_DROPPED = "[The results of this step no longer fit your context.]"
NAMES_TOLD = 5
NAME_CHARS = 80


class Block(NamedTuple):
    """A document as a prompt shows it."""

    name: str
    text: str


@dataclass(frozen=True, kw_only=True)
class Prompt:
    system: str
    question: str
    evidence: tuple[Block, ...]
    history: tuple[str, ...] = ()
    looked_up: tuple[str, ...] = ()
    """What earlier turns looked up, the least needed first."""
    task: str = ""
    abridgements: tuple[tuple[str, str], ...] = ()
    """Each is a part of the task, and a shorter way to put it."""
    sequel: tuple[tuple[str, ...], ...] = ()
    """As in a `Request`."""
    draft: str = ""
    """A text in the task that is never cut, since the seat may rewrite it."""
    in_chat: bool = False
    in_characters: bool = False
    """The limit is an editor's, and not a model's."""
    lookups_dropped: bool = False
    rounds_dropped: int = 0
    abridged: bool = False
    task_cut: bool = False
    unseen: tuple[str, ...] = ()
    """The documents that were cut or left out."""

    @property
    def stable(self) -> tuple[str, ...]:
        return (self.question, *(block.text for block in self.evidence))

    @property
    def blocks(self) -> tuple[str, ...]:
        return (self.system, *self.stable, *self.looked_up, *self.history, self.task, *chain(*self.sequel))

    @property
    def size(self) -> int:
        """In bytes, which is also the most tokens that any tokenizer can make of it."""
        return sum(map(_size, self.blocks))

    @property
    def room_taken(self) -> int:
        """In a chat the opening takes none, since it has a room of its own."""
        return self.measure(*self.blocks[1 + len(self.stable) if self.in_chat else 0 :])

    def measure(self, *blocks: str) -> int:
        """As the seat's limit is counted."""
        return sum(editor_length(each) + 2 if self.in_characters else _size(each) for each in blocks)

    def exceeds(self, tokens: int) -> bool:
        return max(self.room_taken, self.measure(self.system, *self.stable)) > tokens * BYTES_PER_TOKEN

    def for_seat(self, traits: Traits) -> "Prompt":
        return replace(self, in_chat=traits.chats, in_characters=traits.counts_characters)

    def ending_with(self, text: str) -> "Prompt":
        if self.sequel:
            return replace(self, sequel=(*self.sequel, (text,)))
        return replace(self, task=f"{self.task}\n\n{text}")

    @property
    def digest(self) -> str:
        return digest_of(self.blocks)

    @property
    def warnings(self) -> list[str]:
        rounds = ["the oldest rounds were left out of a prompt to fit its context."]
        evidence = ["the evidence was cut to fit its context, so it did not see all of it."]
        lookups = ["some of what had been looked up was left out of a prompt to fit its context."]
        scripts = ["long scripts, output or diffs were shortened in a prompt to fit its context."]
        task = [
            "the longest texts in a prompt, such as your context or the seats' replies, were cut to fit. "
            "It did not see all of them, so the run is partial."
        ]
        dropped = lookups * self.lookups_dropped + rounds * bool(self.rounds_dropped)
        return dropped + scripts * self.abridged + evidence * bool(self.unseen) + task * self.task_cut


def output_limit(wanted: int, context_tokens: int | None) -> int:
    """At least half of a context is for the prompt."""
    return min(wanted, context_tokens // 2) if context_tokens else wanted


def tokens_for_prompt(traits: Traits) -> int | None:
    """What a seat's context leaves for the prompt of a first attempt. None if the context is not known."""
    context = traits.context_tokens
    return context - output_limit(traits.output_tokens, context) if context else None


def never_fits(prompt: Prompt, traits: Traits) -> tuple[str, ...]:
    """The documents that a seat cannot be shown whole, however short the rest of its prompt."""
    if not (tokens := tokens_for_prompt(traits)):
        return ()
    try:
        return fit(prompt.for_seat(traits), tokens).unseen
    except SeatError:
        return tuple(block.name for block in prompt.evidence)


def cuts_the_context(prompt: Prompt, traits: Traits) -> bool:
    """Whether a chat site has no room for the whole of the question and its context."""
    if not (traits.chats and (tokens := tokens_for_prompt(traits))):
        return False
    bare = replace(prompt, evidence=()).for_seat(traits)
    return bare.exceeds(tokens)


def fit(prompt: Prompt, tokens: int) -> Prompt:
    room = tokens * BYTES_PER_TOKEN
    prompt = _without_the_least_needed(prompt, room)
    if prompt.in_chat and prompt.measure(prompt.system, prompt.question) > room:
        prompt = _with_context_cut(prompt, room)
    question = prompt.measure(prompt.system, prompt.question)
    beside_evidence = replace(prompt, evidence=()).room_taken
    if beside_evidence > room:
        # Where the task and the evidence share the room, the evidence may have half of it.
        for_evidence = min(prompt.room_taken - beside_evidence, max(room - question, 0) // 2)
        prompt = _with_task_cut(prompt, beside_evidence + for_evidence - room)
        beside_evidence = replace(prompt, evidence=()).room_taken
    if max(question, beside_evidence) > room:
        raise SeatError(
            Code.PROMPT_TOO_LARGE,
            f"The question and this turn's task alone need more than the {tokens:,} tokens that the seat "
            "can take. Shorten them, or use a model with a larger context.",
        )
    return _with_evidence_cut(prompt, room - (question if prompt.in_chat else beside_evidence))


def _without_the_least_needed(prompt: Prompt, room: int) -> Prompt:
    while prompt.looked_up and prompt.room_taken > room:
        prompt = replace(prompt, looked_up=prompt.looked_up[1:], lookups_dropped=True)
    while prompt.history and prompt.room_taken > room:
        prompt = replace(prompt, history=prompt.history[1:], rounds_dropped=prompt.rounds_dropped + 1)
    for longer, shorter in prompt.abridgements:
        if prompt.room_taken > room:
            prompt = replace(prompt, task=prompt.task.replace(longer, shorter), abridged=True)
    for at, (*results, last) in enumerate(prompt.sequel):
        if results and prompt.room_taken > room:
            sequel = (*prompt.sequel[:at], (RESULTS_DROPPED, last), *prompt.sequel[at + 1 :])
            prompt = replace(prompt, sequel=sequel, lookups_dropped=True)
    return prompt


def _with_task_cut(prompt: Prompt, excess: int) -> Prompt:
    room = prompt.measure(prompt.task) - excess
    task = with_quoted_texts_cut(prompt.task, lambda text: prompt.measure(text) <= room, spare=prompt.draft)
    return replace(prompt, task=task, task_cut=prompt.task_cut or task != prompt.task)


def _with_context_cut(prompt: Prompt, room: int) -> Prompt:
    """The user's context is a quoted text in the question. Room is left to name the lost evidence."""
    room -= prompt.measure(prompt.system) + NAMES_TOLD * 2 * NAME_CHARS * bool(prompt.evidence)
    question = with_quoted_texts_cut(prompt.question, lambda text: prompt.measure(text) <= room)
    return replace(prompt, question=question, task_cut=question != prompt.question)


def _with_evidence_cut(prompt: Prompt, room: int) -> Prompt:
    for whole, block in enumerate(prompt.evidence):
        if (size := prompt.measure(block.text)) > room:
            kept, lost = prompt.evidence[:whole], prompt.evidence[whole:]
            unseen = tuple(each.name for each in lost)
            return replace(prompt, evidence=(*kept, *_what_is_left(prompt, lost, room)), unseen=unseen)
        room -= size
    return prompt


def _what_is_left(prompt: Prompt, lost: tuple[Block, ...], room: int) -> tuple[Block, ...]:
    """The start of the first, and a line that tells the seat what it is missing."""
    names = some_of([repr(block.name[-NAME_CHARS:]) for block in lost], NAMES_TOLD)
    note = f"[There was no room to show you all of: {names}.]"
    left = room - prompt.measure(note)
    texts = [_cut(prompt, lost[0].text, left), note] if left >= 0 else []
    return tuple(Block(lost[0].name, text) for text in texts if text)


def _size(block: str) -> int:
    return byte_size(block) + 2


def _cut(prompt: Prompt, block: str, size: int) -> str:
    """The start of a block, with its last line kept, since that closes the fence."""
    last_line = block.rpartition("\n")[2]
    ending = f"\n{last_line[:80]}\n{CUT_MARK}"
    keep = size - prompt.measure(ending) - 2
    if keep <= 200:
        return ""
    encoding, width = ("utf-16-le", 2) if prompt.in_characters else ("utf-8", 1)
    return block.encode(encoding, "replace")[: keep * width].decode(encoding, "ignore") + ending
