"""`refine`: a text is critiqued and mended until it passes."""

from pathlib import Path

from moot.protocols.refine.options import OPTIONS, ROLES
from moot.protocols.spec import Procedure, ProtocolSpec, Subject


def _procedure() -> Procedure:
    from moot.protocols.refine.estimate import estimate, sizes
    from moot.protocols.refine.notices import notices
    from moot.protocols.refine.protocol import refine
    from moot.protocols.refine.score import score_refine
    from moot.protocols.refine.steps import STEPS

    return Procedure(
        steps=STEPS,
        prompts=(Path(__file__).parent / "prompts",),
        run=refine,
        score=score_refine,
        estimate=estimate,
        sizes=sizes,
        notices=notices,
    )


REFINE = ProtocolSpec(
    name="refine",
    summary="Write or improve a text. One model criticises it and another revises it, until the "
    "critic passes it.",
    tagline="Draft, critique and fix, until it passes.",
    for_agents="Critiques and mends a draft, or writes one. 1-6 paid calls.",
    subject=Subject(keyword="task", heading="Task", label="Task", help="What the text should do."),
    own_options=OPTIONS,
    roles=ROLES,
    load_procedure=_procedure,
    roles_only=True,
    takes_more_rounds=True,
    first_vendor="anthropic",
    concludes_with_draft=True,
)
