"""The steps of a refinement, and the reply that each asks for."""

from moot.judging.reading import Decision, DraftReply, JsonReply, Objections, Responses, Verdict
from moot.protocols.spec import StepSpec
from moot.records.reply import Reply
from moot.records.text import count
from moot.records.turn import Turn


def _length(turn: Turn, reply: Reply) -> str:
    return count(len(reply.draft or ""), "character")


DRAFT = StepSpec(name="draft", reply=DraftReply(), doing="drafting", title="First draft", gist=_length)

_VERDICT = Verdict({"PASS": ("passed",), "REVISE": ()})
ASSESS = StepSpec(
    name="assess",
    reply=JsonReply(
        Responses(
            Decision("fixed", False, "resolved"), Decision("open", True, "unresolved, unfixed, not fixed")
        ),
        Objections(optional=True),
        _VERDICT,
        deciding=_VERDICT,
    ),
    doing="critiquing",
    title="Critique",
    every_round=True,
    gist=lambda turn, reply: f"{reply.verdict}, {count(len(reply.objections), 'objection')}",
)

REDRAFT = StepSpec(
    name="redraft",
    reply=DraftReply(Responses(Decision("fixed", True, "accepted"), Decision("disputed", False, "rebutted"))),
    doing="revising",
    title="Revision",
    every_round=True,
    gist=_length,
)

STEPS = (DRAFT, ASSESS, REDRAFT)
