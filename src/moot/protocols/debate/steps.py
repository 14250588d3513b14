"""The steps of a debate, and the reply that each asks for."""

from moot.judging.reading import (
    Conditions,
    Covers,
    JsonReply,
    LeftOut,
    Objections,
    OpenQuestions,
    Position,
    Rationale,
    RecommendedPosition,
    Responses,
    RevisedPosition,
    Text,
    Texts,
)
from moot.judging.reading.vocabulary import (
    ACCEPT,
    MAINTAIN,
    OBJECTION,
    REBUT,
    REBUTTAL,
    UPHELD_OR_REJECTED,
    WITHDRAW,
)
from moot.protocols import referee, requote
from moot.protocols.spec import StepSpec
from moot.records.text import count

_REASONING = Text("reasoning")
_POSITION = Position()
_CONDITIONS, _QUESTIONS = Conditions(), OpenQuestions()

ANSWER = StepSpec(
    name="answer",
    reply=JsonReply(
        _REASONING, _POSITION, _CONDITIONS, _QUESTIONS, deciding=_POSITION, small=(_REASONING, _POSITION)
    ),
    sets_position=True,
    argues=True,
    lookups="makes",
    doing="answering",
    title="Blind answers",
)

_OBJECTIONS = Objections(most=3, most_if_small=1)
CRITIQUE = StepSpec(
    name="critique",
    reply=JsonReply(
        Responses(MAINTAIN, WITHDRAW),
        _OBJECTIONS,
        deciding=_OBJECTIONS,
    ),
    gives_way=True,
    lookups="makes",
    doing="critiquing",
    title="Critiques",
    every_round=True,
    gist=lambda turn, reply: count(len(reply.objections), "objection"),
)

_DEFENCE = Responses(ACCEPT, REBUT, shorthand="because", extras=["quote"])
_SMALL_DEFENCE = Responses(ACCEPT, REBUT, small_key="rebuttal")
_REVISED = RevisedPosition()
REVISE = StepSpec(
    name="revise",
    reply=JsonReply(
        _DEFENCE,
        _REASONING,
        _REVISED,
        _CONDITIONS,
        _QUESTIONS,
        deciding=_REVISED,
        # Straight after an objection, a small model's reasons argue against itself, so it gives no new ones.
        small=(_SMALL_DEFENCE, _REVISED),
    ),
    sets_position=True,
    argues=True,
    gives_way=True,
    lookups="makes",
    doing="revising",
    title="Revisions",
    every_round=True,
)

_PICK = RecommendedPosition()
_RATIONALE, _CONCLUSION, _RISKS = Rationale(), Text("conclusion"), Texts("remaining_risks", "risks")
CONCLUDE = StepSpec(
    name="conclude",
    reply=JsonReply(
        _RATIONALE,
        _PICK,
        _CONCLUSION,
        Conditions(merges=True),
        Covers(),
        Texts("disagreements"),
        Texts("agreements"),
        _RISKS,
        _QUESTIONS,
        Texts("next_actions", "nextsteps"),
        deciding=_PICK,
        prose=_CONCLUSION,
        # A small model's text drifts from a position that it has not yet chosen.
        small=(_PICK, _CONCLUSION, _RATIONALE, _RISKS),
    ),
    lookups="sees",
    doing="concluding",
    title="Conclusion",
)

AUDIT = StepSpec(
    name="audit",
    reply=JsonReply(
        Responses(OBJECTION, REBUTTAL, extras=["quote"]),
        LeftOut(),
        Texts("findings"),
        UPHELD_OR_REJECTED,
        deciding=UPHELD_OR_REJECTED,
        small=(_REASONING, UPHELD_OR_REJECTED),
    ),
    fresh=True,
    lookups="makes",
    doing="auditing",
    title="Audit",
)

STEPS = (ANSWER, CRITIQUE, requote.STEP, REVISE, CONCLUDE, AUDIT, *referee.STEPS)
