"""`review --follow` on a review: which objections it takes over, and which files need no second reading."""

import json
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from moot.api.files_since import FilesSince
from moot.api.following import check_concluded, outcome_of
from moot.api.material import as_sent, with_documents
from moot.api.options import Options
from moot.api.project import Permission
from moot.protocols import protocol_named
from moot.protocols.options import EFFORT, FOLLOW, RUN
from moot.protocols.review.dismissed import compared_with
from moot.records.brief import Brief, Carried, Fixed
from moot.records.errors import about_field
from moot.records.evidence import Document
from moot.records.objections import Objection
from moot.records.result import VERDICTS, Result
from moot.records.severity import at_least
from moot.records.text import some_of
from moot.store.runs import Runs
from moot.workspace import OpenProject

MOST_LISTED = 60
"""Of the earlier objections, in the account that goes with every prompt."""
MOST_WATCHED = 200
"""Of the objections that a chain of reviews found fixed, the latest so many."""


def with_its_objections(brief: Brief, earlier: Result) -> Brief:
    """Where a review follows a review. It is enough to open the project, even if the diff is now empty."""
    if earlier.kind != brief.kind or not protocol_named(brief.kind).judges_evidence:
        return brief
    with about_field(FOLLOW.name):
        check_concluded(earlier)
    left = [each for each in earlier.objections if each.state in ("open", "dismissed")]
    carried = [
        Carried(objection=each, same_as=each.dismissal.same_as if each.dismissal else None) for each in left
    ]
    return replace(brief, follows=earlier.id, carried=carried)


def with_earlier_review(
    brief: Brief, runs: Runs, earlier: Result, permission: Permission, options: Options
) -> Brief:
    """Blocks. Call it once the evidence is complete, since new house rules call for a new reading."""
    then = runs.brief(earlier.id)
    # The earlier run may have been allowed to send secrets, to other seats.
    clean: Callable[[str], str] = partial(as_sent, brief=brief) if then.secrets_allowed else str
    brief = replace(
        brief,
        question=clean(then.question) if is_unworded(brief) and not is_unworded(then) else brief.question,
        context=brief.context or clean(then.context),
        criteria=brief.criteria or list(map(clean, then.criteria)),
        earlier_objections=max([then.earlier_objections, *_numbers(earlier)]),
    )
    project = permission.project_of(brief)
    opened = OpenProject(project, permission.kept) if project else None
    files = FilesSince(then, brief, opened, had_verdict=earlier.status in VERDICTS)
    why_not = _why_all_is_read_again(then, earlier, brief)
    carried = [
        replace(
            files.placed(_reopened(each.objection, earlier, clean)),
            same_as=each.same_as,
            differs_from=[] if why_not else compared_with(each.objection, then),
        )
        for each in brief.carried or ()
    ]
    fixed = list(_fixed_so_far(then, earlier, clean))[-MOST_WATCHED:]
    undone = [each.objection for each in fixed if files.is_undone(each)]
    carried += [replace(files.placed(each), touched=True) for each in undone]
    if files.dropped:  # That may have fixed a fault in another file, or caused one.
        carried = [replace(each, touched=True) for each in carried]
        why_not = why_not or f"what is under review no longer has {some_of(files.dropped, 3)}"
    warnings = [f"Every file is read again, since {why_not}."] if why_not and files.untouched else []
    if files.unchanged and not why_not and brief.context != clean(then.context):
        warnings.append(
            "The context is new, but unchanged files are not read again in its light. For that, leave "
            f"{FOLLOW.named.flag} out."
        )
    if undone:
        ids = some_of([each.id for each in undone], 5)
        warnings.append(f"The fix of {ids} seems to have been undone, so it is checked again.")
    proved = [each.objection.id for each in carried if each.objection.is_proved]
    if proved and not options.get(RUN.name):
        warnings.append(
            f"A script proved {some_of(proved, 5)}. Without {RUN.named.flag} it is not run again, so only "
            "the seats can say whether that is fixed."
        )
    brief = replace(
        brief,
        carried=carried,
        fixed=[each for each in fixed if each.objection not in undone],
        untouched=files.untouched,
        unchanged=[] if why_not else files.unchanged,
    )
    told = "\n".join(_account(brief, then, earlier, outcome_of(runs.summary(earlier.id)), files))
    account = Document(
        name=f"run {earlier.id}",
        text=as_sent(told, brief),
        kind="decision",
        role="reference",
    )
    return with_documents(brief, [account], warnings)


def _fixed_so_far(then: Brief, earlier: Result, clean: Callable[[str], str]) -> Iterator[Fixed]:
    before = {each.objection.id: each for each in then.carried or ()}
    latest = [
        Fixed(
            objection=_reopened(before[each.id].objection, earlier, str),
            quote_gone=before[each.id].quote_gone,
            fixes={
                said.path: said.quote for said in each.remarks if said.checked and said.path and said.quote
            },
        )
        for each in earlier.objections
        if each.state == "accepted" and each.id in before
    ]
    for each in (*then.fixed, *latest):
        yield Fixed.from_json(json.dumps(_cleaned(each.to_dict(), clean)))


def is_unworded(brief: Brief) -> bool:
    """Its request only names its files."""
    request_for = protocol_named(brief.kind).judges_evidence
    return any(request_for and brief.question == request_for(brief.evidence, diff) for diff in (False, True))


def _numbers(result: Result) -> Iterator[int]:
    return (int(id[1:]) for each in result.objections for id in (each.id, *each.duplicates))


def _why_all_is_read_again(then: Brief, earlier: Result, now: Brief) -> str:
    """The earlier reading of a file counts only if it was asked for the same, of the same models."""

    def references(brief: Brief) -> set[str]:
        return {
            each.text
            for each in brief.evidence.documents
            if each.role == "reference" and each.kind == "file" and not each.rules
        }

    def runs_scripts(brief: Brief) -> bool:
        return brief.began_with_scripts

    def models(brief: Brief) -> set[str]:
        return {each.model for each in brief.members}

    asks_more = not is_unworded(now) and now.question != then.question
    reasons = {
        f"run {then.id} is {earlier.status}": earlier.status not in VERDICTS,
        "the request or its criteria differ": asks_more or now.criteria != then.criteria,
        "the references differ": not references(now) <= references(then),
        "another model is seated": not models(now) <= models(then),
        "the effort differs": EFFORT.value_in(now) != EFFORT.value_in(then),
        "the gate is stricter": not at_least(now.fail_on, then.fail_on),
        "scripts may now be run": runs_scripts(now) and not runs_scripts(then),
    }
    return next((reason for reason, holds in reasons.items() if holds), "")


def _reopened(objection: Objection, earlier: Result, clean: Callable[[str], str]) -> Objection:
    """Dismissals are applied afresh, and what seats said in an earlier follow-up is not piled up."""
    remarks = [each for each in objection.remarks if each.decision not in ("fixed", "open")]
    if (proof := objection.proof) and proof.earlier:  # A new run is compared with how it first failed.
        proof = replace(proof, after=proof.earlier, again=proof.earlier, earlier=None)
    since = objection.since or earlier.id
    reopened = replace(objection, state="open", dismissal=None, since=since, remarks=remarks, proof=proof)
    return Objection.from_json(json.dumps(_cleaned(reopened.to_dict(), clean)))


def _cleaned(value: object, clean: Callable[[str], str]) -> object:
    if isinstance(value, dict):
        return {key: _cleaned(each, clean) for key, each in value.items()}
    if isinstance(value, list):
        return [_cleaned(each, clean) for each in value]
    return clean(value) if isinstance(value, str) else value


def _account(
    brief: Brief, then: Brief, earlier: Result, outcome: str | None, files: FilesSince
) -> Iterator[str]:
    yield f"Reviewed on {earlier.created_at[:10]}: {earlier.status}."
    if then.context not in brief.context:
        yield f"Background from the person: {then.context}"
    if outcome:
        yield f"Outcome, as the person has since marked it: {outcome}"
    carried = {each.objection.id: each.objection for each in brief.carried or ()}
    known = {each.id: each for each in earlier.objections} | carried
    listed = [each for each in known.values() if not files.is_set_aside(each)]
    for each in listed[:MOST_LISTED]:
        fate = {"open": "known", "accepted": "fixed"}.get(each.state, each.state)
        place = f" at {place}" if (place := each.location or each.against) else ""
        yield f"{each.id}, {fate}{place}: {each.title or each.text}"
