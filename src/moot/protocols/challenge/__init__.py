"""`challenge`: a question is argued against the user's own earlier thoughts."""

from pathlib import Path

from moot.protocols.challenge.options import OPTIONS, ROLES
from moot.protocols.options import RECALL
from moot.protocols.spec import Procedure, ProtocolSpec


def _procedure() -> Procedure:
    from moot.protocols import referee
    from moot.protocols.challenge.protocol import challenge, estimate
    from moot.protocols.challenge.score import lacks_grounds, score_challenge
    from moot.protocols.challenge.steps import STEPS

    return Procedure(
        steps=STEPS,
        prompts=(Path(__file__).parent / "prompts", referee.PROMPTS),
        run=challenge,
        score=score_challenge,
        estimate=estimate,
        lacks_grounds=lacks_grounds,
    )


CHALLENGE = ProtocolSpec(
    name="challenge",
    summary="Test a question against your own earlier notes. One model answers it, and another argues "
    "from your notes.",
    tagline="Argue against your own earlier thoughts.",
    for_agents="Tests a plan on the user's notes or `thoughts`; stores the outcome. 1-14 paid calls.",
    own_options=OPTIONS,
    unused_options=(RECALL,),
    roles=ROLES,
    load_procedure=_procedure,
    uses_memory=True,
    roles_only=True,
    first_vendor="openai",
    model_variables={"openai": "DEBATE_MODEL"},
    meanings={
        "consensus": "the challenger agrees with your earlier thoughts",
        "decision": "you had no related thoughts, so the challenger answered alone",
        "disagreement": "the challenger and your earlier thoughts differ",
    },
)
