"""The steps of a challenge, and the reply that each asks for."""

from moot.judging.reading import Citations, Conditions, JsonReply, Position, Searches, Text, ThoughtsPosition
from moot.protocols import referee
from moot.protocols.spec import StepSpec
from moot.records.text import count

RECALL = StepSpec(
    name="recall", doing="recalling", gist=lambda turn, reply: count(len(turn.thoughts), "thought")
)
BACKGROUND = StepSpec(
    name="background",
    needed=lambda brief: False,
    doing="fetching background",
    gist=lambda turn, reply: count(len(turn.thoughts), "item"),
)

_SEARCHES = Searches()
SCOUT = StepSpec(
    name="scout",
    reply=JsonReply(_SEARCHES, deciding=_SEARCHES),
    sees_evidence=False,
    needed=lambda brief: False,
    spares_the_seat=True,
    usual_tokens=100,
    doing="writing searches",
    label="searches",
    title="Searches of your notes",
    gist=lambda turn, reply: "; ".join(reply.searches) or "none",
)
WIDEN = StepSpec(
    name="widen",
    doing="searching",
    label="wider recall",
    gist=lambda turn, reply: count(len(turn.thoughts), "more note"),
)

_REASONING, _POSITION = Text("reasoning"), Position()
ARGUE = StepSpec(
    name="challenge",
    reply=JsonReply(_REASONING, _POSITION, Conditions(), deciding=_POSITION, small=(_REASONING, _POSITION)),
    argues=True,
    lookups="makes",
    doing="challenging",
    title="Challenger",
    every_round=True,
)

_CITATIONS, _HELD = Citations(), ThoughtsPosition()
ADVOCATE = StepSpec(
    name="advocate",
    reply=JsonReply(_CITATIONS, _REASONING, _HELD, deciding=_HELD, small=(_CITATIONS, _HELD)),
    doing="advocating",
    weighs_thoughts=True,
    title="Advocate",
    every_round=True,
    gist=lambda turn, reply: reply.position or "no thought bears on it",
)

MEASURE = StepSpec(
    name="measure",
    # Similarity is only reported, unless the user made agreement depend on it.
    needed=lambda brief: brief.agreement_threshold is not None,
    doing="measuring",
    gist=lambda turn, reply: f"similarity {turn.similarity:.2f}",
)

REMEMBER = StepSpec(name="remember", least_seconds=5, doing="remembering", gist=lambda turn, reply: "stored")

STEPS = (RECALL, BACKGROUND, SCOUT, WIDEN, ARGUE, ADVOCATE, MEASURE, *referee.STEPS, REMEMBER)
