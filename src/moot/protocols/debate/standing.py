"""Where a debate stands: each seat's position and the fate of each objection."""

from dataclasses import dataclass
from itertools import pairwise

from moot.judging.ledger import Ledger, blocking_high, one_each
from moot.judging.transcript import Transcript
from moot.records.reply import RawObjection, Reply
from moot.records.result import Move, Objection, Position
from moot.records.turn import Turn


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
        return self.unanimous and not blocking_high(self.objections)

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
    ledger = Ledger()
    answers: dict[str, Reply] = {}
    said: dict[str, list[Move]] = {}
    for turn, reply in transcript.replies("answer", "critique", "revise", "audit"):
        if turn.step == "critique":
            _enter_critique(transcript, ledger, turn, reply, answers)
        elif turn.step == "audit":
            _enter_rulings(ledger, turn, reply)
        elif reply.position:
            answers[turn.seat] = reply
            accepted = _enter_responses(ledger, turn, reply)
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


def _enter_critique(
    transcript: Transcript, ledger: Ledger, turn: Turn, reply: Reply, answers: dict[str, Reply]
) -> None:
    for response in one_each(reply.responses):
        if (objection := ledger.open(response.id)) and objection.by == turn.seat:
            ledger.note(turn.seat, response, "open" if response.stands else "withdrawn")
    shown = {
        seat: f"{answers[seat].position}\n{answers[seat].reasoning}"
        for seat in answers
        if seat in turn.labels.values()
    }
    for point in reply.objections:
        for target in _targets(transcript, turn, point, shown):
            found = point.quote and transcript.find_in(point.quote, target, shown[target])
            in_evidence = point.quote and not found and transcript.find_in_evidence(point.quote)
            ledger.enter(turn, point, target, found or in_evidence or None, locate=bool(in_evidence))


def _targets(transcript: Transcript, turn: Turn, point: RawObjection, shown: dict[str, str]) -> list[str]:
    """The answer that the objection names; else those that hold its quote; else all that were shown."""
    if (named := turn.labels.get(point.against or "")) in shown:
        return [named]
    quoted = [
        seat for seat, text in shown.items() if point.quote and transcript.find_in(point.quote, seat, text)
    ]
    return quoted or list(shown)


def _enter_responses(ledger: Ledger, turn: Turn, reply: Reply) -> list[str]:
    """Enter a target's answers, and return the ids that it accepted."""
    accepted = []
    for response in one_each(reply.responses):
        objection = ledger.open(response.id)
        if not objection or objection.against != turn.seat:
            continue
        if response.stands:
            accepted.append(objection.id)
            ledger.note(turn.seat, response, "accepted")
        else:  # Nobody clears themselves of a high objection.
            ledger.note(turn.seat, response, "open" if objection.severity == "high" else "rebutted")
    return accepted


def _enter_rulings(ledger: Ledger, turn: Turn, reply: Reply) -> None:
    for response in one_each(reply.responses):
        if (objection := ledger.open(response.id)) and may_rule(turn.seat, objection):
            ledger.note(turn.seat, response, "open" if response.stands else "rebutted")


def may_rule(auditor: str, objection: Objection) -> bool:
    """An auditor rules on an open objection that its target rebutted, unless it is that target."""
    rebutted = any(remark.by == objection.against and not remark.stands for remark in objection.remarks)
    return objection.state == "open" and rebutted and objection.against != auditor
