"""Drives a run from the terminal: progress on stderr, the result on stdout, the status as exit code."""

import sys
from collections.abc import Awaitable, Callable

import typer

from moot.api.drafts import DraftValues
from moot.api.launch import Launcher
from moot.cli.delivery import Delivery
from moot.cli.output import print_report, tell
from moot.cli.progress import progress_display
from moot.cli.signals import run_until_stopped
from moot.engine.run import Replay, Run
from moot.protocols import protocol_named
from moot.records.brief import Brief
from moot.records.events import Event, RunEnded
from moot.records.plan import Plan
from moot.records.result import EXIT_CODES, Result
from moot.records.resuming import with_follow
from moot.report.plan import render_plan


def drive(open_run: Callable[[Launcher], Awaitable[Run | Replay]], delivery: Delivery) -> None:
    results: list[tuple[Result, Brief, DraftValues]] = []

    async def work() -> None:
        def keep_result(event: Event) -> None:
            if isinstance(event, RunEnded):
                results.append((event.result, run.brief, launcher.values))

        with progress_display() as show:
            launcher = Launcher(show)
            run = await open_run(launcher)
            run.emit.listeners.append(keep_result)  # Apart from the display, which is dropped if it fails.
            await run.drive()

    try:
        run_until_stopped(work(), more_to_do=lambda: bool(results))
    except KeyboardInterrupt:
        if not results:
            raise
    stored, brief, values = results[0]
    delivered = delivery.carry_out(stored, brief, values)
    if (
        stored.status == "unresolved"
        and delivery.prints_report
        and protocol_named(brief.kind).judges_evidence
    ):
        tell(_how_to_follow(stored))
    raise typer.Exit(EXIT_CODES[stored.status if delivered else "partial"])


def _how_to_follow(result: Result) -> str:
    """No stored run holds its command line, so after a resume only the flag can be given."""
    if sys.argv[1:2] != [result.kind]:
        return f"After a fix, run the review again with --follow {result.id} to check only what changed."
    return f"After a fix, check only what changed: {with_follow(sys.argv[1:], result.id)}"


def show_plan(make_plan: Callable[[Launcher], Awaitable[Plan]], *, as_json: bool) -> None:
    async def work() -> Plan:
        with progress_display() as show:
            return await make_plan(Launcher(show))

    plan = run_until_stopped(work(), more_to_do=lambda: False)
    print_report(plan, render_plan, as_json=as_json)
