"""The public functions.

A failed seat is data in the result; only a caller's mistake raises, always a MootError. With
`dry_run=True` each protocol returns a Plan and calls no model.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Unpack, overload

from moot.api.keywords import ChallengeOptions, DebateOptions, RefineOptions, ResumeOptions, ReviewOptions
from moot.api.launch import Launcher
from moot.records.events import OnEvent
from moot.records.result import Plan, Result


@overload
async def debate(
    question: str,
    *,
    on_event: OnEvent | None = None,
    dry_run: Literal[False] = False,
    **options: Unpack[DebateOptions],
) -> Result: ...
@overload
async def debate(
    question: str,
    *,
    on_event: OnEvent | None = None,
    dry_run: Literal[True],
    **options: Unpack[DebateOptions],
) -> Plan: ...
async def debate(
    question: str, *, on_event: OnEvent | None = None, dry_run: bool = False, **options: Unpack[DebateOptions]
) -> Result | Plan:
    """Seats answer blind, critique each other and revise. A chair concludes and another seat audits."""
    return await _run("debate", question, options, on_event, dry_run)


@overload
async def refine(
    task: str,
    *,
    on_event: OnEvent | None = None,
    dry_run: Literal[False] = False,
    **options: Unpack[RefineOptions],
) -> Result: ...
@overload
async def refine(
    task: str, *, on_event: OnEvent | None = None, dry_run: Literal[True], **options: Unpack[RefineOptions]
) -> Plan: ...
async def refine(
    task: str, *, on_event: OnEvent | None = None, dry_run: bool = False, **options: Unpack[RefineOptions]
) -> Result | Plan:
    """An author drafts, a critic objects and a reviser mends. `draft` is the text, or a file's path."""
    return await _run("refine", task, options, on_event, dry_run)


@overload
async def review(
    files: Sequence[str | Path] | None = None,
    *,
    on_event: OnEvent | None = None,
    dry_run: Literal[False] = False,
    **options: Unpack[ReviewOptions],
) -> Result: ...
@overload
async def review(
    files: Sequence[str | Path] | None = None,
    *,
    on_event: OnEvent | None = None,
    dry_run: Literal[True],
    **options: Unpack[ReviewOptions],
) -> Plan: ...
async def review(
    files: Sequence[str | Path] | None = None,
    *,
    on_event: OnEvent | None = None,
    dry_run: bool = False,
    **options: Unpack[ReviewOptions],
) -> Result | Plan:
    """Seats raise objections to files or a diff, and try to refute each other's."""
    return await _run("review", "", {**options, "files": files}, on_event, dry_run)


@overload
async def challenge(
    question: str,
    *,
    on_event: OnEvent | None = None,
    dry_run: Literal[False] = False,
    **options: Unpack[ChallengeOptions],
) -> Result: ...
@overload
async def challenge(
    question: str,
    *,
    on_event: OnEvent | None = None,
    dry_run: Literal[True],
    **options: Unpack[ChallengeOptions],
) -> Plan: ...
async def challenge(
    question: str,
    *,
    on_event: OnEvent | None = None,
    dry_run: bool = False,
    **options: Unpack[ChallengeOptions],
) -> Result | Plan:
    """A challenger argues the question against your earlier thoughts."""
    return await _run("challenge", question, options, on_event, dry_run)


async def run(
    kind: str, question: str = "", *, on_event: OnEvent | None = None, dry_run: bool = False, **options: Any
) -> Result | Plan:
    """Any protocol by its name, for when that comes from data. It takes the protocol's own keywords."""
    return await _run(kind, question, options, on_event, dry_run)


async def resume(id: str, *, on_event: OnEvent | None = None, **limits: Unpack[ResumeOptions]) -> Result:
    """Continue a run that is not running. Finished turns are reused; failed ones are tried again."""
    launcher = Launcher(on_event)
    result = await (await launcher.resume(id, limits)).drive()
    return launcher.values.restored(result)


async def _run(
    kind: str, question: str, options: Mapping[str, Any], on_event: OnEvent | None, dry_run: bool
) -> Result | Plan:
    launcher = Launcher(on_event)
    if dry_run:
        return await launcher.plan(kind, question, options)
    result = await (await launcher.start(kind, question, options)).drive()
    return launcher.values.restored(result)
