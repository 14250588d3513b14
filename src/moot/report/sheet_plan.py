"""The answer of a dry run over a file of rows, for `batch` and `eval` alike."""

from collections.abc import Iterable, Mapping, Sequence

from moot.records.codec import Record, record
from moot.records.plan import Estimate
from moot.records.text import count
from moot.records.turn import Usage
from moot.report.footer import usage_table
from moot.report.markup import document, inline, section
from moot.report.plan import chat_sites_section
from moot.report.text import money
from moot.support.tables import Table, by_lines


@record
class RowRemark(Record):
    line: int
    reason: str


@record
class SheetPlan(Record):
    file: str
    sheet: str | None
    rows: int
    """The sound ones in the file."""
    finished: int
    """Of those within the limit. They cost nothing."""
    to_run: int
    seats: list[Estimate]
    usage: Usage
    unused_columns: list[str]
    bad_rows: list[RowRemark]
    skipped_rows: list[RowRemark]
    warnings: list[str]


def sheet_plan(
    table: Table,
    *,
    rows: int,
    finished: int,
    estimates: Sequence[Sequence[Estimate]],
    warnings: Iterable[str],
    budget_left: float | None,
) -> SheetPlan:
    """`estimates` holds each seat's, for each row that would be run."""
    by_seat: dict[str, list[Estimate]] = {}
    for estimate in (each for row in estimates for each in row):
        by_seat.setdefault(estimate.seat, []).append(estimate)
    seats = list(map(_total, by_seat.values()))
    usage, warnings = Usage.total(each.usage for each in seats), list(dict.fromkeys(warnings))
    if budget_left is not None and (usage.cost_usd or 0) > max(budget_left, 0):
        warnings.append(
            f"The budget has ${max(budget_left, 0):.2f} left, so it may run out before the last row."
        )
    return SheetPlan(
        file=str(table.path),
        sheet=table.sheet,
        rows=rows,
        finished=finished,
        to_run=len(estimates),
        seats=seats,
        usage=usage,
        unused_columns=list(table.unused),
        bad_rows=_remarks(table.faults),
        skipped_rows=_remarks({row.line: row.skipped for row in table.skipped}),
        warnings=warnings,
    )


def _remarks(by_line: Mapping[int, str]) -> list[RowRemark]:
    return [RowRemark(line=line, reason=reason) for line, reason in sorted(by_line.items())]


def _total(estimates: list[Estimate]) -> Estimate:
    """Of one seat, over many rows."""
    return Estimate(
        seat=estimates[0].seat,
        spec=estimates[0].spec,
        roles=list(dict.fromkeys(role for each in estimates for role in each.roles)),
        usage=Usage.total(each.usage for each in estimates),
        messages=sum(each.messages or 0 for each in estimates) or None,
        chats=sum(each.chats or 0 for each in estimates) or None,
    )


def render_sheet_plan(plan: SheetPlan) -> str:
    counts = {
        "to run": plan.to_run,
        "finished earlier": plan.finished,
        "beyond --limit": plan.rows - plan.to_run - plan.finished,
        "skipped": len(plan.skipped_rows),
        "bad": len(plan.bad_rows),
    }
    told = ", ".join(f"{number:,} {what}" for what, number in counts.items() if number)
    seats = [(each.seat, ", ".join(each.roles), each.usage) for each in plan.seats]
    blocks = [
        f"# Dry run: {inline(plan.file)}" + (f", sheet {inline(plan.sheet)}" if plan.sheet else ""),
        f"{count(sum(counts.values()), 'row')}: {told}."
        + " Nothing can run until the bad rows are corrected or removed." * bool(plan.bad_rows),
        usage_table("Roles", seats) if seats else "",
        f"About {count(plan.usage.calls, 'call')} if every round is used. "
        f"Estimated cost: {money(plan.usage.cost_usd)}. No model was called.",
        chat_sites_section(plan.seats),
        section("Bad rows", by_lines((each.line, each.reason) for each in plan.bad_rows)),
        section("Warnings", plan.warnings),
    ]
    return document(blocks)
