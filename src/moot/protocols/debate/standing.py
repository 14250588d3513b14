"""Where a debate stands: each seat's position and the fate of each objection."""

from dataclasses import dataclass
from itertools import pairwise

from moot.judging.ledger import blocking
from moot.judging.transcript import Transcript
from moot.protocols.debate.objections import DebateLedger
from moot.records.reply import Reply
from moot.records.result import Move, Objection, Position


@dataclass(frozen=True)
class Standing:
    positions: list[Position]
    objections: list[Objection]
    answers: dict[str, Reply]
    """Each seat's latest answer."""
    unanimous: bool
    """There are two votes or more, and each is the same as the first."""

    @property
    def votes(self) -> list[Position]:
        return [position for position in self.positions if position.counted]

    @property
    def agreed(self) -> bool:
        return self.unanimous and not blocking(self.objections, "high")

    def moved_in(self, round: int) -> bool:
        """A position changed, or a new high objection got an answer that its raiser has not yet heard."""
        moves = (move for position in self.positions for move in position.history)
        return any(move.round == round and move.changed for move in moves) or any(
            objection.round == round and objection.severity == "high" and objection.remarks
            for objection in self.objections
        )

    def pairs_to_compare(self) -> list[tuple[str, str]]:
        """Each vote against the first, and each against what the same seat said before."""
        finals = [vote.final for vote in self.votes]
        pairs = [(finals[0], other) for other in finals[1:]]
        for vote in self.votes:
            pairs += [(move.position, vote.final) for move in (vote.history[0], *vote.history[-2:-1])]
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
            answers[turn.seat] = reply
            accepted = ledger.enter_defence(turn, reply)
            move = Move(round=turn.round, position=reply.position, because=accepted)
            said.setdefault(turn.seat, []).append(move)

    turns = transcript.turns
    last_round = max((turn.round for turn in turns if turn.step == "revise"), default=0)
    dropped = {turn.seat for turn in turns if turn.lost and turn.step == "critique"}
    positions = [
        _position(transcript, seat, moves, counted=moves[-1].round == last_round and seat not in dropped)
        for seat, moves in said.items()
    ]
    finals = [position.final for position in positions if position.counted]
    unanimous = len(finals) > 1 and all(transcript.same(finals[0], other) for other in finals[1:])
    ledger.check_acceptances(positions)
    return Standing(positions, ledger.objections, answers, unanimous)


def _position(transcript: Transcript, seat: str, said: list[Move], *, counted: bool) -> Position:
    history = [said[0]]
    for before, after in pairwise(said):
        changed = not transcript.same(before.position, after.position)
        because = after.because if changed else []
        history.append(Move(round=after.round, position=after.position, changed=changed, because=because))
    first, final = said[0].position, said[-1].position
    changed = not transcript.same(first, final)
    because = [id for move in history for id in move.because] if changed else []
    return Position(
        seat=seat,
        first=first,
        final=final,
        changed=changed,
        because=because,
        unexplained=(changed and not because) or any(move.changed and not move.because for move in history),
        counted=counted,
        history=history,
    )
