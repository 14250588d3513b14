"""The public functions.

A failed seat is data in the result; only a caller's mistake raises, always a MootError. With
`dry_run=True` each protocol returns a Plan and calls no model.
"""

import asyncio
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Unpack, overload

from moot.api.destination import Destination, inputs_of, path_of
from moot.api.keywords import ChallengeOptions, DebateOptions, RefineOptions, ResumeOptions, ReviewOptions
from moot.api.launch import Launcher
from moot.api.material import Sources
from moot.engine.run import Replay, Run
from moot.protocols import protocol_named
from moot.records.events import OnEvent
from moot.records.plan import Plan
from moot.records.result import Result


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
    output: str | Path | None = None,
    **options: Unpack[RefineOptions],
) -> Result: ...
@overload
async def refine(
    task: str,
    *,
    on_event: OnEvent | None = None,
    dry_run: Literal[True],
    output: str | Path | None = None,
    **options: Unpack[RefineOptions],
) -> Plan: ...
async def refine(
    task: str,
    *,
    on_event: OnEvent | None = None,
    dry_run: bool = False,
    output: str | Path | None = None,
    **options: Unpack[RefineOptions],
) -> Result | Plan:
    """An author drafts, a critic objects and a reviser mends. `draft` is the text, or a file's path.

    `output` is a file for the final text, and `result.output` says what became of it.
    """
    return await _run("refine", task, options, on_event, dry_run, output)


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
    output = options.pop("output", None) if protocol_named(kind).concludes_with_draft else None
    return await _run(kind, question, options, on_event, dry_run, output)


async def resume(
    id: str,
    *,
    on_event: OnEvent | None = None,
    output: str | Path | None = None,
    **limits: Unpack[ResumeOptions],
) -> Result:
    """Continue a run that is not running. Finished turns are reused; failed ones are tried again.

    `replace={"SEAT": "SPEC"}` puts another model in a seat's place.
    """
    launcher, path = Launcher(on_event), path_of(output)
    to = Destination(path) if path else None
    return await _driven(await launcher.resume(id, limits), launcher, to)


async def _run(
    kind: str,
    question: str,
    options: Mapping[str, Any],
    on_event: OnEvent | None,
    dry_run: bool,
    output: str | Path | None = None,
) -> Result | Plan:
    launcher, sources = Launcher(on_event), Sources(output=path_of(output))
    if dry_run:
        return await launcher.plan(kind, question, options, sources)
    to = Destination(sources.output, inputs_of(options)) if sources.output else None
    return await _driven(await launcher.start(kind, question, options, sources), launcher, to)


async def _driven(run: Run | Replay, launcher: Launcher, to: Destination | None) -> Result:
    stored = await run.drive()
    if to:
        return await asyncio.to_thread(to.write, stored, run.brief, launcher.values)
    return launcher.values.restored(stored)
