"""The turns of a challenge that the user's memory takes."""

from dataclasses import replace

from moot.protocols.challenge.steps import MEASURE, RECALL, REMEMBER
from moot.protocols.floor import Floor, Memory
from moot.records.brief import MEMORY
from moot.records.reply import Reply
from moot.records.turn import Turn

RECALLED_THOUGHTS = 8
RECALLED_FOR_EMBEDDED = 3


async def recall(floor: Floor) -> bool:
    """Fetch related thoughts into the transcript; False if memory could not be read."""

    async def fetch(turn: Turn) -> Turn:
        embedded = any(member.embedded for member in floor.brief.members)
        limit = RECALLED_FOR_EMBEDDED if embedded else RECALLED_THOUGHTS
        recalled = await _memory(floor).recall(floor.brief.question, limit)
        return replace(turn, reply=Reply(), thoughts=recalled.thoughts, warnings=recalled.warnings)

    return await floor.consult(RECALL, Turn(step=RECALL.name, round=0, seat=MEMORY), fetch) is not None


async def measure(floor: Floor, round: int, first: str, second: str) -> None:
    """Record how similar two texts are."""

    async def embed(turn: Turn) -> Turn:
        return replace(turn, reply=Reply(), similarity=await _memory(floor).similarity(first, second))

    blank = Turn(step=MEASURE.name, round=round, seat=MEMORY)
    await floor.consult(MEASURE, blank, embed, given=(first, second))


async def remember(floor: Floor, stop: str) -> None:
    """Write the outcome to memory."""
    result = floor.result(stop)

    async def write(turn: Turn) -> Turn:
        await _memory(floor).remember(result)
        return replace(turn, reply=Reply())

    blank = Turn(step=REMEMBER.name, round=result.rounds[-1].round, seat=MEMORY)
    await floor.consult(REMEMBER, blank, write, given=(result.status, result.conclusion))


def _memory(floor: Floor) -> Memory:
    assert floor.memory, "a protocol that uses memory is given one"
    return floor.memory
