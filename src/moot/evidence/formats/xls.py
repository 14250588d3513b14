"""Excel 97-2003 workbooks, through xlrd."""

import io

import xlrd

from moot.evidence.formats.extracted import TextBuilder, marked, struck
from moot.evidence.formats.number_formats import builtin_code, display_for
from moot.evidence.formats.refusals import encrypted
from moot.evidence.formats.sheet import NewSheet, Sheet


def read_xls(data: bytes, out: TextBuilder, new_sheet: NewSheet = Sheet) -> None:
    try:
        # xlrd prints its warnings to stdout unless it is given somewhere else.
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise encrypted(out.name) from None
        raise
    for source in book.sheets():
        sheet = new_sheet(out)
        sheet.merged = [
            (range(top + 1, bottom + 1), range(left + 1, right + 1))
            for top, bottom, left, right in source.merged_cells
        ]
        sheet.hidden_columns = [
            range(at + 1, at + 2) for at, each in source.colinfo_map.items() if each.hidden
        ]
        comments: dict[int, dict[int, str]] = {}
        for (row, column), note in source.cell_note_map.items():
            comments.setdefault(row, {})[column + 1] = marked("comment", note.text, note.author)
        for row in sorted({*range(source.nrows), *comments}):
            saved = enumerate(source.row(row) if row < source.nrows else (), 1)
            cells = {column: _shown(book, cell, sheet) for column, cell in saved if cell.value != ""}
            for column, comment in comments.get(row, {}).items():
                cells[column] = sheet.commented(cells.get(column, ""), comment)
            hidden = row in source.rowinfo_map and bool(source.rowinfo_map[row].hidden)
            sheet.add_row(row + 1, cells, hidden=hidden)
        sheet.write(source.name, hidden=bool(source.visibility))
    out.note(
        "this old format is read as whole cells and their comments, without formulas, drawings or macros. "
        "Save it as .xlsx to keep more."
    )


def _shown(book: xlrd.Book, cell: xlrd.sheet.Cell, sheet: Sheet) -> str:
    style = book.xf_list[cell.xf_index]
    if cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
        saved = book.format_map.get(style.format_key)
        code = (saved and saved.format_str) or builtin_code(style.format_key)
        text = sheet.typed(display_for(code, from_1904=bool(book.datemode))(cell.value), cell.value)
    elif cell.ctype == xlrd.XL_CELL_BOOLEAN:
        text = "TRUE" if cell.value else "FALSE"
    elif cell.ctype == xlrd.XL_CELL_ERROR:
        text = xlrd.error_text_from_code.get(cell.value, "#ERROR")
    else:
        text = cell.value
    return struck(text) if book.font_list[style.font_index].struck_out else text
