"""`moot eval`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from moot.cli import flags
from moot.cli.output import JsonFlag, print_report, tell
from moot.cli.sheets import DryRunFlag, SheetFlag, exit_with_plan
from moot.protocols.debate import DEBATE
from moot.protocols.options import BUDGET, EFFORT, GRACE, MODELS, ROUNDS, TIMEOUT, TURN_TIMEOUT
from moot.records.errors import UsageError
from moot.support.files import check_writable, is_same_file, write_file

if TYPE_CHECKING:
    from moot.evaluation.options import EvalOptions
    from moot.evaluation.summary import Report
    from moot.report.sheet_plan import SheetPlan


def register(app: typer.Typer) -> None:
    roles = [option for option in DEBATE.own_options if option.type == "seat"]
    each_debate = replace(TIMEOUT, help="Seconds for one debate. Default: 900.")
    options = [MODELS, *roles, EFFORT, ROUNDS, each_debate, TURN_TIMEOUT, GRACE, BUDGET]
    app.command("eval")(flags.with_parameters(evaluate, map(flags.parameter_for, options)))


def evaluate(
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE",
            help="A workbook, CSV or JSON Lines: question, gold, and optionally options, context and files.",
            readable=False,
        ),
    ],
    *,
    sheet: SheetFlag = None,
    dry_run: DryRunFlag = False,
    arms: Annotated[
        str, typer.Option(metavar="LIST", help="The methods to compare.")
    ] = "single,vote,equal-vote,debate,quick",
    limit: Annotated[int | None, typer.Option(metavar="N", help="Use only the first N questions.")] = None,
    minutes: Annotated[
        float | None, typer.Option(metavar="N", help="Start no new question after this long.")
    ] = None,
    concurrency: Annotated[
        int | None,
        typer.Option(metavar="N", help="Questions at once. Default: 4; 1 with embedded, web or CLI seats."),
    ] = None,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Discard this panel's saved replies to the file's questions.")
    ] = False,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a page with plots.", readable=False)
    ] = None,
    as_json: JsonFlag = False,
    **debate: Any,
) -> None:
    """Measure whether debate helps on your questions.

    Compares single models, votes and debate on questions with known answers. Run it again to resume.
    """
    from moot.evaluation.options import EvalOptions
    from moot.evaluation.summary import EXIT_CODES
    from moot.evaluation.wording import render_markdown

    options = EvalOptions(
        file=file,
        debate=debate,
        arms=arms.lower().replace(",", " ").split(),
        limit=limit,
        concurrency=concurrency,
        minutes=minutes,
        fresh=fresh,
        sheet=sheet,
        dry_run=dry_run,
        page=html,
    )
    if html:
        _check_target(html, file)
    if dry_run:
        exit_with_plan(_plan(options), as_json=as_json)
    report = _run(options)
    if report.status == "failed":
        tell(f"moot: {report.stop_reason}")
    print_report(report, render_markdown, as_json=as_json)
    written = _write_page(report, html) if html else True
    raise typer.Exit(EXIT_CODES[report.status] or (0 if written else EXIT_CODES["partial"]))


def _plan(options: "EvalOptions") -> "SheetPlan":
    from moot.cli.signals import run_until_stopped
    from moot.evaluation.runner import open_evaluation

    async def work() -> "SheetPlan":
        async with open_evaluation(options, lambda event: None) as evaluation:
            return await evaluation.plan()

    return run_until_stopped(work(), more_to_do=lambda: False)


def _run(options: "EvalOptions") -> "Report":
    from moot.cli.progress import progress_display
    from moot.cli.signals import run_until_stopped
    from moot.evaluation.runner import open_evaluation

    reports: list[Report] = []

    async def work() -> None:
        with progress_display() as show:
            async with open_evaluation(options, show) as evaluation:
                try:
                    await evaluation.run()
                finally:
                    reports.append(evaluation.report())

    try:
        run_until_stopped(work())
    except KeyboardInterrupt:
        if not reports:
            raise
    return reports[0]


def _check_target(page: Path, questions: Path) -> None:
    check_writable(page, "--html")
    if is_same_file(page, questions):
        raise UsageError(f"--html would overwrite the questions in {page}. Name another file.")


def _write_page(report: "Report", page: Path) -> bool:
    from moot.evaluation.page import render_page

    if not report.scored:
        tell(f"No question was scored, so {page} was not written.")
        return True
    try:
        write_file(page, render_page(report), "Run the command again with another --html.")
    except UsageError as error:
        tell(str(error))
        return False
    return True
