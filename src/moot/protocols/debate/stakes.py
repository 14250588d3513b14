"""Who has reason to take a turn. In a run that began under older rules, everyone does."""

from moot.judging.ledger import blocking
from moot.judging.transcript import Transcript
from moot.protocols.debate.standing import Standing, standing_of
from moot.records.objections import Objection


def revisers(transcript: Transcript, seats: list[str]) -> list[str]:
    """Those with an objection to answer: a new one, or one that its raiser has maintained."""
    if transcript.brief.keeps_older_rules:
        return seats
    waiting = [each for each in standing_of(transcript).objections if each.state == "open"]
    targets = {each.against for each in waiting if not _is_answered(each)}
    return [seat for seat in seats if seat in targets]


def critics(transcript: Transcript, seats: list[str], last_round: int) -> dict[str, list[str]]:
    """Who critiques whom in one more round. Empty if that round could move nothing.

    A raiser hears the rebuttal of its new high objection. A seat that changed course meets those who hold
    another.
    """
    standing = standing_of(transcript)
    if standing.agreed:
        return {}
    if transcript.brief.keeps_older_rules:
        return dict.fromkeys(seats, seats) if _anything_happened(standing, last_round) else {}
    unheard = {
        (each.by, each.against)
        for each in blocking(standing.objections, "high")
        if each.round == last_round and _is_answered(each)
    }
    changed = standing.moved_in(last_round)
    moved = {
        each.seat
        for each in standing.positions
        if each.seat in changed and transcript.differ(each.history[-2].position, each.final)
    }

    def meets(seat: str, peer: str) -> bool:
        apart = not transcript.same(standing.final_of(seat), standing.final_of(peer))
        return (seat, peer) in unheard or (apart and bool(moved & {seat, peer}))

    peers = {seat: [peer for peer in seats if meets(seat, peer)] for seat in seats}
    return {seat: shown for seat, shown in peers.items() if shown}


def _is_answered(objection: Objection) -> bool:
    """Its target had the last word."""
    return bool(objection.remarks) and objection.remarks[-1].by == objection.against


def _anything_happened(standing: Standing, round: int) -> bool:
    return bool(standing.moved_in(round)) or any(
        each.round == round and each.severity == "high" and each.remarks for each in standing.objections
    )
