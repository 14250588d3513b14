"""Results beside the user's own columns, as CSV that a spreadsheet shows and never runs."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence

from moot.protocols import protocol_named
from moot.records.result import Result
from moot.records.text import shortened
from moot.report.coverage import grounds_of, warnings_of
from moot.report.objections import in_full, place_of
from moot.report.text import one_line, plain
from moot.support.tables import Table, TableRow, WorkbookNumber

HEADINGS = (
    "line", "id", "kind", "question", "status", "choice", "confidence", "conclusion",
    "disagreements", "openObjections", "stopReason", "errors", "costUsd", "conditions", "reservations",
    "openQuestions", "rationale", "remainingRisks", "nextActions", "auditVerdict", "auditFindings",
)  # fmt: skip
"""Programs read these by place as well as by name, so a new one goes last."""
CELL_CHARS = 30_000
"""Excel holds 32,767."""

Cell = str | float | list[str] | None
SheetRow = tuple[list[Cell], list[str]]
"""moot's cells, and the user's own."""

# Also where a spreadsheet that expects another separator would start a cell, quotes or not.
_FORMULA = re.compile(r'(^|[;\t\n])(?=(?:[^\S\t\n]|")*+[-=+@＝＋－＠])')
_NEGATIVE_NUMBER = re.compile(r"-[$€£¥]?\d[\d.,]*(?: ?[%€])?")


class ResultSheet:
    """Pairs each result with its row as the user wrote it. A skipped row keeps its place."""

    def __init__(self, table: Table) -> None:
        self._headings = list(table.headings)
        self._rows = sorted([*table, *table.skipped], key=lambda row: -row.line)
        self.own_headings = _apart_from_ours(self._headings)

    def rows_through(self, line: int, result: Result) -> Iterator[SheetRow]:
        yield from self.skipped_rows()
        yield result_cells(line, result), self._own_cells(self._rows.pop())

    def skipped_rows(self) -> Iterator[SheetRow]:
        """Those that come next."""
        while self._rows and self._rows[-1].skipped:
            row = self._rows.pop()
            cells: dict[str, Cell] = {"line": row.line, "status": "skipped", "stopReason": row.skipped}
            yield [cells.get(heading) for heading in HEADINGS], self._own_cells(row)

    def _own_cells(self, row: TableRow) -> list[str]:
        return [_as_written(row.cells.get(heading)) for heading in self._headings]


def _apart_from_ours(headings: Sequence[str]) -> list[str]:
    """In any letter case, since a spreadsheet's tables and a database's columns ignore it."""
    ours = {heading.casefold() for heading in HEADINGS}
    taken = ours | {heading.casefold() for heading in headings}
    names = []
    for heading in headings:
        if heading.casefold() in ours:
            while heading.casefold() in taken:
                heading += " (yours)"
            taken.add(heading.casefold())
        names.append(heading)
    return names


def _as_written(cell: object) -> str:
    if isinstance(cell, str):
        return cell.shown if isinstance(cell, WorkbookNumber) else cell
    return "" if cell is None else json.dumps(cell, ensure_ascii=False)


def result_cells(line: int, result: Result) -> list[Cell]:
    objections = [
        " ".join(filter(None, [f"[{each.severity}]", place_of(each), in_full(each)]))
        for each in result.objections
        if each.blocks
    ]
    errors = [f"{name}: {seat.error.message}" for name, seat in result.providers.items() if seat.error]
    missing = [receipt.name for receipt in result.evidence if receipt.missing]
    errors += [each for each in warnings_of(result) if any(name in each for name in missing)]
    return [
        line,
        result.id,
        result.kind,
        result.question,
        result.status,
        result.choice,
        result.confidence,
        result.conclusion,
        result.disagreements,
        objections,
        f"{result.stop_reason} {grounds_of(result)}".strip(),
        errors,
        result.usage.cost_usd,
        result.conditions,
        result.reservations,
        result.open_questions,
        result.rationale,
        # A review's risks are its open objections, which have their column.
        [] if protocol_named(result.kind).judges_evidence else result.remaining_risks,
        result.next_actions,
        result.audit.verdict,
        result.audit.findings,
    ]


def header(own: Sequence[str] = ()) -> str:
    """The byte order mark is how Excel knows UTF-8."""
    return "\ufeff" + csv_line(HEADINGS, own)


def csv_line(cells: Iterable[Cell], own: Iterable[str] = ()) -> str:
    """moot's cells are one line each. The user's keep their line breaks."""
    joined = (" | ".join(cell) if isinstance(cell, list) else cell for cell in cells)
    ours = [_inert(one_line(cell)) if isinstance(cell, str) else cell for cell in joined]
    theirs = [cell if _NEGATIVE_NUMBER.fullmatch(cell) else _inert(plain(cell)) for cell in own]
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerow([*ours, *theirs])
    return text.getvalue()


def _inert(text: str) -> str:
    return shortened(_FORMULA.sub(r"\1'", text), CELL_CHARS)
