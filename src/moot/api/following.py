"""`--follow`: what a run is told of an earlier one."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from moot.api.material import as_sent, with_documents
from moot.api.options import Options, check_options
from moot.evidence import changed_files, mask_secrets
from moot.evidence.exclusions import Exclusions, matches_nothing
from moot.evidence.items import EXCLUDED, SECRET, Omission
from moot.evidence.packing import NOT_SHOWN
from moot.evidence.secrets import is_secret_file
from moot.judging.dissent import own_words, would_settle
from moot.judging.sentences import risks_besides
from moot.judging.verdict import is_unanswered
from moot.protocols.options import EXCLUDE, FILES, FOLLOW, MODELS
from moot.protocols.spec import ProtocolSpec
from moot.records.brief import LOCAL_REFEREE, Brief
from moot.records.errors import UsageError, about_field
from moot.records.evidence import Document, Evidence, Receipt
from moot.records.objections import Objection
from moot.records.result import Result
from moot.records.text import some_of
from moot.store.runs import Runs, Summary

RUNS_CARRIED = 3
"""Of a chain of follow-ups, the latest so many."""


def with_earlier_run(brief: Brief, runs: Runs, earlier: Result) -> Brief:
    """With an account of it as evidence, after those of the runs that it followed."""
    check_concluded(earlier)
    then = runs.brief(earlier.id)
    older = [each for each in then.evidence.documents if _is_account(each)][1 - RUNS_CARRIED :]
    text = "\n\n".join(_account(then, earlier, runs.summary(earlier.id), brief))
    documents = [*older, Document(name=f"run {earlier.id}", text=text, kind="decision")]
    cleaned = [replace(each, text=as_sent(each.text, brief)) for each in documents]
    return with_documents(replace(brief, follows=earlier.id), cleaned, [])


def check_concluded(earlier: Result) -> None:
    if not earlier.conclusion:
        raise UsageError(f"Run {earlier.id} has no conclusion to follow ({earlier.status}). Resume it first.")


def outcome_of(summary: Summary) -> str | None:
    return summary.outcome and f"it turned out {summary.outcome}. {summary.outcome_note or ''}".strip()


def asked_again(protocol: ProtocolSpec, runs: Runs, given: Mapping[str, Any]) -> tuple[Brief, Options]:
    """For a follow-up with no question of its own: the earlier run, and its options under those given.

    Its context comes before the new one. Permissions are never taken from it.
    """
    given = check_options(protocol, given)
    with about_field(FOLLOW.name):
        then = runs.brief(runs.resolve(given[FOLLOW.name]))
        if then.kind != protocol.name:
            raise UsageError(f"Run {then.id} is a {then.kind}, so it cannot be asked again. Give a question.")
    before = asdict(then.limits) | {
        each.name: each.value_in(then)
        for each in protocol.options
        if each.in_brief and each.set_by != "owner"
    }
    if not given.get(MODELS.name):
        specs = {member.name: member.spec for member in then.members} | {LOCAL_REFEREE: "local"}
        before[MODELS.name] = [specs[seat] for seat in then.panel]
        before |= {role: seat if seat in then.panel else specs[seat] for role, seat in then.roles.items()}
    new = {name: value for name, value in given.items() if value is not False and value not in ([], ())}
    context = "\n\n".join(filter(None, [then.context, given.get("context")]))
    return then, before | new | {"context": context}


def with_earlier_files(brief: Brief, then: Brief, options: Options, *, without: Collection[str]) -> Brief:
    """Blocks. Its evidence as its seats saw it, but for the names in `without` and files given afresh.

    This run's own rules say what may be sent: the earlier one may have had --allow-secrets, or no --exclude.
    """
    old, new, allow_secrets = then.evidence, brief.evidence, brief.secrets_allowed
    given = {*without, *(name for each in new.receipts for name in (each.name, each.path) if name)}
    globs = options.get(EXCLUDE.name) or ()
    exclusions, texts = Exclusions(globs, Path.cwd()), {each.name: each for each in old.documents}
    receipts, documents, warnings = [], [], []
    for receipt in (each for each in old.receipts if given.isdisjoint([each.name, each.path])):
        if rule := _rule_against(receipt, exclusions, allow_secrets):
            warnings.append(f"Withheld: {receipt.name}: {rule.reason}.")
            receipt = Receipt(name=receipt.name, state="withheld", reason=rule.reason, path=receipt.path)
        elif document := texts.get(receipt.name):
            cleaned, masked = _cleaned(document, allow_secrets)
            documents.append(cleaned)
            if cleaned != document:
                reason = "; ".join(filter(None, [receipt.reason, "secrets masked"]))
                receipt = replace(receipt, reason=reason, chars=len(cleaned.text), masked=masked)
        receipts.append(receipt)
    if any(each.missing for each in receipts):
        warnings += [each for each in old.warnings if each.startswith(NOT_SHOWN)]
    if stale := changed_files(receipts):
        warnings.append(
            f"The seats see {some_of(stale, 5)} as run {then.id} did, before a change. "
            f"Give a file with {FILES.named.flag} to have it read again."
        )
    untrue = set(map(matches_nothing, globs)) - set(exclusions.warnings())
    evidence = Evidence(
        documents=[*documents, *new.documents],
        receipts=[*receipts, *new.receipts],
        warnings=[each for each in dict.fromkeys([*new.warnings, *warnings]) if each not in untrue],
    )
    return replace(brief, evidence=evidence)


def accounts_in(brief: Brief) -> list[str]:
    """The names of the documents that tell of the runs which it followed."""
    return [each.name for each in brief.evidence.documents if _is_account(each)]


def _rule_against(receipt: Receipt, exclusions: Exclusions, allow_secrets: bool) -> Omission | None:
    if receipt.state == "withheld" and not receipt.missing:
        return None
    if exclusions.covers(receipt.name):
        return EXCLUDED
    is_secret = is_secret_file(receipt.name) or is_secret_file(receipt.path or "")
    return SECRET if is_secret and not allow_secrets else None


def _account(brief: Brief, result: Result, since: Summary, follower: Brief) -> Iterator[str]:
    context = "" if brief.context in follower.context else brief.context
    confidence = "" if result.confidence is None else f", with a confidence of {result.confidence:.2f}"
    ids = {each.id for each in result.objections}
    facts: dict[str, Sequence[str | None]] = {
        "Question": [result.question],
        "Asked on": [result.created_at[:10]],
        "Background from the person": [context],
        "Criterion": brief.criteria,
        "Option": brief.options,
        "Status": [result.status + confidence],
        "Choice": [result.choice],
        "Conclusion": [result.conclusion],
        "Condition": result.conditions,
        "Reason": result.rationale,
        "Dissent": own_words(result),
        "What would settle it": would_settle(result),
        "Reservation": result.reservations,
        "Risk": risks_besides(result, ids),
        "Next step": result.next_actions,
        "Question to the person": result.open_questions,
        "Audit finding": result.audit.findings,
        "Outcome, as the person has since marked it": [outcome_of(since)],
    }
    yield from (f"{label}: {text}" for label, texts in facts.items() for text in texts if text)
    yield from map(account_of_objection, result.objections)


def account_of_objection(objection: Objection) -> str:
    fate = "Open" if objection.blocks else objection.state.capitalize()
    if objection.state == "open" and not (objection.blocks or objection.predates):
        fate = "Unfounded"
    elif objection.state != "open" and is_unanswered(objection, "high"):
        fate = f"{fate} but unmet"
    place = f", at {objection.location}" if objection.location else ""
    lines = [f"{fate} objection {objection.id} ({objection.severity}{place}): {objection.text}"]
    if objection.state != "open" and objection.remarks and objection.remarks[-1].text:
        lines.append(f"  The last word on it: {objection.remarks[-1].text}")
    return "\n".join(lines)


def _is_account(document: Document) -> bool:
    return document.kind == "decision" and document.name.startswith("run ")


def _cleaned(document: Document, allow_secrets: bool) -> tuple[Document, int]:
    """With the number masked. The earlier run may have been allowed to send secrets, to other seats."""
    text, masked = (document.text, 0) if allow_secrets else mask_secrets(document.text)
    return replace(document, text=text), masked
