"""What the challenger and the advocate are shown."""

from moot.judging.reading import Allowed
from moot.protocols.challenge.contest import contest_of, is_small
from moot.protocols.challenge.steps import ADVOCATE, ARGUE, BACKGROUND, RECALL, WIDEN
from moot.protocols.floor import Ask, Floor
from moot.records.evidence import Thought


def challenger(floor: Floor, round: int, *, blind: bool = False) -> Ask:
    """`blind`: it does not wait to hear which of the leads the advocate cites, and is shown them all."""
    contest = contest_of(floor.transcript)
    answers = [reply for turn, reply in floor.transcript.replies(ADVOCATE.name) if 0 < turn.round < round]
    view = {
        "thoughts": contest.notes if blind else contest.own,
        "background": [thought for thought in contest.thoughts if thought.kind != "note"],
        "own": contest.exchanges[-1].reply if contest.exchanges else None,
        "answer": answers[-1].reasoning or answers[-1].position if answers else None,
        "conditions": next((reply.conditions for _, reply in floor.transcript.replies(ARGUE.name)[::-1]), []),
    }
    return Ask(
        step=ARGUE,
        seat=floor.brief.roles["challenger"],
        round=round,
        allowed=Allowed(options=floor.brief.options),
        view=view,
        rests_on=floor.transcript.turns_of(RECALL.name, BACKGROUND.name, WIDEN.name) if blind else None,
    )


def opening(floor: Floor) -> Ask:
    """The advocate states what the thoughts hold before it hears the challenger, who could sway it."""
    brief, notes = floor.brief, contest_of(floor.transcript).notes
    may_decline = not (brief.keeps_older_rules or brief.thoughts or is_small(brief))
    return Ask(
        step=ADVOCATE,
        seat=brief.roles["advocate"],
        round=0,
        allowed=_allowed(floor, notes, may_decline=may_decline),
        view=_view(notes, may_decline=may_decline),
    )


def second_opening(floor: Floor) -> Ask:
    """For an advocate that went by an outranked thought. It has still not heard the challenger."""
    contest = contest_of(floor.transcript)
    return Ask(
        step=ADVOCATE,
        seat=floor.brief.roles["advocate"],
        round=0,
        about=["Asked again, since a newer thought outranks an older one."],
        allowed=_allowed(floor, contest.own),
        view=_view(contest.own, outranked=contest.cited.outranked),
        rests_on=[turn for turn in floor.transcript.turns if turn.round == 0],
    )


def answer(floor: Floor, round: int) -> Ask:
    contest = contest_of(floor.transcript)
    view = _view(
        contest.own,
        held=contest.held.position if contest.held else None,
        argument=contest.exchanges[-1].reply,
        unquoted=not contest.cited.quoted,
        outranked=contest.cited.outranked,
    )
    seat = floor.brief.roles["advocate"]
    return Ask(step=ADVOCATE, seat=seat, round=round, allowed=_allowed(floor, contest.own), view=view)


def _view(thoughts: list[Thought], **more: object) -> dict[str, object]:
    blank: dict[str, object] = {
        "held": None,
        "argument": None,
        "unquoted": False,
        "outranked": [],
        "may_decline": False,
    }
    return {"thoughts": thoughts, **blank, **more}


def _allowed(floor: Floor, thoughts: list[Thought], *, may_decline: bool = False) -> Allowed:
    return Allowed(
        options=floor.brief.options,
        ids=[thought.id for thought in thoughts],
        quotable=[thought.text for thought in thoughts],
        may_decline=may_decline,
    )
