"""Results as an Excel workbook: the user's columns, then moot's. Text is typed as text, so none is run."""

import io
import re
from collections.abc import Sequence

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font
from openpyxl.utils.cell import get_column_letter

from moot.batch.sheet import CELL_CHARS, HEADINGS, Cell, SheetRow
from moot.records.text import shortened, storable
from moot.report.text import plain

WIDEST_COLUMN = 60
"""In characters."""

_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,9})(?:\.[0-9]{0,4}[1-9])?")
"""One that looks the same as a number, which 007 and 1.10 do not."""
_NOT_IN_XML = re.compile("[\ufffe\uffff]")


def workbook_of(own_headings: Sequence[str], rows: Sequence[SheetRow]) -> bytes:
    headings = [_value(each) for each in (*own_headings, *HEADINGS)]
    body = [
        [
            *(float(each) if _PLAIN_NUMBER.fullmatch(each) else _value(each) for each in own),
            *map(_value, ours),
        ]
        for ours, own in rows
    ]
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Results")
    for place, column in enumerate(zip(headings, *body, strict=True), 1):
        longest = max(len(str(value or "")) for value in column)
        sheet.column_dimensions[get_column_letter(place)].width = min(longest + 4, WIDEST_COLUMN)
    sheet.freeze_panes = "A2"
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(headings))}{len(body) + 1}"
    wrapped, bold = Alignment(wrap_text=True, vertical="top"), Font(bold=True)
    for values in (headings, *body):
        cells = [WriteOnlyCell(sheet, value) for value in values]
        for cell in cells:
            cell.alignment = wrapped
            if cell.data_type in ("f", "e"):  # openpyxl takes "=1+1" for a formula, and "#N/A" for an error.
                cell.data_type, cell.quotePrefix = "s", True
            if values is headings:
                cell.font = bold
        sheet.append(cells)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def _value(cell: Cell) -> str | float | None:
    joined = "\n".join(cell) if isinstance(cell, list) else cell
    if isinstance(joined, str):
        return shortened(_NOT_IN_XML.sub("", plain(storable(joined))), CELL_CHARS) or None
    return joined
