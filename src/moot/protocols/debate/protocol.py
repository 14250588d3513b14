"""Each seat answers blind, critiques the others and revises. The chair concludes; another seat audits."""

from moot.protocols import referee
from moot.protocols.debate import asks, stakes
from moot.protocols.debate.objections import accepted_in_vain
from moot.protocols.debate.standing import Standing, standing_of
from moot.protocols.debate.steps import ANSWER, AUDIT, CONCLUDE, CRITIQUE, REVISE
from moot.protocols.floor import Floor
from moot.protocols.spec import StepSpec
from moot.records.brief import Brief
from moot.records.reply import Reply
from moot.records.stop import Stop

AGREED_BLIND = "The blind answers agreed, so critique was skipped."
AGREED = "The seats agreed, with no high objection open."
SETTLED = "The seats' positions had settled."
STEPS_TO_FINISH = 4  # critique, revise, conclude, audit


async def debate(floor: Floor) -> str:
    await floor.together(*(_answer_blind(floor, seat) for seat in floor.brief.panel))
    stop, round = await _argue(floor)
    if len(_debaters(floor)) > 1:
        # The chair does not need the referee, so a sorting that is still due goes on beside it.
        await floor.together(_conclude(floor, round), _take_stock(floor, round))
        await _audit(floor, round)
    return stop or _ending(standing_of(floor.transcript))


def _ending(standing: Standing) -> str:
    return AGREED if standing.agreed and not accepted_in_vain(standing.objections) else SETTLED


async def _answer_blind(floor: Floor, seat: str) -> None:
    answered = await floor.ask(asks.answer(floor.brief, seat))
    others = [other for other in floor.brief.panel if other != seat]
    if answered and len(others) == 1 and not floor.brief.quick:
        # In a panel of two, this answer is all that the other's critique waits for.
        floor.start(asks.critique(floor.transcript, others[0], 1, peers=[seat]))


async def _argue(floor: Floor) -> tuple[str | None, int]:
    """Critique and revise while something is at stake. Returns any other reason to stop, and the round."""
    brief, transcript = floor.brief, floor.transcript
    if brief.quick and (await _take_stock(floor, 0)).unanimous:
        return AGREED_BLIND, 0
    critics = dict.fromkeys(_debaters(floor), _debaters(floor))
    for round in range(1, brief.limits.rounds + 1):
        if stop := _cannot_go_on(floor, STEPS_TO_FINISH):
            return stop, round - 1
        await floor.ask_all(
            asks.critique(transcript, seat, round, critics[seat]) for seat in floor.present(critics)
        )
        await floor.ask_all(asks.second_chances(transcript, round, _debaters(floor)))
        seats = _debaters(floor)
        if (stop := _cannot_go_on(floor)) or not (revisers := stakes.revisers(transcript, seats)):
            return stop, round
        await floor.ask_all(asks.revise(transcript, seat, round, peers=seats) for seat in revisers)
        await _take_stock(floor, round)
        if (stop := _cannot_go_on(floor)) or not (
            critics := stakes.critics(transcript, _debaters(floor), round)
        ):
            return stop, round
    return Stop.ROUNDS, brief.limits.rounds


async def _conclude(floor: Floor, round: int) -> None:
    for chair in floor.holders("chair"):
        if await floor.ask(asks.conclude(floor.transcript, chair, round)):
            return


async def _audit(floor: Floor, round: int) -> None:
    async def audit(chair: str, conclusion: Reply) -> None:
        for auditor in floor.holders("auditor"):
            if auditor != chair and await floor.ask(asks.audit(floor.transcript, auditor, round, conclusion)):
                return

    for turn, conclusion in floor.transcript.replies(CONCLUDE.name)[-1:]:
        votes = standing_of(floor.transcript).votes
        backing = [(conclusion.position, vote.final) for vote in votes if conclusion.position]
        await floor.together(audit(turn.seat, conclusion), referee.agree(floor, round, backing))


async def _take_stock(floor: Floor, round: int) -> Standing:
    if len(_debaters(floor)) > 1:
        await referee.agree(floor, round, standing_of(floor.transcript).pairs_to_compare())
    return standing_of(floor.transcript)


def _debaters(floor: Floor) -> list[str]:
    return floor.present(turn.seat for turn, _ in floor.transcript.replies(ANSWER.name))


def _cannot_go_on(floor: Floor, steps_ahead: int = 0) -> Stop | None:
    return (floor.limit() or Stop.SEATS_LOST) if len(_debaters(floor)) < 2 else floor.limit(steps_ahead)


def estimate(brief: Brief) -> list[tuple[str, StepSpec]]:
    rounds = brief.limits.rounds
    turns = [(seat, step) for seat in brief.panel for step in (ANSWER, *[CRITIQUE, REVISE] * rounds)]
    closing = [(brief.roles["chair"], CONCLUDE), (brief.roles["auditor"], AUDIT)]
    return turns + closing + referee.estimate(brief, rounds)
