"""What `moot batch` and `moot eval` share."""

from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from moot.cli.output import print_report, tell
from moot.records.text import count

if TYPE_CHECKING:
    from moot.report.sheet_plan import SheetPlan

SheetFlag = Annotated[
    str | None, typer.Option(metavar="NAME", help="The sheet of a workbook, if several have rows.")
]
DryRunFlag = Annotated[
    bool, typer.Option("--dry-run", help="Show rows, calls, cost, unused columns and bad rows, and stop.")
]


def exit_with_plan(plan: "SheetPlan", *, as_json: bool) -> NoReturn:
    from moot.report.sheet_plan import render_sheet_plan

    print_report(plan, render_sheet_plan, as_json=as_json)
    if plan.bad_rows:
        tell(f"moot: {plan.file} has {count(len(plan.bad_rows), 'bad row')} to correct or remove.")
    raise typer.Exit(2 if plan.bad_rows else 0)
