"""Whose word counts on an objection in a debate, and what code checks before it closes one."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

from moot.judging.ledger import Ledger, has_reason, with_quote
from moot.judging.quotes import Found
from moot.judging.transcript import Transcript
from moot.protocols.debate.conditions import condition_key, conditions_of
from moot.records.objections import Objection
from moot.records.reply import RawObjection, Reply, Response
from moot.records.result import Position
from moot.records.turn import Turn


class DebateLedger(Ledger):
    def __init__(self, transcript: Transcript, answers: Mapping[str, Reply]) -> None:
        """The caller keeps `answers` at each seat's latest as it enters the turns."""
        super().__init__(transcript.brief.id)
        self._transcript, self._answers = transcript, answers
        self._safeguards: dict[str, str] = {}
        """By objection, the new condition with which its target met it."""
        self.kept_safeguards: dict[str, str] = {}
        """Those of them that the target still holds at the end, in its last words."""

    def enter_critique(self, turn: Turn, reply: Reply) -> None:
        for response in reply.responses:
            if (objection := self.open(response.id)) and objection.by == turn.seat:
                (self.note if response.stands else self.withdraw)(turn.seat, response)
        for raised in reply.objections:
            for target in self._targets(turn, raised):
                found, in_evidence = self._find(turn, raised.quote, target)
                self.enter(turn, raised, target, found, locate=in_evidence)

    def enter_second_chances(self, turn: Turn, reply: Reply) -> None:
        for response in reply.responses:
            if not (objection := self.open(response.id)) or objection.by != turn.seat:
                continue
            if response.stands:
                found, in_evidence = self._find(turn, response.quote, objection.against or "")
                self.update(with_quote(objection, response.quote, found, locate=in_evidence))
            else:
                self.withdraw_unquoted(turn.seat, response)

    def enter_defence(self, turn: Turn, reply: Reply, before: Reply | None) -> list[str]:
        """A target's answers. Returns the ids that it accepted."""
        accepted, earlier = [], [condition_key(each) for each in conditions_of(before or Reply())]
        added = [each for each in conditions_of(reply) if condition_key(each) not in earlier]
        for response in reply.responses:
            if not (objection := self.open(response.id)) or objection.against != turn.seat:
                continue
            if response.stands:
                accepted.append(objection.id)
                self.note(turn.seat, response, state="accepted")
                if safeguard := _condition_quoted(self._transcript, response.quote, added):
                    self._safeguards[objection.id] = safeguard
            elif objection.severity == "high":  # Nobody clears themselves of one.
                self.note(turn.seat, response, checked=None if has_reason(response) else False)
            else:
                self.close_if(has_reason(response), turn.seat, response, "rebutted")
        return accepted

    def enter_rulings(self, turn: Turn, reply: Reply) -> None:
        for response in reply.responses:
            if not (objection := self.open(response.id)) or not may_rule(turn.seat, objection):
                continue
            if response.stands:
                self.update(
                    replace(objection, counts_anyway=objection.counts_anyway or turn.seat != objection.by)
                )
                self.note(turn.seat, response)
            else:
                self.close_if(self._bears_out(turn, response, objection), turn.seat, response, "rebutted")

    def check_acceptances(self, positions: list[Position]) -> None:
        """Accepting a high objection answers it only if the seat left its course, or added a safeguard."""
        by_seat = {position.seat: position for position in positions}
        for objection in self.objections:
            if (objection.state, objection.severity) == ("accepted", "high") and objection.against:
                *earlier, acceptance = objection.remarks
                target = by_seat[objection.against]
                safeguard = self._safeguards.get(objection.id)
                if kept := _condition_quoted(self._transcript, safeguard, target.conditions):
                    self.kept_safeguards[objection.id] = kept
                met = bool(kept) or self._moved(target, objection.round)
                self.update(replace(objection, remarks=[*earlier, replace(acceptance, checked=met)]))

    def _moved(self, position: Position, round: int) -> bool:
        changed = any(
            self._transcript.differ(before.position, after.position)
            for before, after in pairwise(position.history)
            if after.round >= round
        )
        return changed and not self._transcript.same(_held_before(position, round), position.final)

    def _bears_out(self, audit: Turn, ruling: Response, objection: Objection) -> bool:
        """A raiser may give way with a reason. Anyone else also needs a quote, and the target's reasons."""
        if audit.seat == objection.by or not has_reason(ruling):
            return has_reason(ruling)
        target = objection.against or ""
        rebuttals = [each.text for each in objection.remarks if each.by == target and each.checked is None]
        found = self._find(audit, ruling.quote, target)[0] or self._transcript.find_in(
            ruling.quote, "rebuttal", "\n".join(rebuttals)
        )
        return bool(rebuttals and found and found.distinctive)

    def _find(self, turn: Turn, quote: str | None, target: str) -> tuple[Found | None, bool]:
        """In the target's answer, or else in the evidence; and whether it was the evidence."""
        if found := self._in_answer(quote, target):
            return found, False
        return self._transcript.find_in_evidence(turn, quote), True

    def _in_answer(self, quote: str | None, seat: str) -> Found | None:
        answer = self._answers[seat]
        return self._transcript.find_in(
            quote, seat, "\n".join([answer.position or "", answer.reasoning, *conditions_of(answer)])
        )

    def _targets(self, turn: Turn, raised: RawObjection) -> list[str]:
        """The answer that the objection names; else those that hold its quote; else all that were shown."""
        shown = [seat for seat in self._answers if seat in turn.labels.values()]
        if (named := turn.labels.get(raised.against or "")) in shown:
            return [named]
        return [seat for seat in shown if self._in_answer(raised.quote, seat)] or shown


def _held_before(position: Position, round: int) -> str:
    """What an objection of that round was raised against."""
    return [move.position for move in position.history if move.round < round][-1]


def _condition_quoted(transcript: Transcript, quote: str | None, conditions: list[str]) -> str | None:
    """The one of which the quote is half or more."""
    long_enough = (each for each in conditions if 2 * len(quote or "") >= len(each))
    return next((each for each in long_enough if transcript.find_in(quote, "condition", each)), None)


def may_rule(auditor: str, objection: Objection) -> bool:
    """An auditor rules on an open objection that its target rebutted, unless it is that target."""
    rebutted = any(remark.by == objection.against and not remark.stands for remark in objection.remarks)
    return objection.state == "open" and rebutted and objection.against != auditor


def met_but_not_by_the_conclusion(
    transcript: Transcript,
    objections: list[Objection],
    positions: list[Position],
    safeguards: Mapping[str, str],
    course: str,
    dropped: list[str],
) -> list[Objection]:
    """High ones that their target accepted and met, but which hold against the recommended `course`.

    The target left that very course, or the conclusion has `dropped` the safeguard with which it kept it.
    """
    by_seat = {position.seat: position for position in positions}

    def holds(objection: Objection, target: Position) -> bool:
        then = _held_before(target, objection.round)
        is_dropped = bool(_condition_quoted(transcript, safeguards.get(objection.id), dropped))
        return transcript.same(then, course) and (is_dropped or not transcript.same(target.final, course))

    return [
        each
        for each in objections
        if (each.state, each.severity) == ("accepted", "high")
        and each.remarks[-1].checked
        and holds(each, by_seat[each.against or ""])
    ]


def accepted_in_vain(objections: list[Objection]) -> list[Objection]:
    """High ones that the target accepted while its answer stayed the same, so that nothing met them."""
    return [each for each in objections if each.state == "accepted" and each.remarks[-1].checked is False]
