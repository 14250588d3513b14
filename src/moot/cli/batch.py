"""`moot batch`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from moot.cli import flags
from moot.cli.output import print_exactly, print_json, say, tell
from moot.cli.sheets import DryRunFlag, SheetFlag, exit_with_plan
from moot.protocols import all_options
from moot.protocols.options import BUDGET, TIMEOUT
from moot.records.errors import UsageError
from moot.report.text import one_line

if TYPE_CHECKING:
    from moot.records.result import Result

RUNS_AT_ONCE = 4
CALLS_AT_ONCE = 8
MOST_AT_ONCE = 256


def register(app: typer.Typer) -> None:
    each_run = replace(TIMEOUT, help="Seconds for each run, from its start. Default: 900.")
    options = [each_run if each == TIMEOUT else each for each in all_options().values() if each != BUDGET]
    app.command()(flags.with_parameters(batch, map(flags.parameter_for, options)))


def batch(
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE",
            help="A workbook, CSV or JSON Lines: question, and optionally kind, context, files and more.",
            readable=False,
        ),
    ],
    *,
    sheet: SheetFlag = None,
    limit: Annotated[int | None, typer.Option(min=1, metavar="N", help="Run only the first N rows.")] = None,
    dry_run: DryRunFlag = False,
    budget: Annotated[
        float | None,
        typer.Option(
            metavar="USD",
            help="A hard cap on the whole batch, earlier invocations included. With --queue, each row gets "
            "an equal share.",
        ),
    ] = None,
    concurrency: Annotated[
        int | None,
        typer.Option(min=1, max=MOST_AT_ONCE, metavar="N", help=f"Runs at once. Default: {RUNS_AT_ONCE}."),
    ] = None,
    provider_limit: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help=f"Calls at once to one provider. Default: {CALLS_AT_ONCE}."),
    ] = None,
    queue: Annotated[bool, typer.Option("--queue", help="Hand the runs to workers, and wait.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one result a line, in input order.")] = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV for a spreadsheet.")] = False,
    output: Annotated[
        Path | None,
        typer.Option(
            "-o",
            "--output",
            metavar="FILE",
            help="Also write the results to this .xlsx or .csv.",
            readable=False,
        ),
    ] = None,
    **options: Any,
) -> None:
    """Start one run for each row of a file. Run it again to resume."""
    from moot.batch.dry_run import plan_batch
    from moot.batch.plan import Batch
    from moot.batch.printing import SheetWriter, check_output
    from moot.batch.running import run_batch
    from moot.cli.signals import run_until_stopped
    from moot.engine.throttle import Throttle
    from moot.settings import Settings
    from moot.store import need_team_store

    if as_json and as_csv:
        raise UsageError("Give --json or --csv, not both. Run it again for the other: that costs nothing.")
    if queue and (concurrency or provider_limit):
        raise UsageError("With --queue, give --concurrency and --provider-limit to `moot worker` instead.")
    if output:
        check_output(output, file)
    settings = Settings.load()
    if queue:
        need_team_store(settings, "--queue")
    throttle = Throttle(provider_limit or CALLS_AT_ONCE)
    rows = Batch(
        file,
        options,
        settings,
        cap=budget,
        throttle=throttle,
        for_workers=queue,
        sheet=sheet,
        limit=limit,
        output=output,
    )
    if dry_run:
        exit_with_plan(run_until_stopped(plan_batch(rows), more_to_do=lambda: False), as_json=as_json)
    writer = SheetWriter(rows, print_exactly if as_csv else None, output)

    def show(line: int, result: "Result") -> None:
        writer.add(line, result)
        if as_json:
            print_json({"line": line, **result.to_dict()}, indent=None)
        elif not as_csv:
            answer = one_line(result.choice or result.conclusion or result.stop_reason, 80)
            say(
                f"{line:>5}  {result.id:<12}  {result.status:<12}  {one_line(result.question, 50)} → {answer}"
            )

    try:
        code = run_until_stopped(run_batch(rows, concurrency or RUNS_AT_ONCE, show, tell))
    except KeyboardInterrupt:
        tell(f"Stopped{'; the workers go on' if queue else ''}. Run the same command again to continue.")
        raise
    writer.finish()
    raise typer.Exit(code)
