"""A challenger argues the question against the user's earlier thoughts; an advocate answers from them."""

from moot.protocols import referee
from moot.protocols.challenge import asks, memory
from moot.protocols.challenge.contest import Contest, contest_of
from moot.protocols.challenge.steps import ADVOCATE, ARGUE, SCOUT
from moot.protocols.floor import Floor
from moot.protocols.spec import StepSpec
from moot.records import challenge_endings as endings
from moot.records.brief import Brief
from moot.records.stop import Stop


async def challenge(floor: Floor) -> str:
    if not await memory.gather(floor):
        return floor.limit() or Stop.NO_MEMORY
    if not await _open(floor):
        stop: str = floor.limit() or Stop.SEATS_LOST
    elif contest_of(floor.transcript).own:
        stop = await _argue(floor)
    else:
        stop = endings.DECLINED if contest_of(floor.transcript).held else endings.NO_THOUGHTS
    if contest_of(floor.transcript).exchanges:
        await memory.remember(floor, stop)
    return stop


async def _open(floor: Floor) -> bool:
    """Each side states its position unheard by the other. False if one of them could not."""
    contest = contest_of(floor.transcript)
    # With nothing but leads, the advocate first finds out whether there is anything to argue against.
    first = asks.challenger(floor, 1, blind=True) if contest.own or not contest.notes else None
    if first:
        floor.start(first)
    stated = not contest.notes or await floor.ask(asks.opening(floor))
    if contest_of(floor.transcript).cited.ignores_newer:
        stated = await floor.ask(asks.second_opening(floor))
    return bool(await floor.ask(first or asks.challenger(floor, 1)) and stated)


async def _argue(floor: Floor) -> str:
    last_round = floor.brief.limits.rounds
    stops_early = not floor.brief.keeps_older_rules
    for round in range(1, last_round + 1):
        if round > 1 and not await floor.ask(asks.challenger(floor, round)):
            return floor.limit() or Stop.SEATS_LOST
        contest = await _compare(floor, round)
        *before, now = contest.exchanges
        if contest.cited.ignores_newer:
            return endings.OUTRANKED
        if now.agreed or (stops_early and now.same_course):
            return await _check_agreement(floor, round)
        repeats = [floor.transcript.same(each.position, now.position) for each in before]
        if stops_early and any(repeats):
            return endings.UNMOVED if repeats[-1] else endings.RETURNED
        if stops_early and round == last_round:
            break
        if not await floor.ask(asks.answer(floor, round)):
            return floor.limit() or Stop.SEATS_LOST
        if round < last_round and (stop := floor.limit(steps_ahead=3)):
            return stop
    return floor.limit() or Stop.ROUNDS


async def _compare(floor: Floor, round: int) -> Contest:
    """The challenger's position with the thoughts', and with its own first and previous."""
    contest = contest_of(floor.transcript)
    assert contest.held and contest.held.position, "the advocate has opened"
    exchanges, now = contest.exchanges, contest.exchanges[-1]
    earlier = [contest.held.position, exchanges[0].position, *(each.position for each in exchanges[-2:-1])]
    thoughts = floor.brief.thoughts or "\n\n".join(thought.text for thought in contest.own)
    await floor.together(
        referee.agree(floor, round, [(position, now.position) for position in earlier]),
        memory.measure(floor, round, now.reply, thoughts),
    )
    return contest_of(floor.transcript)


async def _check_agreement(floor: Floor, round: int) -> str:
    """An advocate that has quoted nothing from the thoughts gets one more turn to do so."""
    if not contest_of(floor.transcript).cited.quoted:
        await floor.ask(asks.answer(floor, round))
    contest = contest_of(floor.transcript)
    last = contest.exchanges[-1]
    if not contest.cited.quoted:
        return endings.UNQUOTED
    if last.agreed:
        return endings.AGREED
    if last.similarity is None:
        return endings.UNMEASURED
    similarity = _below(last.similarity, floor.brief)
    return (
        f"The challenger agrees with your earlier thoughts, but the similarity of {similarity} "
        f"is under the threshold of {floor.brief.agreement_threshold:g}."
    )


def _below(similarity: float, brief: Brief) -> str:
    """Two decimals, unless rounding would lift it to the threshold."""
    rounded = f"{similarity:.2f}"
    return rounded if float(rounded) < (brief.agreement_threshold or 0) else f"{similarity:g}"


def estimate(brief: Brief) -> list[tuple[str, StepSpec]]:
    roles, rounds = brief.roles, brief.limits.rounds
    searches = [] if brief.thoughts else [(roles["advocate"], SCOUT)]
    turns = [(roles["challenger"], ARGUE), (roles["advocate"], ADVOCATE)] * rounds
    return searches + turns + referee.estimate(brief, rounds)
