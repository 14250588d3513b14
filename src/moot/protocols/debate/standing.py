"""Where a debate stands: each seat's position and the fate of each objection."""

from dataclasses import dataclass, replace
from itertools import pairwise

from moot.judging.ledger import blocking
from moot.judging.transcript import Transcript
from moot.protocols.debate.conditions import conditions_of
from moot.protocols.debate.objections import DebateLedger
from moot.records.objections import Objection
from moot.records.reply import Reply
from moot.records.result import Move, Position


@dataclass(frozen=True)
class Standing:
    positions: list[Position]
    objections: list[Objection]
    answers: dict[str, Reply]
    """Each seat's latest answer."""
    unanimous: bool
    """There are two votes or more, and each is the same as the first."""
    safeguards: dict[str, str]
    """By high objection, the condition with which its target meets it."""

    @property
    def votes(self) -> list[Position]:
        return [position for position in self.positions if position.counted]

    @property
    def agreed(self) -> bool:
        return self.unanimous and not blocking(self.objections, "high")

    def final_of(self, seat: str) -> str:
        return self.answers[seat].position or ""

    def moved_in(self, round: int) -> set[str]:
        """The seats that changed course."""
        return {
            position.seat
            for position in self.positions
            if any(move.round == round and move.changed for move in position.history)
        }

    def pairs_to_compare(self) -> list[tuple[str, str]]:
        """Each last word against the first vote, and each against what the same seat said before."""
        finals = [position.final for position in (*self.votes, *self.positions)]
        pairs = [(finals[0], other) for other in finals[1:]]
        for each in self.positions:
            pairs += [(move.position, each.final) for move in (each.history[0], *each.history[-2:-1])]
        return pairs


def standing_of(transcript: Transcript) -> Standing:
    answers: dict[str, Reply] = {}
    ledger = DebateLedger(transcript, answers)
    said: dict[str, list[Move]] = {}
    critiques = iter(transcript.replies_to_number("critique"))
    for turn, reply in transcript.replies("answer", "critique", "requote", "revise", "audit"):
        if turn.step == "critique":
            ledger.enter_critique(*next(critiques))
        elif turn.step == "requote":
            ledger.enter_second_chances(turn, reply)
        elif turn.step == "audit":
            ledger.enter_rulings(turn, reply)
        elif reply.position:
            before = answers.get(turn.seat)
            answers[turn.seat] = _with_what_it_still_holds(reply, before)
            accepted = ledger.enter_defence(turn, reply, before)
            move = Move(round=turn.round, position=reply.position, because=accepted)
            said.setdefault(turn.seat, []).append(move)

    last_round = max((turn.round for turn in transcript.turns_of("critique", "revise")), default=0)
    dropped = _dropped(transcript, last_round)
    positions = [
        replace(
            _position(transcript, seat, moves if seat in dropped else _every_round(moves, last_round)),
            counted=seat not in dropped,
            conditions=conditions_of(answers[seat]),
        )
        for seat, moves in said.items()
    ]
    finals = [position.final for position in positions if position.counted]
    unanimous = len(finals) > 1 and all(transcript.same(finals[0], other) for other in finals[1:])
    ledger.check_acceptances(positions)
    return Standing(positions, ledger.objections, answers, unanimous, ledger.kept_safeguards)


def _with_what_it_still_holds(answer: Reply, before: Reply | None) -> Reply:
    """A revision that is silent on its reasons, conditions or questions has not given them up.

    The old reasons do not fit a new position. What the seat said to the objections stands in for them.
    """
    if before and not answer.reasoning:
        rebuttals = " ".join(each.text for each in answer.responses)
        answer = replace(
            answer, reasoning=before.reasoning if answer.position == before.position else rebuttals
        )
    if before and answer.conditions is None:
        answer = replace(answer, conditions=before.conditions)
    if before and answer.open_questions is None:
        answer = replace(answer, open_questions=before.open_questions)
    return answer


def _dropped(transcript: Transcript, last_round: int) -> set[str]:
    """The seats that left while the others still argued, or whose last revision failed."""
    revisions = {turn.seat: turn for turn in transcript.turns_of("revise")}
    return {seat for seat, turn in revisions.items() if turn.error} | {
        turn.seat
        for turn in transcript.turns
        if turn.lost and (turn.step in ("critique", "requote") or turn.round < last_round)
    }


def _every_round(said: list[Move], last_round: int) -> list[Move]:
    """A seat that had nothing to answer stays where it was."""
    by_round, moves = {move.round: move for move in said}, said[:1]
    for round in range(moves[0].round + 1, last_round + 1):
        moves.append(by_round.get(round) or Move(round=round, position=moves[-1].position))
    return moves


def _position(transcript: Transcript, seat: str, said: list[Move]) -> Position:
    history = [said[0]]
    for before, after in pairwise(said):
        changed = not transcript.same(before.position, after.position)
        because = after.because if changed else []
        history.append(Move(round=after.round, position=after.position, changed=changed, because=because))
    first, final = said[0].position, said[-1].position
    changed = not transcript.same(first, final)
    because = [id for move in history for id in move.because] if changed else []
    # A rewording that the referee could not judge loses the seat its blind vote, but is no change of mind.
    unexplained = (not because and transcript.differ(first, final)) or any(
        not after.because and transcript.differ(before.position, after.position)
        for before, after in pairwise(history)
    )
    return Position(
        seat=seat,
        first=first,
        final=final,
        changed=changed,
        because=because,
        unexplained=unexplained,
        history=history,
    )
