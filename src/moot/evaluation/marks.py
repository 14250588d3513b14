"""Grades what each arm made of one question."""

from dataclasses import field

from moot.evaluation.faults import unusable
from moot.evaluation.grading import answer_in, says, vote
from moot.evaluation.questions import Question
from moot.evaluation.trial import ArmResults
from moot.records.brief import Brief
from moot.records.codec import Record, record
from moot.records.result import Result
from moot.records.turn import Turn, Usage


@record
class Mark(Record):
    answer: str | None
    right: bool
    tied: bool = False
    unreadable: int = 0
    """Replies that gave no usable answer."""
    confidence: float | None = None
    usage: Usage = field(default_factory=Usage)
    """What the arm would have taken alone."""


@record
class Marked(Record):
    line: int
    question: str
    gold: str
    marks: dict[str, Mark]
    """By the arm's name. The seats and the blind vote are always there."""


def single(seat: str) -> str:
    """The name of a seat's arm, which cannot clash with another arm's whatever the seat is called."""
    return f"{seat} alone"


def mark(question: Question, brief: Brief, results: ArmResults, *, equal_vote: bool) -> Marked:
    form = question.form
    # The brief's options are the ones that the seats saw, with any secret masked.
    gold = brief.options[question.options.index(question.gold)] if question.options else question.gold

    def is_right(answer: str | None) -> bool:
        return answer is not None and says(answer, gold, form)

    def of_vote(turns: list[Turn]) -> Mark:
        positions = (turn.reply.position if turn.reply else None for turn in turns)
        answers = [answer_in(position, form, question.text) for position in positions]
        answer, tied = vote(answers, form, question.id)
        return Mark(
            answer=answer,
            right=is_right(answer),
            tied=tied,
            unreadable=answers.count(None),
            usage=Usage.total(turn.usage for turn in turns),
        )

    def of_debate(result: Result) -> Mark:
        answer = answer_in(_recommended(result), form, question.text)
        return Mark(
            answer=answer,
            right=is_right(answer),
            unreadable=sum(map(unusable, result.rounds)),
            confidence=result.confidence,
            usage=Usage.total(turn.usage for turn in result.rounds),
        )

    marks = {single(turn.seat): of_vote([turn]) for turn in results.blind} | {"vote": of_vote(results.blind)}
    if equal_vote:
        marks["equal-vote"] = of_vote(results.samples)
    marks |= {arm: of_debate(result) for arm, result in results.debates.items()}
    return Marked(
        line=question.line, question=brief.question.removesuffix(question.hint), gold=gold, marks=marks
    )


def _recommended(result: Result) -> str | None:
    """The chair's position; with no chair, the one that the conclusion was taken from, if any."""
    for turn in reversed(result.rounds):
        if turn.step == "conclude" and turn.reply:
            return turn.reply.position
    opening = f"{result.conclusion}\n\n"
    return next((each.final for each in result.positions if opening.startswith(f"{each.final}\n\n")), None)
