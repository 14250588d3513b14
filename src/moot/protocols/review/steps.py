"""The steps of a review, and the reply that each asks for."""

from moot.judging.reading import JsonReply, Objections, Responses
from moot.judging.reading.vocabulary import CONFIRM, DUPLICATE, ELSEWHERE, INTENDED, REFUTE, UNSURE
from moot.protocols.spec import StepSpec
from moot.records.text import count

_OBJECTIONS = Objections(against_files=True)
INSPECT = StepSpec(
    name="inspect",
    reply=JsonReply(_OBJECTIONS, deciding=_OBJECTIONS),
    doing="reviewing",
    title="Reviews",
    gist=lambda turn, reply: count(len(reply.objections), "objection"),
)

_RULINGS = Responses(
    CONFIRM, REFUTE, DUPLICATE, ELSEWHERE, INTENDED, UNSURE, extras=["quote", "of", "severity"]
)
EXAMINE = StepSpec(
    name="examine",
    reply=JsonReply(_RULINGS, deciding=_RULINGS),
    doing="cross-examining",
    title="Cross-examination",
    gist=lambda turn, reply: (
        f"{sum(not each.stands for each in reply.responses)} of {len(reply.responses)} refuted"
    ),
)

STEPS = (INSPECT, EXAMINE)
