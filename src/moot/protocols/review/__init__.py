"""`review`: seats find faults in files or a diff, and check each other's."""

from pathlib import Path

from moot.protocols import requote
from moot.protocols.options import ROUNDS
from moot.protocols.review.options import OPTIONS
from moot.protocols.review.protocol import estimate, request_for, review
from moot.protocols.review.score import awaits_a_proof, score_review
from moot.protocols.review.steps import STEPS
from moot.protocols.spec import ProtocolSpec, Subject

REVIEW = ProtocolSpec(
    name="review",
    summary="Seats raise objections to files or a diff, then try to refute each other's.",
    tagline="Find faults in files, then try to refute them.",
    for_agents="Models find faults in code or text, and try to refute each other's; the rest come with file "
    "and line. 2 paid calls a model: before a risky merge.",
    subject=Subject(heading="Review request", label="What to look for", help="Files or folders; - is stdin."),
    own_options=OPTIONS,
    unused_options=(ROUNDS,),
    steps=STEPS,
    prompts=(Path(__file__).parent / "prompts", requote.PROMPTS),
    run=review,
    score=score_review,
    lacks_grounds=awaits_a_proof,
    estimate=estimate,
    judges_evidence=request_for,
)
