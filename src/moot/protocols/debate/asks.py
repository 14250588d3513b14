"""What each seat of a debate is shown. Peers have labels instead of names, in a shuffled order."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from random import Random
from string import ascii_uppercase

from moot.judging.ledger import as_shown
from moot.judging.reading import Allowed
from moot.judging.transcript import Transcript
from moot.protocols import requote
from moot.protocols.debate.conditions import conditions_of, held_conditions, reworded, taken_up
from moot.protocols.debate.objections import may_rule
from moot.protocols.debate.standing import Standing, standing_of
from moot.protocols.debate.steps import ANSWER, AUDIT, CONCLUDE, CRITIQUE, REVISE
from moot.protocols.floor import Ask
from moot.records.brief import Brief
from moot.records.objections import Objection
from moot.records.reply import Reply

View = Mapping[str, object]


def answer(brief: Brief, seat: str) -> Ask:
    return Ask(step=ANSWER, seat=seat, round=0, allowed=Allowed(options=brief.options))


def critique(transcript: Transcript, seat: str, round: int, peers: list[str]) -> Ask:
    """The first critique shows nothing of the seat's own, so that it need not wait for its own answer."""
    standing = standing_of(transcript)
    labels = _labels(transcript.brief, seat, hidden=seat)
    shown = {label: peer for peer, label in labels.items() if peer in peers}
    mine = [
        each for each in _open(standing) if each.by == seat and each.against in peers and each.round < round
    ]
    quotable = [standing.answers[peer].reasoning for peer in shown.values()]
    blind = [turn for turn in transcript.turns_of(ANSWER.name) if turn.seat != seat]
    return Ask(
        step=CRITIQUE,
        seat=seat,
        round=round,
        allowed=Allowed(targets=list(shown), ids=[each.id for each in mine], quotable=quotable),
        rests_on=blind if round == 1 else None,
        view={"answers": _answers(standing, shown), "objections": _objections(mine, labels)},
        history=_history(standing, labels, range(1, round)),
        labels=shown,
    )


def second_chances(transcript: Transcript, round: int, seats: list[str]) -> Iterator[Ask]:
    """None in a run that 0.1.0 began, where a new turn would undo the finished ones after it."""
    if transcript.brief.is_from_first_release:
        return
    standing = standing_of(transcript)
    for seat in seats:
        if unquoted := requote.unquoted(standing.objections, seat, round, "high"):
            targets = {each.against for each in unquoted}
            shown = {
                label: peer
                for peer, label in _labels(transcript.brief, seat, hidden=seat).items()
                if peer in targets
            }
            quotable = [standing.answers[peer].reasoning for peer in shown.values()]
            yield requote.ask_again(unquoted, quotable, _answers(standing, shown))


def revise(transcript: Transcript, seat: str, round: int, peers: list[str]) -> Ask:
    standing = standing_of(transcript)
    labels = _labels(transcript.brief, seat, hidden=seat)
    shown = {label: peer for peer, label in labels.items() if peer in peers}
    against_me = [each for each in _open(standing) if each.against == seat]
    options = transcript.brief.options
    # A small model gives way to any drawback. Only a high objection may send it where no seat has argued.
    is_free = options and any(each.severity == "high" for each in against_me)
    offered = options if is_free else _held(standing)
    return Ask(
        step=REVISE,
        seat=seat,
        round=round,
        allowed=Allowed(options=options, ids=[each.id for each in against_me], offered=offered),
        view={
            "own": replace(standing.answers[seat], reasoning=_in_full(standing.answers[seat])),
            "answers": _answers(standing, shown),
            "objections": _objections(against_me, labels),
            # With none, a small model is asked to defend its choice, or it only repeats the objection.
            "has_alternative": len(offered) > 1,
        },
        history=_history(standing, labels, range(1, round)),
        labels=shown,
    )


def conclude(transcript: Transcript, seat: str, round: int) -> Ask:
    brief, standing = transcript.brief, standing_of(transcript)
    labels, held = _labels(brief, seat), held_conditions(standing.answers)
    allowed = Allowed(
        options=brief.options,
        offered=_held(standing),
        criteria=brief.criteria,
        ids=[each.id for each in held],
    )
    conditions = [
        {"id": each.id, "text": each.text, "labels": sorted(labels[holder] for holder in each.seats)}
        for each in held
    ]
    ask = Ask(step=CONCLUDE, seat=seat, round=round, allowed=allowed, view={"conditions": conditions})
    return _closing(brief, standing, ask)


def audit(transcript: Transcript, seat: str, round: int, conclusion: Reply) -> Ask:
    standing = standing_of(transcript)
    disputed = [each.id for each in standing.objections if may_rule(seat, each)]
    held = held_conditions(standing.answers)
    claimed = reworded(conclusion, held)
    view = {
        "conclusion": conclusion,
        "disputed": disputed,
        "conditions": taken_up(conclusion, held),
        "reworded": claimed,
    }
    ask = Ask(
        step=AUDIT, seat=seat, round=round, allowed=Allowed(ids=disputed, conditions=claimed), view=view
    )
    return _closing(transcript.brief, standing, ask)


def _closing(brief: Brief, standing: Standing, ask: Ask) -> Ask:
    """The chair and the auditor see every answer, and are not told which is their own."""
    labels = _labels(brief, ask.seat)
    shown = {label: peer for peer, label in labels.items() if peer in standing.answers}
    return replace(
        ask,
        view={
            "answers": _answers(standing, shown),
            "objections": _objections(_open(standing), labels),
            **ask.view,
        },
        history=_history(standing, labels, range(ask.round + 1)),
        labels=shown,
    )


def _labels(brief: Brief, viewer: str, hidden: str | None = None) -> dict[str, str]:
    """Label by seat: different for each viewer, and the same in every round and after a resume."""
    seats = [seat for seat in brief.panel if seat != hidden]
    Random(f"{brief.id}/{viewer}").shuffle(seats)
    return dict(zip(seats, ascii_uppercase, strict=False))


def _held(standing: Standing) -> list[str]:
    return list(dict.fromkeys(position.final for position in standing.positions))


def _open(standing: Standing) -> list[Objection]:
    return [objection for objection in standing.objections if objection.state == "open"]


def _answers(standing: Standing, shown: dict[str, str]) -> list[View]:
    return [
        {
            "label": label,
            "position": standing.answers[seat].position,
            "reasoning": _in_full(standing.answers[seat]),
        }
        for label, seat in shown.items()
    ]


def _in_full(answer: Reply) -> str:
    """Conditions and questions go into the reasoning, so that an overridden prompt shows them too."""
    lines = [f"Condition: {each}" for each in conditions_of(answer)]
    lines += [f"Question to the person: {each}" for each in answer.open_questions or ()]
    return "\n\n".join(filter(None, [answer.reasoning, "\n".join(lines)]))


def _objections(objections: Iterable[Objection], labels: dict[str, str]) -> list[View]:
    return [
        {
            **vars(objection),
            "by": labels.get(objection.by, "you"),
            "against": labels.get(objection.against or "", "you"),
            "raised_by": [],
            "remarks": [{**vars(remark), "by": labels.get(remark.by, "you")} for remark in objection.remarks],
        }
        for objection in map(as_shown, objections)
    ]


def _history(standing: Standing, labels: dict[str, str], rounds: range) -> list[View]:
    return [
        {
            "round": round,
            "positions": sorted(
                (labels.get(position.seat, "you"), move.position)
                for position in standing.positions
                for move in position.history
                if move.round == round
            ),
            "objections": _objections(
                (each for each in standing.objections if each.round == round and each.state != "open"), labels
            ),
        }
        for round in rounds
    ]
