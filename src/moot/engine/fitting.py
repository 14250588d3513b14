"""Makes a prompt fit a seat's context, openly: the oldest rounds give way first, then evidence."""

from dataclasses import dataclass, replace
from hashlib import sha256

from moot.records.errors import Code, SeatError
from moot.support.tokens import BYTES_PER_TOKEN

CUT_MARK = "[The rest was cut to fit your context.]"


@dataclass(frozen=True, kw_only=True)
class Prompt:
    system: str
    question: str
    evidence: tuple[str, ...]
    history: tuple[str, ...]
    task: str
    rounds_dropped: int = 0
    evidence_cut: bool = False

    @property
    def blocks(self) -> tuple[str, ...]:
        return (self.system, self.question, *self.evidence, *self.history, self.task)

    @property
    def size(self) -> int:
        """In bytes, which is also the most tokens that any tokenizer can make of it."""
        return sum(map(_size, self.blocks))

    @property
    def digest(self) -> str:
        return sha256("\0".join(self.blocks).encode(errors="replace")).hexdigest()[:16]

    @property
    def warnings(self) -> list[str]:
        rounds = ["the oldest rounds were left out of a prompt to fit its context."]
        evidence = ["the evidence was cut to fit its context, so it did not see all of it."]
        return rounds * bool(self.rounds_dropped) + evidence * self.evidence_cut


def fit(prompt: Prompt, tokens: int) -> Prompt:
    room = tokens * BYTES_PER_TOKEN
    while prompt.history and prompt.size > room:
        prompt = replace(prompt, history=prompt.history[1:], rounds_dropped=prompt.rounds_dropped + 1)
    if prompt.size <= room:
        return prompt

    left = room - replace(prompt, evidence=()).size
    if left < 0:
        raise SeatError(
            Code.PROMPT_TOO_LARGE,
            f"The question and this turn's task alone need more than the {tokens:,} tokens that the seat "
            "can take. Shorten them, or use a model with a larger context.",
        )
    kept = []
    for block in prompt.evidence:
        if _size(block) > left:
            kept.append(_cut(block, left))
            break
        kept.append(block)
        left -= _size(block)
    return replace(prompt, evidence=tuple(block for block in kept if block), evidence_cut=True)


def _size(block: str) -> int:
    return (len(block) if block.isascii() else len(block.encode(errors="replace"))) + 2


def _cut(block: str, size: int) -> str:
    """The start of a block, with its last line kept, since that closes the fence."""
    ending = f"\n{block[block.rfind(chr(10)) + 1 :][:80]}\n{CUT_MARK}"
    keep = size - _size(ending) - 2
    return block.encode(errors="replace")[:keep].decode(errors="ignore") + ending if keep > 200 else ""
