"""`debate`: seats argue a question, and a chair concludes."""

from collections.abc import Sequence
from pathlib import Path

from moot.protocols.debate.options import OPTIONS, ROLES
from moot.protocols.spec import Procedure, ProtocolSpec
from moot.records.brief import Member


def _default_rounds(members: Sequence[Member]) -> int | None:
    """Each round takes embedded seats most of a minute."""
    return 1 if all(member.embedded for member in members if member.votes) else None


def _procedure() -> Procedure:
    from moot.protocols import referee, requote
    from moot.protocols.debate.protocol import debate, estimate
    from moot.protocols.debate.score import score_debate
    from moot.protocols.debate.steps import STEPS

    return Procedure(
        steps=STEPS,
        prompts=(Path(__file__).parent / "prompts", referee.PROMPTS, requote.PROMPTS),
        run=debate,
        score=score_debate,
        estimate=estimate,
    )


DEBATE = ProtocolSpec(
    name="debate",
    summary="Have models argue out a decision. Each answers alone, then they critique each other and "
    "revise. One writes the conclusion, and another audits it.",
    tagline="Answer blind, critique, revise and conclude.",
    for_agents="Models argue; a chair concludes. 6-25 paid calls: for costly decisions.",
    own_options=OPTIONS,
    roles=ROLES,
    load_procedure=_procedure,
    default_rounds=_default_rounds,
    seats_vote=True,
)
