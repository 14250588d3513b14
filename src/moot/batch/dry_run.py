"""What a batch would take, without making a call."""

from moot.batch.plan import Batch
from moot.batch.rows import Row
from moot.records.brief import Brief
from moot.records.plan import Plan
from moot.report.sheet_plan import SheetPlan, sheet_plan
from moot.support.tables import FAULTS_SHOWN, by_lines


async def plan_batch(batch: Batch) -> SheetPlan:
    """A row that was begun and not finished is counted in full."""
    plans: dict[int, Plan] = {}

    def estimate(row: Row, brief: Brief) -> None:
        plans[row.line] = batch.launcher().plan_of(brief)

    await batch.check(estimate)
    lines = [entry.row.line for entry in batch.entries if entry.to_start]
    told = "\n".join(batch.warnings)
    remarks = [(line, each) for line in lines for each in plans[line].warnings if each not in told]
    return sheet_plan(
        batch.table,
        rows=len(batch.entries) + len(batch.beyond_limit),
        finished=len(batch.entries) - len(lines),
        estimates=[plans[line].seats for line in lines],
        warnings=[*batch.warnings, *by_lines(remarks, FAULTS_SHOWN)],
        budget_left=batch.budget.cap - batch.committed_usd() if batch.budget else None,
    )
