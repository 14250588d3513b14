"""The referee, who says which positions are one course. It is no protocol, but steps that several use."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from random import Random

from moot.judging.agreement import folded, position_ids
from moot.judging.reading import Allowed, Courses, JsonReply, Text, Unplaced
from moot.judging.reading.vocabulary import AGREEMENT
from moot.protocols.floor import Ask, Floor
from moot.protocols.spec import StepSpec
from moot.records.brief import LOCAL_REFEREE, Brief
from moot.records.reply import Reply
from moot.records.text import count
from moot.records.turn import Turn

PROMPTS = Path(__file__).parent / "prompts"

_COURSES = Courses()
SORT = StepSpec(
    name="sort",
    reply=JsonReply(Text("reasoning"), _COURSES, Unplaced(), deciding=_COURSES),
    fresh=True,
    two_orders=True,
    sees_evidence=False,
    usual_tokens=120,
    doing="sorting positions",
    label="referee",
    title="Referee",
    gist=lambda turn, reply: (
        count(len(reply.courses or []), "course") + f", {len(reply.unclear)} unclear" * bool(reply.unclear)
    ),
)
COMPARE = StepSpec(
    name="referee",
    reply=JsonReply(Text("reasoning"), AGREEMENT, deciding=AGREEMENT),
    fresh=True,
    two_orders=True,
    sees_evidence=False,
    usual_tokens=60,
    doing="comparing",
    title="Referee",
)
STEPS = (SORT, COMPARE)

Pair = tuple[str, str]


async def agree(floor: Floor, round: int, pairs: Iterable[Pair]) -> None:
    """Have the referee judge in two orders, so that `transcript.same` can answer for each pair."""
    pairs = list(dict.fromkeys((min(pair), max(pair)) for pair in pairs))
    for referee in _referees(floor.brief):
        if not (unsettled := [pair for pair in pairs if not floor.transcript.settled(*pair)]):
            return
        if not floor.present([referee]):
            continue
        if _sorts(floor, referee):
            await _sort(floor, referee, round, [position for pair in pairs for position in pair])
        else:
            await floor.together(*(_compare(floor, referee, round, pair) for pair in unsettled))


def estimate(brief: Brief, rounds: int) -> list[tuple[str, StepSpec]]:
    return [] if brief.options else [(brief.roles["referee"], SORT)] * 2 * rounds


def _referees(brief: Brief) -> list[str]:
    """The role's holder, then stand-ins. A small model is no judge, so the entailment model is its."""
    stand_ins = [LOCAL_REFEREE if each.embedded else each.name for each in brief.members if each.votes]
    return list(dict.fromkeys([brief.roles["referee"], *reversed(stand_ins)]))


def _sorts(floor: Floor, referee: str) -> bool:
    """Else it compares pairs: it can do no more, the user's prompt is for that, or the run began so."""
    can = any(member.name == referee and not member.embedded for member in floor.brief.members)
    return can and not floor.brief.keeps_older_rules and not floor.is_overridden(COMPARE)


async def _sort(floor: Floor, referee: str, round: int, positions: list[str]) -> None:
    """With those of earlier rounds, so that one sorting says who changed course as well as who agrees."""
    earlier = [position for turn in floor.transcript.turns_of(SORT.name) for position in turn.about]
    distinct = list({folded(each): each for each in sorted([*earlier, *positions])}.values())
    Random(f"{floor.brief.id}/referee").shuffle(distinct)
    await floor.ask_all(
        Ask(
            step=SORT,
            seat=referee,
            round=round,
            allowed=Allowed(ids=list(position_ids(order))),
            view={"positions": position_ids(order)},
            about=order,
            rests_on=(),
        )
        for order in (distinct, distinct[::-1])
    )


async def _compare(floor: Floor, referee: str, round: int, pair: Pair) -> None:
    async def entail(turn: Turn) -> Turn:
        return replace(turn, reply=Reply(verdict=await floor.entailment.compare(*pair)))

    if referee == LOCAL_REFEREE:
        blank = Turn(step=COMPARE.name, round=round, seat=referee, about=list(pair))
        await floor.consult(COMPARE, blank, entail)
        return
    await floor.ask_all(
        Ask(
            step=COMPARE,
            seat=referee,
            round=round,
            view={"first": first, "second": second},
            about=[first, second],
            rests_on=(),
        )
        for first, second in (pair, pair[::-1])
    )
