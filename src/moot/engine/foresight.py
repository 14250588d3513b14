"""What is known, before any call is paid for, of what the seats will not see."""

from collections.abc import Mapping

from moot.engine.fitting import Prompt, cuts_the_context, never_fits
from moot.engine.lanes import turns_at_once
from moot.engine.ports import Traits
from moot.engine.prompts import Prompts
from moot.judging.coverage import receipts_of
from moot.protocols import protocol_named
from moot.records.brief import Brief
from moot.records.evidence import Receipt
from moot.records.text import some_of

MOST_REASONS = 5


def foreseen_receipts(brief: Brief, traits: Mapping[str, Traits], prompts: Prompts) -> list[Receipt]:
    planned = protocol_named(brief.kind).procedure.estimate(brief)
    readers = {seat for seat, step in planned if step.sees_evidence}
    cuts: dict[str, list[str]] = {}
    for seat, each in traits.items():
        if seat in readers:
            openings = openings_of(brief, prompts, compact=each.embedded)
            for name in dict.fromkeys(name for opening in openings for name in never_fits(opening, each)):
                cuts.setdefault(name, []).append(seat)
    return receipts_of(brief, cuts)


def notices_of_size(
    brief: Brief, traits: Mapping[str, Traits], prompts: Prompts, receipts: list[Receipt]
) -> list[str]:
    """What will not be seen, or not in one prompt. `receipts` are the foreseen ones."""
    notices = _of_missing(receipts), _of_context(brief, traits, prompts), _of_parts(brief, traits)
    return list(filter(None, notices))


def openings_of(brief: Brief, prompts: Prompts, *, compact: bool) -> list[Prompt]:
    """One for each part."""
    if not brief.split:
        return [prompts.opening(compact=compact)]
    numbered = brief.split.numbered.items()
    return [prompts.opening(compact=compact, shows=pieces, part=number) for number, pieces in numbered]


def _of_parts(brief: Brief, traits: Mapping[str, Traits]) -> str | None:
    if not brief.split or (parts := len(brief.split.parts)) < 2:
        return None
    slow = [
        f"{name} takes {most} at a time"
        for name, each in traits.items()
        if (most := turns_at_once(each)) < parts
    ]
    return (
        f"This is too large for one prompt, so it is read in {parts} parts. Every seat reads each, in a call "
        f"of its own{''.join(f'; {each}' for each in slow)}."
    )


def _of_context(brief: Brief, traits: Mapping[str, Traits], prompts: Prompts) -> str | None:
    if not (brief.context and any(each.chats for each in traits.values())):
        return None
    opening = openings_of(brief, prompts, compact=False)[0]
    if short := [name for name, each in traits.items() if cuts_the_context(opening, each)]:
        return (
            f"This run can be no more than partial, since the context is too long for {some_of(short, 8)}, "
            "and loses its middle. Give less context."
        )
    return None


def _of_missing(receipts: list[Receipt]) -> str | None:
    if not (missing := [each for each in receipts if each.missing]):
        return None
    reasons = some_of([f"{each.name} ({each.reason})" for each in missing], MOST_REASONS)
    for_size = any(each.for_size for each in missing)
    cure = "Give less or seat a model with a larger context" if for_size else "Give it in another format"
    return (
        f"This run can be no more than partial, since the seats will not see all of {reasons}. "
        f"{cure}, or set it aside with --exclude."
    )


def notice_of_project(brief: Brief, *, is_open: bool, may_run: bool) -> str | None:
    if not (project := brief.project) or protocol_named(brief.kind).is_idle(brief):
        return None
    if not is_open:
        return f"{project.path} is not open to this process, so seats can look up nothing more in it."
    files = "tracked files" if project.commit else "files"
    opened = f"Seats may read and search the {files} of {project.path}, with secrets masked."
    if project.runs and may_run:
        opened += " They may run scripts on a copy of those files, unmasked, in a sandbox with no network."
    elif project.runs:
        opened += " They can run no more scripts without --run."
    return opened if project.given else f"{opened} --no-repo keeps them to the diff."
