"""What a run would take of a chat site, whose limit is on messages."""

import math
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from moot.engine.fitting import Prompt, fit, tokens_for_prompt
from moot.engine.ports import Traits
from moot.protocols.spec import StepSpec
from moot.records.errors import SeatError
from moot.records.text import byte_size
from moot.support.tokens import BYTES_PER_TOKEN, editor_length


def messages_and_chats(
    traits: Traits, opening: Prompt, calls: Sequence[tuple[StepSpec, int]], sample: str
) -> tuple[int, int] | tuple[None, None]:
    """Each call comes with the tokens of its whole prompt, of which a chat is sent the opening only once.

    The rest is taken to be in the same script as `sample`, since a site counts characters and not bytes.
    """
    if not (traits.message_chars and (tokens := tokens_for_prompt(traits))):
        return None, None
    sent = opening.for_seat(traits)
    with suppress(SeatError):
        sent = fit(sent, tokens)
    sent = replace(sent, in_characters=True)
    characters_per_byte = editor_length(sample) / byte_size(sample) if sample else 1
    messages, asked = 0, Counter[str]()
    known: dict[str, set[str]] = {}
    for step, prompt_tokens in calls:
        asked[step.name] += 1
        number = asked[step.name] % 2 if step.two_orders else asked[step.name]
        held = known.setdefault(f"{step.name}/{number}" if step.fresh else "", set())
        whole, shown = (
            each if step.sees_evidence else replace(each, evidence=()) for each in (opening, sent)
        )
        task = (prompt_tokens * BYTES_PER_TOKEN - whole.size) * characters_per_byte
        task = min(max(task, 1), tokens * BYTES_PER_TOKEN)
        new = set(shown.blocks) - held
        held |= new
        messages += math.ceil((shown.measure(*new) + task) / traits.message_chars)
    return messages, len(known)
