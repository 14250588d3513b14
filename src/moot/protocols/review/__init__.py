"""`review`: seats find faults in files or a diff, and check each other's."""

from pathlib import Path

from moot.protocols.options import ROUNDS
from moot.protocols.review.options import OPTIONS
from moot.protocols.spec import Procedure, ProtocolSpec, Subject
from moot.records.evidence import Evidence
from moot.records.text import some_of


def _request_for(evidence: Evidence, diff: bool) -> str:
    names = [" ".join(document.name.split()) for document in evidence.subject]
    listed = some_of(names, 3)
    return f"Review the changes to {listed}" if diff and names else f"Review {listed or 'the changes'}"


def _procedure() -> Procedure:
    from moot.protocols import requote
    from moot.protocols.review.protocol import estimate, review
    from moot.protocols.review.score import awaits_a_proof, score_review
    from moot.protocols.review.steps import STEPS

    return Procedure(
        steps=STEPS,
        prompts=(Path(__file__).parent / "prompts", requote.PROMPTS),
        run=review,
        score=score_review,
        lacks_grounds=awaits_a_proof,
        estimate=estimate,
    )


REVIEW = ProtocolSpec(
    name="review",
    summary="Find faults in files or a diff. Models raise objections, then check each other's.",
    tagline="Find faults in files, then try to refute them.",
    for_agents="Finds faults in code or text. Fix, then `follow` its id. 2+ paid calls a model.",
    subject=Subject(heading="Review request", label="What to look for", help="Files or folders; - is stdin."),
    own_options=OPTIONS,
    unused_options=(ROUNDS,),
    load_procedure=_procedure,
    judges_evidence=_request_for,
)
