"""The referee, who says whether two positions agree. It is no protocol, but a step that several use."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from moot.judging.reading import JsonReply, Text
from moot.judging.reading.vocabulary import AGREEMENT
from moot.protocols.floor import Ask, Floor
from moot.protocols.spec import StepSpec
from moot.records.brief import LOCAL_REFEREE, Brief
from moot.records.reply import Reply
from moot.records.turn import Turn

PROMPTS = Path(__file__).parent / "prompts"
STEP = StepSpec(
    name="referee",
    reply=JsonReply(Text("reasoning"), AGREEMENT, deciding=AGREEMENT),
    fresh=True,
    sees_evidence=False,  # It compares two sentences, many times over.
    usual_tokens=60,
    doing="comparing",
    title="Referee",
)


async def agree(floor: Floor, round: int, pairs: Iterable[tuple[str, str]]) -> None:
    """Have the referee compare each pair in both orders, so that `transcript.same` can answer."""
    unsettled = dict.fromkeys((min(pair), max(pair)) for pair in pairs if not floor.transcript.settled(*pair))
    await floor.together(*(_compare(floor, round, first, second) for first, second in unsettled))


def estimate(brief: Brief, pairs: int) -> list[tuple[str, StepSpec]]:
    return [] if brief.options else [(brief.roles["referee"], STEP)] * 2 * pairs


async def _compare(floor: Floor, round: int, first: str, second: str) -> None:
    async def entail(turn: Turn) -> Turn:
        return replace(turn, reply=Reply(verdict=await floor.entailment.compare(first, second)))

    brief = floor.brief
    # A small model is no judge of agreement, so the entailment model stands in for one.
    stand_ins = [
        LOCAL_REFEREE if member.embedded else member.name for member in brief.members if member.votes
    ]
    for referee in dict.fromkeys([brief.roles["referee"], *reversed(stand_ins)]):
        if not floor.present([referee]):
            continue
        if referee == LOCAL_REFEREE:
            blank = Turn(step=STEP.name, round=round, seat=referee, about=[first, second])
            await floor.consult(STEP, blank, entail)
        else:
            await floor.ask_all(
                Ask(
                    step=STEP,
                    seat=referee,
                    round=round,
                    view={"first": a, "second": b},
                    about=[a, b],
                    rests_on=(),
                )
                for a, b in ((first, second), (second, first))
            )
        if floor.transcript.settled(first, second):
            return
