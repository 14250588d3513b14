"""The steps of a review, and the reply that each asks for."""

from collections import Counter
from dataclasses import replace

from moot.judging.reading import JsonReply, Objections, Responses
from moot.judging.reading.vocabulary import (
    CONFIRM,
    DIFFERENT,
    DUPLICATE,
    ELSEWHERE,
    FIXED,
    INTENDED,
    MAINTAIN,
    OPEN,
    REFUTE,
    UNSURE,
    WITHDRAW,
)
from moot.protocols import requote
from moot.protocols.spec import StepSpec
from moot.records.reply import Reply
from moot.records.text import count
from moot.records.turn import Turn

_DECIDED = {"confirm": "confirmed", "refute": "refuted", "maintain": "maintained", "withdraw": "withdrawn"}


def _decisions(turn: Turn, reply: Reply) -> str:
    said = Counter(each.decision for each in reply.responses if each.decision)
    if reply.responses and not said:  # Release 0.1.0 kept no decision, so one that stands may be "unsure".
        return f"{sum(not each.stands for each in reply.responses)} of {len(reply.responses)} refuted"
    return ", ".join(f"{number} {_DECIDED.get(each, each)}" for each, number in said.items()) or "no decision"


_OBJECTIONS = Objections(against_files=True)
INSPECT = StepSpec(
    name="inspect",
    reply=JsonReply(_OBJECTIONS, deciding=_OBJECTIONS),
    lookups="makes",
    per_part="reads",
    doing="reviewing",
    title="Reviews",
    gist=lambda turn, reply: count(len(reply.objections), "objection"),
)

_COMPARISONS = Responses(DIFFERENT, DUPLICATE, UNSURE, extras=["of"])
RECOGNISE = StepSpec(
    name="recognise",
    reply=JsonReply(_COMPARISONS, deciding=_COMPARISONS),
    sees_evidence=False,
    spares_the_seat=True,
    usual_tokens=120,
    doing="comparing with dismissed findings",
    label="compare with dismissals",
    title="Comparison with dismissed findings",
    gist=_decisions,
)

PROVE = StepSpec(
    name="prove",
    gives_way=True,
    limits_itself=True,
    needed=lambda brief: False,
    doing="running a proof",
    gist=lambda turn, reply: f"{turn.about[0]}. {turn.proof.finding if turn.proof else ''}",
)
PROVE_AGAIN = replace(PROVE, name="reprove", label="prove again")

_AMENDMENTS = Responses(MAINTAIN, WITHDRAW, extras=["proof"])
AMEND = StepSpec(
    name="amend",
    reply=JsonReply(_AMENDMENTS, deciding=_AMENDMENTS),
    lookups="makes",
    doing="mending its proof",
    label="mend the proof",
    title="Proofs, a second time",
    gist=_decisions,
)

_RULINGS = Responses(
    CONFIRM, REFUTE, DUPLICATE, ELSEWHERE, INTENDED, UNSURE, extras=["quote", "of", "severity"]
)
EXAMINE = StepSpec(
    name="examine",
    reply=JsonReply(_RULINGS, deciding=_RULINGS),
    lookups="makes",
    per_part="checks",
    doing="cross-examining",
    title="Cross-examination",
    gist=_decisions,
)

_ANSWERS = Responses(MAINTAIN, WITHDRAW, extras=["severity"])
DEFEND = StepSpec(
    name="defend",
    reply=JsonReply(_ANSWERS, deciding=_ANSWERS),
    lookups="makes",
    doing="answering",
    title="The raisers' answers",
    gist=_decisions,
)

RERUN = replace(PROVE, name="rerun", label="run the earlier proof")

_FATES = Responses(FIXED, OPEN, extras=["quote"])
RECHECK = StepSpec(
    name="recheck",
    reply=JsonReply(_FATES, deciding=_FATES),
    lookups="makes",
    doing="checking what was fixed",
    label="check what was fixed",
    title="The earlier objections",
    gist=_decisions,
)

STEPS = (INSPECT, requote.STEP, RECOGNISE, PROVE, AMEND, PROVE_AGAIN, EXAMINE, DEFEND, RERUN, RECHECK)
