"""Workbooks for tests of `batch` and `eval`."""

import io

from openpyxl import Workbook


def book_of(**sheets):
    """Each keyword names a sheet, and holds its rows."""
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def bytes_of(book):
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()
