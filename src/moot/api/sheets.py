"""The file of rows that `batch` and `eval` work through: text, or one sheet of a workbook."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from moot.records.errors import UsageError
from moot.support.table_headers import Columns
from moot.support.tables import Table, read_bytes, text_table

SEE_ALL = "--dry-run lists them all."


def read_sheet(
    path: Path, aliases: Mapping[str, Sequence[str]], required: Sequence[str], sheet: str | None = None
) -> Table:
    """Bad rows are left in the table's `faults`, so that the caller can add those that it finds."""
    data, columns = read_bytes(path), Columns(aliases, required)
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF-")):  # Spares text the readers' imports.
        from moot.api.workbooks import workbook_table

        return workbook_table(data, path, columns, sheet)
    if sheet is not None:
        raise UsageError(f"{path} is not a workbook, so it has no sheets. Leave --sheet out.")
    return text_table(data, path, columns)
