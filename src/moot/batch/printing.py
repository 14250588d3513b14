"""Where a batch's sheet of results goes: to stdout as its rows end, to a file at the end, or both."""

from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path

from moot.batch.plan import Batch
from moot.batch.sheet import ResultSheet, SheetRow, csv_line, header
from moot.records.errors import UsageError
from moot.records.result import Result
from moot.support.files import check_writable, is_same_file, write_file


def check_output(output: Path, rows: Path) -> None:
    """Before anything is spent."""
    if output.suffix.lower() not in (".csv", ".xlsx"):
        raise UsageError(f"-o writes a sheet, so {output} must end in .xlsx or .csv. Rename it.")
    if is_same_file(output, rows):
        raise UsageError(f"-o would overwrite the rows in {output}. Name another file.")
    check_writable(output, "-o")


class SheetWriter:
    def __init__(self, batch: Batch, print_csv: Callable[[str], None] | None, output: Path | None) -> None:
        self._batch, self._print_csv, self._output = batch, print_csv, output
        self._kept: list[SheetRow] = []
        self._has_begun = False

    @cached_property
    def _sheet(self) -> ResultSheet:
        """The batch has its table only once it is checked."""
        return ResultSheet(self._batch.table)

    def add(self, line: int, result: Result) -> None:
        self._put(self._sheet.rows_through(line, result))

    def finish(self) -> None:
        self._put(self._sheet.skipped_rows())
        if not self._output:
            return
        own = self._sheet.own_headings
        content: str | bytes
        if self._output.suffix.lower() == ".xlsx":
            from moot.batch.workbook import workbook_of

            content = workbook_of(own, self._kept)
        else:
            content = header(own) + "".join(csv_line(*row) for row in self._kept)
        write_file(self._output, content, "Close it or give another -o. No finished row is paid for again.")

    def _put(self, rows: Iterable[SheetRow]) -> None:
        for row in rows:
            if self._output:
                self._kept.append(row)
            if self._print_csv:
                self._print_csv(
                    ("" if self._has_begun else header(self._sheet.own_headings)) + csv_line(*row)
                )
            self._has_begun = True
