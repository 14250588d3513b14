"""What an earlier review left open. Each objection is fixed, by its proof or on a checked word, or stays."""

from collections.abc import Iterator
from dataclasses import replace

from moot.judging.ledger import as_shown, has_reason
from moot.judging.reading import Allowed
from moot.judging.transcript import Transcript
from moot.protocols.floor import Ask, Floor
from moot.protocols.grouping import by_part, quotable_in
from moot.protocols.review.dismissed import with_dismissals
from moot.protocols.review.proofs import run_again
from moot.protocols.review.steps import RECHECK, RERUN
from moot.records.brief import Brief, Carried
from moot.records.objections import Objection, Remark
from moot.records.reply import Response
from moot.records.result import SinceLast
from moot.records.scripts import SANDBOX, Proof
from moot.records.turn import Turn


async def rerun_proofs(floor: Floor) -> None:
    """Each script that failed on the code as it was. It costs no call, so it is run whatever has changed.

    A file that is set aside is not in the sandbox, and a script might pass for that alone.
    """
    if floor.brief.began_with_scripts:
        shown = [each.objection for each in _still_open(floor.transcript) if not each.set_aside]
        await run_again(floor, [each for each in shown if _failed(each.proof)])


def rechecks(transcript: Transcript, seats: list[str]) -> Iterator[Ask]:
    """An objection on an untouched file causes no call. It joins one, since its fix may be elsewhere."""
    brief, reruns = transcript.brief, _reruns(transcript)
    carried = [_with_rerun(each, reruns) for each in _still_open(transcript) if not each.set_aside]
    carried = [each for each in carried if _is_for_the_seats(each, reruns)]
    touched = {each.objection.id: each for each in carried if each.touched}
    is_as_before = brief.untouched and all(each.name in brief.untouched for each in brief.evidence.subject)
    others = [each.objection for each in carried if not (each.touched or is_as_before)]
    parts = list(brief.split.numbered)[:1] if brief.split else [None]
    riders = [replace(each, against=None) for each in others if parts]
    objections = [*(each.objection for each in touched.values()), *riders]
    for group in by_part(brief, objections, {each.id: parts for each in riders}):
        ids = [each.id for each in group.objections]
        required = [id for id in ids if id in touched]
        if group.tag and not required:
            continue
        doubted = [each.id for each in group.objections if each.is_proved and each.id in reruns]
        allowed = Allowed(
            ids=ids, required=required, proved=doubted, quotable=quotable_in(brief, group.shows)
        )
        view = {
            "objections": [as_shown(replace(each, remarks=[])) for each in group.objections],
            "required": required,
            "gone": [id for id in required if touched[id].quote_gone],
            "rerun": [each for each in group.objections if each.id in reruns],
            "doubted": doubted,
        }
        rests_on = [turn for turn in transcript.turns_of(RERUN.name) if turn.about[0] in ids]
        for seat in seats:
            yield group.put_to(
                Ask(step=RECHECK, seat=seat, round=1, allowed=allowed, view=view, rests_on=rests_on)
            )


def carried_in(transcript: Transcript) -> list[Objection]:
    """Each with its fate."""
    brief, reruns = transcript.brief, _reruns(transcript)
    said: dict[str, list[tuple[Turn, Response]]] = {}
    for turn, reply in transcript.replies(RECHECK.name):
        for response in reply.responses:
            said.setdefault(response.id, []).append((turn, response))
    fates = {}
    for each in _still_open(transcript):
        id, each = each.objection.id, _with_rerun(each, reruns)
        remarks = [
            _remark(transcript, turn, response, each, id in reruns) for turn, response in said.get(id, ())
        ]
        fates[id] = _settled(each.objection, remarks, reruns.get(id), len(brief.panel))
    return [fates.get(each.id, each) for each in _with_dismissals(transcript)]


def since_last(brief: Brief, findings: list[Objection]) -> SinceLast | None:
    if brief.carried is None:
        return None
    earlier = {each.objection.id for each in brief.carried}
    gone = {each.objection.id for each in brief.carried if each.quote_gone}
    return SinceLast(
        fixed=[each.id for each in findings if each.state == "accepted"],
        still_open=[each.id for each in findings if each.blocks and each.id in earlier],
        new=[each.id for each in findings if each.blocks and each.id not in earlier],
        unchanged=brief.unchanged,
        rewritten=[each.id for each in findings if each.blocks and each.id in gone],
    )


def _with_dismissals(transcript: Transcript) -> list[Objection]:
    return with_dismissals([each.objection for each in transcript.brief.carried or ()], transcript)


def _still_open(transcript: Transcript) -> list[Carried]:
    pairs = zip(transcript.brief.carried or (), _with_dismissals(transcript), strict=True)
    return [each for each, now in pairs if now.state == "open"]


def _failed(proof: Proof | None) -> bool:
    return bool(proof and proof.after and proof.after.failed and not proof.dropped)


def _reruns(transcript: Transcript) -> dict[str, Proof]:
    """Those that failed, or passed twice, by the objection's id."""
    proofs = {turn.about[0]: turn.proof for turn, _ in transcript.replies(RERUN.name)}
    return {id: proof for id, proof in proofs.items() if proof and (proof.is_mended or _failed(proof))}


def _with_rerun(carried: Carried, reruns: dict[str, Proof]) -> Carried:
    objection = carried.objection
    return replace(carried, objection=replace(objection, proof=reruns.get(objection.id, objection.proof)))


def _is_for_the_seats(carried: Carried, reruns: dict[str, Proof]) -> bool:
    """A proof is run again, not argued again. But code that was rewritten can break the script itself."""
    if not (proof := reruns.get(carried.objection.id)):
        return True
    return not proof.is_mended and (not proof.proves or proof.fails_otherwise)


def _remark(
    transcript: Transcript, turn: Turn, response: Response, carried: Carried, was_rerun: bool
) -> Remark:
    is_proved = was_rerun and carried.objection.is_proved
    doubts_script = is_proved and response.script_shows_it is False
    fixed_in = None if response.stands else _file_of_fix(transcript, turn, response, carried)
    is_shown = carried.quote_gone or bool(fixed_in)
    return Remark(
        by=turn.seat,
        stands=response.stands,
        text=response.text,
        decision=response.decision,
        quote=response.quote,
        checked=None if response.stands else has_reason(response) and is_shown and doubts_script == is_proved,
        doubts_script=doubts_script,
        path=fixed_in,
    )


def _file_of_fix(transcript: Transcript, turn: Turn, response: Response, carried: Carried) -> str | None:
    """Where its quote is, if that is in the code now, in no untouched file, and not the fault itself."""
    objection = carried.objection
    found = transcript.find_in_files(turn, response.quote, objection.against)
    if not found or not found.distinctive or found.is_removed:
        return None
    if {found.name, found.path} & {*transcript.brief.untouched}:
        return None
    return None if _words(response.quote) in _words(objection.quote) else found.path


def _words(quote: str | None) -> str:
    return "".join(word for line in (quote or "").split("\n") for word in line.removeprefix("+").split())


def _settled(objection: Objection, remarks: list[Remark], rerun: Proof | None, seats: int) -> Objection:
    """One seat never overrules one, even one that is silent or lost: it takes all seats, or most checked."""
    if rerun and rerun.is_mended:
        passes = Remark(by=SANDBOX, stands=False, decision="proof passes", checked=True)
        return replace(objection, state="accepted", remarks=[*objection.remarks, passes])
    objection = replace(objection, remarks=[*objection.remarks, *remarks])
    checked, fixed = sum(bool(each.checked) for each in remarks), sum(not each.stands for each in remarks)
    if checked and (fixed == seats or checked > seats / 2):
        return replace(objection, state="accepted", proof=None)
    return objection
