"""A challenger argues the question against the user's earlier thoughts; an advocate answers from them."""

import asyncio

from moot.judging.challenge import contest_of
from moot.protocols.floor import Ask, Floor
from moot.records.reply import Form
from moot.records.stop import Stop


async def challenge(floor: Floor) -> Stop:
    if not floor.brief.thoughts and not await floor.recall():
        return Stop.NO_MEMORY
    if contest_of(floor.transcript).own:
        stop = await _argue(floor)
    elif await floor.ask(_challenger(floor, 1)):
        stop = Stop.NO_THOUGHTS
    else:
        stop = floor.limit() or Stop.SEATS_LOST
    if contest_of(floor.transcript).exchanges:
        await floor.remember(stop)
    return stop


async def _argue(floor: Floor) -> Stop:
    thoughts = "\n\n".join(thought.text for thought in contest_of(floor.transcript).own)
    # The advocate states what the thoughts hold before it hears the challenger, who could sway it.
    opening = _advocate(floor, 0)
    floor.start(opening)
    for round in range(1, floor.brief.limits.rounds + 1):
        reply, held = await floor.ask(_challenger(floor, round)), await floor.ask(opening)
        if not (reply and held and held.position):
            return floor.limit() or Stop.SEATS_LOST
        exchanges = contest_of(floor.transcript).exchanges
        now = exchanges[-1]
        earlier = [held.position, exchanges[0].position, *(each.position for each in exchanges[-2:-1])]
        await asyncio.gather(
            floor.agree(round, [(position, now.position) for position in earlier]),
            floor.measure(round, now.reply, thoughts),
        )
        if contest_of(floor.transcript).exchanges[-1].agreed:
            return Stop.AGREED_WITH_THOUGHTS
        if not await floor.ask(_advocate(floor, round)):
            return floor.limit() or Stop.SEATS_LOST
        if round < floor.brief.limits.rounds and (stop := floor.limit(steps_ahead=3)):
            return stop
    return Stop.ROUNDS


def _challenger(floor: Floor, round: int) -> Ask:
    contest = contest_of(floor.transcript)
    answers = [reply for turn, reply in floor.transcript.replies("advocate") if 0 < turn.round < round]
    view = {
        "thoughts": contest.own,
        "background": [thought for thought in contest.thoughts if thought.kind != "note"],
        "own": contest.exchanges[-1].reply if contest.exchanges else None,
        "answer": answers[-1].reasoning or answers[-1].position if answers else None,
    }
    form = Form(step="challenge", options=floor.brief.options)
    return Ask(seat=floor.brief.roles["challenger"], round=round, form=form, view=view)


def _advocate(floor: Floor, round: int) -> Ask:
    contest = contest_of(floor.transcript)
    view = {
        "thoughts": contest.own,
        "held": contest.held.position if contest.held else None,
        "argument": contest.exchanges[-1].reply if contest.exchanges else None,
    }
    form = Form(step="advocate", options=floor.brief.options, ids=[thought.id for thought in contest.own])
    quotable = [thought.text for thought in contest.own]
    return Ask(seat=floor.brief.roles["advocate"], round=round, form=form, view=view, quotable=quotable)
