"""Drives a run from the terminal: progress on stderr, the result on stdout, the status as exit code."""

from collections.abc import Awaitable, Callable
from pathlib import Path

import typer

from moot.api.launch import Launcher
from moot.cli.files import check_writable, write_file
from moot.cli.output import print_json, print_markdown, tell
from moot.cli.progress import progress_display
from moot.cli.signals import run_until_stopped
from moot.engine.run import Replay, Run
from moot.records.errors import UsageError
from moot.records.events import Event, RunEnded
from moot.records.result import EXIT_CODES, Plan, Result
from moot.report.markdown import render_plan, render_result


def drive(
    open_run: Callable[[Launcher], Awaitable[Run | Replay]], *, as_json: bool, output: Path | None
) -> None:
    if output:
        check_writable(output, "-o")
    results: list[Result] = []

    def keep_result(event: Event) -> None:
        if isinstance(event, RunEnded):
            results.append(event.result)

    async def work() -> None:
        with progress_display() as show:
            run = await open_run(Launcher(show))
            run.emit.listeners.append(keep_result)  # Apart from the display, which is dropped if it fails.
            await run.drive()

    try:
        run_until_stopped(work(), more_to_do=lambda: bool(results))
    except KeyboardInterrupt:
        if not results:
            raise
    result = results[0]
    written = _write_text(result, output) if output else True
    if as_json:
        print_json(result.to_dict())
    else:
        print_markdown(render_result(result))
    raise typer.Exit(EXIT_CODES[result.status] if written else EXIT_CODES["partial"])


def show_plan(make_plan: Callable[[Launcher], Awaitable[Plan]], *, as_json: bool) -> None:
    async def work() -> Plan:
        with progress_display() as show:
            return await make_plan(Launcher(show))

    plan = run_until_stopped(work(), more_to_do=lambda: False)
    if as_json:
        print_json(plan.to_dict())
    else:
        print_markdown(render_plan(plan))


def _write_text(result: Result, output: Path) -> bool:
    """Returns False if there was text and it could not be written. With no text, the file is left alone."""
    if not result.conclusion:
        tell(f"There is no final text, so {output} was not written.")
        return True
    try:
        text = result.conclusion.removesuffix("\n") + "\n"
        write_file(output, text, "The text is in the report and in the store.")
    except UsageError as error:
        tell(str(error))
        return False
    return True
