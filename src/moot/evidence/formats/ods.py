"""OpenDocument spreadsheets, streamed as Excel's are. Each cell is saved with the text that it shows."""

import re

from moot.evidence.formats.extracted import TextBuilder, marked, picture, struck
from moot.evidence.formats.number_formats import with_unrounded
from moot.evidence.formats.odf import TEXT, comment_of, styles_with, text_of
from moot.evidence.formats.package import Element, Package, attribute, local_name
from moot.evidence.formats.sheet import MAX_COLUMNS, NewSheet, Sheet

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_LINES = ("solid", "dotted", "dash", "wave")
_VALUES = ("value", "date-value", "time-value", "boolean-value", "string-value")


def read_ods(data: bytes, out: TextBuilder, new_sheet: NewSheet = Sheet) -> None:
    package = Package(data, out.name)
    named_styles = [package.tree("styles.xml")] if "styles.xml" in package else []
    struck_styles = styles_with(named_styles, "text-line-through-style", *_LINES)
    hidden_styles: set[str] = set()
    sheet, row, column = new_sheet(out), 1, 1
    struck_columns: list[range] = []
    drawings: list[str] = []
    wanted = ("automatic-styles", "tracked-changes", "table", "table-column", "table-row", "shapes")
    for element in package.stream("content.xml", *wanted):
        hidden = element.get(f"{_TABLE}visibility", "visible") != "visible"
        match local_name(element):
            case "table-row":
                repeats = int(element.get(f"{_TABLE}number-rows-repeated", 1))
                cells = _cells(element, row, sheet, struck_styles, struck_columns, out)
                for number in range(row, row + repeats) if cells else ():
                    sheet.add_row(number, cells, hidden=hidden)
                row += repeats
            case "table-column":
                columns = range(column, column + int(element.get(f"{_TABLE}number-columns-repeated", 1)))
                column = columns.stop
                if hidden:
                    sheet.hidden_columns.append(columns)
                if element.get(f"{_TABLE}default-cell-style-name") in struck_styles:
                    struck_columns.append(columns)
            case "table":
                name = element.get(f"{_TABLE}name", "")
                sheet.write(name, hidden=element.get(f"{_TABLE}style-name") in hidden_styles)
                if any(drawings):
                    out.place(f"sheet {name}")
                    out.write("\n".join(filter(None, drawings)))
                sheet, row, column, struck_columns, drawings = new_sheet(out), 1, 1, [], []
            case "shapes":
                drawings += (_drawing(shape, out) for shape in element)
            case "automatic-styles":
                struck_styles |= styles_with([element], "text-line-through-style", *_LINES)
                hidden_styles = styles_with([element], "display", "false")
            case "tracked-changes" if len(element):
                out.note("the history of its tracked changes is left out; cells are shown as they now are.")


def _cells(
    row: Element,
    number: int,
    sheet: Sheet,
    struck_styles: set[str],
    struck_columns: list[range],
    out: TextBuilder,
) -> dict[int, str]:
    cells, column = {}, 1
    for cell in row:
        repeats = int(cell.get(f"{_TABLE}number-columns-repeated", 1))
        lines, extras = [], []
        for inner in cell:
            if inner.tag == f"{TEXT}p":
                lines.append(text_of(inner, struck_styles))
            else:
                extras.append(
                    comment_of(inner) if local_name(inner) == "annotation" else _drawing(inner, out)
                )
        shown = "\n".join(lines) if lines else _bare_value(cell)
        if shown and (value := cell.get(f"{_OFFICE}value")):
            shown = sheet.typed(with_unrounded(shown, float(value)), float(value))
        elif shown and (value := cell.get(f"{_OFFICE}date-value") or cell.get(f"{_OFFICE}boolean-value")):
            shown = sheet.typed(shown, value)
        style = cell.get(f"{_TABLE}style-name")
        if shown and (style in struck_styles if style else any(column in each for each in struck_columns)):
            shown = struck(shown)
        if formula := cell.get(f"{_TABLE}formula"):
            shown = sheet.formula(shown, _as_typed(formula))
        for extra in filter(None, extras):
            shown = sheet.commented(shown or "", extra)
        if shown:
            cells.update(dict.fromkeys(range(column, column + min(repeats, MAX_COLUMNS + 1)), shown))
            down, across = (int(cell.get(f"{_TABLE}number-{way}-spanned", 1)) for way in ("rows", "columns"))
            if down > 1 or across > 1:
                sheet.merged.append((range(number, number + down), range(column, column + across)))
        column += repeats
    return cells


def _bare_value(cell: Element) -> str | None:
    """Programs other than office suites may save a value without its text."""
    if cell.get(f"{_OFFICE}value-type") is None:
        return None
    return next(filter(None, (attribute(cell, name) for name in _VALUES)), "")


def _as_typed(formula: str) -> str:
    """`of:=SUM([.B4:.B5])` is typed as `SUM(B4:B5)`."""
    return re.sub(r"\[\.([$\w]+)(?:(:)\.([$\w]+))?\]", r"\1\2\3", formula.partition("=")[2])


def _drawing(shape: Element, out: TextBuilder) -> str:
    if shape.find("{*}object") is not None or shape.find("{*}object-ole") is not None:
        out.note("charts and embedded objects are left out; the cells are shown.")
    elif shape.find("{*}image") is not None:
        out.pictures += 1
        return picture("")
    text = text_of(shape).strip()
    return marked("text box", text) if text else ""
