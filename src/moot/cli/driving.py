"""Drives a run from the terminal: progress on stderr, the result on stdout, the status as exit code."""

from collections.abc import Awaitable, Callable

import typer

from moot.api.drafts import DraftValues
from moot.api.launch import Launcher
from moot.cli.delivery import Delivery
from moot.cli.output import print_json, print_markdown
from moot.cli.progress import progress_display
from moot.cli.signals import run_until_stopped
from moot.engine.run import Replay, Run
from moot.records.brief import Brief
from moot.records.events import Event, RunEnded
from moot.records.result import EXIT_CODES, Plan, Result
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
    raise typer.Exit(EXIT_CODES[stored.status if delivery.carry_out(stored, brief, values) else "partial"])


def show_plan(make_plan: Callable[[Launcher], Awaitable[Plan]], *, as_json: bool) -> None:
    async def work() -> Plan:
        with progress_display() as show:
            return await make_plan(Launcher(show))

    plan = run_until_stopped(work(), more_to_do=lambda: False)
    if as_json:
        print_json(plan.to_dict())
    else:
        print_markdown(render_plan(plan))
