"""The turns of a challenge that read and write the user's memory."""

from dataclasses import replace

from moot.judging.sentences import masked_warning
from moot.protocols.challenge import leads
from moot.protocols.challenge.contest import is_small
from moot.protocols.challenge.steps import (
    ADVOCATE,
    ARGUE,
    BACKGROUND,
    MEASURE,
    RECALL,
    REMEMBER,
    SCOUT,
    WIDEN,
)
from moot.protocols.floor import Ask, Floor, Memory, WideMemory
from moot.records.brief import MEMORY
from moot.records.errors import SeatError
from moot.records.evidence import Recalled, Thought
from moot.records.reply import Reply
from moot.records.turn import Turn

RECALLED_THOUGHTS = 8
RECALLED_FOR_EMBEDDED = 3

# The verdict of a recall: how much memory holds besides what it found.
NOTHING_MORE, A_LITTLE_MORE, MORE = "nothing more", "a little more", "more"
UNSEARCHED = (
    "No searches could be written, so memory was searched only by the question's wording and by date."
)


async def gather(floor: Floor) -> bool:
    """Fetch what bears on the question into the transcript; False if memory could not be read."""
    memory = _memory(floor)
    wide = memory if isinstance(memory, WideMemory) and not floor.brief.keeps_older_rules else None
    if floor.brief.thoughts:
        if wide and wide.has_context:
            await _background(floor, wide)
        return True
    if not (recall := await _recall(floor, wide)):
        return False
    related = leads.notes_in(floor.transcript.turns_of(RECALL.name)[0].thoughts)
    # A small model would take any lead for a related thought, so it gets none on a subject with no notes.
    if not wide or recall.verdict == NOTHING_MORE or (is_small(floor.brief) and not related):
        return True
    needs_searches = not (related and recall.verdict == A_LITTLE_MORE)
    searches = await _searches(floor) if needs_searches else None
    return await _widen(floor, wide, related, searches, warn=needs_searches and not searches)


async def _recall(floor: Floor, wide: WideMemory | None) -> Reply | None:
    async def fetch(turn: Turn) -> Turn:
        limit = RECALLED_FOR_EMBEDDED if is_small(floor.brief) else RECALLED_THOUGHTS
        recalled = await _memory(floor).recall(floor.brief.question, limit)
        rest = _what_is_left(recalled, await wide.newest(leads.LISTED)) if wide else None
        return replace(
            turn, reply=Reply(verdict=rest), thoughts=recalled.thoughts, warnings=recalled.warnings
        )

    return await floor.consult(RECALL, Turn(step=RECALL.name, round=0, seat=MEMORY), fetch)


def _what_is_left(recalled: Recalled, newest: Recalled | None) -> str:
    if not (newest and leads.is_whole(newest)):
        return MORE
    found = {each.text for each in recalled.thoughts}
    return (
        NOTHING_MORE if all(each.text in found for each in leads.notes_in(newest.thoughts)) else A_LITTLE_MORE
    )


async def _searches(floor: Floor) -> list[str] | None:
    """A resume does not try again once a seat has argued without them: the thoughts keep their ids."""
    done = {turn.step for turn in floor.transcript.spent if turn.reply}
    if done & {ARGUE.name, ADVOCATE.name} and SCOUT.name not in done:
        return None
    reply = await floor.ask(Ask(step=SCOUT, seat=floor.brief.roles["advocate"], round=0, rests_on=()))
    return (reply.searches or None) if reply else None


async def _widen(
    floor: Floor, memory: WideMemory, related: list[Thought], searches: list[str] | None, *, warn: bool
) -> bool:
    async def fetch(turn: Turn) -> Turn:
        # More than are wanted of each, since a search may find again what the question found.
        searched = await memory.search(searches, leads.FOR_EACH_SEARCH + len(related)) if searches else None
        newest = await memory.newest(leads.LISTED)
        chosen = leads.choose(related, searched, newest, embedded=is_small(floor.brief))
        warnings = _warnings([*(searched or ()), newest or Recalled()], chosen) + [UNSEARCHED] * warn
        return replace(turn, reply=Reply(), thoughts=chosen, warnings=list(dict.fromkeys(warnings)))

    blank = Turn(step=WIDEN.name, round=0, seat=MEMORY)
    return await floor.consult(WIDEN, blank, fetch, given=tuple(searches or ())) is not None


def _warnings(found: list[Recalled], chosen: list[Thought]) -> list[str]:
    """Without word that a secret was masked in a note that no seat is shown."""
    shown = {each.id for each in chosen}
    unwanted = {masked_warning(each) for some in found for each in some.thoughts if each.id not in shown}
    return [warning for some in found for warning in some.warnings if warning not in unwanted]


async def _background(floor: Floor, memory: WideMemory) -> None:
    async def fetch(turn: Turn) -> Turn:
        try:
            found = await memory.context(floor.brief.question)
        except SeatError as error:
            found = Recalled(warnings=[f"No context. {error}"])
        return replace(turn, reply=Reply(), thoughts=found.thoughts, warnings=found.warnings)

    await floor.consult(BACKGROUND, Turn(step=BACKGROUND.name, round=0, seat=MEMORY), fetch)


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
