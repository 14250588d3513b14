"""The file of rows that `batch` and `eval` work through: text, or one sheet of a workbook."""

import os
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from moot.records.errors import UsageError
from moot.support.table_headers import Columns
from moot.support.tables import (
    FAULTS_SHOWN,
    NOTHING_TO_READ,
    Table,
    TableRow,
    as_list,
    by_lines,
    error_in,
    is_total,
    read_bytes,
    text_table,
)

SEE_ALL = "--dry-run lists them all."


def read_sheet(
    path: Path, aliases: Mapping[str, Sequence[str]], required: Sequence[str], sheet: str | None = None
) -> Table:
    """Bad rows are left in the table's `faults`, so that the caller can add those that it finds."""
    data, columns = read_bytes(path), Columns(aliases, required)
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF-")):  # Spares text the readers' imports.
        from moot.api.workbooks import workbook_table

        table = workbook_table(data, path, columns, sheet)
    elif sheet is not None:
        raise UsageError(f"{path} is not a workbook, so it has no sheets. Leave --sheet out.")
    else:
        table = text_table(data, path, columns)
    if table.delimiter or table.sheet:  # In JSON, each row has keys of its own.
        table.skipped += [replace(row, skipped=NOTHING_TO_READ) for row in table if not row.values]
        table.faults |= {row.line: fault for row in table if (fault := _fault_in(row, table))}
        table[:] = [row for row in table if row.values and row.line not in table.faults]
    skipped = by_lines([(row.line, row.skipped) for row in table.skipped], FAULTS_SHOWN)
    table.warnings += [f"{path}: skipping {reason}" for reason in skipped]
    table.refuse_if_empty()
    return table


def _fault_in(row: TableRow, table: Table) -> str | None:
    for name, heading in table.used_in(row.cells).items():
        # Beside "Question", a column "Task" may hold ticket numbers; beside "Gold", "Answer" may be a guess.
        if name in ("question", "gold") and heading in table.unused:
            return (
                f"Its {name} is empty, and in other rows {heading[:40]!r} is not the {name}. Fill the cell."
            )
        if name in ("question", "context") and (fault := error_in(heading, str(row.cells[heading]))):
            return fault
    return None


def paths_in(cell: object, folder: Path) -> list[Path]:
    """A cell of file names. Windows' backslashes and quotes, a bullet, commas between names, and accents as
    macOS stores them are understood only where no file has the name as it is written."""
    paths = []
    for name in as_list(cell):
        tidied = re.sub(r'\A[-*•] |"', "", name).replace("\\", "/")
        spellings = [tidied, unicodedata.normalize("NFD", tidied), unicodedata.normalize("NFC", tidied)]
        readings = [
            [folder / os.path.expanduser(each.strip()) for each in names]  # noqa: PTH111 - pathlib raises on ~nobody
            for names in ([name], *([each] for each in spellings), *(each.split(",") for each in spellings))
            if names == [name] or all(re.search(r"\w", each) for each in names)
        ]
        paths += next((each for each in readings if all(map(os.path.lexists, each))), readings[0])
    return paths


def refuse_total(question: str) -> None:
    if is_total(question):
        raise UsageError(f"{question!r} is a spreadsheet's total, not a question. Remove the row.")
