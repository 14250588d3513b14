"""`--follow` from one refinement to the next: the earlier text, tasks and files carry over."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from moot.api.drafts import MASKED, DraftValues, values_from_file, with_draft
from moot.api.following import account_of_objection, with_earlier_files
from moot.api.history import result_of
from moot.api.material import Sources, as_sent, with_documents
from moot.api.options import Options
from moot.api.project import set_aside_in
from moot.evidence import read_document
from moot.evidence.items import shown
from moot.evidence.secrets import mask_draft
from moot.judging.ledger import as_shown
from moot.protocols import protocol_named
from moot.protocols.options import CHECK, DRAFT, FAIL_ON, FOLLOW, REPO
from moot.records.brief import Brief, DraftSource, holders_of
from moot.records.errors import UsageError, about_field
from moot.records.evidence import Document
from moot.records.objections import Objection
from moot.records.result import Result
from moot.records.resuming import check_flags
from moot.records.severity import at_least
from moot.records.text import as_code, storable, text_digest
from moot.store.runs import Runs

MOST_TASKS = 50
_OBJECTIONS = "objections in the earlier run"


def takes_up(brief: Brief, earlier: Result) -> bool:
    """Any other kind of run is only evidence for the one that follows it."""
    is_refined = protocol_named(brief.kind).concludes_with_draft and earlier.kind == brief.kind
    return is_refined and bool(earlier.conclusion)


def taken_up(
    brief: Brief, runs: Runs, earlier: Result, options: Options, sources: Sources
) -> tuple[Brief, DraftValues]:
    """Blocks. The brief as the next step of that refinement, from its final text or a draft that is given."""
    then = runs.brief(earlier.id)
    of_its_draft = [each.name for each in then.evidence.receipts if each.name.startswith("the draft, ")]
    brief = with_earlier_files(brief, then, options, without=[_OBJECTIONS, *of_its_draft])
    brief = _with_earlier_words(brief, then, earlier.objections)
    if project := brief.project:
        globs = set_aside_in(project.path, refinements_before(runs, brief), project.exclude)
        brief = replace(brief, project=replace(project, exclude=globs))
    brief = replace(brief, warnings=[*brief.warnings, *_what_is_not_carried(brief, then, options)])
    if (draft := options.get(DRAFT.name)) is not None:
        return with_draft(brief, draft, sources)
    return _with_earlier_text(brief, runs, earlier, sources)


def refinements_before(runs: Runs, brief: Brief) -> list[Brief]:
    """The refinements that it carries on, the latest first."""
    before = []
    with suppress(UsageError):  # An earlier one was deleted.
        while brief.earlier_tasks and brief.follows:
            brief = runs.brief(brief.follows)
            before.append(brief)
    return before


def _with_earlier_words(brief: Brief, then: Brief, objections: list[Objection]) -> Brief:
    """With its tasks, context, criteria and objections. It may have sent secrets, so they are masked."""

    clean = partial(as_sent, brief=brief)
    tasks = [*then.earlier_tasks, then.question]
    if len(tasks) > MOST_TASKS:
        with about_field(FOLLOW.name):
            raise UsageError(
                f"Run {then.id} has {len(tasks)} tasks behind it, and the limit is {MOST_TASKS}. Start a "
                "new run from its text, with one task that says what still holds."
            )
    if text := "\n\n".join(map(_account_with_quote, objections)):
        brief = with_documents(brief, [Document(name=_OBJECTIONS, text=clean(text), kind="decision")], [])
    return replace(
        brief,
        follows=then.id,
        earlier_tasks=list(map(clean, tasks)),
        earlier_objections=then.earlier_objections + len(objections),
        context="\n\n".join(dict.fromkeys(filter(None, [clean(then.context), brief.context]))),
        criteria=list(dict.fromkeys([*map(clean, then.criteria), *brief.criteria])),
    )


def _account_with_quote(objection: Objection) -> str:
    quote = f"\n  The words at fault: {objection.quote}" if objection.quote else ""
    return account_of_objection(as_shown(objection)) + quote


def _with_earlier_text(
    brief: Brief, runs: Runs, earlier: Result, sources: Sources
) -> tuple[Brief, DraftValues]:
    text, source = earlier.conclusion, runs.brief(earlier.id).draft_source or DraftSource()
    masked = source.masked
    if not (masked or brief.secrets_allowed):
        fresh = mask_draft(text)
        text, masked = fresh.text, fresh.count
    brief, warnings = replace(brief, draft=text), [MASKED] if masked else []

    output = os.path.realpath(sources.output) if sources.output else None
    goes_there_again = output in _files_of(refinements_before(runs, brief))
    path = output if goes_there_again else source.path or source.output
    carried = DraftSource(path=path, name=source.name, masked=masked)
    known = {_trimmed(each) for _, texts in _chain(runs, brief) for each in texts}
    for file in dict.fromkeys(filter(None, [source.path, source.output, path])):
        held = _read(file, sources.within)
        if held and known.isdisjoint(map(_trimmed, [held, mask_draft(held).text])):
            warnings.append(
                f"{shown(file)} holds a text that run {earlier.id} did not see or write. This run starts "
                "from that run's final text; to start from the file, give it with --draft."
            )
        elif held and file == path:
            carried = replace(carried, superseded=text_digest(held))
    brief = replace(brief, draft_source=carried, warnings=[*brief.warnings, *warnings])
    return brief, values_of(runs, brief, sources.within)


def _what_is_not_carried(brief: Brief, then: Brief, options: Options) -> Iterator[str]:
    """A warning for each thing that makes a pass mean less than it did in the earlier run."""
    if then.checks and not options.get(CHECK.name):
        flags = as_code(check_flags(then.checks.commands))
        yield f"Run {then.id} had checks, and this one has none. To run them, give {flags}."
    if then.project and not brief.project:
        folder = then.project.path
        yield f"Run {then.id} had {folder} open, and this one has not. {REPO.named.flag} opens it."
    if not at_least(then.fail_on, brief.fail_on):
        yield f"Run {then.id} had {FAIL_ON.named.flag} {then.fail_on}, and this one has only {brief.fail_on}."
    if (critics := len(holders_of("critic", then.roles))) > 1 and not options.get("critic"):
        yield f"Run {then.id} had {critics} critics, and this one has one. Give --critic for each."


def values_of(runs: Runs, brief: Brief, within: Sequence[Path] | None) -> DraftValues:
    """Blocks. What was masked in a draft, from a file that holds any text of this run or of those before it.

    The marks are the same in all of those texts, so one that a file masks to gives the value of each.
    """
    values = values_from_file(brief, within)
    if not (values.gone and brief.draft):
        return values
    chain = list(_chain(runs, brief))
    known = {_trimmed(each) for _, texts in chain for each in texts}
    files = _files_of([each for each, _ in chain])
    # A run with --allow-secrets stored them, and the one that follows it masked them anew.
    stored = (texts[0] for each, texts in chain if not (each.draft_source and each.draft_source.masked))
    for text in (*stored, *(_read(file, within) for file in files)):
        if (masked := mask_draft(text)).count and _trimmed(masked.text) in known:
            return DraftValues(masked.carried_to(brief.draft))
    return values


def _chain(runs: Runs, brief: Brief) -> Iterator[tuple[Brief, list[str]]]:
    """The run and those whose text it took up, each with its drafts, the final one first."""
    own: list[str] = []
    with suppress(UsageError):  # It is not stored yet.
        own = result_of(runs, brief.id).drafts
    yield brief, [brief.draft or "", *own]
    with suppress(UsageError):  # An earlier one was deleted.
        while brief.earlier_tasks and brief.follows:
            earlier = result_of(runs, brief.follows)
            if brief.draft not in (earlier.conclusion, mask_draft(earlier.conclusion).text):
                return
            brief = runs.brief(earlier.id)
            yield brief, [earlier.conclusion, *earlier.drafts]


def _files_of(briefs: Sequence[Brief]) -> list[str]:
    """Those that their drafts came from or went to."""
    sources = (each.draft_source for each in briefs if each.draft_source)
    return list(dict.fromkeys(file for each in sources for file in (each.path, each.output) if file))


def _read(file: str, within: Sequence[Path] | None) -> str:
    with suppress(UsageError):
        if os.path.isfile(file):  # noqa: PTH113 - pathlib raises on a folder that is private
            return storable(read_document(file, within=within).text).replace("\r\n", "\n")
    return ""


def _trimmed(text: str) -> str:
    return text.rstrip("\n")
